/** The totals that the page opens with. `info` also counts distinct sources, which is far slower. */
import { oneOf } from "../../engine/condition.js";
import { archiveRootOf } from "../../read/paths.js";
import { resolveQuery } from "../../read/query.js";
import { countPatches } from "../../read/select.js";
import type { ColumnTypes } from "../../tables/table.js";
import type { Question } from "./question.js";
import type { Overview } from "./views.js";

export const OVERVIEW_COLUMNS: ColumnTypes<Overview> = {
  location: "str",
  archive: "str",
  version: "int",
  patches: "int",
  failed_sources: "int",
  parts: "int",
};

export async function overviewOf({ query, snapshot }: Question): Promise<Overview> {
  const resolved = await resolveQuery(query);
  const scan = resolved.scans[0]!;
  const failed = { ...scan, where: oneOf("source_status", ["failed"]) };
  return {
    location: scan.store.location,
    archive: archiveRootOf(scan) ?? null,
    version: snapshot.version,
    patches: await countPatches(resolved),
    failed_sources: await countPatches({ ...resolved, scans: [failed] }),
    parts: snapshot.parts.length,
  };
}

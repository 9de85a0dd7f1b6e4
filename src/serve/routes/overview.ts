/** The totals that the page opens with. `info` also counts distinct sources, which is far slower. */
import { oneOf } from "../../engine/predicate.js";
import { archiveRootOf } from "../../read/paths.js";
import { countPatches } from "../../read/select.js";
import { resolveQuery } from "../../sessions/pin-query.js";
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
  const filtered = resolved.perIndex[0]!;
  const failed = { ...filtered, where: oneOf("source_status", ["failed"]) };
  return {
    location: filtered.store.location,
    archive: archiveRootOf(filtered) ?? null,
    version: snapshot.version,
    patches: await countPatches(resolved),
    failed_sources: await countPatches({ ...resolved, perIndex: [failed] }),
    parts: snapshot.parts.length,
  };
}

/** An append that names no set leaves each source in the set that it has, as a scan does. */
import type { Catalog } from "../../catalog/catalog.js";
import type { Snapshot } from "../../catalog/snapshot.js";
import { overlapping } from "../../encode/paths.js";
import type { PartEntry } from "../../encode/summary.js";
import { queryRows } from "../../engine/duckdb.js";
import { not, present } from "../../engine/predicate.js";
import { relationSql } from "../../engine/relation.js";
import { sourceIsIn } from "../../engine/sources.js";
import { SQL } from "../../engine/sql.js";
import { invalidInput } from "../../errors.js";
import { quoted } from "../../wording.js";
import { rewritePart } from "../rewrite.js";
import { type NewMembers, SOURCE, sourceKey, withMembers } from "./members.js";

async function setsNow(
  { store }: Catalog,
  snapshot: Snapshot,
  written: readonly PartEntry[],
  part: PartEntry,
): Promise<NewMembers> {
  const near = (parts: readonly PartEntry[]) => overlapping(parts, [part]);
  const inSets = { columns: [...SOURCE, "set"], where: present("set") };
  const indexed = relationSql(store, { ...snapshot, parts: near(snapshot.parts) }, inSets);
  const named = relationSql(store, { parts: near(written), retractions: [] }, inSets);
  const setless = relationSql(
    store,
    { parts: [part], retractions: [] },
    { columns: SOURCE, where: not(present("set")) },
  );
  const rows = await queryRows<{ base_uri: string | null; source_path: string; set: string }>(
    store,
    SQL`SELECT base_uri, source_path, max("set") AS "set" FROM (${indexed}) AS live
      WHERE ${sourceIsIn(setless)} AND NOT ${sourceIsIn(named)} GROUP BY ALL`,
  );
  const hidden = rows.find(({ set }) => snapshot.invalidSets.has(set));
  if (!hidden)
    return new Map(rows.map((row) => [sourceKey(row.base_uri, row.source_path), row.set]));
  throw invalidInput(
    `${quoted(hidden.source_path)} is in the invalid set ${quoted(hidden.set)}, and this batch would ` +
      "show it again. Give it a valid set with --set, or `remove --include-invalid` it first. " +
      "Nothing was changed.",
  );
}

/** A batch's parts for one attempt. The next starts from `written` again, as the sets may have changed. */
export async function withKeptSets(
  catalog: Catalog,
  snapshot: Snapshot,
  written: readonly PartEntry[],
  warn: (message: string) => void,
): Promise<PartEntry[]> {
  const parts: PartEntry[] = [];
  for (const part of written) {
    const members = await setsNow(catalog, snapshot, written, part);
    const edited =
      members.size > 0 &&
      (await rewritePart(
        catalog.store,
        part,
        async (batch) => (await withMembers(snapshot, batch, members, warn)).batch,
      ));
    if (!edited) parts.push(part);
    for (const each of edited || []) parts.push(await catalog.storePart(each));
  }
  return parts;
}

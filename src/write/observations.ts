/** Writing a source replaces it, so an observation filed under its data's path would erase the data. */

import type { Snapshot } from "../catalog/snapshot.js";
import { overlapping } from "../encode/paths.js";
import type { PartEntry } from "../encode/summary.js";
import { relationSql } from "../engine/relation.js";
import { sourceIsIn } from "../engine/sources.js";
import { SQL } from "../engine/sql.js";
import { invalidInput } from "../errors.js";
import type { Store } from "../store/store.js";
import { counted, quoted } from "../wording.js";

const hasObservations = (part: PartEntry) => part.columns.some(({ name }) => name === "condition");

/** Refuses a batch that would leave nothing but observations in a source that now holds data. */
export async function checkObservations(
  store: Store,
  snapshot: Snapshot,
  written: readonly PartEntry[],
): Promise<void> {
  const observing = written.filter(hasObservations);
  const parts = overlapping(snapshot.parts, observing);
  if (parts.length === 0) return;

  const columns = ["base_uri", "source_path", "condition", "source_status"];
  const rows = (parts: readonly PartEntry[], retractions: readonly PartEntry[] = []) =>
    relationSql(store, { parts, retractions }, { columns });
  const onlyObservations = SQL`
    SELECT base_uri, source_path FROM (${rows(overlapping(written, observing))})
    GROUP BY ALL HAVING count(condition) = count(*)`;
  const { queryRows } = await import("../engine/duckdb.js");
  // A file of no known format is not data: it may well be the analyser's output.
  const [clash] = await queryRows<{ path: string | null; paths: bigint }>(
    store,
    SQL`SELECT min(source_path) AS path, count(DISTINCT source_path) AS paths
     FROM (${rows(parts, overlapping(snapshot.retractions, observing))}) AS live
     WHERE condition IS NULL AND source_status IS DISTINCT FROM 'unknown'
       AND ${sourceIsIn(onlyObservations)}`,
  );
  if (!clash?.path) return;
  const others = clash.paths > 1 ? ` and ${counted(Number(clash.paths) - 1, "other source")}` : "";
  throw invalidInput(
    `These observations would replace the data of ${quoted(clash.path)}${others}. Nothing was ` +
      "changed. Give the analyser's own output as their source_path, and name the data in an attr.",
  );
}

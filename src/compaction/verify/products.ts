/** Checks the rows of derived products against the rules in spec/products.md. */
import { holdsProduct, parseWindowRecord, productNamed } from "../../catalog/features/products.js";
import type { Snapshot } from "../../catalog/snapshot.js";
import { valueAt } from "../../encode/records/rows.js";
import { countOf } from "../../encode/schema.js";
import type { PartEntry } from "../../encode/summary.js";
import { queryBatches } from "../../engine/duckdb.js";
import { relationSql } from "../../engine/relation.js";
import type { Store } from "../../store/store.js";
import { quoted } from "../../wording.js";

const COLUMNS = ["set", "source_status", "window_record"];

export async function faultInProductRows(
  store: Store,
  part: PartEntry,
  latest: Snapshot,
): Promise<string | undefined> {
  if (countOf(part, "window_id") + countOf(part, "window_record") === 0) return undefined;
  if (!holdsProduct(part)) return "mixes a derived product's rows with others";
  const sql = relationSql(store, { parts: [part], retractions: [] }, { columns: COLUMNS });
  for await (const { rows, columns } of queryBatches(store, sql)) {
    for (let row = 0; row < rows; row++) {
      const [set, status, record] = COLUMNS.map((key) => valueAt(columns.get(key), row));
      if (set === null || !productNamed(latest, String(set))) {
        return `holds a window of ${quoted(String(set))}, which the log does not list as a product`;
      }
      const isSound = status === "window" ? parseWindowRecord(String(record)) : record === null;
      if (!isSound) return `holds a window_record that is not valid: ${quoted(String(record))}`;
    }
  }
  return undefined;
}

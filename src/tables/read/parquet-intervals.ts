/** Parquet's INTERVAL is months, days and milliseconds, all unsigned. parquet-wasm misreads two. */
import type { RecordBatch, Schema } from "apache-arrow";
import { arrow } from "../../encode/arrow.js";
import { queryRows } from "../../engine/duckdb.js";
import { escapeGlob, sqlName, sqlText } from "../../engine/sql.js";
import { invalidInput } from "../../errors.js";
import { quoted } from "../../wording.js";
import { NO_MONTHS } from "./arrow-cells.js";
import type { TableOptions } from "./input.js";

const MS_PER_DAY = 86_400_000;

/** Months would be dropped without a word, so DuckDB looks for them. */
export async function checkIntervals(
  path: string,
  schema: Schema,
  name: string,
  onWarning: TableOptions["onWarning"],
): Promise<void> {
  for (const field of schema.fields.filter(({ type }) => arrow.DataType.isInterval(type))) {
    const column = sqlName(field.name);
    const [found] = await queryRows<{ row: bigint }>(
      [],
      `SELECT file_row_number + 1 AS row
      FROM read_parquet(${sqlText(escapeGlob(path))}, hive_partitioning = false, file_row_number = true)
      WHERE year(${column}) <> 0 OR month(${column}) <> 0 LIMIT 1`,
    );
    if (found) throw invalidInput(`${name}, row ${found.row}: ${quoted(field.name)}: ${NO_MONTHS}`);
    onWarning?.(
      `${name}: ${quoted(field.name)} is an INTERVAL, which Parquet keeps only to the millisecond. ` +
        "If it was finer, save its epoch_ns() instead, and give --time-unit ns.",
    );
  }
}

/** Milliseconds past 2³¹ come out negative, so whole days are moved out of them. */
export function carryDays(batch: RecordBatch): RecordBatch {
  for (const { type, values } of batch.data.children) {
    if (!arrow.DataType.isInterval(type) || type.unit !== arrow.IntervalUnit.DAY_TIME) continue;
    for (let at = 0; at < values.length; at += 2) {
      const ms = values[at + 1] >>> 0;
      values[at] += Math.floor(ms / MS_PER_DAY);
      values[at + 1] = ms % MS_PER_DAY;
    }
  }
  return batch;
}

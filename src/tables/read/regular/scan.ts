/** Has DuckDB parse a file that has passed its survey. */
import { resolve } from "node:path";
import { concatBatches, type RowBatch } from "../../../encode/records/rows.js";
import { queryBatches } from "../../../engine/duckdb.js";
import { escapeGlob, sqlText } from "../../../engine/sql.js";
import { invalidInput } from "../../../errors.js";
import { temporaryCopy } from "../text/copy.js";
import { hasByteOrderMark, lineBlocks, type TextFile, textOf } from "../text/text.js";
import type { Survey } from "./survey.js";

export type SqlType = "BIGINT" | "DOUBLE" | "TIMESTAMP_NS" | "VARCHAR" | "JSON";

const BATCH_ROWS = 16_384;

async function* without(lines: ReadonlySet<number>, file: TextFile): AsyncIterable<Buffer> {
  let line = 1;
  for await (const block of lineBlocks(textOf(file), file.name)) {
    const kept: Buffer[] = [];
    let from = 0;
    for (let at = 0; at < block.length; line++) {
      const end = block.indexOf("\n", at) + 1 || block.length;
      if (lines.has(line)) {
        kept.push(block.subarray(from, at));
        from = end;
      }
      at = end;
    }
    yield Buffer.concat([...kept, block.subarray(from)]);
  }
}

/**
 * The rows, in order. `query` is given the first arguments of `read_csv` or `read_json`, for a file
 * of plain UTF-8 in which every line is a row, but for `keptLine`.
 */
export async function* scan(
  file: TextFile,
  { rows, emptyLines }: Survey,
  query: (source: string) => string,
  keptLine?: number,
): AsyncIterable<RowBatch> {
  const dropped = new Set([...emptyLines].filter((line) => line !== keptLine));
  const isTidy = dropped.size === 0 && !(await hasByteOrderMark(file));
  const copy = isTidy ? undefined : await temporaryCopy(without(dropped, file), file.name);
  try {
    const path = sqlText(escapeGlob(resolve(copy?.path ?? file.path)));
    const options = "auto_detect = false, hive_partitioning = false, compression = 'uncompressed'";
    let held: RowBatch[] = [];
    let [given, read] = [0, 0];
    for await (const batch of queryBatches([], query(`${path}, ${options}`))) {
      held.push(batch);
      read += batch.rows;
      if (read > rows) break;
      if (read - given < BATCH_ROWS && read < rows) continue;
      yield concatBatches(held);
      [held, given] = [[], read];
    }
    if (read !== rows) throw invalidInput(`${file.name} changed while it was being read.`);
  } finally {
    await copy?.remove();
  }
}

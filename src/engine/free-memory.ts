/** Gets back the memory that DuckDB has finished with. */
import type { DuckDBConnection, DuckDBMaterializedResult } from "@duckdb/node-api";
import { sqlText } from "./sql.js";

const EVERY_MS = 2000;

let due: number | undefined;

/**
 * glibc keeps what DuckDB has freed, in holes that later queries cannot use, so a busy process
 * would grow. DuckDB has glibc return those whenever its memory limit is set.
 * Call it between queries. It does nothing most times, and never fails.
 */
export async function returnFreeMemory(connection: DuckDBConnection, limit: string): Promise<void> {
  const now = performance.now();
  due ??= now + EVERY_MS;
  if (now < due) return;
  due = now + EVERY_MS;
  // It is refused while other queries hold all the memory, and then there is none to return.
  await connection.run(`SET GLOBAL memory_limit = ${sqlText(limit)}`).catch(() => {});
}

const BYTES_PER_VALUE = 16;
const weights = new WeakMap<object, ArrayBuffer>();

/**
 * A result is freed only by garbage collection, and V8 cannot see its size, so finished results
 * would pile up. Attaching a buffer of that size makes V8 count it. The buffer takes no memory,
 * since it is never touched.
 */
export function weighed(result: DuckDBMaterializedResult): DuckDBMaterializedResult {
  weights.set(result, new ArrayBuffer(result.rowCount * result.columnCount * BYTES_PER_VALUE));
  return result;
}

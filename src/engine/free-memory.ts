/**
 * glibc keeps what DuckDB has freed, in holes that later queries cannot use, so a busy process
 * would grow. DuckDB has glibc return those whenever its memory limit is set.
 */
import type { DuckDBConnection } from "@duckdb/node-api";
import { sqlText } from "./sql.js";

const EVERY_MS = 2000;

let due: number | undefined;

/** Call it between queries. It does nothing most times, and never fails. */
export async function returnFreeMemory(connection: DuckDBConnection, limit: string): Promise<void> {
  const now = performance.now();
  due ??= now + EVERY_MS;
  if (now < due) return;
  due = now + EVERY_MS;
  // It is refused while other queries hold all the memory, and then there is none to return.
  await connection.run(`SET GLOBAL memory_limit = ${sqlText(limit)}`).catch(() => {});
}

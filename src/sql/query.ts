/** Runs users' SQL on the views, in a DuckDB of its own, so that no setting outlives the query. */

import type { DuckDBConnection, DuckDBDataChunk, DuckDBResult } from "@duckdb/node-api";
import type { AsOf } from "../catalog/as-of.js";
import type { Catalog } from "../catalog/catalog.js";
import { setsAsOf } from "../catalog/sets/lookup.js";
import {
  currentSignal,
  Database,
  interruptOnAbort,
  lackOfRoom,
  streamChunks,
} from "../engine/duckdb.js";
import { type OpenedSql, openSql } from "../engine/parts/open.js";
import { mayHold, prune } from "../engine/predicate.js";
import { filesSql, joinSql, type Sql, sqlText, textOf } from "../engine/sql.js";
import { invalidInput, messageOf, SpoolhouseError } from "../errors.js";
import { compareText } from "../model/text-order.js";
import { explained } from "../store/read-failures.js";
import { isRemote, type Store } from "../store/store.js";
import { mapCells, type Table } from "../tables/table.js";
import { geometryPaths, knownSets, knownSnapshot } from "./known-snapshot.js";
import { neededColumns } from "./named-columns.js";
import { plannedReads, STAND_IN_PATHS } from "./planned-reads.js";
import { resultTable } from "./result-table.js";
import { statementsFor, viewStatements } from "./views.js";

export interface SqlOptions {
  asOf?: AsOf | undefined;
  includeInvalid?: boolean | undefined;
  uncorrected?: boolean | undefined;
}

const SAYS_NOTHING = /[\s;]+|--.*|\/\*[\s\S]*?\*\//g;
const NAMES_PART = /(parts|retractions)\/\d{19}-[\da-f]{32}\.parquet|TProtocol|ZSTD/;
const NOT_A_MISTAKE = /^(IO|HTTP|Out of Memory|INTERNAL|FATAL|Invalid) Error/;

function sqlFailure(error: unknown): SpoolhouseError {
  if (error instanceof SpoolhouseError) return error;
  const message = messageOf(error).replace(/^Failed to extract statements: /, "");
  if (NAMES_PART.test(message.split("\n")[0]!)) {
    const advice = "Run `spoolhouse verify` to list any damage.";
    return new SpoolhouseError("damaged", `A part cannot be read: ${message}\n${advice}`);
  }
  if (!NOT_A_MISTAKE.test(message)) return invalidInput(message);
  return lackOfRoom(message) ?? new SpoolhouseError("unavailable", `The query failed: ${message}`);
}

async function rethrow(error: unknown, store: Store): Promise<never> {
  currentSignal()?.throwIfAborted();
  throw await explained(sqlFailure(error), [store]);
}

/** The statements that make the views which the query needs, with the parts that those read. */
async function setUpSql(
  connection: DuckDBConnection,
  catalog: Catalog,
  query: string,
  options: SqlOptions,
): Promise<Sql> {
  const { store } = catalog;
  const snapshot = await catalog.snapshot(options.asOf);
  const views = statementsFor(query, viewStatements(options));
  const uses = (name: string) => views.some((statement) => statement.includes(name));
  const isNeeded = await neededColumns(connection, query);
  const sets = uses("spoolhouse_sets")
    ? [knownSets((await setsAsOf(catalog, snapshot.version)).sets)]
    : [];
  const geometries = uses("geometry_paths") ? geometryPaths(store, snapshot) : undefined;
  const reading = (paths: Record<"parts" | "retractions", Sql>) =>
    joinSql(
      [
        "SET TimeZone = 'UTC'",
        knownSnapshot(store, snapshot, { ...paths, geometries }, isNeeded),
        ...sets,
        ...views,
      ],
      ";\n",
    );
  if (!uses("spoolhouse_parts")) return reading({ parts: "[]", retractions: "[]" });

  // In a folder every part is checked, which a process does only once.
  const reads = isRemote(store.location)
    ? await plannedReads(
        connection,
        textOf(reading(STAND_IN_PATHS), () => []),
        query,
      )
    : undefined;
  const parts = prune(snapshot.parts, reads?.where ?? true).sort((a, b) =>
    compareText(a.file, b.file),
  );
  return reading({
    parts: filesSql({
      store,
      parts,
      columns: reads?.columns,
      mayNeed: reads && mayHold(reads.where),
    }),
    retractions: filesSql({ store, parts: parts.length > 0 ? snapshot.retractions : [] }),
  });
}

async function* chunksOf(
  connection: DuckDBConnection,
  result: DuckDBResult,
  query: string,
  store: Store,
): AsyncGenerator<DuckDBDataChunk> {
  try {
    yield* streamChunks(connection, result, `FROM query(${sqlText(query)})`);
  } catch (error) {
    await rethrow(error, store);
  }
}

/**
 * The result of the last statement. It is streamed only if there is just one, since a failed stream
 * is run again to get its error.
 */
async function start(connection: DuckDBConnection, query: string): Promise<DuckDBResult> {
  const { count } = await connection.extractStatements(query);
  return count === 1 ? connection.stream(query) : connection.run(query);
}

/** The result as a stream. The caller closes it. */
export async function openSqlTable(
  catalog: Catalog,
  query: string,
  options: SqlOptions,
): Promise<Table & { close(): Promise<void> }> {
  if (query.replace(SAYS_NOTHING, "") === "") {
    throw invalidInput("The query is empty. Try SHOW TABLES.");
  }
  const limit = process.env.SPOOLHOUSE_MEMORY_LIMIT;
  const database = new Database(limit ? { memory_limit: limit } : {});
  let connection: DuckDBConnection | undefined;
  let opened: OpenedSql | undefined;
  let stopInterrupting: (() => void) | undefined;
  const close = async (): Promise<void> => {
    stopInterrupting?.();
    connection?.closeSync();
    await database.close();
    opened?.close();
  };
  try {
    connection = await database.connect();
    stopInterrupting = interruptOnAbort(connection, currentSignal());
    const setUp = await setUpSql(connection, catalog, query, options);
    opened = await openSql(setUp, currentSignal()).catch((error) => rethrow(error, catalog.store));
    await connection.run(opened.text).catch((error) => rethrow(error, catalog.store));
    const result = await start(connection, query).catch((error) => rethrow(error, catalog.store));
    return {
      ...(await resultTable(result, chunksOf(connection, result, query, catalog.store))),
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}

/** All the rows. Ints, times and durations are `bigint`; lists and structs are in their JSON form. */
export async function sqlRows(
  catalog: Catalog,
  query: string,
  options: SqlOptions = {},
): Promise<Record<string, unknown>[]> {
  const { columns, batches, close } = await openSqlTable(catalog, query, options);
  try {
    const rows: Record<string, unknown>[] = [];
    for await (const batch of batches) {
      const cells = mapCells(columns, batch, (value, { type }): unknown =>
        type === "json" ? JSON.parse(value as string) : value,
      );
      for (const row of cells) {
        rows.push(Object.fromEntries(columns.map(({ name }, i) => [name, row[i]])));
      }
    }
    return rows;
  } finally {
    await close();
  }
}

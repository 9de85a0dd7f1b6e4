import { AsyncLocalStorage } from "node:async_hooks";
import { createRequire } from "node:module";
import type * as DuckDB from "@duckdb/node-api";
import type { RowBatch } from "../encode/records/rows.js";
import { invalidInput, messageOf, SpoolhouseError } from "../errors.js";
import { duckdbLimits, usableCores } from "../host/address-space.js";
import { removeAtExit, temporaryFolderFailure, temporaryPath } from "../host/temporary.js";
import { explained } from "../store/read-failures.js";
import type { Store } from "../store/store.js";
import { returnFreeMemory, weighed } from "./free-memory.js";
import { type OpenedSql, openSql } from "./parts/open.js";
import type { Sql } from "./sql.js";

/** The stores that a query reads, whose logs may explain its failure. */
export type Stores = Store | readonly Store[];

/** Loaded on first use, and by `require`, which takes a fifth of the time that `import` does. */
export const duckdbApi = (): typeof DuckDB => createRequire(import.meta.url)("@duckdb/node-api");

/** One DuckDB. Sorts and joins that outgrow its memory spill to a temporary folder. */
export class Database {
  readonly #instance: Promise<DuckDB.DuckDBInstance>;
  readonly #spillFolder = temporaryPath();
  readonly #forgetSpillFolder = removeAtExit(this.#spillFolder);

  constructor(settings: Record<string, string> = {}) {
    this.#instance = duckdbApi().DuckDBInstance.create(":memory:", {
      autoinstall_known_extensions: String(!process.env.SPOOLHOUSE_OFFLINE),
      temp_directory: this.#spillFolder,
      ...duckdbLimits(),
      ...settings,
    });
  }

  /** The caller closes it. A connection runs one query at a time. */
  async connect(): Promise<DuckDB.DuckDBConnection> {
    return (await this.#instance).connect();
  }

  async close(): Promise<void> {
    (await this.#instance).closeSync();
    this.#forgetSpillFolder();
  }
}

let shared: Database | undefined;

const memoryLimit = (): string =>
  process.env.SPOOLHOUSE_MEMORY_LIMIT ?? `${Math.max(384, usableCores() * 128)}MiB`;

function sharedDatabase(): Database {
  // The file cache never forgets a part, and cannot safely be emptied while a query runs.
  shared ??= new Database({ memory_limit: memoryLimit(), enable_external_file_cache: "false" });
  return shared;
}

const signals = new AsyncLocalStorage<AbortSignal>();

/** Every query that `work` starts is interrupted when the signal aborts. */
export function cancellable<T>(signal: AbortSignal, work: () => T): T {
  return signals.run(signal, work);
}

/** DuckDB says "Out of Memory" of a full temporary folder too. */
export function lackOfRoom(message: string): SpoolhouseError | undefined {
  if (/max_temp_directory_size|^IO Error.*spoolhouse-[\da-f-]{36}/.test(message)) {
    return temporaryFolderFailure("cannot take the rows that a large query sets aside");
  }
  if (!message.startsWith("Out of Memory Error")) return undefined;
  const advice = "Set SPOOLHOUSE_MEMORY_LIMIT to more, such as 2GiB.";
  return new SpoolhouseError("unavailable", `${message.split("\n")[0]} ${advice}`);
}

function queryFailure(error: unknown): unknown {
  if (error instanceof SpoolhouseError) return error;
  const message = messageOf(error).split("\n")[0]!;
  if (
    /invalid (perl operator|escape sequence|repetition|named capture|character class)/.test(message)
  ) {
    return invalidInput(`DuckDB cannot run this regular expression: ${message}`);
  }
  const refusal = lackOfRoom(messageOf(error));
  if (refusal) return refusal;
  if (/No files found|magic bytes|too small|TProtocol|ZSTD|[Cc]orrupt/.test(message)) {
    const advice = "Run `spoolhouse verify` to list the damage.";
    return new SpoolhouseError("damaged", `A part cannot be read: ${message} ${advice}`);
  }
  return new SpoolhouseError("unavailable", `The query failed: ${message}`);
}

const INTERRUPT_EVERY_MS = 20;

interface Lease {
  connection: DuckDB.DuckDBConnection;
  /** Checks or fetches the parts that a query reads, and gives its text. */
  open(query: Sql): Promise<string>;
  failure(error: unknown): Promise<unknown>;
  release(): void;
}

/** The signal of the `cancellable` that the caller runs in. */
export const currentSignal = (): AbortSignal | undefined => signals.getStore();

/** Interrupts the connection's queries once the signal aborts. Returns how to stop that. */
export function interruptOnAbort(
  connection: DuckDB.DuckDBConnection,
  signal: AbortSignal | undefined,
): () => void {
  let repeating: NodeJS.Timeout | undefined;
  // DuckDB forgets an interrupt that comes before its query starts, so one is not enough.
  const interrupt = (): void => {
    connection.interrupt();
    repeating = setInterval(() => connection.interrupt(), INTERRUPT_EVERY_MS).unref();
  };
  if (signal?.aborted) interrupt();
  signal?.addEventListener("abort", interrupt);
  return () => {
    signal?.removeEventListener("abort", interrupt);
    clearInterval(repeating);
  };
}

async function lease(stores: Stores): Promise<Lease> {
  const signal = currentSignal();
  signal?.throwIfAborted();
  const connection = await sharedDatabase().connect();
  await returnFreeMemory(connection, memoryLimit());
  const stopInterrupting = interruptOnAbort(connection, signal);
  let opened: OpenedSql | undefined;
  return {
    connection,
    async open(query) {
      opened = await openSql(query, signal);
      return opened.text;
    },
    failure: async (error) =>
      signal?.aborted ? signal.reason : explained(queryFailure(error), [stores].flat()),
    release() {
      stopInterrupting();
      connection.closeSync();
      opened?.close();
    },
  };
}

export async function withConnection<T>(
  stores: Stores,
  work: (connection: DuckDB.DuckDBConnection, open: Lease["open"]) => Promise<T>,
): Promise<T> {
  const { connection, open, failure, release } = await lease(stores);
  try {
    return await work(connection, open);
  } catch (error) {
    throw await failure(error);
  } finally {
    release();
  }
}

/** The whole result of a query, for small ones. */
export function queryAll(stores: Stores, query: Sql): Promise<DuckDB.DuckDBResultReader> {
  return withConnection(stores, async (connection, open) =>
    connection.runAndReadAll(await open(query)),
  );
}

/** For small results. BIGINT comes as `bigint`. */
export async function queryRows<Row = Record<string, unknown>>(
  stores: Stores,
  sql: Sql,
): Promise<Row[]> {
  return (await queryAll(stores, sql)).getRowObjectsJS() as Row[];
}

/** The chunks of a result. Unlike DuckDB's own iterator, it throws if the query fails midway. */
export async function* streamChunks(
  connection: DuckDB.DuckDBConnection,
  result: DuckDB.DuckDBResult,
  sql: string,
): AsyncIterable<DuckDB.DuckDBDataChunk> {
  for (let chunk = await result.fetchChunk(); chunk?.rowCount; chunk = await result.fetchChunk()) {
    yield chunk;
  }
  if (result.returnType !== duckdbApi().ResultReturnType.INVALID) return;
  // DuckDB does not give a stream's error, so run the query again, discarding its rows, to get the
  // message.
  await connection.run(`SELECT bit_xor(hash(COLUMNS(*))) FROM (\n${sql}\n)`);
  throw new Error("it broke off before its last row. Try again.");
}

/** They are in memory already, and `fetchChunk` would wait for another thread to hand over each. */
function* finishedChunks(result: DuckDB.DuckDBMaterializedResult) {
  for (let i = 0, count = result.chunkCount; i < count; i++) yield result.getChunk(i);
}

/**
 * Streams a result whose columns are VARCHAR, BIGINT, TIMESTAMP_NS, DOUBLE or BOOLEAN. One that
 * `fitsMemory` is made whole first, which is quicker, since no thread waits for the reader.
 */
export async function* queryBatches(
  stores: Stores,
  query: Sql,
  fitsMemory = false,
): AsyncGenerator<RowBatch> {
  const { connection, open, failure, release } = await lease(stores);
  try {
    const sql = await open(query);
    const [result, { readChunk }] = await Promise.all([
      fitsMemory ? connection.run(sql).then(weighed) : connection.stream(sql),
      import("./chunks.js"),
    ]);
    const names = result.columnNames();
    const types = names.map((_, i) => result.columnTypeId(i));
    const chunks =
      result instanceof duckdbApi().DuckDBMaterializedResult
        ? finishedChunks(result)
        : streamChunks(connection, result, sql);
    for await (const chunk of chunks) {
      const batch = readChunk(chunk.chunk, names, types);
      // Frees its strings now rather than at some later garbage collection.
      chunk.reset();
      yield batch;
    }
  } catch (error) {
    throw await failure(error);
  } finally {
    release();
  }
}

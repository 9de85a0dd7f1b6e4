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
import { explainRequestFailure, isRequestFailure, loadHttpfs, remoteSetUp } from "./httpfs.js";
import { checkedText } from "./sound-parts.js";
import type { Sql } from "./sql.js";

/** The stores that a query reads. */
export type Stores = Store | readonly Store[];

/** Loaded on first use, and by `require`, which takes a fifth of the time that `import` does. */
export const duckdbApi = (): typeof DuckDB => createRequire(import.meta.url)("@duckdb/node-api");

/** The connections that read a remote store, and have not yet had to read it afresh. */
const mayReadShort = new WeakSet<DuckDB.DuckDBConnection>();

/**
 * DuckDB does not notice a reply that is cut short and states no length, and may cache it. Whole
 * downloads go past any cache. False if that cannot help.
 */
async function readAfresh(connection: DuckDB.DuckDBConnection): Promise<boolean> {
  if (!mayReadShort.delete(connection)) return false;
  await connection.run("SET SESSION force_download = true");
  return true;
}

/** Runs a query once more if it may have failed for bytes lost on the way. It must only read. */
export async function confirmingFailure<T>(
  connection: DuckDB.DuckDBConnection,
  query: () => Promise<T>,
): Promise<T> {
  try {
    return await query();
  } catch (error) {
    const message = messageOf(error);
    const hasOtherCause = isRequestFailure(message) || NOT_THE_BYTES.test(message);
    if (hasOtherCause || !(await readAfresh(connection))) throw error;
    return query();
  }
}

const NOT_THE_BYTES = /^(INTERRUPT|Out of Memory|Parser|Binder|Catalog) Error/;

/** One DuckDB. Sorts and joins that outgrow its memory spill to a temporary folder. */
export class Database {
  readonly #instance: Promise<DuckDB.DuckDBInstance>;
  readonly #secrets = new Map<string, string>();
  readonly #spillFolder = temporaryPath();
  readonly #forgetSpillFolder = removeAtExit(this.#spillFolder);
  #setUp: Promise<unknown> = Promise.resolve();

  constructor(settings: Record<string, string> = {}) {
    this.#instance = duckdbApi().DuckDBInstance.create(":memory:", {
      autoinstall_known_extensions: String(!process.env.SPOOLHOUSE_OFFLINE),
      allow_unsigned_extensions: String(Boolean(process.env.SPOOLHOUSE_HTTPFS)),
      temp_directory: this.#spillFolder,
      ...duckdbLimits(),
      ...settings,
    });
  }

  /** The caller closes it. A connection runs one query at a time. */
  async connect(stores: Stores): Promise<DuckDB.DuckDBConnection> {
    const connection = await (await this.#instance).connect();
    try {
      for (const store of [stores].flat()) {
        const setUp = await remoteSetUp(store);
        if (!setUp) continue;
        // In turn, because two changes to one secret would conflict.
        const grant = () => this.#grant(connection, store.location, setUp.secret);
        this.#setUp = this.#setUp.then(grant, grant);
        await this.#setUp;
        for (const statement of setUp.session) await connection.run(statement);
        mayReadShort.add(connection);
      }
      return connection;
    } catch (error) {
      connection.closeSync();
      throw error;
    }
  }

  async #grant(connection: DuckDB.DuckDBConnection, location: string, sql: string): Promise<void> {
    if (this.#secrets.get(location) === sql) return;
    if (this.#secrets.size === 0) await loadHttpfs(connection);
    await connection.run(sql).catch(() => {
      // DuckDB's own message may quote the statement, credentials and all.
      throw new SpoolhouseError("unavailable", `DuckDB refused the settings for ${location}.`);
    });
    this.#secrets.set(location, sql);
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

async function queryFailure(error: unknown, stores: Stores): Promise<unknown> {
  if (error instanceof SpoolhouseError) return error;
  const message = messageOf(error).split("\n")[0]!;
  if (
    /invalid (perl operator|escape sequence|repetition|named capture|character class)/.test(message)
  ) {
    return invalidInput(`DuckDB cannot run this regular expression: ${message}`);
  }
  const refusal =
    lackOfRoom(messageOf(error)) ?? (await explainRequestFailure([stores].flat(), message));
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
  const connection = await sharedDatabase().connect(stores);
  await returnFreeMemory(connection, memoryLimit());
  const stopInterrupting = interruptOnAbort(connection, signal);
  return {
    connection,
    failure: async (error) =>
      signal?.aborted
        ? signal.reason
        : explained(await queryFailure(error, stores), [stores].flat()),
    release() {
      stopInterrupting();
      connection.closeSync();
    },
  };
}

export async function withConnection<T>(
  stores: Stores,
  work: (connection: DuckDB.DuckDBConnection) => Promise<T>,
): Promise<T> {
  const { connection, failure, release } = await lease(stores);
  try {
    return await work(connection);
  } catch (error) {
    throw await failure(error);
  } finally {
    release();
  }
}

/** The whole result of a query, for small ones. */
export function queryAll(stores: Stores, query: Sql): Promise<DuckDB.DuckDBResultReader> {
  return withConnection(stores, async (connection) => {
    const sql = await checkedText([stores].flat(), query);
    return confirmingFailure(connection, () => connection.runAndReadAll(sql));
  });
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
  // A stream's error cannot be read, so provoke it again, keeping no rows.
  await readAfresh(connection);
  await connection.run(`SELECT bit_xor(hash(COLUMNS(*))) FROM (\n${sql}\n)`);
  throw new Error("it broke off before its last row. Try again.");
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
  const { connection, failure, release } = await lease(stores);
  try {
    const sql = await checkedText([stores].flat(), query);
    const [result, { readChunk }] = await Promise.all([
      confirmingFailure(connection, () =>
        fitsMemory ? connection.run(sql).then(weighed) : connection.stream(sql),
      ),
      import("./chunks.js"),
    ]);
    const names = result.columnNames();
    const types = names.map((_, i) => result.columnTypeId(i));
    for await (const chunk of streamChunks(connection, result, sql)) {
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

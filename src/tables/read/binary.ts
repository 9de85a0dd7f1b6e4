/** The batches of a Parquet or Arrow file. */
import { openAsBlob } from "node:fs";
import { open } from "node:fs/promises";
import { createRequire } from "node:module";
import type { RecordBatch } from "apache-arrow";
import type * as Parquet from "parquet-wasm";
import { arrow } from "../../encode/arrow.js";
import { invalidInput, messageOf, SpoolhouseError } from "../../errors.js";
import type { TableOptions } from "./input.js";
import { projections } from "./parquet-constants.js";
import { carryDays, checkIntervals } from "./parquet-intervals.js";

/** parquet-wasm decodes all that it is asked for at once, even to a stream, and nulls take room. */
const CELLS_AT_ONCE = 1 << 22;
const BATCH_ROWS = 16_384;

const load = createRequire(import.meta.url);

/** Not read with DuckDB, which rounds times with a zone to microseconds. */
async function* parquetBatches(
  path: string,
  name: string,
  onWarning: TableOptions["onWarning"],
): AsyncIterable<RecordBatch> {
  const parquet: typeof Parquet = load("parquet-wasm");
  const blob = (await openAsBlob(path)) as Blob;
  const file = await parquet.ParquetFile.fromFile(blob);
  try {
    const { schema } = arrow.tableFromIPC(file.schema().intoIPCStream());
    await checkIntervals(path, schema, name, onWarning);
    const limit = Math.ceil(CELLS_AT_ONCE / schema.fields.length);
    const batchSize = Math.min(limit, BATCH_ROWS);
    const projectionOf = await projections(blob, schema);
    for (const [number, group] of file.metadata().rowGroups().entries()) {
      const { columns, complete = (batch: RecordBatch) => batch } =
        projectionOf(number, group.numRows()) ?? {};
      for (let offset = 0; offset < group.numRows(); offset += limit) {
        const stream = await file.stream({
          rowGroups: [number],
          offset,
          limit,
          batchSize,
          ...(columns && { columns }),
        });
        for await (const batch of stream as AsyncIterable<Parquet.RecordBatch>) {
          yield* arrow.tableFromIPC(batch.intoIPCStream()).batches.map(carryDays).map(complete);
        }
      }
    }
  } finally {
    file.free();
  }
}

async function* ipcBatches(path: string): AsyncIterable<RecordBatch> {
  const { compressionRegistry, CompressionType } = arrow;
  // Each library is loaded only for a file that needs it, and a program's own codecs stay.
  for (const [type, library] of [
    [CompressionType.LZ4_FRAME, "lz4js"],
    [CompressionType.ZSTD, "fzstd"],
  ] as const) {
    if (compressionRegistry.get(type)) continue;
    // The copy starts a buffer of its own, as a view of 64-bit values needs.
    const decode = (bytes: Uint8Array) => new Uint8Array(load(library).decompress(bytes));
    compressionRegistry.set(type, { decode });
  }
  const file = await open(path);
  try {
    yield* await arrow.RecordBatchReader.from(file);
  } finally {
    await file.close();
  }
}

export async function* fileBatches(
  path: string,
  format: "Parquet" | "Arrow",
  name: string,
  { onWarning }: TableOptions = {},
): AsyncIterable<RecordBatch> {
  try {
    yield* format === "Parquet" ? parquetBatches(path, name, onWarning) : ipcBatches(path);
  } catch (error) {
    if (error instanceof SpoolhouseError) throw error;
    throw invalidInput(
      `${name} cannot be read as ${format} (${messageOf(error)}). Is it cut short?`,
    );
  }
}

/** The batches of a Parquet or Arrow file. */
import { openAsBlob } from "node:fs";
import { open } from "node:fs/promises";
import { createRequire } from "node:module";
import type { RecordBatch } from "apache-arrow";
import type * as Parquet from "parquet-wasm";
import { arrow } from "../../encode/arrow.js";
import { invalidInput, messageOf } from "../../errors.js";

const BATCH_CELLS = 1 << 20;

/** Not read with DuckDB, which rounds times with a zone to microseconds. */
async function* parquetBatches(path: string): AsyncIterable<RecordBatch> {
  const parquet: typeof Parquet = createRequire(import.meta.url)("parquet-wasm");
  const file = await parquet.ParquetFile.fromFile((await openAsBlob(path)) as Blob);
  try {
    const { schema } = arrow.tableFromIPC(file.schema().intoIPCStream());
    const batchSize = Math.max(256, Math.min(16_384, BATCH_CELLS / schema.fields.length) | 0);
    const batches = (await file.stream({ batchSize })) as AsyncIterable<Parquet.RecordBatch>;
    for await (const batch of batches) yield* arrow.tableFromIPC(batch.intoIPCStream()).batches;
  } finally {
    file.free();
  }
}

async function* ipcBatches(path: string): AsyncIterable<RecordBatch> {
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
): AsyncIterable<RecordBatch> {
  try {
    yield* format === "Parquet" ? parquetBatches(path) : ipcBatches(path);
  } catch (error) {
    const reason = messageOf(error);
    throw invalidInput(
      format === "Arrow" && /compress/i.test(reason)
        ? `${name} is compressed Arrow. Save it with compression="uncompressed", or as Parquet.`
        : `${name} cannot be read as ${format} (${reason}). Is it cut short?`,
    );
  }
}

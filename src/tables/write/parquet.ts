import { createRequire } from "node:module";
import type * as Parquet from "parquet-wasm";
import { arrow } from "../../encode/arrow.js";
import { SpoolhouseError } from "../../errors.js";
import { arrowBatches } from "../arrow.js";
import type { Table } from "../table.js";

const parquet: typeof Parquet = createRequire(import.meta.url)("parquet-wasm");

/** The writer holds one row group in memory. */
const ROW_GROUP_ROWS = 122_880;

const MAGIC = "PAR1";

async function* wasmBatches(table: Table): AsyncGenerator<Parquet.RecordBatch> {
  for await (const batch of arrowBatches(table)) {
    const copy = parquet.Table.fromIPCStream(arrow.tableToIPC(new arrow.Table(batch), "stream"));
    const batches = copy.recordBatches();
    copy.free();
    yield* batches;
  }
}

export async function* parquetFile(table: Table): AsyncIterable<Uint8Array> {
  const batches = wasmBatches(table);
  // The writer would swallow an error in its input, so the input just ends, and we throw it.
  let failure: unknown;
  const input = new ReadableStream({
    async pull(controller) {
      const next = await batches.next().catch((error) => {
        failure = error;
      });
      if (next?.value) controller.enqueue(next.value);
      else controller.close();
    },
  });
  const properties = new parquet.WriterPropertiesBuilder()
    .setCompression(parquet.Compression.ZSTD)
    .setMaxRowGroupSize(ROW_GROUP_ROWS)
    .build();
  let tail = "";
  try {
    const output = await parquet.transformParquetStream(input, properties).catch((error) => {
      throw failure ?? error;
    });
    for await (const chunk of output as AsyncIterable<Uint8Array>) {
      if (failure) break;
      tail = (tail + String.fromCharCode(...chunk.subarray(-MAGIC.length))).slice(-MAGIC.length);
      yield chunk;
    }
  } finally {
    await batches.return(undefined);
  }
  if (failure) throw failure;
  if (tail !== MAGIC) {
    throw new SpoolhouseError("unavailable", "The Parquet writer stopped early. Try again.");
  }
}

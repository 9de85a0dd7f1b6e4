import { arrow } from "../../encode/arrow.js";
import { arrowBatches } from "../arrow.js";
import type { Table } from "../table.js";

/** The writers' own sink queues without limit. This one is emptied after each batch. */
class Sink extends arrow.AsyncByteQueue {
  readonly #chunks: Uint8Array[] = [];

  override write(chunk: Uint8Array): void {
    this.#chunks.push(chunk);
  }

  take(): Uint8Array {
    return Buffer.concat(this.#chunks.splice(0));
  }
}

/** Arrow IPC. The file form is what `read_feather` opens; the stream form needs no seeking. */
export async function* arrowIpc(table: Table, form: "file" | "stream"): AsyncIterable<Uint8Array> {
  const sink = new Sink();
  const Writer = form === "file" ? arrow.RecordBatchFileWriter : arrow.RecordBatchStreamWriter;
  const writer = new Writer().reset(sink);
  for await (const batch of arrowBatches(table)) {
    writer.write(batch);
    yield sink.take();
  }
  writer.finish();
  yield sink.take();
}

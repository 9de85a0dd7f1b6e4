import type * as Arrow from "apache-arrow";
import { arrow } from "../encode/arrow.js";

/** A batch as a whole IPC stream, in chunks that share its memory. */
export async function ipcChunks(batch: Arrow.RecordBatch): Promise<Uint8Array[]> {
  const chunks: Uint8Array[] = [];
  for await (const chunk of arrow.RecordBatchStreamWriter.writeAll([batch])) chunks.push(chunk);
  return chunks;
}

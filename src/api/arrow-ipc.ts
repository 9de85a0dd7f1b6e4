import type * as Arrow from "apache-arrow";
import { arrow } from "../encode/arrow.js";

/** Copying so few rows costs less than waiting for each of their chunks. */
const COPIED_ROWS = 256;

/** A batch as a whole IPC stream. The chunks of a long one share its memory. */
export async function ipcChunks(batch: Arrow.RecordBatch): Promise<Uint8Array[]> {
  const writer = arrow.RecordBatchStreamWriter.writeAll([batch]);
  if (batch.numRows <= COPIED_ROWS) return [writer.toUint8Array(true)];
  const chunks: Uint8Array[] = [];
  for await (const chunk of writer) chunks.push(chunk);
  return chunks;
}

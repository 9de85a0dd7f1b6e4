import { SpoolhouseError } from "../errors.js";
import type { Nanoseconds } from "../model/record.js";

/** What one round trip says of a data file. */
export interface FileBytes {
  size: number;
  /** Servers give it in whole seconds, and some not at all. */
  mtimeNs: Nanoseconds | undefined;
  /** Text that changes when the file is written again, such as an ETag. */
  version: string | undefined;
  /** Of each span. One that reaches past the end of the file is short. */
  bytes: Uint8Array[];
  /** All of the file, if a server that ignores ranges has sent it. Keep it, and ask no more. */
  whole?: Uint8Array;
}

/** Asked for when only a file's size and mtime are wanted, since not every server answers HEAD. */
export const FIRST_BYTE = { offset: 0, length: 1 };

/** The place answers, but will not give this file. Other files may still be readable. */
export class FileRefused extends SpoolhouseError {}

const changedWhileRead = (location: string) =>
  new SpoolhouseError("source-changed", `${location} changed while it was read.`);

/** Joins the replies to several ranges, which must all be of one version of the file. */
export function joinReplies(location: string, replies: (FileBytes | undefined)[]) {
  const [first] = replies;
  if (replies.some((reply) => reply?.size !== first?.size || reply?.version !== first?.version)) {
    throw changedWhileRead(location);
  }
  return first && { ...first, bytes: replies.flatMap((reply) => reply!.bytes) };
}

/** The file's size and the bytes that a reply holds, from `bytes 0-9/100` or `bytes * /100`. */
export function parseContentRange(header = "") {
  const [, first, last, size] = /^bytes (?:(\d+)-(\d+)|\*)\/(\d+)$/.exec(header) ?? [];
  if (size === undefined) throw new Error("its reply does not say how long the file is");
  const length = first === undefined ? 0 : Number(last) - Number(first) + 1;
  return { offset: Number(first), length, size: Number(size) };
}

/** The body of a reply to a range. Throws if it holds other bytes than were asked for. */
export async function rangeBody(
  body: AsyncIterable<Uint8Array>,
  contentRange: string | undefined,
  wanted: { offset: number; length: number },
  progressed: () => void,
): Promise<{ size: number; bytes: Uint8Array[] }> {
  const { offset, length, size } = parseContentRange(contentRange);
  if (offset !== wanted.offset || length !== Math.max(0, Math.min(wanted.length, size - offset))) {
    throw new Error("it answered with another range than was asked for");
  }
  const bytes = new Uint8Array(length);
  let received = 0;
  for await (const chunk of body) {
    bytes.set(chunk, received);
    received += chunk.length;
    progressed();
  }
  if (received < length) throw new Error("the response broke off");
  return { size, bytes: [bytes] };
}

/** Reads a flat address on the calling thread, since there is nothing to parse. */
import { constants } from "node:fs";
import { type FileHandle, open } from "node:fs/promises";
import pMap from "p-map";
import { type ArrayAddress, bytesOfDtype } from "../model/array-address.js";
import { DISK, type FlatRead, flatReads, NETWORK } from "../model/samples/address-reads.js";
import { type IndexRange, lengthsIn, type Samples, sizeOf } from "../model/samples/samples.js";
import { converted, storedSamples } from "../model/samples/stored-values.js";
import type { SourceReader } from "../sources/source-reader.js";
import { isRemote } from "../store/store.js";

const DISK_READS_AT_ONCE = 4;
const LONGEST_DIRECT_READ = 4 * 2 ** 20;
const REQUESTS_AT_ONCE = 8;

/** Buffers that are free. Making new ones for each file would keep the garbage collector busy. */
const spare: Uint8Array[] = [];
const MOST_SPARE = 16;

const cutShort = () => new Error("it ends before its samples do");

export async function readFlatAddress(
  files: SourceReader,
  location: string,
  { address, dims, ranges }: { address: ArrayAddress; dims: string[]; ranges: IndexRange[] },
  signal?: AbortSignal,
): Promise<Samples> {
  const shape = lengthsIn(ranges);
  // Every byte is about to be written, or else the result is dropped.
  const result = new Uint8Array(
    Buffer.allocUnsafeSlow(sizeOf(shape) * bytesOfDtype(address.dtype)).buffer,
  );
  const limits = isRemote(location) ? NETWORK : { ...DISK, longestDirectRead: LONGEST_DIRECT_READ };
  const reads = flatReads(address, dims, ranges, { result, ...limits });
  if (isRemote(location)) await readRemote(files, location, reads, signal);
  else await readLocal(location, reads, signal);
  return converted(storedSamples(result, address.dtype, shape), address);
}

/** Bytes go straight to their place where they can, and otherwise through a few reused buffers. */
async function readLocal(path: string, reads: Iterable<FlatRead>, signal?: AbortSignal) {
  // Without O_NONBLOCK, a FIFO that has taken the file's place would never open.
  const file = await open(path, constants.O_RDONLY | constants.O_NONBLOCK);
  async function read({ offset, length, into, take }: FlatRead): Promise<void> {
    if (into) return fill(file, into, offset);
    const buffer = spare.pop() ?? Buffer.allocUnsafeSlow(DISK.longestRead);
    await fill(file, buffer.subarray(0, length), offset);
    take(buffer);
    if (spare.length < MOST_SPARE) spare.push(buffer);
  }
  try {
    await pMap(reads, read, { concurrency: DISK_READS_AT_ONCE, signal });
  } finally {
    await file.close();
  }
}

async function fill(file: FileHandle, bytes: Uint8Array, offset: number): Promise<void> {
  for (let done = 0; done < bytes.length; ) {
    const { bytesRead } = await file.read(bytes, done, bytes.length - done, offset + done);
    if (bytesRead === 0) throw cutShort();
    done += bytesRead;
  }
}

async function readRemote(
  files: SourceReader,
  url: string,
  reads: Generator<FlatRead>,
  signal?: AbortSignal,
) {
  let whole: Uint8Array | undefined;
  async function read({ offset, length, take }: FlatRead): Promise<void> {
    const found = whole ? undefined : await files.read(url, [{ offset, length }]);
    whole ??= found?.whole;
    const bytes = whole?.subarray(offset, offset + length) ?? found?.bytes[0];
    if (bytes?.length !== length) throw cutShort();
    take(bytes);
  }
  // The first reply shows whether a web server ignores ranges, and sends all of the file.
  if (!url.startsWith("s3:")) await read(reads.next().value!);
  await pMap(reads, read, { concurrency: REQUESTS_AT_ONCE, signal });
}

/**
 * The structure of an HDF5 file (groups, attributes, types and shapes) is read here, after the HDF5
 * File Format Specification, version 3. Asking h5wasm for it takes several times as long, and it
 * cannot open JLD2's arrays. h5wasm reads the values of chunked and virtual datasets.
 */

import { bytesAt, bytesUpTo } from "../model/bytes.js";
import type { SourceFile } from "../model/scanner.js";
import { formatBytes } from "../wording.js";
import { lookup3 } from "./checksum.js";
import { Cursor, corrupt, type Widths } from "./cursor.js";

const SIGNATURE = Buffer.from("\x89HDF\r\n\x1a\n", "latin1");
/** A user block may come first. Looking past the first 64 KiB would cost requests on S3. */
const SIGNATURE_OFFSETS = [0, 512, 1024, 2048, 4096, 8192, 16384, 32768];
const OPEN_FOR_WRITING = 0b101;

/** Every read and allocation counts against this, so a corrupt file cannot hang a scan. */
const BUDGET_BYTES = 2 ** 29;
const LEAST_CHARGE = 256;

/** A header's structures lie close together, and sharing a buffer is quicker than many small reads. */
const PAGE_BYTES = 16 * 1024;
const KEPT_PAGES = 64;

export class Hdf5File {
  readonly widths: Widths;
  readonly rootAddress: number;
  /** Of the header that holds what the superblock has no room for. */
  readonly extensionAddress: number | undefined;
  /** The objects of each global heap read so far, by its address. */
  readonly globalHeaps = new Map<number, Map<number, Cursor>>();
  readonly #pages = new Map<number, Buffer>();
  #budget = BUDGET_BYTES;

  /** Undefined for a file that is not HDF5. */
  static open(source: SourceFile): Hdf5File | undefined {
    const base = SIGNATURE_OFFSETS.find(
      (offset) => offset + 8 <= source.size && SIGNATURE.equals(source.read(offset, 8)),
    );
    return base === undefined ? undefined : new Hdf5File(source, base);
  }

  /** Addresses count from `base`, where the superblock is. */
  private constructor(
    readonly source: SourceFile,
    readonly base: number,
  ) {
    const start = source.read(base, 16);
    const version = start[8]!;
    if (version > 3) throw new Error(`HDF5 superblock version ${version} is not supported`);
    const old = version < 2;
    const [address, length] = [start[old ? 13 : 9]!, start[old ? 14 : 10]!];
    if (![address, length].every((width) => [2, 4, 8].includes(width))) {
      throw corrupt("its superblock is not valid");
    }
    this.widths = { address, length };
    const block = old
      ? this.read(24 + 4 * version, 5 * address + length)
      : this.checked(0, 12 + 4 * address, "").skip(12);
    if (version === 3 && start[11]! & OPEN_FOR_WRITING) {
      throw new Error("the HDF5 file is still being written, or its writer never closed it");
    }
    const storedBase = block.address();
    const extension = block.optionalAddress();
    this.extensionAddress = old ? undefined : extension;
    const size = block.address() - storedBase + base;
    if (source.size < size) {
      throw new Error(`truncated HDF5 file: it has ${source.size} of ${size} bytes`);
    }
    this.rootAddress = block.skip(old ? address + length : 0).address();
  }

  /** Counts bytes that are read or made against the file's budget. */
  spend(bytes: number): void {
    this.#budget -= bytes;
    if (!(this.#budget >= 0)) {
      throw new Error(`its header is corrupt, or takes over ${formatBytes(BUDGET_BYTES)} to read`);
    }
  }

  /** The cursor starts after the `signature`, which must match. Its bytes may be shared. */
  read(address: number, length: number, signature = ""): Cursor {
    if (this.base + address + length > this.source.size) throw corrupt("it points past its end");
    this.spend(Math.max(length, LEAST_CHARGE));
    const from = this.base + address;
    const at = from % PAGE_BYTES;
    const cursor =
      from >= 0 && length > 0 && at + length <= PAGE_BYTES
        ? new Cursor(this.#pageFrom(from - at), this.widths, at, at + length)
        : new Cursor(bytesAt(this.source, from, length), this.widths);
    if (!cursor.takes(signature)) {
      throw corrupt(`there is no ${signature} at address ${address}`);
    }
    return cursor;
  }

  /** As `read`, for a structure that is followed by its checksum. */
  checked(address: number, length: number, signature: string): Cursor {
    const whole = this.read(address, length + 4, signature);
    const start = whole.at - signature.length;
    const body = whole.part(whole.remaining - 4);
    verify(whole.bytes.subarray(start, whole.at), whole.uint(4), address);
    return body;
  }

  #pageFrom(start: number): Buffer {
    let page = this.#pages.get(start);
    if (!page) {
      if (this.#pages.size === KEPT_PAGES) this.#pages.clear();
      page = bytesUpTo(this.source, start, PAGE_BYTES);
      this.#pages.set(start, page);
    }
    return page;
  }
}

export function verify(bytes: Uint8Array, checksum: number, address: number): void {
  if (lookup3(bytes) !== checksum) throw corrupt(`the checksum at address ${address} is wrong`);
}

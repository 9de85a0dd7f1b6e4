import type { ArrayAddress } from "./array-address.js";
import type { Attr, Coord } from "./record.js";
import type { Decoder } from "./samples/samples.js";

/** A file on a disk or on S3. On S3 each new block is a request, so read only what you need. */
export interface SourceFile {
  /** The last part of its path. */
  readonly name: string;
  readonly size: number;
  /** Exactly these bytes. Throws, before allocating, if they do not all lie in the file. */
  read(offset: number, length: number): Uint8Array;
  /** Where it is, if on a file system. */
  readonly localPath?: string;
  /** Only while samples are read: opens a file that this one names, as a virtual dataset does. */
  withLinked?<T>(name: string, work: (file: SourceFile) => T): T;
}

/** A folder that is one source. */
export interface SourceFolder {
  /** The names of the files directly in it, sorted. */
  readonly files: readonly string[];
  open(name: string): SourceFile;
}

/**
 * An address, as a format hands it on. One with `read` has neither `offset` nor `dataset`: its stored
 * values come from that function, and so the index cannot keep it.
 */
export type ScannedAddress = ArrayAddress & { read?: Decoder };

export interface ScannedPatch {
  /** By default its position in the source, from "0". */
  source_patch_id?: string;
  dims: string[];
  shape: number[];
  /** Give one only if it is certain, since readers take samples by it. */
  array_address?: ArrayAddress | undefined;
  /** For a patch with no address. To read it, its file is scanned again, and this is called. */
  decoder?: Decoder | undefined;
  attrs: Record<string, Attr>;
  coords: Record<string, Coord>;
  /** Attrs that the index leaves out, and that DASCore needs to undo a transform. */
  privateAttrs?(): Record<string, Attr>;
}

export interface ScannedSource {
  format: string;
  version: string;
  patches: ScannedPatch[];
}

/** Undefined for a file of another format. Throws, with the reason, for a broken one of its own. */
export type FileScanner = (file: SourceFile) => ScannedSource | undefined;

/** A format whose source is a folder. A folder is offered to it only if it holds `marker`. */
export interface FolderScanner {
  marker: string;
  scan(folder: SourceFolder): ScannedSource | undefined;
}

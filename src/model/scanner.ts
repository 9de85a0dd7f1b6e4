import type { ArrayAddress } from "./array-address.js";
import type { Attr, Coord } from "./record.js";

/** A file on a disk or on S3. On S3 each new block is a request, so read only what you need. */
export interface SourceFile {
  /** The last part of its path. */
  readonly name: string;
  readonly size: number;
  /** Exactly these bytes. Throws, before allocating, if they do not all lie in the file. */
  read(offset: number, length: number): Uint8Array;
  /** Where it is, if on a file system. */
  readonly localPath?: string;
}

/** A folder that is one source. */
export interface SourceFolder {
  /** The names of the files directly in it, sorted. */
  readonly files: readonly string[];
  open(name: string): SourceFile;
}

export interface ScannedPatch {
  /** By default its position in the source, from "0". */
  source_patch_id?: string;
  dims: string[];
  shape: number[];
  /** Give one only if it is certain, since readers take samples by it. */
  array_address?: ArrayAddress | undefined;
  attrs: Record<string, Attr>;
  coords: Record<string, Coord>;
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

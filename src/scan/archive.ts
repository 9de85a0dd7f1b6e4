import type { Nanoseconds } from "../model/record.js";
import { locationIn } from "../sources/locations.js";
import type { Shard } from "./shard.js";

/** What a listing says of a file, or of a folder that may be one source. */
export interface ListedSource {
  /** Relative to the archive, with `/` separators. The archive's root is ".". */
  path: string;
  size: number;
  mtimeNs: Nanoseconds;
  isFolder?: boolean;
}

/** A file or folder that may exist, but could not be read. */
export interface Unreadable {
  path: string;
  reason: string;
}

/** Some of an archive's files. With `folder`, they are all the files directly in that folder. */
export interface Page {
  files: ListedSource[];
  /** A folder that holds the marker of a folder format. */
  folder?: ListedSource;
  unreadable?: Unreadable[];
}

export interface Scope {
  /** A file or folder of the archive. */
  under?: string;
  /** Pages with a `folder` are whole even so, since each shard must learn what the folder is. */
  shard?: Shard;
  /** The location of the index, which is never listed. */
  index?: string;
}

/** A folder or S3 prefix of data files. Names that start with a dot are not part of it. */
export interface Archive {
  /** An absolute path or `s3://bucket/prefix`, with no trailing slash. */
  readonly root: string;
  list(scope: Scope): AsyncIterable<Page>;
  close(): Promise<void>;
}

export const ROOT = ".";

export const childPath = (folder: string, name: string) =>
  folder === ROOT ? name : `${folder}/${name}`;

export const locationOf = ({ root }: Archive, path: string) =>
  path === ROOT ? root : locationIn(root, path);

export const isHidden = (path: string) => path.startsWith(".") || path.includes("/.");

/** A folder changes when its files' total size does, or their latest mtime, or its own. */
export function folderPage(path: string, files: ListedSource[], ownMtimeNs = 0n): Page {
  const folder = { path, size: 0, mtimeNs: ownMtimeNs, isFolder: true };
  for (const file of files) {
    folder.size += file.size;
    if (file.mtimeNs > folder.mtimeNs) folder.mtimeNs = file.mtimeNs;
  }
  return { files, folder };
}

/** The files of a folder source as they are now. None if it has stopped being one. */
export async function filesOfFolder(archive: Archive, path: string): Promise<ListedSource[]> {
  for await (const page of archive.list({ under: path === ROOT ? undefined : path })) {
    if (page.folder?.path === path) return page.files;
  }
  return [];
}

/** The names of the files that `derive` writes. See "Files" in spec/products.md. */
import type { Nanoseconds } from "../model/record.js";
import { INDEX_FOLDER } from "./layout.js";
import { sha256 } from "./log/document.js";

const PRODUCT_FILE =
  /(?:^|\/)[^/]+\/\d{4}\/\d\d\/\d\d\/[^/]*\d{8}T\d{6}_(\d{19})-([\da-f]{8})[\da-f]{12}-\d+\.[a-z\d]+$/;

/** Whether this path, from `out` or any folder above it, has the form of a product's file. */
export const isProductFile = (path: string): boolean => PRODUCT_FILE.test(path);

export function parseProductFile(
  path: string,
): { createdNs: Nanoseconds; owner: string } | undefined {
  const [, created, owner] = PRODUCT_FILE.exec(path) ?? [];
  return created && owner ? { createdNs: BigInt(created), owner } : undefined;
}

/** A product's folder is either a path in the index's own archive, or a whole location. */
export const isInArchive = (folder: string): boolean =>
  !/^([/\\]|[a-z]:[/\\]|s3:\/\/)/i.test(folder);

/** The archive that holds this index in its usual place. */
export const archiveHolding = (index: string): string | undefined =>
  index.endsWith(`/${INDEX_FOLDER}`) ? index.slice(0, -INDEX_FOLDER.length - 1) : undefined;

/** Undefined for a folder in the archive, if the index has been taken out of that archive. */
export function folderLocation(folder: string, index: string): string | undefined {
  if (!isInArchive(folder)) return folder;
  const archive = archiveHolding(index);
  return archive === undefined || folder === "" ? archive : `${archive}/${folder}`;
}

/**
 * The mark that an index puts in its files' names. A copy of an index shares any folder outside the
 * archive with the original, so there the mark depends on the location, and neither deletes the other's files.
 */
export const ownerMark = (folder: string, index: { id: string; location: string }): string =>
  sha256(isInArchive(folder) ? index.id : `${index.id} ${index.location}`).slice(0, 8);

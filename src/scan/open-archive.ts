import { openStore } from "../store/open.js";
import { isS3Url } from "../store/store.js";
import type { Archive } from "./archive.js";
import { LocalArchive } from "./local-archive.js";
import { S3Archive } from "./s3-archive.js";

/** Touches nothing: the place need not exist. */
export async function openArchive(location: string): Promise<Archive> {
  const store = await openStore(location);
  return isS3Url(location) ? new S3Archive(store) : new LocalArchive(store.location);
}

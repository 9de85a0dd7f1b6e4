import { openStore } from "../store/open.js";
import { type AccessOptions, isHttpUrl, isS3Url } from "../store/store.js";
import type { Archive } from "./archive.js";
import { LocalArchive } from "./local-archive.js";
import { S3Archive } from "./remote/s3-archive.js";
import { WebArchive } from "./remote/web-archive.js";

/** Touches nothing: the place need not exist. */
export async function openArchive(location: string, access?: AccessOptions): Promise<Archive> {
  if (isHttpUrl(location))
    return new WebArchive((await import("../store/http.js")).folderUrl(location));
  const store = await openStore(location, access);
  return isS3Url(location) ? new S3Archive(store) : new LocalArchive(store.location);
}

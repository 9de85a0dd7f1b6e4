import { invalidInput } from "../errors.js";
import { FolderStore } from "./folder.js";
import { type AccessOptions, isHttpUrl, isS3Url, type Store } from "./store.js";

/** Touches nothing: the place need not exist. */
export async function openStore(location: string, access: AccessOptions = {}): Promise<Store> {
  if (isS3Url(location)) return (await import("./s3.js")).S3Store.open(location, access);
  if (isHttpUrl(location)) return (await import("./http.js")).HttpStore.open(location);
  const scheme = /^[a-z][a-z\d+.-]+:\/\//i.exec(location)?.[0];
  if (scheme || location === "") {
    // Only the scheme is shown, since the rest of a URL may hold a password.
    const given = scheme ? `${scheme} locations are not supported` : "The location is empty";
    throw invalidInput(`${given}. Give a folder, s3://bucket/prefix or an https:// URL.`);
  }
  return new FolderStore(location);
}

export async function withStore<T>(
  location: string,
  work: (store: Store) => Promise<T>,
): Promise<T> {
  const store = await openStore(location);
  return work(store).finally(() => store.close());
}

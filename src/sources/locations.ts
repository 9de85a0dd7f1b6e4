import { posix } from "node:path";
import { unescape as unescapeUrl } from "node:querystring";
import { isHttpUrl, isS3Url } from "../store/store.js";

/** As DuckDB's `url_encode`, but `/` and `=` stay. */
export const escapeUrlPath = (path: string) =>
  path.replace(/[^\w.~/=-]+/g, (text) =>
    Buffer.from(text).toString("hex").toUpperCase().replace(/../g, "%$&"),
  );

/** Where a file is, given its folder and its unescaped path from there. */
export const locationIn = (folder: string, path: string): string =>
  `${folder}/${isHttpUrl(folder) ? escapeUrlPath(path) : path}`;

/** The name of the file at a URL. */
export const nameOf = (url: string): string =>
  isS3Url(url) ? posix.basename(url) : unescapeUrl(posix.basename(url));

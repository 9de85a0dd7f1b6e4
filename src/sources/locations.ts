/** Where data files are, and where an index may lead its reader. */
import { posix } from "node:path";
import { unescape as unescapeUrl } from "node:querystring";
import { invalidInput } from "../errors.js";
import { isHttpUrl, isRemote, isS3Url } from "../store/store.js";
import { quoted } from "../wording.js";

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

/** What an index's paths mean. */
export interface Reach {
  /** Of the index's own archive. */
  root: string | undefined;
  /** The index was opened from the web or anonymously, so anyone may have written it. */
  isPublic: boolean;
}

export interface SourcePath {
  base_uri?: string | null | undefined;
  source_path: string;
}

const ABSOLUTE = /^([/\\]|[a-z]:[/\\]|[a-z][a-z0-9+.-]*:\/\/)/i;

/** A server or a URL parser may decode escapes, and drops tabs and line ends, before it follows `..`. */
function leavesRoot(path: string, isUrl: boolean): boolean {
  if (!/\.\.|[%\t\n\r]/.test(path)) return false;
  const plain = isUrl ? unescapeUrl(path).replace(/[\t\n\r]/g, "") : path;
  // Any `..` counts, since after a link to another place it does not lead back.
  return plain.split(isUrl ? /[/\\?#]/ : /[/\\]/).includes("..");
}

/** Where a source is. Every path that a reader opens comes from here. */
export function locateSource({ root, isPublic }: Reach, source: SourcePath): string {
  const { base_uri, source_path } = source;
  const base = base_uri ?? root;
  let location = source_path;
  if (!ABSOLUTE.test(source_path)) {
    // A base URI is joined as it was written, since its paths may be escaped already.
    const path = !base_uri && base && isHttpUrl(base) ? escapeUrlPath(source_path) : source_path;
    if (leavesRoot(path, /^(https?|file):/i.test(base ?? ""))) {
      throw invalidInput(
        `The index has the path ${quoted(source_path)}, but a relative path must stay inside its ` +
          "archive, with no `..`. Give such a source an absolute path or a base_uri.",
      );
    }
    if (base !== undefined) location = `${base.replace(/\/$/, "")}/${path}`;
  }
  if (!isPublic || isRemote(location)) return location;
  throw invalidInput(
    `The index leads to ${quoted(location)}, but one that was opened from the web or anonymously ` +
      "may lead only to web servers and public buckets. If you trust it, copy it to a disk and " +
      "open it there.",
  );
}

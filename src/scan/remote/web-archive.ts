import { unescape as unescapeUrl } from "node:querystring";
import { invalidInput } from "../../errors.js";
import { type Archive, locationOf, type Page, type Scope } from "../archive.js";
import { RemoteRanges } from "./remote-ranges.js";

/** A URL's path from the archive's root, unescaped. It starts with ".." if the URL is outside. */
export function pathInUrl(root: string, url: string): string {
  // The URL is not shown, since it may hold a password or a signature.
  if (!URL.canParse(url)) throw invalidInput("A file's URL is not valid.");
  const { username, password, search, origin, pathname } = new URL(url);
  if (username || password || search) {
    throw invalidInput(`The URL of ${origin}${pathname} must have no password and no ?query.`);
  }
  const [full, folder] = [unescapeUrl(origin + pathname), `${unescapeUrl(root)}/`];
  return full.startsWith(folder) ? full.slice(folder.length) : `../${full}`;
}

/** A folder on a web server. It cannot be listed, so each file is asked for by name. */
export class WebArchive implements Archive {
  readonly root: string;
  readonly #ranges = new RemoteRanges({});

  constructor(root: string) {
    this.root = root;
  }

  async *list({ under: path }: Scope): AsyncIterable<Page> {
    if (path === undefined) {
      throw invalidInput(
        `${this.root} is on a web server, which cannot be listed. Name its files.`,
      );
    }
    const found = await this.#ranges.fetch({ url: locationOf(this, path), spans: [] });
    if ("fault" in found) yield { files: [], unreadable: [{ path, reason: found.fault }] };
    // If the server gives no time, only a new size shows that the file has changed.
    else yield { files: [{ path, size: found.size, mtimeNs: found.mtimeNs ?? 0n }] };
  }

  close(): Promise<void> {
    return this.#ranges.close();
  }
}

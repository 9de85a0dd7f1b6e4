import { randomUUID } from "node:crypto";
import { invalidInput } from "../errors.js";
import { type Request, rangeHeader, readRange, readWhole } from "./requests.js";
import { ListingRefused, type Store, WriteRefused } from "./store.js";
import { HttpStatusError, WebClient } from "./web-client.js";

/** Buckets and the CDNs in front of them answer 403 for a missing object. */
const MISSING = [403, 404, 410];
const FIRST_BYTE = { range: "bytes=0-0" };

/** A folder on a static web server. It can be read, but not listed or written. */
export class HttpStore implements Store {
  readonly location: string;
  readonly isPublic = true;
  hidesMissing = false;
  readonly #client: WebClient;
  #ignoresRanges = false;

  static async open(url: string): Promise<HttpStore> {
    return new HttpStore(folderUrl(url), await WebClient.open());
  }

  private constructor(location: string, client: WebClient) {
    this.location = location;
    this.#client = client;
  }

  /**
   * Objects never change, so a cached copy is fine. A cached "not found" is not, since the object
   * may have been written since.
   */
  get(key: string, { maxBytes }: { maxBytes?: number } = {}): Promise<Uint8Array | undefined> {
    const path = `${this.location}/${key}`;
    return this.#send(key, async (signal, progressed) => {
      const read = (isFresh: boolean) =>
        readWhole(() => this.#open(key, signal, isFresh), { path, maxBytes, progressed });
      for (const isFresh of [false, true]) {
        const bytes = await read(isFresh);
        if (bytes && !isWebPage(bytes)) return bytes;
      }
      return undefined;
    });
  }

  async getRange(key: string, start: number, end: number): Promise<Uint8Array | undefined> {
    if (this.#ignoresRanges) return undefined;
    return this.#send(key, async (signal, progressed) => {
      const response = await this.#open(key, signal, false, { range: rangeHeader(start, end) });
      this.#ignoresRanges ||= response?.statusCode === 200;
      return response && readRange(response, end - start, progressed);
    });
  }

  has(key: string): Promise<boolean> {
    return this.#send(key, async (signal) => {
      const response = await this.#open(key, signal, true, FIRST_BYTE);
      if (!response) return false;
      if (response.statusCode === 416) {
        // An empty object has no first byte.
        response.resume();
        return true;
      }
      let isPage = false;
      for await (const chunk of response) {
        isPage = isWebPage(chunk);
        // The server is sending the whole object.
        if (response.statusCode === 200) break;
      }
      return !isPage;
    });
  }

  list(): never {
    throw new ListingRefused(
      "unsupported",
      `${this.location} is on a web server, which cannot be listed. Do this where the files are kept.`,
    );
  }

  create = (): Promise<never> => this.#refuseWrite();
  replace = (): Promise<never> => this.#refuseWrite();
  delete = (): Promise<never> => this.#refuseWrite();

  close(): void {
    this.#client.close();
  }

  async #refuseWrite(): Promise<never> {
    throw new WriteRefused(
      "unsupported",
      `${this.location} is on a web server, and can only be read. Change the index where it is kept.`,
    );
  }

  /** Undefined if there is no such object. */
  async #open(key: string, signal: AbortSignal, isFresh: boolean, headers = {}) {
    // Many caches ignore `no-cache`, so add a query string that none of them has seen.
    const url = new URL(`${this.location}/${key}${isFresh ? `?fresh=${randomUUID()}` : ""}`);
    const response = await this.#client.get(url, signal, {
      ...(isFresh && { "cache-control": "no-cache" }),
      ...headers,
    });
    const status = response.statusCode!;
    if ([200, 206, 416].includes(status)) return response;
    response.resume();
    if (!MISSING.includes(status)) throw new HttpStatusError(response);
    this.hidesMissing ||= status === 403;
    return undefined;
  }

  #send<T>(key: string, request: Request<T>): Promise<T> {
    return this.#client.send(`${this.location}/${key}`, request);
  }
}

/** Some sites answer every unknown path with an HTML page. No object of an index starts with `<`. */
const isWebPage = (start: Buffer) => /^\s*</.test(start.toString("utf8", 0, 256));

export function folderUrl(given: string): string {
  // Nothing of it is shown, since it may hold a password or a signature.
  if (!URL.canParse(given)) throw invalidInput("The location is not a valid URL.");
  const { username, password, search, origin, pathname } = new URL(given);
  if (username || password || search) {
    throw invalidInput(
      "The URL of an index or an archive is that of a folder, with no password and no ?query.",
    );
  }
  // DuckDB would take these for wildcards.
  const path = pathname.replace(/[*[\]]/g, (sign) => `%${sign.charCodeAt(0).toString(16)}`);
  return origin + path.replace(/\/+$/, "");
}

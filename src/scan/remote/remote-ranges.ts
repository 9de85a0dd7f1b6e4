import { messageOf, SpoolhouseError } from "../../errors.js";
import { FileRefused } from "../../sources/file-bytes.js";
import { SourceReader } from "../../sources/source-reader.js";
import { type AccessOptions, isHttpUrl } from "../../store/store.js";
import { CHANGED, type RangeReply, type RangeRequest } from "../remote-file.js";

/** This many failures in a row, none of them about its file, mean that the server is down. */
const OUTAGE_FAILURES = 16;

/** A web server is usually someone else's, and small. */
export const WEB_REQUESTS_AT_ONCE = 4;

/** Fetches the ranges that a scan asks for. */
export class RemoteRanges {
  readonly #reader: SourceReader;
  #failures = 0;

  constructor(access: AccessOptions) {
    this.#reader = new SourceReader(access);
  }

  /** Throws only in an outage, when there is no point in trying the next file. */
  async fetch({ url, spans }: RangeRequest): Promise<RangeReply> {
    try {
      // A web server then has no more of our requests at once than there are workers.
      const found = await this.#reader.read(url, spans, isHttpUrl(url) ? { atOnce: 1 } : {});
      this.#failures = 0;
      return found ?? { fault: "it does not exist" };
    } catch (error) {
      const code = error instanceof SpoolhouseError && error.code;
      if (code === "source-changed") return { fault: CHANGED };
      const mayGoOn = error instanceof FileRefused || ++this.#failures < OUTAGE_FAILURES;
      if (code !== "unavailable" || !mayGoOn) throw error;
      return { fault: messageOf(error).replace(`Cannot read ${url}: `, "") };
    }
  }

  close(): Promise<void> {
    return this.#reader.close();
  }
}

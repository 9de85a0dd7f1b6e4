import { GetObjectCommand, type S3Client } from "@aws-sdk/client-s3";
import { SpoolhouseError } from "../errors.js";
import {
  connectS3,
  explainS3Error,
  httpStatus,
  parseS3Url,
  withIdleTimeout,
} from "../store/s3-client.js";
import type { RangeReply, RangeRequest } from "./remote-file.js";

const TIMEOUT_MS = 20_000;
/** This many failures in a row, none of them about its object, mean that the server is down. */
const OUTAGE_FAILURES = 16;
const CHANGED = "it changed while it was read";

/** Fetches the ranges that workers ask for. */
export class S3Ranges {
  readonly #client: S3Client;
  #failures = 0;

  static async open(): Promise<S3Ranges> {
    return new S3Ranges((await connectS3()).client);
  }

  private constructor(client: S3Client) {
    this.#client = client;
  }

  /** Throws only in an outage, when there is no point in trying the next file. */
  async fetch(request: RangeRequest): Promise<RangeReply> {
    try {
      const reply = await withIdleTimeout(TIMEOUT_MS, (signal, progressed) =>
        this.#get(request, signal, progressed),
      );
      this.#failures = 0;
      return reply;
    } catch (cause) {
      const status = httpStatus(cause) ?? 0;
      if (status === 412 || status === 416) return { fault: CHANGED };
      const fault = explainS3Error(cause);
      if (status === 403 || status === 404 || ++this.#failures < OUTAGE_FAILURES) return { fault };
      throw new SpoolhouseError("unavailable", `Cannot read ${request.url}: ${fault}`, { cause });
    }
  }

  close(): void {
    this.#client.destroy();
  }

  async #get(
    { url, size, offset, length, etag }: RangeRequest,
    abortSignal: AbortSignal,
    progressed: () => void,
  ): Promise<RangeReply> {
    const { bucket } = parseS3Url(url);
    const range = `${offset}-${offset + length - 1}`;
    const command = new GetObjectCommand({
      Bucket: bucket,
      // As listed: `parseS3Url` would tidy away a doubled slash.
      Key: url.slice(`s3://${bucket}/`.length),
      Range: `bytes=${range}`,
      IfMatch: etag,
    });
    const response = await this.#client.send(command, { abortSignal });
    const bytes = new Uint8Array(length);
    let received = 0;
    for await (const chunk of response.Body as AsyncIterable<Uint8Array>) {
      if (response.ContentRange !== `bytes ${range}/${size}`) return { fault: CHANGED };
      bytes.set(chunk, received);
      received += chunk.length;
      progressed();
    }
    if (received < length) throw new Error("the response broke off");
    return { bytes, etag: response.ETag };
  }
}

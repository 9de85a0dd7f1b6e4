import { constants } from "node:fs";
import { type FileHandle, open } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { messageOf } from "../errors.js";
import type { Span } from "../model/fingerprint.js";
import { type AccessOptions, isHttpUrl, isS3Url } from "../store/store.js";
import { type FileBytes, FileRefused } from "./file-bytes.js";
import type { S3Files } from "./s3-files.js";
import type { WebFiles } from "./web-files.js";

/** Enough for all the spans of a fingerprint, so that its check takes one round trip. */
const REQUESTS_AT_ONCE = 40;

/** Reads ranges of data files on a disk, on S3 or on a web server. Its owner closes it. */
export class SourceReader {
  readonly #access: AccessOptions;
  #s3: Promise<S3Files> | undefined;
  #web: Promise<WebFiles> | undefined;

  constructor(access: AccessOptions = {}) {
    this.#access = access;
  }

  /**
   * Undefined if there is no such file. Each span is one request, of at least one byte, and failures
   * that may pass are tried again. With no spans it gives only the size and the mtime.
   */
  async read(
    location: string,
    spans: readonly Span[],
    { atOnce = REQUESTS_AT_ONCE } = {},
  ): Promise<FileBytes | undefined> {
    const files = await this.#remoteFiles(location);
    if (!files) return readLocal(location, spans);
    return files.read(location, spans, atOnce);
  }

  async close(): Promise<void> {
    for (const files of [this.#s3, this.#web]) await (await files)?.close();
  }

  #remoteFiles(location: string): Promise<S3Files | WebFiles> | undefined {
    if (isS3Url(location)) {
      this.#s3 ??= import("./s3-files.js").then(({ S3Files }) => new S3Files(this.#access));
      return this.#s3;
    }
    if (!isHttpUrl(location)) return undefined;
    this.#web ??= import("./web-files.js").then(({ WebFiles }) => new WebFiles());
    return this.#web;
  }
}

async function readLocal(path: string, spans: readonly Span[]): Promise<FileBytes | undefined> {
  let file: FileHandle | undefined;
  try {
    // Without O_NONBLOCK, a FIFO that has taken the file's place would never open.
    file = await open(
      path.startsWith("file://") ? fileURLToPath(path) : path,
      constants.O_RDONLY | constants.O_NONBLOCK,
    );
    const bytes = await Promise.all(spans.map((span) => readSpan(file!, span)));
    const { size, mtimeNs } = await file.stat({ bigint: true });
    return { size: Number(size), mtimeNs, version: String(mtimeNs), bytes };
  } catch (cause) {
    if (["ENOENT", "ENOTDIR"].includes((cause as NodeJS.ErrnoException).code!)) return undefined;
    throw new FileRefused("unavailable", `Cannot read ${path}: ${messageOf(cause)}`, { cause });
  } finally {
    await file?.close();
  }
}

async function readSpan(file: FileHandle, { offset, length }: Span): Promise<Uint8Array> {
  const bytes = new Uint8Array(Buffer.allocUnsafeSlow(length).buffer);
  let done = 0;
  while (done < length) {
    const { bytesRead } = await file.read(bytes, done, length - done, offset + done);
    if (bytesRead === 0) return bytes.slice(0, done);
    done += bytesRead;
  }
  return bytes;
}

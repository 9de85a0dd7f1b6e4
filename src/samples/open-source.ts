/** A thread's way to the files of one source. */
import { receiveMessageOnPort } from "node:worker_threads";
import type { SourceFile } from "../model/scanner.js";
import { openLocalFile } from "../scan/local-file.js";
import { type RangeLine, remoteFile } from "../scan/remote-file.js";
import { locationIn } from "../sources/locations.js";
import { isRemote } from "../store/store.js";
import type { LinkReply, LinkRequest } from "./jobs.js";

/** A scan's decoders keep its files, so these stay valid from one `whileOpen` to the next. */
export class OpenSource {
  readonly #open = new Map<string, SourceFile & { close?(): void }>();
  #line: RangeLine | undefined;

  constructor(
    readonly path: string,
    readonly size: number | undefined,
  ) {}

  whileOpen<T>(line: RangeLine, work: () => T): T {
    this.#line = line;
    try {
      return work();
    } finally {
      for (const location of this.#open.keys()) this.#close(location);
    }
  }

  /** The source itself, or a file in it if it is a folder. */
  file(name?: string): SourceFile {
    return name === undefined
      ? this.#lasting(this.path, this.size)
      : this.#lasting(locationIn(this.path, name));
  }

  #lasting(location: string, knownSize?: number): SourceFile {
    const { name, size, localPath } = this.#opened(location, knownSize);
    return {
      name,
      size,
      localPath,
      read: (offset, length) => this.#opened(location, size).read(offset, length),
      withLinked: (name, work) => {
        const linked = this.#ask({ name, from: location });
        try {
          return work(this.#lasting(linked.location, linked.size));
        } finally {
          // A virtual dataset may have more sources than a process may hold open.
          this.#close(linked.location);
        }
      },
    };
  }

  #opened(location: string, size?: number): SourceFile {
    let file = this.#open.get(location);
    if (!file) {
      file = isRemote(location)
        ? remoteFile(this.#line!, location, size ?? this.#ask({ name: ".", from: location }).size)
        : openLocalFile(location);
      this.#open.set(location, file);
    }
    return file;
  }

  #close(location: string): void {
    this.#open.get(location)?.close?.();
    this.#open.delete(location);
  }

  #ask(request: LinkRequest) {
    const { port, waiting } = this.#line!;
    Atomics.store(waiting, 0, 1);
    port.postMessage(request);
    while (Atomics.load(waiting, 0) === 1) Atomics.wait(waiting, 0, 1);
    const reply: LinkReply = receiveMessageOnPort(port)!.message;
    if ("fault" in reply) throw new Error(reply.fault);
    return reply;
  }
}

import { MessageChannel } from "node:worker_threads";
import PQueue from "p-queue";
import { Tinypool } from "tinypool";
import { messageOf } from "../errors.js";
import { threadsThatFit, usableCores, WORKER_LIMITS } from "../host/address-space.js";
import { type RangeReply, type RangeRequest, sendReply } from "../scan/remote-file.js";
import type { SourceReader } from "../sources/source-reader.js";
import { isRemote } from "../store/store.js";
import type { Answer, LinkRequest, ReadOutcome, ReadTask } from "./jobs.js";
import { findLinked } from "./links.js";
import { cannotRead } from "./stored-patch.js";

/** Threads that read from a server mostly wait. */
const REMOTE_THREADS = 8;
const WORKER_HEAP_MB = 1024;

/** The threads that run formats' own code. They start only when there is work. */
export class ReadThreads {
  readonly #most = threadsThatFit(Math.max(usableCores(), REMOTE_THREADS));
  // No task waits in the pool's own queue, where it would be stranded if every thread crashed.
  readonly #all = new PQueue({ concurrency: this.#most });
  readonly #local = new PQueue({ concurrency: usableCores() });
  readonly #pool = new Tinypool({
    filename: new URL("../../dist/samples/read-worker.js", import.meta.url).href,
    minThreads: 0,
    maxThreads: this.#most,
    idleTimeout: 60_000,
    execArgv: [],
    resourceLimits: { ...WORKER_LIMITS, maxOldGenerationSizeMb: WORKER_HEAP_MB },
  });

  constructor(
    readonly files: SourceReader,
    readonly roots: readonly string[] | undefined,
  ) {
    // An idle thread's death fails no read. The pool starts another when it needs one.
    this.#pool.on("error", () => {});
  }

  run(task: Omit<ReadTask, "line">, signal?: AbortSignal): Promise<Answer[]> {
    const run = () => this.#all.add(() => this.#run(task, signal));
    return isRemote(task.path) ? run() : this.#local.add(run);
  }

  close(): Promise<void> {
    return this.#pool.destroy();
  }

  async #run(task: Omit<ReadTask, "line">, signal?: AbortSignal): Promise<Answer[]> {
    signal?.throwIfAborted();
    const { port1, port2 } = new MessageChannel();
    const waiting = new Int32Array(new SharedArrayBuffer(4));
    let failure: unknown;
    port1.on("message", async (request: RangeRequest | LinkRequest) => {
      const reply = await this.#serve(request).catch((error) => {
        failure = error;
        return { fault: messageOf(error) };
      });
      sendReply({ port: port1, waiting }, reply as RangeReply);
    });
    let outcome: ReadOutcome;
    try {
      const line = { port: port2, waiting };
      outcome = await this.#pool.run({ ...task, line }, { signal, transferList: [port2] });
    } catch (cause) {
      signal?.throwIfAborted();
      throw cannotRead(task.path, `it crashed its decoder (${messageOf(cause)})`, cause);
    } finally {
      port1.close();
    }
    if ("problem" in outcome) throw failure ?? cannotRead(task.path, outcome.problem);
    return outcome.answers;
  }

  async #serve(request: RangeRequest | LinkRequest) {
    if ("from" in request) return findLinked(this.files, request, this.roots);
    return (await this.files.read(request.url, request.spans)) ?? { fault: "it does not exist" };
  }
}

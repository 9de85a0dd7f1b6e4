import { setImmediate as nextTurn } from "node:timers/promises";
import { MessageChannel } from "node:worker_threads";
import pMap from "p-map";
import PQueue from "p-queue";
import { Tinypool } from "tinypool";
import { messageOf } from "../errors.js";
import { threadsThatFit, usableCores, WORKER_LIMITS } from "../host/address-space.js";
import { lengthsIn, sizeOf } from "../model/samples/samples.js";
import { type RangeReply, type RangeRequest, sendReply } from "../scan/remote-file.js";
import type { SourceReader } from "../sources/source-reader.js";
import { isRemote } from "../store/store.js";
import type { Answer, LinkRequest, ReadOutcome, SourceJobs } from "./jobs.js";
import { findLinked } from "./links.js";
import { cannotRead } from "./stored-patch.js";

/** Threads that read from a server mostly wait. */
const REMOTE_THREADS = 8;
const WORKER_HEAP_MB = 1024;
/** A message to a thread costs as much as a small read, so reads of up to this many samples share one. */
const SAMPLES_A_TASK = 2 ** 18;

/** Reads that go to one thread together. */
interface Task {
  sources: SourceJobs[];
  samples: number;
  signal: AbortSignal | undefined;
  outcomes: Promise<(Answer[] | Error)[]>;
}

/** A job that takes a scan counts as a fairly large read. */
const samplesIn = ({ jobs }: SourceJobs): number =>
  jobs.reduce(
    (sum, job) =>
      sum +
      (job.wants === "samples" && job.record.array_address
        ? sizeOf(lengthsIn(job.ranges))
        : SAMPLES_A_TASK / 8),
    0,
  );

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
  /** The latest task for the disk, until it starts. */
  #waiting: Task | undefined;

  constructor(
    readonly files: SourceReader,
    readonly roots: readonly string[] | undefined,
  ) {
    // An idle thread's death fails no read. The pool starts another when it needs one.
    this.#pool.on("error", () => {});
  }

  async run(source: SourceJobs, signal?: AbortSignal): Promise<Answer[]> {
    const waiting = isRemote(source.path) ? undefined : this.#waiting;
    const hasRoom = waiting && waiting.signal === signal && waiting.samples < SAMPLES_A_TASK;
    const task = hasRoom ? waiting : this.#newTask(isRemote(source.path), signal);
    task.samples += samplesIn(source);
    const at = task.sources.push(source) - 1;
    const outcome = (await task.outcomes)[at]!;
    if (outcome instanceof Error) throw outcome;
    return outcome;
  }

  #newTask(isOnServer: boolean, signal: AbortSignal | undefined): Task {
    const sources: SourceJobs[] = [];
    const start = () => {
      if (this.#waiting === task) this.#waiting = undefined;
      return this.#all.add(() => this.#run(sources, signal));
    };
    // Reads that are asked for in the same turn can then join it.
    const outcomes = nextTurn().then(() => (isOnServer ? start() : this.#local.add(start)));
    const task: Task = { sources, samples: 0, signal, outcomes };
    if (!isOnServer) this.#waiting = task;
    return task;
  }

  close(): Promise<void> {
    return this.#pool.destroy();
  }

  async #run(sources: SourceJobs[], signal?: AbortSignal): Promise<(Answer[] | Error)[]> {
    signal?.throwIfAborted();
    const { port1, port2 } = new MessageChannel();
    const waiting = new Int32Array(new SharedArrayBuffer(4));
    let failure: Error | undefined;
    port1.on("message", async (request: RangeRequest | LinkRequest) => {
      const reply = await this.#serve(request).catch((error) => {
        failure = error;
        return { fault: messageOf(error) };
      });
      sendReply({ port: port1, waiting }, reply as RangeReply);
    });
    try {
      const task = { sources, line: { port: port2, waiting } };
      const outcomes: ReadOutcome[] = await this.#pool.run(task, { signal, transferList: [port2] });
      return outcomes.map((outcome, at) =>
        "answers" in outcome
          ? outcome.answers
          : (failure ?? cannotRead(sources[at]!.path, outcome.problem)),
      );
    } catch (cause) {
      signal?.throwIfAborted();
      if (sources.length === 1)
        return [
          cannotRead(sources[0]!.path, `it crashed its decoder (${messageOf(cause)})`, cause),
        ];
      // Each is tried alone, so that only the file which crashes is blamed.
      return (await pMap(sources, (source) => this.#run([source], signal), { concurrency: 1 })).map(
        ([outcome]) => outcome!,
      );
    } finally {
      port1.close();
    }
  }

  async #serve(request: RangeRequest | LinkRequest) {
    if ("from" in request) return findLinked(this.files, request, this.roots);
    return (await this.files.read(request.url, request.spans)) ?? { fault: "it does not exist" };
  }
}

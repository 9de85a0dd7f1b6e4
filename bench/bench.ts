import { join } from "node:path";
import { here, median, run, type TaskResult, task } from "./measure.js";
import type { Result } from "./report.js";

/** What the suites share. Indexes are built once, by whichever suite first needs them. */
export class Bench {
  readonly results: Result[] = [];
  readonly #folder: string;
  readonly #built = new Map<number, Promise<TaskResult & { location: string }>>();
  #peer: Promise<Record<string, number>> | undefined;
  #places = 0;

  constructor(
    folder: string,
    readonly total: number,
    readonly large: number | undefined,
    readonly huge: number | undefined,
  ) {
    this.#folder = folder;
  }

  /** A path that is not yet in use. */
  newPlace(): string {
    return join(this.#folder, String(this.#places++));
  }

  /** An index of the workload's first `total` patches, and what one append of them took. */
  index(total = this.total): Promise<TaskResult & { location: string }> {
    if (!this.#built.has(total)) this.#built.set(total, this.#build(total));
    return this.#built.get(total)!;
  }

  async #build(total: number): Promise<TaskResult & { location: string }> {
    const runs: (TaskResult & { location: string })[] = [];
    for (let i = 0; i < (total === this.total ? 3 : 1); i++) {
      const location = this.newPlace();
      runs.push({ location, ...(await task("append", location, total)) });
    }
    return runs.find(({ ms }) => ms === median(runs.map((one) => one.ms)))!;
  }

  async askPeer(...args: string[]): Promise<Record<string, number>> {
    const python = process.env.DASCORE_PYTHON;
    return python ? JSON.parse(await run(python, [here("dascore_peer.py"), ...args])) : {};
  }

  /** DASCore's figure for the same job, if DASCORE_PYTHON is set. */
  async peer(job: string): Promise<Result["baseline"]> {
    this.#peer ??= this.askPeer("index", this.newPlace(), String(this.total));
    return { name: "DASCore", value: (await this.#peer)[job] };
  }
}

export type Suite = (bench: Bench) => AsyncIterable<Result>;

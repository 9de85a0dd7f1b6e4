import { join } from "node:path";
import { RELEASED, type Times, timeReleased, timeUnreleased, UNRELEASED } from "./dascore.js";
import { median, type TaskResult, task } from "./measure.js";
import type { Result } from "./report.js";

/** What the suites share. Indexes are built once, by whichever suite first needs them. */
export class Bench {
  readonly #folder: string;
  readonly #built = new Map<number, Promise<TaskResult & { location: string }>>();
  #released: Promise<Times> | undefined;
  #unreleased: Promise<Times> | undefined;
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

  /** The time that DASCore 0.1.24, which pip installs, takes for a job of dascore_released.py. */
  async released(job: string): Promise<Result["baseline"]> {
    this.#released ??= timeReleased("index", this.newPlace(), String(this.total));
    return { name: RELEASED, value: (await this.#released)[job] };
  }

  /** The same for DASCore's 0.2 line, if DASCORE_PYTHON has it. */
  async unreleased(job: string): Promise<Result["baseline"]> {
    this.#unreleased ??= timeUnreleased("index", this.newPlace(), String(this.total));
    return { name: UNRELEASED, value: (await this.#unreleased)[job] };
  }
}

export type Suite = (bench: Bench) => AsyncIterable<Result>;

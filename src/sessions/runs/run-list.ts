/** Runs, packed small, since an archive of lone readings has as many runs as patches. */
import type { Span } from "../../model/interval.js";
import type { Stream } from "../streams/streams.js";

/** Patches of one stream that touch. Options such as `maxGap` join runs into longer sessions. */
export interface Run extends Span {
  stream: Stream;
  /** The latest first sample that continues it, under the query's rules. */
  joinsUntil: bigint;
  patches: number;
  /** Of the patch that starts last. */
  lastPatchLength: bigint;
  acquisitions: Acquisitions;
}

/** The `acquisition_id` of the first patch and of the last, and the one that all have, if any. */
export interface Acquisitions {
  first: string | null;
  last: string | null;
  only: string | null;
}

const BLOCK_RUNS = 4096;
const TIMES = 4;

/** In order of first sample. */
export class RunList implements Iterable<Run> {
  readonly #times: BigInt64Array[] = [];
  readonly #streams: Stream[] = [];
  readonly #patches: number[] = [];
  readonly #acquisitions: Acquisitions[] = [];

  get length(): number {
    return this.#streams.length;
  }

  /** Returns the run's place, at which `set` can store it again once it has grown. */
  push(run: Run): number {
    const place = this.length;
    if (place % BLOCK_RUNS === 0) this.#times.push(new BigInt64Array(BLOCK_RUNS * TIMES));
    this.set(place, run);
    return place;
  }

  set(place: number, run: Run): void {
    const { stream, start, end, joinsUntil, patches, lastPatchLength, acquisitions } = run;
    const times = this.#times[Math.floor(place / BLOCK_RUNS)]!;
    const at = (place % BLOCK_RUNS) * TIMES;
    times[at] = start;
    times[at + 1] = end;
    times[at + 2] = joinsUntil;
    times[at + 3] = lastPatchLength;
    this.#streams[place] = stream;
    this.#patches[place] = patches;
    this.#acquisitions[place] = acquisitions;
  }

  *[Symbol.iterator](): Iterator<Run> {
    for (let place = 0; place < this.length; place++) {
      const times = this.#times[Math.floor(place / BLOCK_RUNS)]!;
      const at = (place % BLOCK_RUNS) * TIMES;
      yield {
        stream: this.#streams[place]!,
        start: times[at]!,
        end: times[at + 1]!,
        joinsUntil: times[at + 2]!,
        lastPatchLength: times[at + 3]!,
        patches: this.#patches[place]!,
        acquisitions: this.#acquisitions[place]!,
      };
    }
  }
}

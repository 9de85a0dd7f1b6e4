/** Puts a stream's samples on one even grid of times, across gaps and restarts. */

import { invalidInput } from "../../errors.js";
import { advance, distanceTo } from "../../sessions/streams/axis.js";
import { stampJitter } from "../../sessions/streams/stamps.js";
import { quoted } from "../../wording.js";
import type { EvenAxis, Member } from "../piece.js";
import { memberOf, type Stretch, type Trimmed } from "./stretches.js";

/**
 * A sample follows the one before it until that would move it by this many steps. With half a
 * step, jitter alone would leave holes in a session whose phase is half a step off the grid's.
 */
const MAX_DRIFT = 0.75;

/** How far a file's stamps may be off before they count as another rate. */
const STAMP_ERROR_NS = 2000;

/** The nominal step, if the patch's ends bear it out. A rounded one would drift. */
export function gridSpacing({ patch, stream, samples }: Trimmed): number {
  const step = Number(stream.step);
  if (!(step > 0)) {
    throw invalidInput(
      `${quoted(patch.sourcePath)} has no rising time step, so it has no even grid. ` +
        "Leave out `fill` and `samples`, or select time.step=1ns..",
    );
  }
  const ofWholeRate = 1e9 / Math.round(1e9 / step);
  const nominal = Math.round(ofWholeRate) === step ? ofWholeRate : step;
  const error = Math.abs(samples.spacing - nominal) * (samples.count - 1);
  return error <= STAMP_ERROR_NS ? nominal : samples.spacing;
}

/** Takes stretches in order. */
export class Grid {
  readonly #first: bigint;
  readonly #spacing: number;
  readonly #rows: number;
  /** The row after the last that has a sample. */
  #next = 0;
  #session: number | undefined;

  /** With no number of `rows`, it ends at its last sample. */
  constructor(first: bigint, spacing: number, rows = Infinity) {
    this.#first = first;
    this.#spacing = spacing;
    this.#rows = rows;
  }

  get axis(): EvenAxis {
    const count = this.#rows < Infinity ? this.#rows : this.#next;
    const last = advance(this.#first, this.#spacing, count - 1);
    return { first: this.#first, last, count, step: BigInt(Math.round(this.#spacing)) };
  }

  /** Leaves out samples beyond the grid, and any whose row is taken because its clock runs fast. */
  *place(stretch: Stretch): Iterable<Member> {
    const { samples } = stretch.of;
    const driftEach = samples.spacing / this.#spacing - 1;
    const maxDrift = Math.max(MAX_DRIFT, Number(stampJitter(stretch.of.stream)) / this.#spacing);
    for (let from = stretch.from; from < stretch.to; ) {
      const exact = distanceTo(this.#first, samples.at(from)) / this.#spacing;
      const follows = stretch.session === this.#session && Math.abs(exact - this.#next) <= maxDrift;
      const row = follows ? this.#next : Math.round(exact);
      if (row >= this.#rows) return;
      if (row < this.#next) {
        from++;
        continue;
      }
      const room = maxDrift - Math.sign(driftEach) * (exact - row);
      const inStep = Math.floor(room / Math.abs(driftEach)) + 1;
      const count = Math.min(inStep, stretch.to - from, this.#rows - row);
      yield memberOf({ ...stretch, from, to: from + count }, "time", row);
      [from, this.#next, this.#session] = [from + count, row + count, stretch.session];
    }
  }
}

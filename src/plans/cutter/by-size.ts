/** Cuts one session into pieces of one size, as its stretches arrive in order. */
import { invalidInput } from "../../errors.js";
import type { Position, Span } from "../../model/interval.js";
import { advance, distanceTo } from "../../sessions/streams/axis.js";
import { quoted } from "../../wording.js";
import type { StreamPiece } from "../piece.js";
import { lengthOf } from "../ranges.js";
import { addStretch, firstOf, lastOf, membersOf, reaches, type Stretch } from "./stretches.js";

/** Lengths are in nanoseconds, or in the coord's units. */
export interface Sizing {
  dim: string;
  /** With none, a session is one piece. */
  size: number | undefined;
  overlap: number;
  keepPartial: boolean;
  /** Pieces start at multiples of their stride, and not at the session's first sample. */
  align: boolean;
}

interface OpenPiece extends Span<Position> {
  stretches: Stretch[];
}

/** The last multiple of the stride that does not lie after the stretch's first sample. */
function alignedOrigin(stretch: Stretch, stride: number): Position {
  const first = advance(firstOf(stretch), stretch.of.samples.rounding);
  if (typeof first === "number") return Math.floor(first / stride) * stride;
  const length = BigInt(stride);
  return first - (((first % length) + length) % length);
}

export class SessionCutter {
  readonly #sizing: Sizing;
  /** Where the first piece starts. */
  readonly #origin: Position;
  /** By number, in order: the pieces that hold the latest sample. */
  readonly #open = new Map<number, OpenPiece>();

  constructor(sizing: Sizing, first: Stretch) {
    const { size, overlap, align } = sizing;
    this.#sizing = sizing;
    this.#origin = align ? alignedOrigin(first, size! - overlap) : firstOf(first);
  }

  /** Gives the pieces that this stretch completes. */
  *add(stretch: Stretch): Iterable<StreamPiece> {
    const { size, overlap } = this.#sizing;
    const { of, from, to } = stretch;
    if (size === undefined) {
      if (this.#open.size === 0) {
        this.#open.set(0, { start: this.#origin, end: this.#origin, stretches: [] });
      }
      addStretch(this.#open.get(0)!.stretches, stretch);
      return;
    }
    if (size - overlap < of.samples.spacing / 2) {
      const name = quoted(of.patch.sourcePath);
      throw invalidInput(
        `The samples of ${name} lie further apart than the pieces. Give a larger size.`,
      );
    }
    // These ended before this stretch, perhaps long before, across a bridged gap.
    for (const [number, { end }] of this.#open) {
      if (of.samples.before(end) > from) break;
      yield* this.#close(number, true);
    }
    const lowest = Math.floor(
      (distanceTo(this.#origin, firstOf(stretch)) - size) / (size - overlap),
    );
    for (let number = Math.max(0, lowest); ; number++) {
      const start = advance(this.#origin, size - overlap, number);
      // Without overlap, one piece's end is exactly the next one's start.
      const end = advance(advance(this.#origin, size - overlap, number + 1), overlap);
      const [low, high] = [Math.max(from, of.samples.before(start)), of.samples.before(end)];
      if (low >= to) return;
      if (low >= high) continue;
      if (!this.#open.has(number)) this.#open.set(number, { start, end, stretches: [] });
      addStretch(this.#open.get(number)!.stretches, {
        ...stretch,
        from: low,
        to: Math.min(high, to),
      });
      if (high < to) yield* this.#close(number, true);
    }
  }

  /** Gives the pieces that are left when the session ends. */
  finish(): StreamPiece[] {
    return [...this.#open.keys()].flatMap((number) => this.#close(number, false));
  }

  #close(number: number, sessionGoesOn: boolean): StreamPiece[] {
    const { dim, size, overlap, keepPartial, align } = this.#sizing;
    const { start, end, stretches } = this.#open.get(number)!;
    this.#open.delete(number);
    const last = stretches.at(-1)!;
    const reached = reaches(stretches, start, end);
    const startsLate = align && number === 0 && !reached.start;
    const endsEarly = size === undefined || !(sessionGoesOn || reached.end);
    const partial = size !== undefined && (startsLate || endsEarly);
    const samples = lengthOf(stretches);
    // Like DASCore, leave out a last piece of one sample if the piece before has that sample.
    const isShared = distanceTo(start, lastOf(last)) + last.of.samples.rounding < overlap;
    const isRepeat = samples === 1 && number > 0 && isShared;
    if (partial && (!keepPartial || isRepeat)) return [];
    return [
      {
        stream: last.of.stream,
        dim,
        start: startsLate ? firstOf(stretches[0]!) : start,
        end: endsEarly ? advance(lastOf(last), Number(last.of.step)) : end,
        samples,
        partial,
        members: membersOf(stretches, dim),
      },
    ];
  }
}

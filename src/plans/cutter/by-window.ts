/** Cuts windows of time out of one line, as its stretches arrive in order. */
import { groupBy } from "../../model/group-by.js";
import type { Span } from "../../model/interval.js";
import type { NamedWindow } from "../../model/time-window.js";
import { SLOW_STEP_SLACK } from "../../sessions/rules.js";
import { advance, distanceTo } from "../../sessions/streams/axis.js";
import type { Stream } from "../../sessions/streams/streams.js";
import type { WindowPiece } from "../piece.js";
import { lengthOf } from "../ranges.js";
import { Grid, gridSpacing } from "./grid.js";
import { addStretch, between, firstOf, membersOf, reaches, type Stretch } from "./stretches.js";

/** What a window's pieces are like. By default there is one for each stream, which may hold gaps. */
export interface WindowShape {
  /** A gap ends a piece. Lone readings with no step have no gaps. */
  unbroken?: boolean | undefined;
  /** One piece for each stream, on an even grid that spans the window. */
  fill?: boolean | undefined;
  /** Each window is this many samples long from its start, wherever its own end lies. */
  samples?: number | undefined;
}

/** The times whose samples may end up in the window, in streams with steps up to this long. */
export function spanNeeded({ start, end }: Span, shape: WindowShape, step: number): Span {
  const { fill, samples } = shape;
  const ownEnd = samples ? advance(start, step * (1 + SLOW_STEP_SLACK), samples) : end;
  const margin = fill || samples ? step : 0;
  return { start: advance(start, -margin), end: advance(ownEnd, margin) };
}

export const longestStep = (streams: readonly Stream[]): number =>
  streams.reduce((most, { step }) => Math.max(most, Math.abs(Number(step))), 0);

const emptyPiece = (stream: Stream, { id, ...window }: NamedWindow): WindowPiece => ({
  ...{ stream, dim: "time", window: id, ...window },
  ...{ samples: 0, partial: true, fraction: 0, members: [] },
});

function pieceOf(
  stretches: readonly Stretch[],
  window: NamedWindow,
  isWhole: boolean,
): WindowPiece {
  const { stream, samples: own } = stretches[0]!.of;
  const samples = lengthOf(stretches);
  const due = distanceTo(window.start, window.end) / own.spacing;
  const fraction = isWhole ? 1 : samples / Math.max(due, samples + 1);
  const members = membersOf(stretches, "time");
  return { ...emptyPiece(stream, window), samples, partial: !isWhole, fraction, members };
}

/** The grid has the phase of the window's first sample, so that session's samples do not move. */
function filledPiece(near: readonly Stretch[], first: Stretch, window: NamedWindow, rows?: number) {
  const spacing = gridSpacing(first.of);
  const { rounding } = first.of.samples;
  const lead = Math.floor((distanceTo(window.start, firstOf(first)) + rounding) / spacing);
  const origin = advance(firstOf(first) as bigint, -spacing, lead);
  const count = rows ?? Math.ceil((distanceTo(origin, window.end) - rounding) / spacing);
  const grid = new Grid(origin, spacing, count);
  const members = near.flatMap((stretch) => [...grid.place(stretch)]);
  const samples = lengthOf(members.flatMap(({ ranges }) => ranges.time!));
  const filled = { samples, partial: samples < count, fraction: samples / count };
  return { ...emptyPiece(first.of.stream, window), ...filled, members, grid: grid.axis };
}

const inside = (stretches: readonly Stretch[], { start, end }: Span): Stretch[] =>
  stretches.flatMap((stretch) => between(stretch, start, end) ?? []);

function firstSamples(stretches: readonly Stretch[], count: number): Stretch[] {
  let left = count;
  return stretches.flatMap((stretch) => {
    const taken = Math.min(left, stretch.to - stretch.from);
    left -= taken;
    return taken > 0 ? { ...stretch, to: stretch.from + taken } : [];
  });
}

/** `near` are one stream's stretches in the window's `spanNeeded`. */
function piecesOf(near: readonly Stretch[], given: NamedWindow, shape: WindowShape): WindowPiece[] {
  const { samples } = shape;
  const end = samples ? advance(given.start, gridSpacing(near[0]!.of), samples) : given.end;
  const window = { ...given, end };
  const stretches = firstSamples(inside(near, window), samples ?? Infinity);
  const [first] = stretches;
  if (!first) return [];
  if (shape.fill) return [filledPiece(near, first, window, samples)];
  if (samples) {
    // Jitter may put the last sample just past the window's end.
    const onwards = near.filter(({ session }) => session === first.session);
    const exact = firstSamples(
      inside(onwards, { ...window, end: end + (end - given.start) }),
      samples,
    );
    const isWhole = lengthOf(exact) === samples && reaches(exact, window.start, end).start;
    if (isWhole) return [pieceOf(exact, window, true)];
  }
  const sessions = groupBy(stretches, ({ session }) => String(session));
  const reached = reaches(stretches, window.start, end);
  const isWhole = !samples && sessions.length === 1 && reached.start && reached.end;
  const groups = shape.unbroken && first.of.step ? sessions : [stretches];
  return groups.map((group) => pieceOf(group, window, isWhole));
}

interface OpenWindow {
  needed: Span;
  /** A line has several streams in a window if its settings change there. */
  near: Map<Stream, Stretch[]>;
}

export class WindowCutter {
  readonly #windows: readonly NamedWindow[];
  readonly #shape: WindowShape;
  readonly #step: number;
  /** The stream that a window with no data is listed under. */
  #stream: Stream;
  /** The windows that have been opened, by position, until they are given. */
  readonly #opened = new Map<number, OpenWindow>();
  /** Those of them that a later patch may still meet. */
  #active: OpenWindow[] = [];
  #given = 0;

  /** The windows are in order of their start, and the streams are the line's. */
  constructor(windows: readonly NamedWindow[], streams: readonly Stream[], shape: WindowShape) {
    this.#windows = windows;
    this.#shape = shape;
    this.#step = longestStep(streams);
    this.#stream = streams[0]!;
  }

  /** Gives the windows that end before this stretch's patch starts. */
  *add(stretch: Stretch): Iterable<WindowPiece> {
    const { stream, samples, step } = stretch.of;
    yield* this.#giveUntil(samples.first as bigint);
    this.#stream = stream;
    for (let next = this.#given + this.#opened.size; next < this.#windows.length; next++) {
      const needed = this.#needed(next);
      // A sample just before the start may count as lying on it.
      if (needed.start > (samples.last as bigint) + (step as bigint)) break;
      const opened = { needed, near: new Map() };
      this.#opened.set(next, opened);
      this.#active.push(opened);
    }
    this.#active = this.#active.filter(({ needed }) => needed.end > samples.first);
    for (const { needed, near } of this.#active) {
      const own = between(stretch, needed.start, needed.end);
      if (own) addStretch(near.get(stream) ?? near.set(stream, []).get(stream)!, own);
    }
  }

  /** Gives the windows that are left when the line ends. */
  finish(): Iterable<WindowPiece> {
    return this.#giveUntil(undefined);
  }

  #needed(position: number): Span {
    return spanNeeded(this.#windows[position]!, this.#shape, this.#step);
  }

  *#giveUntil(time: bigint | undefined): Iterable<WindowPiece> {
    for (; this.#given < this.#windows.length; this.#given++) {
      const window = this.#windows[this.#given]!;
      if (time !== undefined && this.#needed(this.#given).end > time) return;
      const near = [...(this.#opened.get(this.#given)?.near.values() ?? [])];
      this.#opened.delete(this.#given);
      const pieces = near.flatMap((stretches) => piecesOf(stretches, window, this.#shape));
      yield* pieces.length > 0 ? pieces : [emptyPiece(this.#stream, window)];
    }
  }
}

/** Cuts the windows of a catalogue out of one line, as its patches arrive in order. */
import { earlier, later, type Position } from "../model/interval.js";
import type { NamedWindow } from "../model/time-window.js";
import { STEP_SLACK } from "../sessions/rules.js";
import {
  type MaxJoinGap,
  type OpensSession,
  sessionBreaks,
} from "../sessions/runs/session-break.js";
import { distanceTo } from "../sessions/streams/axis.js";
import type { Placed } from "../sessions/streams/patches.js";
import type { Stream } from "../sessions/streams/streams.js";
import { addMember } from "./members.js";
import { type Chunk, type Cut, reachesEnd } from "./pieces.js";
import { type Samples, samplesOf } from "./samples.js";

/** The samples that one stream has in one window. It may hold a gap, or nothing. */
export interface WindowChunk extends Chunk {
  start: bigint;
  end: bigint;
  /** The window's id. */
  window: string;
  /** How much of the window the samples fill: 1 unless the piece is partial. */
  fraction: number;
}

interface Filling {
  piece: WindowChunk;
  /** The first sample and the last so far. */
  first: Position;
  last: Position;
  spacing: number;
  opens: OpensSession;
  sessions: number;
}

interface OpenWindow extends NamedWindow {
  /** A line has several streams in a window if its settings change there. */
  fillings: Map<Stream, Filling>;
}

function emptyPiece(stream: Stream, { id, start, end }: NamedWindow): WindowChunk {
  return {
    stream,
    window: id,
    start,
    end,
    samples: 0,
    partial: true,
    fraction: 0,
    members: [],
    acquisition_id: null,
  };
}

function finished({ piece, first, last, spacing, sessions }: Filling): WindowChunk {
  const { start, end, samples } = piece;
  const due = distanceTo(start, end) / spacing;
  const hasDue = samples >= Math.round(due);
  // The start is in the window and the end is not, so a full step before the first sample is too much.
  const lead = distanceTo(start, first) / spacing;
  const isWhole =
    sessions === 1 &&
    (lead < 1 - STEP_SLACK || (lead < 1.5 && hasDue)) &&
    reachesEnd(distanceTo(last, end) / spacing, hasDue);
  return {
    ...piece,
    partial: !isWhole,
    fraction: isWhole ? 1 : samples / Math.max(due, samples + 1),
  };
}

export class WindowCutter {
  readonly #windows: readonly NamedWindow[];
  readonly #maxJoinGap: MaxJoinGap;
  /** The stream that a window with no data is listed under. */
  #stream: Stream;
  /** The windows that have been opened, by position, until they are given. */
  readonly #opened = new Map<number, OpenWindow>();
  /** Those of them that a later patch may still meet. */
  #active: OpenWindow[] = [];
  #given = 0;

  /** The windows are in order of their start. */
  constructor(windows: readonly NamedWindow[], firstStream: Stream, maxJoinGap: MaxJoinGap) {
    this.#windows = windows;
    this.#stream = firstStream;
    this.#maxJoinGap = maxJoinGap;
  }

  /** Gives the windows that end before this patch. */
  *add(patch: Placed<bigint>, cut: Cut): Iterable<WindowChunk> {
    yield* this.#giveUntil(patch.first);
    this.#stream = patch.stream;
    for (let next = this.#given + this.#opened.size; next < this.#windows.length; next++) {
      const window = this.#windows[next]!;
      // A sample just before the start still counts as lying on it.
      if (window.start > patch.last + patch.step) break;
      const opened = { ...window, fillings: new Map() };
      this.#opened.set(next, opened);
      this.#active.push(opened);
    }
    this.#active = this.#active.filter(({ end }) => end > patch.first);
    if (this.#active.length === 0) return;
    const samples = samplesOf(patch, cut.dim);
    for (const window of this.#active) this.#fill(window, patch, samples, cut);
  }

  /** Gives the windows that are left when the line ends. */
  finish(): Iterable<WindowChunk> {
    return this.#giveUntil(undefined);
  }

  #fill(window: OpenWindow, patch: Placed<bigint>, samples: Samples, cut: Cut): void {
    const { count, spacing, at, before, upTo } = samples;
    let filling = window.fillings.get(patch.stream);
    const from = filling
      ? upTo(filling.last)
      : before(later<Position>(window.start, cut.window.start));
    const to = earlier(
      before(window.end),
      cut.window.end === undefined ? count : upTo(cut.window.end),
    );
    if (from >= to) return;
    if (!filling) {
      const piece = emptyPiece(patch.stream, window);
      const opens = sessionBreaks(this.#maxJoinGap);
      filling = { piece, first: at(from), last: at(from), spacing, opens, sessions: 0 };
      window.fillings.set(patch.stream, filling);
    }
    if (filling.opens(patch.first, patch.last, patch.step)) filling.sessions++;
    filling.last = at(to - 1);
    addMember(filling.piece, patch, cut, { from, to, count });
  }

  *#giveUntil(time: bigint | undefined): Iterable<WindowChunk> {
    for (; this.#given < this.#windows.length; this.#given++) {
      const window = this.#windows[this.#given]!;
      if (time !== undefined && window.end > time) return;
      const fillings = [...(this.#opened.get(this.#given)?.fillings.values() ?? [])];
      this.#opened.delete(this.#given);
      yield* fillings.length > 0 ? fillings.map(finished) : [emptyPiece(this.#stream, window)];
    }
  }
}

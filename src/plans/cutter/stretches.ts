/** The first step of every plan: finds sessions, and takes each sample from only one patch. */

import { invalidInput } from "../../errors.js";
import { later, type Position } from "../../model/interval.js";
import { STEP_SLACK } from "../../sessions/rules.js";
import {
  type MaxJoinGap,
  type OpensSession,
  sessionBreaks,
  withJitter,
} from "../../sessions/runs/session-break.js";
import { type Axis, distanceTo } from "../../sessions/streams/axis.js";
import { stampInterval } from "../../sessions/streams/stamps.js";
import { neverJoins, type Stream } from "../../sessions/streams/streams.js";
import { counted } from "../../wording.js";
import type { Patch } from "../patch.js";
import type { Member } from "../piece.js";
import { type IndexRange, lengthOf, type Ranges } from "../ranges.js";
import type { Samples } from "../samples.js";
import { inFileOrder } from "../trims.js";

/** A patch of a stream, and what the selectors leave of it. It is all that the cutters need. */
export interface Trimmed {
  patch: Patch;
  stream: Stream;
  /** Along the axis. */
  samples: Samples;
  /** As sessions go by it: never negative, the mean if it is uneven, and 0 if it is unknown. */
  step: Position;
  /** Along the axis, numbered upwards. */
  kept: readonly IndexRange[];
  /** Along the other dims. */
  others: Ranges;
  /** An earlier plan joined it to samples as far as this, so its session lasts at least until then. */
  joinedUntil?: Position | undefined;
}

/** Samples that follow one another in one patch, numbered upwards. */
export interface Stretch extends IndexRange {
  of: Trimmed;
  /** Stretches of one session have the same number. */
  session: number;
}

export const firstOf = ({ of, from }: Stretch): Position => of.samples.at(from);

export const lastOf = ({ of, to }: Stretch): Position => of.samples.at(to - 1);

interface StreamState {
  opens: OpensSession;
  session: number;
  latest?: Stretch;
}

/** How many of the patch's samples come no later than the end of the latest stretch. */
function heldAlready({ stream, samples }: Trimmed, latest: Stretch): number {
  const interval = Number(stampInterval(stream));
  // Two files that hold one sample may stamp it a little differently.
  if (interval === 0 || stream.kind !== "time") {
    return samples.upTo(lastOf(latest), samples.spacing * STEP_SLACK);
  }
  // Files that are stamped by the block start a whole number of blocks apart, but for jitter.
  const apart = distanceTo(latest.of.samples.first, samples.first);
  const jitter = BigInt(Math.round(apart - Math.round(apart / interval) * interval));
  return samples.upTo((lastOf(latest) as bigint) + jitter, samples.spacing / 2);
}

/** Takes each stream's patches in order of first sample. */
export function stretchFinder(axis: Axis, maxJoinGap: MaxJoinGap): (patch: Trimmed) => Stretch[] {
  const states = new Map<Stream, StreamState>();
  let sessions = 0;
  return (of) => {
    const { stream, samples, step, kept, joinedUntil } = of;
    let state = states.get(stream);
    if (!state) {
      state = {
        opens: neverJoins(stream, axis)
          ? () => true
          : sessionBreaks(withJitter(maxJoinGap, stream)),
        session: 0,
      };
      states.set(stream, state);
    }
    const stretches: Stretch[] = [];
    for (let { from, to } of kept) {
      const last = samples.at(to - 1);
      if (state.opens(samples.at(from), later(last, joinedUntil), step)) state.session = ++sessions;
      else from = Math.max(from, heldAlready(of, state.latest!));
      if (from >= to) continue;
      state.latest = { of, from, to, session: state.session };
      stretches.push(state.latest);
    }
    return stretches;
  };
}

/** Its samples from `start` up to, but not including, `end`. Undefined if there are none. */
export function between(stretch: Stretch, start: Position, end: Position): Stretch | undefined {
  const { samples } = stretch.of;
  const from = Math.max(stretch.from, samples.before(start));
  const to = Math.min(stretch.to, samples.before(end));
  return from < to ? { ...stretch, from, to } : undefined;
}

export function memberOf({ of, from, to }: Stretch, dim: string, at: number): Member {
  const own = inFileOrder(of.samples, [{ from, to }]);
  // An object with a computed key is several times slower to make, and a year has millions.
  if (dim === "time")
    return { patch: of.patch, ranges: { time: own, ...of.others }, at: { time: at } };
  return { patch: of.patch, ranges: { ...of.others, [dim]: own }, at: { [dim]: at } };
}

/** Lays the stretches end to end. A coord that descends goes on descending. */
export function membersOf(stretches: readonly Stretch[], dim: string): Member[] {
  const descends = Number(stretches[0]?.of.stream.step) < 0;
  let at = descends ? lengthOf(stretches) : 0;
  return stretches.map((stretch) => {
    const length = stretch.to - stretch.from;
    at += descends ? -length : length;
    return memberOf(stretch, dim, descends ? at : at - length);
  });
}

const MAX_MEMBERS = 1_000_000;

export function addStretch(stretches: Stretch[], stretch: Stretch): void {
  if (stretches.push(stretch) <= MAX_MEMBERS) return;
  const most = counted(MAX_MEMBERS, "patch");
  throw invalidInput(`A piece would take in more than ${most}. Give a smaller --size.`);
}

/**
 * Whether the stretches lack no sample at the start of a span, and at its end. The start is in the
 * span and the end is not. Clocks jitter, so with the due number of samples either may be a little off.
 */
export function reaches(stretches: readonly Stretch[], start: Position, end: Position) {
  const { spacing, rounding } = stretches.at(-1)!.of.samples;
  const hasDue = lengthOf(stretches) >= Math.round(distanceTo(start, end) / spacing);
  const lead = distanceTo(start, firstOf(stretches[0]!));
  const tail = distanceTo(lastOf(stretches.at(-1)!), end);
  return {
    start: lead === 0 || lead < spacing - rounding || (hasDue && lead < 1.5 * spacing),
    end: tail <= spacing + rounding || (hasDue && tail < 1.5 * spacing),
  };
}

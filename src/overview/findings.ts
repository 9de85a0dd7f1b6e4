/** Dead, clipped and missing samples: as the first level notes them, and as observations. */
import { groupBy } from "../model/group-by.js";
import type { IndexRange } from "../model/samples/samples.js";
import type { FlaggedBins } from "./binner.js";
import { CONDITIONS, DEAD, weightOf } from "./bins.js";

/** A range of bins, and a range of channels. Each leaves out its end. */
export type Finding = [condition: number, from: number, to: number, first: number, last: number];

/** A quiet channel of small integers may be constant for a moment, and not be dead. */
export const LEAST_DEAD_BINS = 10;

/** Where a window has more findings of clipping or NaN than this, those that are near in time are joined. */
const MOST_FINDINGS = 1000;
const JOINED_GAPS = [0, 10, 60, Infinity];

interface Run<T> {
  channel: number;
  from: T;
  to: T;
}

/** Joins the runs of neighbouring channels that have the same ends. */
export function acrossChannels<T>(runs: readonly Run<T>[]): (Run<T> & { channels: IndexRange })[] {
  return groupBy(runs, ({ from, to }) => `${from} ${to}`).flatMap((alike) => {
    const joined: (Run<T> & { channels: IndexRange })[] = [];
    for (const run of alike.sort((a, b) => a.channel - b.channel)) {
      const last = joined.at(-1)?.channels;
      if (last?.to === run.channel) last.to++;
      else joined.push({ ...run, channels: { from: run.channel, to: run.channel + 1 } });
    }
    return joined;
  });
}

/** Each channel's runs of a flag. A gap in the recording does not end one, and nor do `slack` clean bins. */
function runsOf(bins: FlaggedBins, recorded: readonly number[], flag: number, slack: number) {
  const { channels, flags } = bins;
  const runs: Run<number>[] = [];
  const latest: (Run<number> | undefined)[] = new Array(channels);
  for (const [turn, bin] of recorded.entries()) {
    const first = bin * (channels + 1);
    for (let channel = 0; channel < channels; channel++) {
      if (!(flags[first + channel]! & flag)) continue;
      const run = latest[channel];
      if (run && turn - run.to <= slack) run.to = turn + 1;
      else {
        latest[channel] = { channel, from: turn, to: turn + 1 };
        runs.push(latest[channel]!);
      }
    }
  }
  // A short run at either end may go on in the next window.
  const counts = ({ from, to }: Run<number>) =>
    flag !== DEAD || to - from >= LEAST_DEAD_BINS || from === 0 || to === recorded.length;
  return runs.filter(counts);
}

function flagsSeen({ flags }: FlaggedBins): number {
  const words = new Int32Array(flags.buffer, 0, flags.length >> 2);
  let seen = flags.subarray(4 * words.length).reduce((all, flag) => all | flag, 0);
  for (let at = 0; at < words.length; at++) seen |= words[at]!;
  return seen | (seen >> 8) | (seen >> 16) | (seen >> 24);
}

/** Their bins count from the start of `part`. */
export function findingsIn(bins: FlaggedBins, part: IndexRange): Finding[] {
  const seen = flagsSeen(bins);
  const recorded = [...Array(bins.count).keys()].filter((bin) => weightOf(bins, bin) > 0);
  return CONDITIONS.flatMap((_, condition) => {
    const flag = 1 << condition;
    if (!(seen & flag)) return [];
    let found: ReturnType<typeof acrossChannels<number>> = [];
    for (const slack of flag === DEAD ? [0] : JOINED_GAPS) {
      found = acrossChannels(runsOf(bins, recorded, flag, slack));
      if (found.length <= MOST_FINDINGS) break;
    }
    return found.map(({ from, to, channels }): Finding => {
      const [start, end] = [recorded[from]! - part.from, recorded[to - 1]! + 1 - part.from];
      return [condition, start, end, channels.from, channels.to];
    });
  });
}

/** One patch of the first level, as far as its findings go. */
export interface Noted {
  start: bigint;
  step: bigint;
  count: number;
  findings: readonly Finding[];
}

/** Joins the findings of patches that follow one another. A run that reaches the end of one goes on in the next. */
export function joinedFindings(patches: readonly Noted[]) {
  return CONDITIONS.flatMap((condition, number) => {
    const runs: (Run<bigint> & { bins: number })[] = [];
    let open = new Map<number, (typeof runs)[number]>();
    for (const { start, step, count, findings } of patches) {
      const goingOn: typeof open = new Map();
      for (const [own, from, to, first, last] of findings) {
        if (own !== number) continue;
        for (let channel = first; channel < last; channel++) {
          let run = from === 0 ? open.get(channel) : undefined;
          if (!run) {
            run = { channel, from: start + BigInt(from) * step, to: 0n, bins: 0 };
            runs.push(run);
          }
          run.to = start + BigInt(to) * step;
          run.bins += to - from;
          if (to === count) goingOn.set(channel, run);
        }
      }
      open = goingOn;
    }
    const lasting = runs.filter(({ bins }) => 1 << number !== DEAD || bins >= LEAST_DEAD_BINS);
    return acrossChannels(lasting).map((run) => ({ condition, ...run }));
  });
}

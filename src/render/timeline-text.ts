/** Draws coverage in a terminal. */

import { meets } from "../model/interval.js";
import type { Coverage } from "../sessions/coverage/bin-coverage.js";
import type { LineCoverage } from "../sessions/coverage/coverage.js";
import { streamLabels } from "../sessions/streams/labels.js";
import { readableCell } from "../tables/write/terminal.js";

/** Rounded down, so that only a stream with nothing missing shows 100%. */
export const percent = (fraction: number): string =>
  fraction === 1
    ? "100%"
    : `${(Math.min(9999, Math.floor(fraction * 1e4 + 1e-9)) / 100).toFixed(2)}%`;

export const readableTime = (time: bigint): string => readableCell(time, { type: "time" });

/** The columns that a line needs besides its bins. */
export const MARGIN = "  100.00%".length;

/**
 * Time before a stream began, or after it ended, counts in its fraction only if the window asked
 * for that time.
 */
export const isMeasured = (lane: LineCoverage, bin: Coverage): boolean =>
  bin.sessions > 0 || meets(bin, lane);

/** Those of the line that is measured furthest. */
export const allBins = (lanes: readonly LineCoverage[]): Coverage[] | undefined =>
  lanes.map(({ bins }) => bins).sort((a, b) => Number(b.at(-1)!.end - a.at(-1)!.end))[0];

function mark(lane: LineCoverage, bin: Coverage): string {
  const { fraction, sessions } = bin;
  if (!isMeasured(lane, bin)) return " ";
  if (fraction === 1) return "█";
  return sessions === 0 ? "·" : fraction >= 0.5 ? "▒" : "░";
}

/** Each stream's name, and under it one mark for each bin. */
export function timelineText(lanes: readonly LineCoverage[]): string[] {
  const bins = allBins(lanes);
  if (!bins) return ["Nothing was recorded.\n"];
  const labels = streamLabels(lanes.map(({ stream }) => stream));
  const [from, to] = [readableTime(bins[0]!.start), readableTime(bins.at(-1)!.end)];
  return [
    `${from} ${to.padStart(bins.length - from.length - 1)}\n`,
    ...lanes.map((lane, i) => {
      const marks = lane.bins.map((bin) => mark(lane, bin)).join("");
      return `${labels[i]}\n${marks.padEnd(bins.length)}${percent(lane.fraction).padStart(MARGIN)}\n`;
    }),
    "█ all recorded   ▒ half or more   ░ less   · nothing\n",
  ];
}

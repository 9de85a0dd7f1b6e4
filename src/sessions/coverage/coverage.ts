import { invalidInput } from "../../errors.js";
import { hullOf, meets, type Span } from "../../model/interval.js";
import { currentTime } from "../../model/time.js";
import { describe } from "../../model/values.js";
import type { Query } from "../../read/query.js";
import { byLine, checkRows, pinWhole } from "../answer.js";
import { dueUntil, horizonOf, measuredEnd } from "../lines/horizon.js";
import { hasBegun, readLines } from "../lines/read-lines.js";
import type { SessionRules } from "../rules.js";
import type { Stream } from "../streams/streams.js";
import { binCoverage, type Coverage, linesInWindow } from "./bin-coverage.js";
import { edgesUpTo, equalEdges, PERIODS, type Period, periodCount, periodEdges } from "./bins.js";
import { fractionOf } from "./recorded.js";

export interface CoverageOptions extends SessionRules {
  /** A row for each calendar period, in UTC. */
  per?: Period | undefined;
  /** A row for each of this many equal bins of the window. */
  bins?: number | undefined;
}

/** One line's coverage over its span, and in bins that every line shares up to the present. */
export interface LineCoverage extends Span {
  /** Its last in the span. */
  stream: Stream;
  fraction: number;
  bins: Coverage[];
}

function checkDivision({ per, bins }: CoverageOptions): void {
  if (per !== undefined && bins !== undefined)
    throw invalidInput("Give --per or --bins, not both.");
  if (per !== undefined && !PERIODS.includes(per)) {
    throw invalidInput(`Coverage is per ${PERIODS.join(", ")}, not per ${describe(per)}.`);
  }
  if (bins !== undefined && !(Number.isInteger(bins) && bins >= 1)) {
    throw invalidInput(`The number of bins is a whole number from 1, not ${describe(bins)}.`);
  }
}

export async function coverageByLine(
  query: Query,
  options: CoverageOptions = {},
): Promise<LineCoverage[]> {
  checkDivision(options);
  const { per, bins } = options;
  const pinned = await pinWhole(query);
  const period = PERIODS.find(
    (name) => options.by?.includes(name) && !pinned.names.roles.has(name),
  );
  if (period)
    throw invalidInput(`--by names attrs. For coverage by ${period}, use --per ${period}.`);
  const read = await readLines(pinned, query.selectors, { ...options, clip: "begun" });
  const horizon = await horizonOf(pinned, query.selectors, read, options);
  const { window } = horizon;
  const inWindow = linesInWindow(read.lines, read.runs, window);
  // Where the window is unbounded, a line is measured to its own first or last sample.
  const spans = read.lines.flatMap((line, id) => {
    const [start, end] = [window.start ?? line.start, measuredEnd(horizon, id) ?? line.end];
    const isDue = start < end || (start === end && (end === window.end || meets(line, window)));
    return hasBegun(line, window) && isDue ? [{ id, start, end }] : [];
  });
  const all = hullOf(spans);
  if (!all) return [];
  checkRows(
    spans.length * (per ? periodCount(all, per) : (bins ?? 1)),
    "Ask for fewer bins or streams.",
  );
  const shared = per ? periodEdges(all, per, read.window) : bins && equalEdges(all, bins);
  const now = currentTime();
  const lanes = spans.map(({ id, ...span }) => {
    // A period that is over is measured whole, even if the archive ends within it.
    const due = dueUntil(horizon.ends[id]!, per ? now : horizon.present);
    const bins = binCoverage(inWindow[id]!, shared ? edgesUpTo(shared, due) : equalEdges(span, 1));
    const recorded = bins.reduce((sum, bin) => sum + bin.recorded, 0n);
    const fraction = bins.some(({ sessions }) => sessions > 0) ? fractionOf(recorded, span) : 0;
    return { stream: bins.at(-1)!.stream, ...span, fraction, bins };
  });
  byLine(lanes.flatMap(({ bins }) => bins));
  return lanes;
}

/** A row for each line that began before the window's end, or for each of its bins. */
export async function listCoverage(query: Query, options?: CoverageOptions): Promise<Coverage[]> {
  return (await coverageByLine(query, options)).flatMap(({ bins }) => bins);
}

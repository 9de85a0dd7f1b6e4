import { invalidInput } from "../errors.js";
import { hullOf, type Span } from "../model/interval.js";
import { describe } from "../model/values.js";
import type { Query } from "../read/query.js";
import { byStream, checkRows, pinWhole } from "./answer.js";
import { ABSOLUTE_TIME } from "./axis.js";
import { binCoverage, type Coverage } from "./bin-coverage.js";
import { equalEdges, PERIODS, type Period, periodCount, periodEdges } from "./bins.js";
import { fractionOf } from "./recorded.js";
import type { SessionRules } from "./rules.js";
import type { Stream } from "./streams.js";
import { readTimed } from "./timed.js";

export interface CoverageOptions extends SessionRules {
  /** A row for each calendar period, in UTC. */
  per?: Period | undefined;
  /** A row for each of this many equal parts of the window. */
  bins?: number | undefined;
}

/** One stream's coverage over its span, and in bins that are the same for every stream. */
export interface Lane extends Span {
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

/** It reads only the patches near the window. */
export async function coverageLanes(query: Query, options: CoverageOptions = {}): Promise<Lane[]> {
  checkDivision(options);
  const { per, bins } = options;
  const pinned = await pinWhole(query);
  const period = PERIODS.find(
    (name) => options.by?.includes(name) && !pinned.names.roles.has(name),
  );
  if (period)
    throw invalidInput(`--by names attrs. For coverage by ${period}, use --per ${period}.`);
  const timed = await readTimed(pinned, query.selectors, {
    ...options,
    axis: ABSOLUTE_TIME,
    clip: true,
  });
  const { window, found } = timed;
  // Where the window is open, a stream is measured to its own first or last sample.
  const spans = (found.streams as Span[]).map(({ start, end }) => ({
    start: window.start ?? start,
    end: window.end ?? end,
  }));
  const all = hullOf(spans);
  if (!all) return [];
  checkRows(
    spans.length * (per ? periodCount(all, per) : (bins ?? 1)),
    "Ask for fewer bins or streams.",
  );
  const shared = per ? periodEdges(all, per, window) : bins && equalEdges(all, bins);
  const rows = await binCoverage(timed, ({ id }) => shared || equalEdges(spans[id]!, 1));
  const lanes = rows.map((bins) => {
    const { stream } = bins[0]!;
    const recorded = bins.reduce((sum, bin) => sum + bin.recorded, 0n);
    const span = spans[stream.id]!;
    return { stream, ...span, fraction: fractionOf(recorded, span), bins };
  });
  return byStream(lanes);
}

/** A row for each stream that has data in the window, or for each of its bins. */
export async function listCoverage(query: Query, options?: CoverageOptions): Promise<Coverage[]> {
  return (await coverageLanes(query, options)).flatMap(({ bins }) => bins);
}

/** Chooses among the levels of a station's data: the raw samples, and decimated copies of them. */

import { holdsProduct } from "../catalog/features/products.js";
import { allOf, anyOf, not, type Predicate, present } from "../engine/predicate.js";
import { invalidInput } from "../errors.js";
import { groupBy } from "../model/group-by.js";
import {
  clipped,
  gapsIn,
  hullOf,
  intersectionOf,
  type Span,
  unionOf,
  type Window,
} from "../model/interval.js";
import { TIME_MIN_KEY } from "../model/keys.js";
import { TIME_MAX, TIME_MIN } from "../model/time.js";
import { describe } from "../model/values.js";
import type { Pinned } from "../read/query.js";
import type { Selector } from "../read/selectors/selector.js";
import { cover } from "../read/windows.js";
import { linesInWindow } from "./coverage/bin-coverage.js";
import { readLines } from "./lines/read-lines.js";
import { type FoundStream, inStreams } from "./streams/find-streams.js";
import { attrValue } from "./streams/streams.js";

/** A station's patches that have one time step. */
interface Level {
  foundStream: FoundStream;
  step: number;
  /** What it has of the window, in order, and the length of all that. */
  spans: Span[];
  recorded: number;
}

const STATION = ["network", "station"];

/** A level covers the window if it lacks at most this share of what the fullest one has. */
const MAY_LACK = 0.01;

/** Beyond so many spans to fill, the nearest are filled as one, with what lies between them. */
const MOST_FILLS = 256;

function choose(finestFirst: readonly Level[], window: Window, maxSamples: number): Level {
  const all = hullOf(finestFirst.map(({ foundStream }) => foundStream as Span))!;
  const length = Number((window.end ?? all.end) - (window.start ?? all.start));
  // Steps are rounded to the nanosecond.
  const fitting = finestFirst.filter(({ step }) => length <= maxSamples * (step + 0.5));
  if (fitting.length === 0) return finestFirst.at(-1)!;
  const fullest = fitting.reduce((a, b) => (b.recorded > a.recorded ? b : a));
  // A coarse level's last sample reaches one of its steps past the data that it was made from.
  const enough = fullest.recorded * (1 - MAY_LACK) - Math.min(fullest.step, fullest.recorded / 2);
  return fitting.find(({ recorded }) => recorded >= enough)!;
}

/** The spans that each other level adds to the chosen one. Finer levels come first, the nearest of them first. */
function fillsOf(finestFirst: readonly Level[], chosen: Level, isDerived: boolean) {
  const place = finestFirst.indexOf(chosen);
  const others = [...finestFirst.slice(0, place).reverse(), ...finestFirst.slice(place + 1)];
  // A decimated copy may start up to a step after its input. A derived product starts with its window.
  const withLead = ({ spans, step }: Level): Span[] =>
    spans.map(({ start, end }) => ({
      start: start - BigInt(isDerived ? 0 : Math.round(step * 0.99)),
      end,
    }));
  let covered = unionOf(withLead(chosen));
  return others.map((level) => {
    // A coarser level overhangs an outage by up to a step at each end. Half a step of a finer one is jitter.
    const least = level.step > chosen.step ? 2 * level.step : level.step / 2;
    const lacking = gapsIn({ start: TIME_MIN, end: TIME_MAX }, covered);
    const spans = intersectionOf(level.spans, lacking).filter(
      ({ start, end }) => end - start >= least,
    );
    covered = unionOf([...covered, ...withLead(level)]);
    return { ...level, spans };
  });
}

/** Holds for the level's patches that meet its spans by more than the jitter of their stamps. */
function inSpans({ spans, step }: Level): Predicate {
  const half = BigInt(Math.round(step / 2));
  const shifted = spans.map(({ start, end }) => ({ start: start - half, end: end - half }));
  return cover(shifted, MOST_FILLS);
}

/**
 * For each station, the patches of the finest level that covers the window in so many samples, and
 * where that has none, those of other levels.
 */
export async function inChosenLevels(
  pinned: Pinned,
  selectors: readonly Selector[],
  maxSamples: number,
): Promise<Predicate> {
  if (!(Number.isInteger(maxSamples) && maxSamples >= 1)) {
    throw invalidInput(`The most samples is a whole number from 1, not ${describe(maxSamples)}.`);
  }
  const isDerived = (await pinned.filter([])).some(({ parts }) => parts.some(holdsProduct));
  // A product keeps its input's channel, and one channel's window may be due while another's is made.
  // Other copies often have a channel code for each rate.
  const by = isDerived ? [...STATION, "channel"] : STATION;
  const options = { by, anyGrid: true, clip: "recording" } as const;
  const { found, window, lines, runs } = await readLines(pinned, selectors, options);
  const levels = linesInWindow(lines, runs, window).flatMap(({ stretches }, id) => {
    const foundStream = lines[id]!.extents[0]!;
    const step = Math.abs(Number(foundStream.stream.step));
    if (!step || stretches.length === 0) return [];
    const spans = stretches.map((stretch) => clipped(stretch, window));
    const recorded = spans.reduce((sum, { start, end }) => sum + Number(end - start), 0);
    return [{ foundStream, step, spans, recorded }];
  });
  const stations = groupBy(
    levels.sort((a, b) => a.step - b.step),
    ({ foundStream: { stream } }) =>
      JSON.stringify(by.map((name) => stream.attrs[name] && String(attrValue(stream.attrs[name])))),
  );
  const chosen = stations.map((station) => choose(station, window, maxSamples));
  const fills = stations
    .flatMap((station, at) => fillsOf(station, chosen[at]!, isDerived))
    .map((level) => allOf([inStreams(found, [level.foundStream]), inSpans(level)]));
  // A stream with no step in absolute time is no level, so it is always kept.
  const stepless = found.streams.filter(({ stream }) => !stream.step);
  const whole = [...chosen.map(({ foundStream }) => foundStream), ...stepless];
  return anyOf([inStreams(found, whole), ...fills, not(present(TIME_MIN_KEY))]);
}

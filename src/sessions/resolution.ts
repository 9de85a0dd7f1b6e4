/** Chooses among a station's decimated products. */

import { anyOf, not, type Predicate, present } from "../engine/predicate.js";
import { invalidInput } from "../errors.js";
import { groupBy } from "../model/group-by.js";
import { clipped, earlier, later, type Span, type Window } from "../model/interval.js";
import { TIME_MIN_KEY } from "../model/keys.js";
import { describe } from "../model/values.js";
import type { Pinned } from "../read/query.js";
import type { Selector } from "../read/selectors/selector.js";
import { binCoverage, linesInWindow } from "./coverage/bin-coverage.js";
import { readLines } from "./lines/read-lines.js";
import { type FoundStream, inStreams } from "./streams/find-streams.js";
import { attrValue } from "./streams/streams.js";

/** A station's patches that have one time step. */
interface Product extends Span {
  foundStream: FoundStream;
  step: number;
  /** Within the window. */
  recorded: number;
}

const STATION = ["network", "station"];

/** A product covers the window if it lacks at most this share of what the fullest one has. */
const MAY_LACK = 0.01;

function choose(products: readonly Product[], window: Window, maxSamples: number): Product {
  const start = window.start ?? products.map(({ start }) => start).reduce((a, b) => earlier(a, b));
  const end = window.end ?? products.map(({ end }) => end).reduce((a, b) => later(a, b));
  const finestFirst = products.toSorted((a, b) => a.step - b.step);
  const fullest = finestFirst.reduce((a, b) => (b.recorded > a.recorded ? b : a));
  // A coarse product's last sample reaches one of its steps past the data that it was made from.
  const enough = fullest.recorded * (1 - MAY_LACK) - Math.min(fullest.step, fullest.recorded / 2);
  // Steps are rounded to the nanosecond.
  const fits = ({ step }: Product): boolean => Number(end - start) <= maxSamples * (step + 0.5);
  return (
    finestFirst.find((product) => fits(product) && product.recorded >= enough) ??
    finestFirst.at(-1)!
  );
}

/** For each station, the patches of the finest product that covers the window in so many samples. */
export async function inChosenProducts(
  pinned: Pinned,
  selectors: readonly Selector[],
  maxSamples: number,
): Promise<Predicate> {
  if (!(Number.isInteger(maxSamples) && maxSamples >= 1)) {
    throw invalidInput(`The most samples is a whole number from 1, not ${describe(maxSamples)}.`);
  }
  const options = { by: STATION, anyGrid: true, clip: "recording" } as const;
  const { found, window, lines, runs } = await readLines(pinned, selectors, options);
  const products = linesInWindow(lines, runs, window).flatMap((inWindow, id) => {
    const foundStream = lines[id]!.extents[0]!;
    const step = Math.abs(Number(foundStream.stream.step));
    if (!step || inWindow.stretches.length === 0) return [];
    const { start, end } = clipped(foundStream, window);
    const recorded = Number(binCoverage(inWindow, [start, end])[0]!.recorded);
    return [{ foundStream, start, end, step, recorded }];
  });
  const stations = groupBy(products, ({ foundStream: { stream } }) =>
    JSON.stringify(
      STATION.map((name) => stream.attrs[name] && String(attrValue(stream.attrs[name]))),
    ),
  );
  const chosen = stations.map((station) => choose(station, window, maxSamples).foundStream);
  // A stream with no step in absolute time is not a decimated product, so it is always kept.
  const stepless = found.streams.filter(({ stream }) => !stream.step);
  return anyOf([inStreams(found, [...chosen, ...stepless]), not(present(TIME_MIN_KEY))]);
}

import { type Dataset, type Group, required } from "../../hdf5/node.js";
import { numberOf } from "../../hdf5/values.js";
import { regularTimeAxis, roundHalfEven, secondsToNs } from "../common/axis.js";
import { secondsIn, withoutZeros } from "../common/hdf5-times.js";
import { findRuns, usualStep } from "../common/time-gaps.js";
import { cappedRuns } from "../common/time-runs.js";

/** Blocks are stamped by a computer, whose intervals vary by a few hundredths. */
const STAMP_SLACK = 0.1;

/** A stamp stands for a whole block, so one that is half a block out marks a gap. */
const BLOCK_JITTER = 0.5;

/** A zone's dataset. */
interface Stack {
  blocks: number;
  rows: number;
  isSpectrum: boolean;
}

/** Blocks may overlap, and then only the middle of each counts. A run's rows count those alone. */
export function blockTimes(zone: Group, seconds: Dataset, { blocks, rows, isSpectrum }: Stack) {
  if (seconds.count < blocks) {
    throw new Error(`${zone.path} has ${blocks} blocks, but ${seconds.path} has ${seconds.count}`);
  }
  const all = withoutZeros(secondsIn(seconds)).read(0, blocks);
  const stamps = { count: blocks, read: (from: number, to: number) => all.subarray(from, to) };
  const isVersioned = zone.hasAttributes("Version");
  const rate = isVersioned ? undefined : zone.number("SamplingRate");
  // From 100 MHz up, it is the digitiser's rate and not that of the rows.
  const step = rate && rate < 1e8 ? 1 / rate : component(zone, "Spacing", 1) / 1000;
  const interval = usualStep(all);
  const { kept, conflicts } = keptRows(zone, rows, step, interval && interval / 1e9 / step);
  if (!(kept >= 1)) throw new Error(`the blocks of ${zone.path} are shorter than one sample`);

  // `Extent` counts steps from `Origin`, so a cropped block starts that much later. In a spectrum
  // it crops frequencies instead.
  const cropped = isSpectrum ? 0 : component(zone, "Extent", 2);
  const origin = component(zone, "Origin", 1) / 1000 + cropped * step;
  const skip = Math.floor((rows - kept) / 2);
  const runs = findRuns(stamps, { step: kept * step * 1e9, jitter: BLOCK_JITTER });
  if (runs.length === 0) throw new Error(`${seconds.path} holds no time`);
  const starts = seconds.floats();
  const time = cappedRuns(
    blocks * kept,
    runs.map(({ from, to }) => ({ from: from * kept, to: to * kept })),
    ({ from, to }) => {
      const first = secondsToNs(starts[from / kept]! + origin + skip * step);
      return regularTimeAxis("time", { first, rate: 1 / step, count: to - from });
    },
  );
  const extent = component(zone, "Extent", 3) - component(zone, "Extent", 2) + 1;
  return {
    time,
    kept: { length: kept, skip },
    interval: secondsToNs(kept * step),
    conflicts: [...conflicts, isVersioned && extent !== rows && "Extent"],
  };
}

/**
 * How many of a block's rows do not overlap its neighbours. The header states this in two ways. If
 * they disagree, the stamps decide, which are `stamped` rows apart. Stamps that are further apart
 * than a block is long mean that blocks were lost, and say nothing of the overlap.
 */
function keptRows(zone: Group, rows: number, step: number, stamped: number | undefined) {
  const isCropped = component(zone, "Extent", 2) !== 0;
  const overlapField = zone.hasAttributes("Overlap") ? "Overlap" : "BlockOverlap";
  const overlap = isCropped ? undefined : zone.number(overlapField);
  const millihertz = zone.number("BlockRate");
  const claims = [
    ...(millihertz ? [{ field: "BlockRate", kept: Math.min(1000 / millihertz / step, rows) }] : []),
    ...(overlap === undefined ? [] : [{ field: overlapField, kept: rows / (1 + overlap / 100) }]),
  ];
  const evidence =
    stamped && stamped > 0 && stamped <= rows * (1 + STAMP_SLACK) ? stamped : undefined;
  const fits = (kept: number) => !evidence || Math.abs(evidence / kept - 1) <= STAMP_SLACK;
  const agree = claims.length === 2 && Math.abs(claims[0]!.kept - claims[1]!.kept) <= 1;
  // If both claims agree, a longer interval between the stamps is a lost block.
  const isSettled = agree && (evidence ?? Infinity) > claims[0]!.kept;
  const claim = isSettled ? claims[1] : claims.find(({ kept }) => fits(kept));
  const kept = roundHalfEven(claim?.kept ?? keptByStamps(zone, rows, isCropped, stamped));
  const stale = claims.filter((other) => Math.abs(other.kept - kept) > 1.5);
  return { kept, conflicts: stale.map(({ field }) => field) };
}

/**
 * In old files, blocks overlap either wholly or not at all. Round to one of those, whatever the
 * stamps' jitter.
 */
function keptByStamps(zone: Group, rows: number, isCropped: boolean, stamped: number | undefined) {
  if (isCropped) return Math.min(required(stamped, `the block rate of ${zone.path}`), rows);
  if (stamped === undefined || Math.abs(stamped / (rows / 2) - 1) <= STAMP_SLACK) return rows / 2;
  return stamped >= rows * (1 - STAMP_SLACK) ? rows : stamped;
}

/** One element of an attribute that has an element or two for each axis. */
export function component(zone: Group, name: string, index: number): number {
  const vector = zone.attribute(name);
  const value = Array.isArray(vector) ? numberOf(vector[index]) : undefined;
  return required(value, `attribute ${name} of ${zone.path}`);
}

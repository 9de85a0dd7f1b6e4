import { type Group, required } from "../hdf5/node.js";
import { numberOf, textOf } from "../hdf5/values.js";
import { type ArrayAddress, floatFor } from "../model/array-address.js";
import type { Coord } from "../model/record.js";
import type { RunRows } from "../model/runs.js";
import { addressed, lengthsOf, patchesOf } from "./common/array-patches.js";
import { attrsOf, unitAttr } from "./common/attrs.js";
import {
  regularNumericAxis,
  regularTimeAxis,
  secondsToNs,
  storedNumericAxis,
} from "./common/axis.js";
import { headerConflicts } from "./common/conflicts.js";
import { coordAddress, withAddress } from "./common/coord-values.js";
import type { Hdf5Format } from "./common/hdf5-patch.js";
import { gaugeLength, measuredIn, strainFactor } from "./common/strain.js";
import { cappedRuns, type TimeRuns } from "./common/time-runs.js";

export const optodas: Hdf5Format = (root) => {
  if (!root.has("acqSpec", "header", "cableSpec", "data", "fileVersion")) return undefined;
  const header = required(root.group("header"), "the group /header");
  const dims = header.requiredDataset("dimensionNames").values().map(String);
  const data = root.requiredDataset("data");
  const lengths = lengthsOf(data, ...dims);
  const units = header.dataset("dimensionUnits")?.values() ?? [];
  const rangeOf = (dim: string) => {
    const path = `dimensionRanges/dimension${dims.indexOf(dim)}`;
    return required(header.group(path), `the group ${header.path}/${path}`);
  };
  const coords = dims.flatMap((dim, axis) =>
    dim === "time"
      ? []
      : [[dim, axisOf(header, rangeOf(dim), dim, lengths[dim]!, textOf(units[axis]))]],
  );
  const times = dims.includes("time") ? timesOf(header, rangeOf("time"), lengths.time!) : undefined;
  const attrs = attrsOf({
    ...gaugeLength(numberOf(header.valueAt("gaugeLength"))),
    ...signalOf(header),
    instrument_id: header.valueAt("instrument"),
    acquisition_id: header.valueAt("experiment"),
    data_category: "DAS",
    missing_samples: BigInt(header.dataset("missingSamples")?.count ?? 0) || undefined,
    ...headerConflicts(times?.isStale && "dimensionRanges"),
  });
  return {
    format: "OptoDAS",
    version: String(root.numberAt("fileVersion")),
    patches: patchesOf(addressed(data, scaled(data.arrayAddress, header)), {
      dims,
      time: times?.time,
      coords: Object.fromEntries(coords),
      attrs,
    }),
  };
};

/** Phase for each metre, or its rate, becomes strain when it is divided by the sensitivity. */
function signalOf(header: Group): Record<string, unknown> {
  const units = textOf(header.valueAt("unit"));
  const stated = measuredIn(units);
  const sensitivity = sensitivityOf(header);
  if (stated.data_type || !units || !sensitivity) return stated;
  const per =
    textOf(header.valueAt("sensitivityUnits") ?? header.valueAt("sensitivityUnit")) ??
    "rad/(strain*m)";
  const { data_type } = measuredIn(`(${units})/(${per})`);
  return {
    ...stated,
    sensitivity,
    sensitivity_units: unitAttr(per),
    ...(data_type?.startsWith("strain") && strainFactor(1 / sensitivity, `(${units})/(${per})`)),
  };
}

/** A row is a channel's, and its first column is for strain. Undefined if the channels differ. */
function sensitivityOf(header: Group): number | undefined {
  const stored = header.dataset("sensitivities") ?? header.dataset("sensitivity");
  if (!stored?.dtype) return undefined;
  const columns = stored.shape[1] ?? 1;
  const distinct = new Set(stored.floats().filter((_, at) => at % columns === 0));
  return distinct.size === 1 ? [...distinct][0] : undefined;
}

/** The header's unit is that of the stored values times `dataScale`. */
function scaled(stored: ArrayAddress | undefined, header: Group): ArrayAddress | undefined {
  if (!stored || !header.has("dataScale")) return stored;
  const scale = numberOf(header.valueAt("dataScale"));
  if (scale === undefined || /[bc]/.test(stored.dtype)) return undefined;
  return { ...stored, result: floatFor(stored.dtype), scale };
}

function axisOf(header: Group, range: Group, dim: string, count: number, units?: string): Coord {
  const step = range.numberAt("unitScale");
  if (dim !== "distance") {
    return regularNumericAxis(dim, { first: range.numberAt("min") * step, step, count, units });
  }
  // Channels may be decimated, or come from several stretches of the fibre.
  const channels = header.requiredDataset("channels");
  const distances = channels.floats().map((channel) => channel * step);
  const stored = coordAddress(channels, [dim]);
  const address = stored && { ...stored, result: "float64" as const, scale: step };
  return withAddress(storedNumericAxis(dim, distances, { units }), address);
}

/**
 * Time is stored as one or more ranges of sample numbers. They give the runs if they add up to the
 * array's rows, with or without `missingSamples`. Otherwise the array's length overrules them.
 */
function timesOf(header: Group, range: Group, count: number): { time: TimeRuns; isStale: boolean } {
  const step = range.numberAt("unitScale");
  const start = secondsToNs(header.numberAt("time"));
  const lasts = range.requiredDataset("max").floats();
  const stated = Array.from(range.requiredDataset("min").floats(), (first, i) => ({
    first,
    last: lasts[i]!,
  }));
  const fits = (ranges: Samples[]) =>
    ranges.reduce((sum, { first, last }) => sum + last - first + 1, 0) === count;
  const present = fits(stated)
    ? stated
    : without(stated, header.dataset("missingSamples")?.floats());
  const isStale = !fits(present);
  if (isStale && stated.length !== 1) {
    throw new Error(`the ranges in ${range.path} do not add up to the ${count} samples of /data`);
  }
  const rows: RunRows[] = [];
  const firstSample = new Map<number, number>();
  let previous: number | undefined;
  for (const { first, last } of isStale
    ? [{ first: stated[0]!.first, last: stated[0]!.first + count - 1 }]
    : present) {
    const from = rows.at(-1)?.to ?? 0;
    if (previous !== first - 1) rows.push({ from, to: from });
    rows.at(-1)!.to += last - first + 1;
    firstSample.set(from, first);
    previous = last;
  }
  const time = cappedRuns(count, rows, ({ from, to }) => {
    const first = start + secondsToNs(firstSample.get(from)! * step);
    return regularTimeAxis("time", { first, rate: 1 / step, count: to - from });
  });
  return { time, isStale };
}

/** Sample numbers, with both ends included. */
interface Samples {
  first: number;
  last: number;
}

function without(ranges: Samples[], missing: Float64Array = new Float64Array()): Samples[] {
  const sorted = Array.from(missing.toSorted());
  return ranges
    .flatMap(({ first, last }) => {
      const cuts = [first - 1, ...sorted.filter((sample) => sample >= first && sample <= last)];
      return cuts.map((cut, i) => ({ first: cut + 1, last: (cuts[i + 1] ?? last + 1) - 1 }));
    })
    .filter(({ first, last }) => first <= last);
}

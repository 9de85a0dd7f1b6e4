/** Aragón Photonics' HDAS. Every setting is at a fixed position in a header of 200 numbers. */
import { type Dataset, type Group, required } from "../hdf5/node.js";
import type { Nanoseconds } from "../model/record.js";
import type { ScannedSource } from "../model/scanner.js";
import { lengthsOf, patchesOf } from "./common/array-patches.js";
import { attrsOf } from "./common/attrs.js";
import { regularNumericAxis, regularTimeAxis, secondsToNs } from "./common/axis.js";
import { headerConflicts } from "./common/conflicts.js";
import type { Hdf5Format } from "./common/hdf5-patch.js";
import { secondsIn, timeAttribute, withoutZeros } from "./common/hdf5-times.js";
import { contradictsStep, runsAtStep, singleRun, type TimeRuns } from "./common/time-runs.js";

const HEADER_VALUES = 200;

/** Positions in the header before HDAS 3.0, and from then on. The divisors turn pulses into rows. */
const EARLY = { spacing: 1, pulseRate: 6, firstDistance: 11, divisors: [15, 98] };
const EARLY_START = 100;
const THIRD = { spacing: 44, pulseRate: 1, firstDistance: 72, divisors: [49, 76, 101] };
const THIRD_PRODUCT = 129;

export const hdas: Hdf5Format = (root) => timeFirst(root) ?? channelsFirst(root) ?? stamped(root);

function timeFirst(root: Group): ScannedSource | undefined {
  const [header, data] = [headerIn(root, "File_Header"), root.dataset("HDAS_DATA")];
  if (!header || !data) return undefined;
  const dims = ["time", "distance"];
  const settings = settingsIn(header, EARLY);
  const time = steadyTime(data, dims, secondsToNs(header[EARLY_START]!), settings.rate);
  return sourceOf("1", data, { dims, settings, time, attrs: { data_type: "strain_rate" } });
}

/** This header is of 32-bit floats, too coarse for a time, and does not say what was measured. */
function channelsFirst(root: Group): ScannedSource | undefined {
  const [header, data] = [headerIn(root, "hdas_header"), root.dataset("data")];
  if (!header || !data) return undefined;
  const dims = ["distance", "time"];
  const settings = settingsIn(header, EARLY);
  const first = required(timeAttribute(data, "start_time"), "start_time");
  const time = steadyTime(data, dims, first, settings.rate);
  return sourceOf("2", data, { dims, settings, time, attrs: {} });
}

function stamped(root: Group): ScannedSource | undefined {
  const data = root.dataset("StrainRate/StrainRate_Data");
  const header = data && headerIn(root, "Header/Header_Data");
  if (!header || !data) return undefined;
  const settings = settingsIn(header, THIRD);
  const step = 1e9 / settings.rate;
  const seconds = withoutZeros(secondsIn(root.requiredDataset("Timestamps/Timestamps_Data")));
  const time = runsAtStep(seconds, step, true);
  const attrs = {
    data_type: header[THIRD_PRODUCT] === 0 ? "strain_rate" : undefined,
    ...headerConflicts(contradictsStep(time, step) && "Header_Data"),
  };
  return sourceOf("3", data, { dims: ["time", "distance"], settings, time, attrs });
}

function headerIn(root: Group, path: string): Float64Array | undefined {
  const header = root.dataset(path);
  return header?.dtype && header.count === HEADER_VALUES ? header.floats() : undefined;
}

function settingsIn(header: Float64Array, at: typeof EARLY) {
  const needed = [at.spacing, at.pulseRate, ...at.divisors];
  const blank = needed.find((position) => !(header[position]! > 0));
  if (blank !== undefined) {
    throw new Error(`value ${blank} of the HDAS header is ${header[blank]}, but must be above 0`);
  }
  return {
    rate: at.divisors.reduce((rate, divisor) => rate / header[divisor]!, header[at.pulseRate]!),
    first: header[at.firstDistance]!,
    step: header[at.spacing]!,
  };
}

const steadyTime = (data: Dataset, dims: string[], first: Nanoseconds, rate: number): TimeRuns =>
  singleRun(regularTimeAxis("time", { first, rate, count: lengthsOf(data, ...dims).time! }));

interface Recording {
  dims: string[];
  settings: ReturnType<typeof settingsIn>;
  time: TimeRuns;
  attrs: Record<string, unknown>;
}

function sourceOf(version: string, data: Dataset, recording: Recording): ScannedSource {
  const { dims, settings, time } = recording;
  const count = lengthsOf(data, ...dims).distance!;
  const distance = regularNumericAxis("distance", { ...settings, count, units: "m" });
  const attrs = attrsOf({ data_category: "DAS", ...recording.attrs });
  const patches = patchesOf(data, { dims, time, coords: { distance }, attrs });
  return { format: "HDAS", version, patches };
}

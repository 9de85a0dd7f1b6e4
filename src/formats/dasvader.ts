import { required } from "../hdf5/node.js";
import { numberOf, Reference, textOf, type Value } from "../hdf5/values.js";
import { NS_PER_MS } from "../model/time.js";
import { lengthsOf, patchesOf } from "./common/array-patches.js";
import { attrsOf } from "./common/attrs.js";
import { regularNumericAxis, regularTimeAxis, secondsToNs } from "./common/axis.js";
import { headerConflicts } from "./common/conflicts.js";
import type { Hdf5Format } from "./common/hdf5-patch.js";
import { gaugeLength, measuredIn } from "./common/strain.js";

/** Julia counts milliseconds from the start of the last day of the year 0. */
const JULIA_MS_AT_1970 = 62_135_683_200_000n;

const SETTINGS = {
  host_name: "Hostname",
  pipeline_tracker: "PipelineTracker",
  pulse_rate_frequency: "PulseRateFreq",
  sampling_rate: "SamplingRate",
  amplitude_power: "AmpliPower",
  pulse_width: "PulseWidth",
  fiber_length: "FiberLength",
};

/** DASVader.jl saves one Julia structure as JLD2. */
export const dasvader: Hdf5Format = (root) => {
  const das = root.valueAt("dDAS");
  if (!(das instanceof Map) || !["time", "htime", "offset"].every((name) => das.has(name))) {
    return undefined;
  }
  if (!das.has("data") && !das.has("strainrate")) return undefined;
  const follow = (value: Value) =>
    value instanceof Reference ? root.referenced(value)?.at(0) : value;
  const array = das.get("data") ?? das.get("strainrate");
  const data = required(
    array instanceof Reference ? root.referenced(array) : undefined,
    "the data of dDAS",
  );
  const [time, offset] = [rangeOf(das.get("time"), "time"), rangeOf(das.get("offset"), "offset")];
  const dims = das.has("data") ? ["distance", "time"] : ["time", "distance"];
  const usual = lengthsOf(data, ...dims);
  if (usual.time !== time.count && usual.distance === time.count) dims.reverse();
  const lengths = lengthsOf(data, ...dims);
  const first = startOf(follow(das.get("htime"))) + secondsToNs(time.first);
  const coords = {
    time: regularTimeAxis("time", { first, rate: 1 / time.step, count: lengths.time! }),
    distance: regularNumericAxis("distance", { ...offset, count: lengths.distance! }),
  };
  const conflicts = headerConflicts(
    time.count !== lengths.time && "time",
    offset.count !== lengths.distance && "offset",
  );
  const settings = follow(das.get("atrib"));
  // Febus starts the names of its files of strain rate with "SR".
  const isRate = das.has("strainrate") || textOf(das.get("name"))?.startsWith("SR_");
  const attrs = attrsOf([
    ...Object.entries(SETTINGS).map(
      ([attr, name]) => [attr, follow(field(settings, name))] as const,
    ),
    ["data_category", "DAS"],
    ...Object.entries({
      ...gaugeLength(numberOf(follow(field(settings, "GaugeLength")))),
      ...measuredIn(isRate ? "nanostrain/s" : "nanostrain"),
      ...conflicts,
    }),
  ]);
  return { format: "DASVader", version: "1", patches: patchesOf(data, { dims, coords, attrs }) };
};

function field(compound: Value, name: string): Value {
  return compound instanceof Map ? compound.get(name) : undefined;
}

/** Julia's `StepRangeLen`, whose numbers each come in two parts for precision. */
function rangeOf(range: Value, what: string) {
  const number = (compound: Value, name: string) =>
    required(numberOf(field(compound, name)), `the range ${what}`);
  const sum = (name: string) => number(field(range, name), "hi") + number(field(range, name), "lo");
  const step = sum("step");
  const first = sum("ref") + (1 - number(range, "offset")) * step;
  return { first, step, count: number(range, "len") };
}

/** A `DateTime` is a count wrapped in compounds of one field. */
function startOf(dateTime: Value): bigint {
  if (dateTime instanceof Map) return startOf([...dateTime.values()][0]);
  const milliseconds = required(typeof dateTime === "bigint" ? dateTime : undefined, "htime");
  return (milliseconds - JULIA_MS_AT_1970) * NS_PER_MS;
}

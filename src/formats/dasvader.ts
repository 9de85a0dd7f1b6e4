import { required } from "../hdf5/node.js";
import { numberOf, Reference, textOf, type Value } from "../hdf5/values.js";
import { NS_PER_MS } from "../model/time.js";
import { attrsOf } from "./common/attrs.js";
import { regularNumericAxis, regularTimeAxis, secondsToNs } from "./common/axis.js";
import { type Hdf5Format, patchOf } from "./common/hdf5-patch.js";

/** Julia counts milliseconds from the start of the last day of the year 0. */
const JULIA_MS_AT_1970 = 62_135_683_200_000n;

const SETTINGS = {
  gauge_length: "GaugeLength",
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
  const { first, step, count } = rangeOf(das.get("time"), "time");
  const start = startOf(follow(das.get("htime"))) + secondsToNs(first);
  const coords = {
    time: regularTimeAxis("time", { first: start, rate: 1 / step, count }),
    distance: regularNumericAxis("distance", rangeOf(das.get("offset"), "offset")),
  };
  const settings = follow(das.get("atrib"));
  // Febus starts the names of its files of strain rate with "SR".
  const isRate = das.has("strainrate") || textOf(das.get("name"))?.startsWith("SR_");
  const attrs = attrsOf([
    ...Object.entries(SETTINGS).map(
      ([attr, name]) => [attr, follow(field(settings, name))] as const,
    ),
    ["data_category", "DAS"],
    ["data_units", isRate ? "nanostrain/s" : "nanostrain"],
  ]);
  const dims = das.has("data") ? ["distance", "time"] : ["time", "distance"];
  return { format: "DASVader", version: "1", patches: [patchOf(dims, coords, attrs)] };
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

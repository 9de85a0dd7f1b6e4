import { required } from "../hdf5/node.js";
import { parseTime } from "../model/time.js";
import { lengthsOf, patchesOf } from "./common/array-patches.js";
import { attrsOf } from "./common/attrs.js";
import { regularNumericAxis, regularTimeAxis } from "./common/axis.js";
import { attributesOf, type Hdf5Format } from "./common/hdf5-patch.js";
import { timeAttribute } from "./common/hdf5-times.js";
import { measuredIn } from "./common/strain.js";

/** The attributes that become coords and units. All the others describe the event. */
const NOT_OF_THE_EVENT = /^(begin_time|end_time|dt_s|dx_m|unit)$/;

/** The distance between neighbouring floats that count today's seconds since 1970. */
const STAMP_RESOLUTION = 2 ** -22;

/** AI4EPS's files of one event each: channels by time, described by the array's attributes. */
export const ai4eps: Hdf5Format = (root) => {
  const data = root.dataset("data");
  if (!data?.hasAttributes("begin_time", "dt_s", "dx_m")) return undefined;
  const lengths = lengthsOf(data, "distance", "time");
  const time = regularTimeAxis("time", {
    first: required(timeAttribute(data, "begin_time"), "begin_time"),
    rate: rateOf(data.requiredNumber("dt_s")),
    count: lengths.time,
  });
  const distance = regularNumericAxis("distance", {
    first: 0,
    step: data.requiredNumber("dx_m"),
    count: lengths.distance,
    units: "m",
  });
  const origin = parseTime(data.text("event_time") ?? "");
  const attrs = attrsOf({
    // The MARS files say microstrain/s, but their converter applied no scale.
    ...(data.text("source") !== "monterey bay" && measuredIn(data.text("unit"))),
    ...Object.fromEntries(attributesOf(data, NOT_OF_THE_EVENT)),
    ...(origin !== undefined && { event_time: { kind: "time", value: origin } }),
  });
  const patches = patchesOf(data, {
    dims: ["distance", "time"],
    coords: { time, distance },
    attrs,
  });
  return { format: "AI4EPS", version: "1", patches };
};

/** Some writers subtract two float stamps, so that 5 ms comes out as 5.000114 ms. */
function rateOf(step: number): number {
  const whole = Math.round(1 / step);
  const isDifference = Number.isInteger(step / STAMP_RESOLUTION);
  return isDifference && Math.abs(1 / whole - step) < STAMP_RESOLUTION ? whole : 1 / step;
}

import { required } from "../hdf5/node.js";
import { lengthsOf, patchesOf } from "./common/array-patches.js";
import { attrsOf } from "./common/attrs.js";
import { regularNumericAxis, regularTimeAxis } from "./common/axis.js";
import { headerConflicts } from "./common/conflicts.js";
import type { Hdf5Format } from "./common/hdf5-patch.js";
import { timeAttribute } from "./common/hdf5-times.js";
import { elongationFactor, gaugeLength, measuredIn, strainFactor } from "./common/strain.js";

const SIGNATURE = ["channel spacing m", "channel_start", "sampling rate Hz", "starttime"];

/** OptaSense's ODH4 export: channels by time, described by the root's attributes. */
export const odh4: Hdf5Format = (root) => {
  const data = root.dataset("raw_data");
  if (!data || !root.hasAttributes(...SIGNATURE)) return undefined;
  const lengths = lengthsOf(data, "distance", "time");
  const firstChannel = root.requiredNumber("channel_start");
  const step = root.requiredNumber("channel spacing m");
  const time = regularTimeAxis("time", {
    first: required(timeAttribute(root, "starttime"), "starttime"),
    rate: root.requiredNumber("sampling rate Hz"),
    count: lengths.time,
  });
  const distance = regularNumericAxis("distance", {
    first: firstChannel * step,
    step,
    count: lengths.distance,
    units: "m",
  });
  // Writers differ on whether an end is the last channel and sample, or the one after.
  const channels = (root.number("channel_end") ?? NaN) - firstChannel;
  const overrun = Number((timeAttribute(root, "endtime") ?? time.max ?? 0n) - (time.max ?? 0n));
  const attrs = attrsOf({
    data_category: "DAS",
    ...gaugeLength(root.number("GL m")),
    ...unitsOf(root.text("raw_data_units")),
    ...factorOf(root.number("scale factor to strain"), root.number("GL m")),
    ...headerConflicts(
      Math.abs(channels - lengths.distance) > 1 && "channel_end",
      Math.abs(overrun) > 2 * Number(time.step) && "endtime",
    ),
  });
  const patches = patchesOf(data, {
    dims: ["distance", "time"],
    coords: { time, distance },
    attrs,
  });
  return { format: "ODH4", version: "1", patches };
};

/** The instrument writes a description: `phase shift in radians`. */
function unitsOf(text = "unknown") {
  if (/\brad(ians?)?$/i.test(text)) return { data_units: "rad", data_type: "phase" };
  return text === "unknown" ? {} : measuredIn(text);
}

/** DASPy writes a factor of 1 when it has none. */
function factorOf(strain: number | undefined, gaugeMetres = 0) {
  if (!strain || strain === 1) return {};
  return gaugeMetres > 0
    ? elongationFactor(strain * 1e9 * gaugeMetres, "nm")
    : strainFactor(strain, "strain");
}

import type { Group } from "../hdf5/node.js";
import { numberOf, textOf } from "../hdf5/values.js";
import { quoted } from "../wording.js";
import { lengthsOf, patchesOf } from "./common/array-patches.js";
import { attrsOf } from "./common/attrs.js";
import { regularNumericAxis, regularTimeAxis } from "./common/axis.js";
import { headerConflicts } from "./common/conflicts.js";
import type { Hdf5Format } from "./common/hdf5-patch.js";
import { requiredTime } from "./common/hdf5-times.js";
import { gaugeLength, isIntegers } from "./common/strain.js";

export const apSensing: Hdf5Format = (root) => {
  const recognised =
    root.hasAttributes("AppVersion", "FileVersion", "OpticalChannelNumber") ||
    root.has("DAQ", "Interrogator", "Metadata", "ProcessingServer");
  if (!recognised) return undefined;
  const data = root.requiredDataset("DAS");
  const lengths = lengthsOf(data, "time", "distance");
  const coords = {
    time: timeAxis(root, lengths.time),
    distance: distanceAxis(root, lengths.distance),
  };
  const traces = numberOf(root.valueAt("Metadata/TraceCount")) ?? lengths.time;
  const product = textOf(root.valueAt("ProcessingServer/DataType"));
  const attrs = attrsOf({
    ...gaugeLength(numberOf(root.valueAt("ProcessingServer/GaugeLength"))),
    data_type: /DIFFERENTIAL_PHASE/.test(product ?? "") ? "phase_difference" : undefined,
    // No field says how many counts make a radian, so there is no factor to strain.
    data_units: isIntegers(data.dtype) ? "count" : undefined,
    radians_to_nano_strain: numberOf(root.valueAt("ProcessingServer/RadiansToNanoStrain")),
    instrument_id: root.valueAt("Interrogator/SerialNumber"),
    digitiser_serial_number: root.valueAt("DAQ/SerialNumber"),
    data_category: "DAS",
    ...headerConflicts(traces !== lengths.time && "TraceCount"),
  });
  return {
    format: "APSensing",
    version: String(root.number("FileVersion") ?? 10),
    patches: patchesOf(data, { dims: ["time", "distance"], coords, attrs }),
  };
};

function timeAxis(root: Group, count: number) {
  const zone = textOf(root.valueAt("Metadata/Timezone")) ?? "UTC";
  if (!/^UTC([+-]0+(:00)?)?$/.test(zone)) {
    throw new Error(`its time zone is ${quoted(zone)}, and only UTC is supported`);
  }
  const first = requiredTime(textOf(root.valueAt("Metadata/Timestamp")), "Metadata/Timestamp");
  return regularTimeAxis("time", {
    first,
    rate: root.numberAt("ProcessingServer/DataRate"),
    count,
  });
}

/** The channels stop a gauge length short of `PositionEnd`, so that gives only a rough step. */
function distanceAxis(root: Group, count: number) {
  const start = root.requiredDataset("DAQ/PositionStart");
  const first = start.numberAt(0);
  const step =
    numberOf(root.valueAt("ProcessingServer/SpatialSampling")) ||
    (root.numberAt("DAQ/PositionEnd") - first) / count;
  return regularNumericAxis("distance", { first, step, count, units: start.text("Unit") ?? "m" });
}

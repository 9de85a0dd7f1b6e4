import { required } from "../../hdf5/node.js";
import { statesZone } from "../../model/local-time.js";
import { NS_PER_MS, parseTime } from "../../model/time.js";
import { lengthsOf, patchesOf } from "../common/array-patches.js";
import { attrsOf } from "../common/attrs.js";
import { regularNumericAxis, regularTimeAxis } from "../common/axis.js";
import { trustedStart } from "../common/clocks.js";
import { headerConflicts } from "../common/conflicts.js";
import { type Hdf5Format, staleEnd } from "../common/hdf5-patch.js";
import { timeAttribute } from "../common/hdf5-times.js";
import { gaugeLength, isIntegers, silixaSignal } from "../common/strain.js";

const SERIAL_NUMBER = "SystemInfomation.Devices1.SerialNum";
const SIGNATURE = [
  "GaugeLength",
  "SamplingFrequency[Hz]",
  "Fibre Length Multiplier",
  "Start Distance (m)",
  "GPSTimeStamp",
  "CPUTimeStamp",
  "SpatialResolution[m]",
  SERIAL_NUMBER,
];

/** `22/09/2023 18:29:26.158 (UTC)` */
const DAY_FIRST = /^(\d\d?)\/(\d\d?)\/(\d{4}) (\S+)(?: \((?:UTC)?(.*)\))?$/;

export const silixaH5: Hdf5Format = (root) => {
  const data = root.dataset("Acoustic");
  if (!data?.hasAttributes(...SIGNATURE)) return undefined;
  const lengths = lengthsOf(data, "time", "distance");
  const toIso = (text: string) => text.replace(DAY_FIRST, "$3-$2-$1 $4$5");
  const stamp = (field: string) => ({ field, time: timeAttribute(data, field, toIso) });
  const gps = stamp("GPSTimeStamp");
  // As in TDMS, the ISO stamp repeats the GPS one unless the file has been edited since.
  const text = data.text("ISO8601 Timestamp")?.trim() ?? "";
  const iso = statesZone(text) ? parseTime(text) : undefined;
  const isRestamped = !!iso && !!gps.time && Math.abs(Number(iso - gps.time)) >= NS_PER_MS;
  const start = trustedStart(
    isRestamped ? { field: "ISO8601 Timestamp", time: iso } : gps,
    stamp("CPUTimeStamp"),
  );
  const time = regularTimeAxis("time", {
    first: required(start.time, "the time stamp"),
    rate: data.requiredNumber("SamplingFrequency[Hz]"),
    count: lengths.time,
  });
  const distance = regularNumericAxis("distance", {
    // `StartPosition[m]` counts from inside the interrogator; this counts from the fibre's zero.
    first: data.requiredNumber("Start Distance (m)"),
    step:
      data.requiredNumber("SpatialResolution[m]") * data.requiredNumber("Fibre Length Multiplier"),
    count: lengths.distance,
    units: "m",
  });
  const attrs = attrsOf({
    ...gaugeLength(data.number("GaugeLength")),
    ...silixaSignal({
      isCounts: isIntegers(data.dtype),
      rate: data.number("SamplingFrequency[Hz]"),
      nmPerRadian: data.number("Unit Calibration (nm)"),
      output: data.text("Acoustic Output"),
    }),
    pulse_width: data.number("PulseWidth[ns]"),
    pulse_width_units: "ns",
    tag: data.text("Tags"),
    instrument_id: data.text(SERIAL_NUMBER),
    ...headerConflicts(
      start.conflict,
      isRestamped && gps.field,
      staleEnd(data, "Stop Distance (m)", distance),
    ),
  });
  const patches = patchesOf(data, {
    dims: ["time", "distance"],
    coords: { time, distance },
    attrs,
  });
  return { format: "Silixa_H5", version: "1", patches };
};

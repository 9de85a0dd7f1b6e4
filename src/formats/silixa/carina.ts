import type { Dataset } from "../../hdf5/node.js";
import { lengthsOf, patchesOf } from "../common/array-patches.js";
import { attrsOf } from "../common/attrs.js";
import { regularTimeAxis, storedNumericAxis } from "../common/axis.js";
import type { Hdf5Format } from "../common/hdf5-patch.js";
import { microsecondsToNs } from "../common/hdf5-times.js";
import { gaugeLength, isIntegers, silixaSignal } from "../common/strain.js";

const SIGNATURE = ["StartTime", "Samplerate", "Start Distance (m)", "SpatialResolution[m]"];

/** Silixa's recordings, downsampled and saved through NetCDF, whose own coordinates are blank. */
export const silixaCarina: Hdf5Format = (root) => {
  const [data, map] = [root.dataset("Fiber"), root.dataset("ChannelMap")];
  if (!data || !map || !root.hasAttributes(...SIGNATURE)) return undefined;
  const lengths = lengthsOf(data, "time", "distance");
  const time = regularTimeAxis("time", {
    first: microsecondsToNs(root.requiredNumber("StartTime")),
    rate: root.requiredNumber("Samplerate"),
    count: lengths.time,
  });
  const start = root.requiredNumber("Start Distance (m)");
  const step =
    root.requiredNumber("SpatialResolution[m]") * (root.number("Fibre Length Multiplier") ?? 1);
  const distances = channelsOf(map, lengths.distance).map((channel) => start + channel * step);
  const attrs = attrsOf({
    ...gaugeLength(root.number("GaugeLength")),
    ...silixaSignal({
      isCounts: isIntegers(data.dtype),
      // The filter that downsampled the counts also multiplied them by its gain.
      rate: (root.number("SamplingFrequency[Hz]") ?? NaN) / (root.number("FilterGain") ?? NaN),
      nmPerRadian: root.number("Unit Calibration (nm)"),
      output: root.text("Acoustic Output"),
    }),
    pulse_width: root.number("PulseWidth[ns]"),
    pulse_width_units: "ns",
    instrument_id: root.text("SystemInfomation.Devices1.SerialNum"),
  });
  const patches = patchesOf(data, {
    dims: ["time", "distance"],
    coords: { time, distance: storedNumericAxis("distance", distances, { units: "m" }) },
    attrs,
  });
  return { format: "Silixa_Carina", version: "1", patches };
};

/** The map gives each of the instrument's channels its column, or -1. This is the other way round. */
function channelsOf(map: Dataset, columns: number): Float64Array {
  const kept = Array.from(map.floats(), (column, channel) => ({ column, channel }))
    .filter(({ column }) => column >= 0)
    .sort((a, b) => a.column - b.column);
  if (kept.length !== columns || kept.some(({ column }, at) => column !== at)) {
    throw new Error(`${map.path} does not give each of the ${columns} columns one channel`);
  }
  return Float64Array.from(kept, ({ channel }) => channel);
}

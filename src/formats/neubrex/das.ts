import { type Dataset, required } from "../../hdf5/node.js";
import { integerOf } from "../../hdf5/values.js";
import { lengthsOf, patchesOf } from "../common/array-patches.js";
import { attrsOf } from "../common/attrs.js";
import { regularNumericAxis, regularTimeAxis } from "../common/axis.js";
import { trustedStart } from "../common/clocks.js";
import { headerConflicts } from "../common/conflicts.js";
import { type Hdf5Format, staleEnd } from "../common/hdf5-patch.js";
import { timeAttribute } from "../common/hdf5-times.js";

const SIGNATURE = [
  "NEUBRESCOPE.DAS.Model",
  "StartPosition",
  "StopPosition",
  "SpatialSamplingInterval",
  "GPSTimeStamp(UTC)",
  "CPUTimeStamp(UTC)",
];

export const neubrexDas: Hdf5Format = (root) => {
  const data = root.dataset("Acoustic");
  if (!data?.hasAttributes(...SIGNATURE)) return undefined;
  const lengths = lengthsOf(data, "time", "distance");
  const stamp = (field: string) => ({ field, time: timeAttribute(data, field) });
  const start = trustedStart(stamp("GPSTimeStamp(UTC)"), stamp("CPUTimeStamp(UTC)"));
  const time = regularTimeAxis("time", {
    first: required(start.time, "the time stamp"),
    rate: rateOf(data.requiredNumber("TimeSamplingInterval(seconds)")),
    count: lengths.time,
  });
  const distance = regularNumericAxis("distance", {
    first: data.requiredNumber("StartPosition"),
    step: data.requiredNumber("SpatialSamplingInterval"),
    count: lengths.distance,
    units: data.text("StartStopPositionUnit"),
  });
  const attrs = attrsOf({
    gauge_length: data.number("GaugeLength"),
    gauge_length_units: data.text("GaugeLengthUnit") ?? data.text("GaugeLengthUnits"),
    index_of_refraction: data.number("IndexOfRefraction"),
    phase_to_strain: data.number("PhaseToStrainConversion(MicroStrainPerRadian)"),
    instrument_id: data.text("NEUBRESCOPE.DAS.SerialNum"),
    instrument_model: data.text("NEUBRESCOPE.DAS.Model"),
    data_type: data.text("DataType")?.toLowerCase().replaceAll("-", "_"),
    data_units: data.text("DataPhysicalUnit")?.replaceAll("-", ""),
    time_decimation_filter: filterFlag(data, "TimeDecimationFilter"),
    distance_decimation_filter: filterFlag(data, "DistanceDecimationFilter"),
    ...headerConflicts(start.conflict, staleEnd(data, "StopPosition", distance)),
  });
  const patches = patchesOf(data, {
    dims: ["time", "distance"],
    coords: { time, distance },
    attrs,
  });
  return { format: "NeubrexDAS", version: "1", patches };
};

/** The interval has only 32 bits, which would drift by microseconds a minute. */
function rateOf(interval: number): number {
  const whole = Math.round(1 / interval);
  return Math.fround(1 / whole) === interval ? whole : 1 / interval;
}

/** A value other than 0 or 1 might be a factor of decimation, which would change the step. */
function filterFlag(data: Dataset, name: string): bigint | undefined {
  const flag = integerOf(data.attribute(name));
  if (flag && flag !== 1n) throw new Error(`its ${name} is ${flag}; only 0 and 1 are supported`);
  return flag;
}

import { lengthsOf, patchesOf } from "../common/array-patches.js";
import { attrsOf } from "../common/attrs.js";
import { regularNumericAxis } from "../common/axis.js";
import { headerConflicts } from "../common/conflicts.js";
import { type Hdf5Format, staleCount } from "../common/hdf5-patch.js";
import { gaugeLength } from "../common/strain.js";
import { prodmlTimes } from "./times.js";

/** DASPy counts its times in float seconds since 1970, which rounds the step by up to 120 ns. */
const DRIFT = 120;

/** DASPy saves PRODML's tree with few of its attributes, and by default one row for each channel. */
export const daspy: Hdf5Format = (root) => {
  const acquisition = root.group("Acquisition");
  if (!acquisition?.hasAttributes("SpatialSamplingInterval")) return undefined;
  const group = acquisition.group("Raw[0]");
  const data = group?.dataset("RawData");
  if (!group || !data) return undefined;
  const times = group.dataset("RawDataTime");
  const { first, second } = lengthsOf(data, "first", "second");
  // Version 1.2.0 leaves this out, and then the number of times tells the axes apart.
  const loci = acquisition.number("NumberOfLoci");
  // Only the layouts that put time first have this attribute, which settles a square array.
  const isTimeFirst =
    first === second
      ? acquisition.hasAttributes("MeasurementStartTime")
      : second === loci || (first !== loci && first === times?.count);
  const [rows, count] = isTimeFirst ? [first, second] : [second, first];
  const { time, conflicts } = prodmlTimes({ group, data, times, rows, drift: DRIFT });
  const step = acquisition.requiredNumber("SpatialSamplingInterval");
  const start = (acquisition.number("StartLocusIndex") ?? 0) * step;
  const patches = patchesOf(data, {
    id: group.name,
    dims: isTimeFirst ? ["time", "distance"] : ["distance", "time"],
    time,
    coords: { distance: regularNumericAxis("distance", { first: start, step, count, units: "m" }) },
    attrs: attrsOf({
      ...gaugeLength(acquisition.number("GaugeLength")),
      ...headerConflicts(...conflicts, staleCount(acquisition, "NumberOfLoci", count)),
    }),
  });
  return { format: "DASPy", version: "1", patches };
};

import { lengthsOf, patchesOf } from "./common/array-patches.js";
import { attrsOf, unitAttr } from "./common/attrs.js";
import { regularNumericAxis } from "./common/axis.js";
import { headerConflicts } from "./common/conflicts.js";
import type { Hdf5Format } from "./common/hdf5-patch.js";
import { secondsIn, withoutZeros } from "./common/hdf5-times.js";
import { contradictsStep, runsAtStep } from "./common/time-runs.js";

const LENGTHS = ["fiber_length", "gauge_length", "spatial_resolution"];

/** Exports of Uptech Sensing's AS1000. */
export const uptech: Hdf5Format = (root) => {
  const data = root.dataset("Acquisition/StrainRate");
  if (!data?.hasAttributes("acquisition_frequency", "sampling_interval", ...LENGTHS)) {
    return undefined;
  }
  const rate = data.requiredNumber("acquisition_frequency");
  if (rate <= 0) throw new Error(`its acquisition_frequency is ${rate}`);
  const seconds = withoutZeros(secondsIn(root.requiredDataset("Acquisition/Time")));
  const time = runsAtStep(seconds, 1e9 / rate, true);
  const distance = regularNumericAxis("distance", {
    first: 0,
    // Despite its name, this is the distance between channels.
    step: data.requiredNumber("sampling_interval"),
    count: lengthsOf(data, "time", "distance").distance,
    units: "m",
  });
  const attrs = attrsOf({
    data_category: "DAS",
    data_type: "strain_rate",
    data_units: "1/s",
    ...Object.fromEntries(LENGTHS.map((name) => [name, data.number(name)])),
    ...Object.fromEntries(LENGTHS.map((name) => [`${name}_units`, unitAttr("m")])),
    ...headerConflicts(contradictsStep(time, 1e9 / rate) && "acquisition_frequency"),
  });
  const patches = patchesOf(data, {
    dims: ["time", "distance"],
    time,
    coords: { distance },
    attrs,
  });
  return { format: "Uptech_H5", version: "1", patches };
};

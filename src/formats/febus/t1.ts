import { patchesOf } from "../common/array-patches.js";
import { attrsOf } from "../common/attrs.js";
import { type Hdf5Format, storedCoord } from "../common/hdf5-patch.js";
import { secondsIn } from "../common/hdf5-times.js";
import { runsOfStoredTimes } from "../common/time-runs.js";

export const febusT1: Hdf5Format = (root) => {
  const data = root.group("Data");
  if (!data?.has("Temperature", "Distance", "DistanceSignal", "Time")) return undefined;
  const time = runsOfStoredTimes(secondsIn(data.requiredDataset("Time")));
  const coords = { distance: storedCoord(["distance"], data.requiredDataset("Distance"), "m") };
  const attrs = attrsOf({
    data_type: "temperature",
    data_units: "degC",
    data_category: "DTS",
    instrument_make: "FEBUS",
    instrument_model: "T1",
    instrument_id: root.text("device_name"),
  });
  const array = { dims: ["time", "distance"], time, coords, attrs };
  return {
    format: "FEBUS_T1",
    version: "1",
    patches: patchesOf(data.requiredDataset("Temperature"), array),
  };
};

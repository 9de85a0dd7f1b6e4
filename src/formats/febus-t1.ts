import { attrsOf } from "./common/attrs.js";
import { storedNumericAxis } from "./common/axis.js";
import { type Hdf5Format, patchOf, storedSecondsAxis } from "./common/hdf5-patch.js";

export const febusT1: Hdf5Format = (root) => {
  const data = root.group("Data");
  if (!data?.has("Temperature", "Distance", "DistanceSignal", "Time")) return undefined;
  const metres = data.requiredDataset("Distance").numbers();
  const coords = {
    time: storedSecondsAxis(data.requiredDataset("Time")),
    distance: storedNumericAxis("distance", metres, { units: "m" }),
  };
  const attrs = attrsOf({
    data_type: "temperature",
    data_units: "degC",
    data_category: "DTS",
    instrument_make: "FEBUS",
    instrument_model: "T1",
    instrument_id: root.text("device_name"),
  });
  const patch = patchOf(["time", "distance"], coords, attrs);
  return { format: "FEBUS_T1", version: "1", patches: [patch] };
};

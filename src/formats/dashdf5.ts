import { lengthsOf, patchesOf } from "./common/array-patches.js";
import { attrsOf } from "./common/attrs.js";
import { type Hdf5Format, storedCoord } from "./common/hdf5-patch.js";
import { secondsIn } from "./common/hdf5-times.js";
import { runsOfStoredTimes } from "./common/time-runs.js";

export const dasHdf5: Hdf5Format = (root) => {
  const version = /DAS-HDF5-([^\s,]+)/.exec(String(root.attribute("Conventions")))?.[1];
  if (version === undefined) return undefined;
  const along = (dim: string, name: string) => {
    const values = root.requiredDataset(name);
    return storedCoord([dim], values, values.text("units"));
  };
  const time = runsOfStoredTimes(secondsIn(root.requiredDataset("t")));
  const coords = {
    trace: along("time", "trace"),
    ...Object.fromEntries(["channel", "x", "y", "z"].map((name) => [name, along("channel", name)])),
  };
  const data = root.requiredDataset("das");
  const timeIsLast = lengthsOf(data, "channel", "time").time === time.count;
  const crs = root.dataset("crs") ?? root.group("crs");
  const attrs = attrsOf({
    project: root.text("project"),
    data_type: data.text("long_name"),
    epsg_code: crs?.attribute("epsg_code"),
  });
  const dims = timeIsLast ? ["channel", "time"] : ["time", "channel"];
  return { format: "DASHDF5", version, patches: patchesOf(data, { dims, time, coords, attrs }) };
};

import { attrsOf } from "./common/attrs.js";
import { storedNumericAxis } from "./common/axis.js";
import { type Hdf5Format, lengthsOf, patchOf, storedSecondsAxis } from "./common/hdf5-patch.js";

export const dasHdf5: Hdf5Format = (root) => {
  const version = /DAS-HDF5-([^\s,]+)/.exec(String(root.attribute("Conventions")))?.[1];
  if (version === undefined) return undefined;
  const along = (dim: string, name: string) => {
    const values = root.requiredDataset(name);
    return storedNumericAxis(dim, values.numbers(), { units: values.text("units") });
  };
  const coords = {
    time: storedSecondsAxis(root.requiredDataset("t")),
    trace: along("time", "trace"),
    ...Object.fromEntries(["channel", "x", "y", "z"].map((name) => [name, along("channel", name)])),
  };
  const data = root.requiredDataset("das");
  const timeIsLast = lengthsOf(data, "channel", "time").time === coords.time.count;
  const crs = root.dataset("crs") ?? root.group("crs");
  const attrs = attrsOf({
    project: root.text("project"),
    data_type: data.text("long_name"),
    epsg_code: crs?.attribute("epsg_code"),
  });
  const patch = patchOf(timeIsLast ? ["channel", "time"] : ["time", "channel"], coords, attrs);
  return { format: "DASHDF5", version, patches: [patch] };
};

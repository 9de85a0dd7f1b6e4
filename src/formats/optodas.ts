import { type Group, required } from "../hdf5/node.js";
import { numberOf, textOf } from "../hdf5/values.js";
import type { Coord } from "../model/record.js";
import { attrsOf } from "./common/attrs.js";
import {
  regularNumericAxis,
  regularTimeAxis,
  secondsToNs,
  storedNumericAxis,
} from "./common/axis.js";
import { type Hdf5Format, patchOf } from "./common/hdf5-patch.js";

export const optodas: Hdf5Format = (root) => {
  if (!root.has("acqSpec", "header", "cableSpec", "data", "fileVersion")) return undefined;
  const header = required(root.group("header"), "the group /header");
  const dims = header.requiredDataset("dimensionNames").values().map(String);
  const units = header.dataset("dimensionUnits")?.values() ?? [];
  const coords = dims.map((dim, axis) => [dim, axisOf(header, dim, axis, textOf(units[axis]))]);
  const attrs = attrsOf({
    gauge_length: numberOf(header.valueAt("gaugeLength")),
    data_units: header.valueAt("unit"),
    instrument_id: header.valueAt("instrument"),
    acquisition_id: header.valueAt("experiment"),
    data_category: "DAS",
  });
  return {
    format: "OptoDAS",
    version: String(root.numberAt("fileVersion")),
    patches: [patchOf(dims, Object.fromEntries(coords), attrs)],
  };
};

function axisOf(header: Group, dim: string, axis: number, units: string | undefined): Coord {
  const range = (field: string) => header.numberAt(`dimensionRanges/dimension${axis}/${field}`);
  const step = range("unitScale");
  if (dim === "distance") {
    // Channels may be decimated, or come from several stretches of the fibre.
    const channels = header.requiredDataset("channels").floats();
    return storedNumericAxis(
      dim,
      channels.map((channel) => channel * step),
      { units },
    );
  }
  const min = range("min");
  const count = range("max") - min + 1;
  if (dim !== "time") return regularNumericAxis(dim, { first: min * step, step, count, units });
  const first = secondsToNs(header.numberAt("time")) + secondsToNs(min * step);
  return regularTimeAxis(dim, { first, rate: 1 / step, count });
}

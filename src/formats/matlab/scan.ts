import { required } from "../../hdf5/node.js";
import type { FileScanner, ScannedPatch, ScannedSource } from "../../model/scanner.js";
import { patchesOf } from "../common/array-patches.js";
import { attrsOf } from "../common/attrs.js";
import { regularTimeAxis, storedNumericAxis } from "../common/axis.js";
import { bareDims, barePatch } from "../common/bare-array.js";
import type { Hdf5Format } from "../common/hdf5-patch.js";
import { requiredTime } from "../common/hdf5-times.js";
import { gaugeLength, measuredIn } from "../common/strain.js";
import type { Variable, Workspace } from "./variable.js";
import { readVersion5 } from "./version-5.js";
import { readVersion73 } from "./version-7-3.js";

const DAS4WHALE = ["data", "info_timestamp", "info_sample_interval_s", "x1_position_m"];

export const scanMatlab5: FileScanner = (file) => sourceOf(readVersion5(file));

export const matlab73: Hdf5Format = (root) => sourceOf(readVersion73(root));

/** Its dims are numbered as MATLAB shows them, and so in reverse. */
export function variablePatch(name: string, { array }: Variable): ScannedPatch | undefined {
  return array && barePatch(array, name, bareDims(array.shape.length).reverse());
}

/** Variables of other names give a bare patch for each matrix. A file with none is of no known format. */
function sourceOf(workspace: Workspace | undefined): ScannedSource | undefined {
  if (!workspace) return undefined;
  const { version, variables } = workspace;
  const isMatrix = ({ array }: Variable) =>
    !!array && array.shape.filter((length) => length > 1).length > 1;
  const patches = DAS4WHALE.every((name) => variables.has(name))
    ? das4whalePatches(variables)
    : [...variables].flatMap(([name, each]) => (isMatrix(each) ? variablePatch(name, each)! : []));
  return patches.length > 0 ? { format: "MAT", version, patches } : undefined;
}

/** The variables of NTNU's DAS4Whale, in which `data` is channels by time. */
function das4whalePatches(variables: Workspace["variables"]): ScannedPatch[] {
  const valuesOf = (name: string) => Array.from(variables.get(name)?.values() ?? []);
  const data = required(variables.get("data")!.array, "the array of numbers data");
  const stamp = String(valuesOf("info_timestamp")[0]).replace(/^(\d{4})(\d\d)(\d\d)/, "$1-$2-$3");
  const time = regularTimeAxis("time", {
    first: requiredTime(stamp, "info_timestamp"),
    rate: 1 / Number(valuesOf("info_sample_interval_s")[0]),
    count: data.shape[0]!,
  });
  const positions = Float64Array.from(valuesOf("x1_position_m"), Number);
  // One of its lines is like `data: nanostrain (1e-9)`.
  const units = /^data: *([^(\n]+)/im.exec(valuesOf("info_units").join("\n"))?.[1];
  return patchesOf(data, {
    id: "data",
    dims: ["time", "distance"],
    coords: { time, distance: storedNumericAxis("distance", positions, { units: "m" }) },
    attrs: attrsOf({ ...measuredIn(units), ...gaugeLength(Number(valuesOf("info_GL_m")[0])) }),
  });
}

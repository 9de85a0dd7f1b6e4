import type { Dataset, Group } from "../../hdf5/node.js";
import type { Value } from "../../hdf5/values.js";
import type { Coord } from "../../model/record.js";
import type { ScannedSource } from "../../model/scanner.js";
import { type CoordByRun, coordByRun } from "./array-patches.js";
import { type NumericCoord, storedNumericAxis, stringAxis } from "./axis.js";
import { coordAddress, withAddress } from "./coord-values.js";

/** Given a file's root group. Undefined for a file of another format. */
export type Hdf5Format = (root: Group) => ScannedSource | undefined;

/** A dataset's values as they are stored: numbers, text or booleans. */
export function storedCoord(dims: string[], dataset: Dataset, units?: string): Coord | CoordByRun {
  const { dtype, shape } = dataset;
  if (dtype) {
    const coord = coordByRun({ dims, shape }, dataset.floats(), (numbers) =>
      storedNumericAxis(dims, numbers, { units, dtype }),
    );
    return withAddress(coord, coordAddress(dataset, dims));
  }
  return coordByRun({ dims, shape }, dataset.values(), (values) =>
    otherCoord(dims, Array.from(values)),
  );
}

/** Values that have no order, such as complex numbers, give a coord with no bounds. */
function otherCoord(dims: string[], values: Value[]): Coord {
  if (values.every((value) => typeof value === "string")) return stringAxis(dims, values);
  if (typeof values[0] !== "boolean") return { kind: "numeric", dims, count: values.length };
  return storedNumericAxis(dims, values.map(Number), { dtype: "bool" });
}

/** The attribute's name, for `headerConflicts`, if it states another count than the array has. */
export function staleCount(node: Group | Dataset, name: string, actual: number): string | false {
  return (node.number(name) ?? actual) !== actual && name;
}

/** As `staleCount`, for a stated end that is more than a step from the axis's own. */
export function staleEnd(node: Dataset, name: string, { max, step }: NumericCoord): string | false {
  return Math.abs((node.number(name) ?? max!) - max!) > 1.5 * Math.abs(step ?? Infinity) && name;
}

export function attributesOf(node: Group | Dataset, except: RegExp): [string, Value][] {
  return node.attributeNames
    .filter((name) => !except.test(name))
    .map((name) => [name, node.attribute(name)]);
}

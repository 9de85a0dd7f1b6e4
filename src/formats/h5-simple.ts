import type { Dataset, Group } from "../hdf5/node.js";
import type { Coord } from "../model/record.js";
import { attrsOf } from "./common/attrs.js";
import {
  regularNumericAxis,
  regularTimeAxis,
  secondsToNs,
  storedNumericAxis,
  stringAxis,
} from "./common/axis.js";
import { attributesOf, type Hdf5Format, storedSecondsAxis } from "./common/hdf5-patch.js";

const DATA = /^(raw|data)$/;
const TIME = /^time(stamps?)?$/;
const FORMAT_MARKS = ["__format__", "file_format", "format"];
const PYTABLES_BOOKKEEPING = /^(CLASS|TITLE|VERSION|FLAVOR|EXTDIM|PYTABLES_FORMAT_VERSION)$/;

/** One array of data, one of times in seconds, and any other coordinates, all in the root. */
export const h5Simple: Hdf5Format = (root) => {
  const [data, ...moreData] = root.datasets(DATA);
  const [times, ...moreTimes] = root.datasets(TIME);
  if (!data || !times || moreData.length + moreTimes.length > 0) return undefined;
  if (FORMAT_MARKS.some((name) => root.text(name)?.match(/^(?!h5simple$)/i))) return undefined;

  // Of the arrays that fit an axis, the first gives it its name.
  const candidates = [times, ...root.datasets(/^(distance|channel)$/), ...root.datasets()];
  const lines = new Map(
    candidates
      .filter((line) => line !== data && line.shape.length === 1)
      .map((line) => [line === times ? "time" : line.name, line]),
  );
  const { shape } = data;
  const dims = statedDims(root) ?? matchedDims(shape, lines);
  if (dims.length !== shape.length || new Set(dims).size < dims.length) {
    throw new Error(
      `the axes of ${data.path} cannot be told apart; name them in an attribute "dims"`,
    );
  }
  const coords = new Map<string, Coord>(
    dims.map((dim, axis) => [
      dim,
      regularNumericAxis(dim, { first: 0, step: 1, count: shape[axis]! }),
    ]),
  );
  for (const [name, line] of lines) {
    const along = dims.includes(name) ? name : dims[shape.indexOf(line.count)];
    if (along === undefined && line !== times) continue;
    if (along === undefined || line.count !== shape[dims.indexOf(along)]) {
      throw new Error(`the length of ${line.path} does not fit ${data.path}`);
    }
    coords.set(name, line === times ? timeAxis(along, line) : otherAxis(along, line));
  }
  const attrs = attrsOf([data, root].flatMap((node) => attributesOf(node, PYTABLES_BOOKKEEPING)));
  const patch = { dims, shape, attrs, coords: Object.fromEntries(coords) };
  return { format: "H5Simple", version: "1", patches: [patch] };
};

function statedDims(root: Group): string[] | undefined {
  const stated = root.attribute("dims");
  if (!stated) return undefined;
  return String(stated)
    .split(",")
    .map((name) => name.trim().replace(TIME, "time"));
}

function matchedDims(shape: number[], lines: Map<string, Dataset>): string[] {
  return shape.map(
    (length) => [...lines].find(([, line]) => line.count === length)?.[0] ?? "channel",
  );
}

function timeAxis(dim: string, seconds: Dataset): Coord {
  const values = seconds.floats();
  if (!isStraight(values)) return { ...storedSecondsAxis(seconds), dims: [dim] };
  const [first, last] = [secondsToNs(values[0]!), secondsToNs(values.at(-1)!)];
  return regularTimeAxis(dim, { first, last, count: values.length });
}

function otherAxis(dim: string, line: Dataset): Coord {
  if (!line.dtype) return stringAxis(dim, line.values().map(String));
  const values = line.floats();
  if (!isStraight(values)) return storedNumericAxis(dim, values);
  const step = (values.at(-1)! - values[0]!) / (values.length - 1);
  return regularNumericAxis(dim, { first: values[0]!, step, count: values.length });
}

/** Looser than the evenness test, which float seconds fail at a few kilohertz, but a gap shows. */
function isStraight(values: Float64Array): boolean {
  const step = (values.at(-1)! - values[0]!) / (values.length - 1);
  const near = (value: number, i: number) =>
    Math.abs(value - values[0]! - i * step) < Math.abs(step) / 4;
  return values.length > 1 && values.every(near);
}

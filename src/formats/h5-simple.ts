import type { Dataset, Group } from "../hdf5/node.js";
import type { Coord } from "../model/record.js";
import { NS_PER_SECOND } from "../model/time.js";
import { quoted } from "../wording.js";
import { type CoordByRun, coordByRun, patchesOf } from "./common/array-patches.js";
import { attrsOf } from "./common/attrs.js";
import { regularNumericAxis, storedNumericAxis, storedTimeAxis } from "./common/axis.js";
import { decodedCoord, decodedNumbers, encodedTimes } from "./common/cf-coords.js";
import { countingIn, timeEncodingOf, timeUnit } from "./common/cf-time.js";
import { attributesOf, type Hdf5Format } from "./common/hdf5-patch.js";
import { secondsIn } from "./common/hdf5-times.js";
import { timeAt } from "./common/time-gaps.js";
import { runsOfStoredTimes, type StoredTimes, type TimeRuns } from "./common/time-runs.js";

const DATA = /^(raw|data)$/;
const TIME = /^time(stamps?)?$/;
const FORMAT_MARKS = ["__format__", "file_format", "format"];
const PYTABLES_BOOKKEEPING = /^(CLASS|TITLE|VERSION|FLAVOR|EXTDIM|PYTABLES_FORMAT_VERSION)$/;

/** Values that are all within this share of a step of one line have that line's step. */
const SLACK = 0.25;

/** Times with no stated origin are durations if they would otherwise start before 1973. */
const EARLIEST_DATE = 100_000_000n * NS_PER_SECOND;

/** Whether the root has this format's data and times, with dates in seconds and no unit. */
export function hasBareEpochSeconds(root: Group): boolean {
  const [times] = root.datasets(TIME);
  if (!times?.dtype || times.hasAttributes("units") || root.datasets(DATA).length === 0)
    return false;
  const seconds = Number(times.at(0));
  return seconds >= EARLIEST_DATE / NS_PER_SECOND && seconds < 2 ** 32;
}

/** One array of data, one of times, and any other coordinates, all in the root. */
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
  const coords = new Map<string, Coord | CoordByRun>(
    dims.map((dim, axis) => [
      dim,
      regularNumericAxis(dim, { first: 0, step: 1, count: shape[axis]! }),
    ]),
  );
  let time: TimeRuns | undefined;
  for (const [name, line] of lines) {
    const along = dims.includes(name) ? name : dims[shape.indexOf(line.count)];
    if (along === undefined && line !== times) continue;
    if (along === undefined || line.count !== shape[dims.indexOf(along)]) {
      throw new Error(`the length of ${line.path} does not fit ${data.path}`);
    }
    if (line !== times) coords.set(name, otherAxis(along, line));
    else if (along === "time") time = runsOfStoredTimes(timesOf(line), SLACK);
    else coords.set(name, timesAlong(along, timesOf(line)));
  }
  if (time) coords.delete("time");
  const attrs = attrsOf([
    ["data_units", data.text("units")],
    ...[data, root].flatMap((node) => attributesOf(node, PYTABLES_BOOKKEEPING)),
  ]);
  const patches = patchesOf(data, { dims, time, coords: Object.fromEntries(coords), attrs });
  return { format: "H5Simple", version: "1", patches };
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

/** Seconds since 1970, unless the attribute `units` says otherwise. */
function timesOf(line: Dataset): StoredTimes {
  const units = line.text("units");
  if (units === undefined) return secondsIn(line);
  const encoding = timeEncodingOf(line);
  if (encoding) return encodedTimes(line, encoding);
  const unit = timeUnit(units);
  if (unit === undefined || !line.dtype) {
    throw new Error(
      `the units of ${line.path} are ${quoted(units)}, which cannot be read as times`,
    );
  }
  const times = encodedTimes(line, countingIn(line, unit, 0n, "duration"));
  return {
    ...times,
    kind: times.count > 0 && timeAt(times, 0) >= EARLIEST_DATE ? "time" : "duration",
  };
}

/** Times along a dimension of another name are not split into runs. */
function timesAlong(dim: string, times: StoredTimes): Coord {
  const values = times.read(0, times.count);
  return storedTimeAxis(dim, values, times.kind, times.rounding?.(values));
}

function otherAxis(dim: string, line: Dataset): Coord | CoordByRun {
  if (!line.dtype || timeEncodingOf(line)) return decodedCoord([dim], line);
  const units = line.text("units");
  return coordByRun({ dims: [dim], shape: line.shape }, decodedNumbers(line), (numbers) => {
    const values = Array.from(numbers);
    const [first, count] = [values[0]!, values.length];
    const step = (values.at(-1)! - first) / (count - 1);
    const isNear = (value: number, i: number) =>
      Math.abs(value - first - i * step) < SLACK * Math.abs(step);
    return count > 1 && values.every(isNear)
      ? regularNumericAxis(dim, { first, step, count, units })
      : storedNumericAxis(dim, values, { units });
  });
}

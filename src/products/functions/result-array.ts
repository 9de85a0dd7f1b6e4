/** Puts an array that a function has returned in its window. */
import type { ArrayCoord, LabelledArray } from "../../arrays/labelled-array.js";
import { invalidInput } from "../../errors.js";
import { earlier } from "../../model/interval.js";
import type { AttrInput } from "../../model/record.js";
import { sizeOf } from "../../model/samples/samples.js";
import { quoted } from "../../wording.js";
import type { WindowTask } from "../results.js";

/** An array as `samples` gives them. It needs `dtype` only if it is complex. */
export interface ResultArray extends Pick<LabelledArray, "dims" | "shape" | "data"> {
  dtype?: LabelledArray["dtype"] | undefined;
  coords?: Record<string, ArrayCoord> | undefined;
  attrs?: Record<string, AttrInput | undefined> | undefined;
}

/** Two windows may work out one sample's time with different rounding. */
const ROUNDING_NS = 1000n;

function checkShapes({ dims, shape, data, dtype, coords = {} }: ResultArray): void {
  const length = sizeOf(shape ?? []) * (dtype?.startsWith("complex") ? 2 : 1);
  if (!ArrayBuffer.isView(data) || dims?.length !== shape?.length || data.length !== length) {
    throw invalidInput("A result needs dims, a shape, and a typed array of that size as its data.");
  }
  for (const [name, coord] of Object.entries(coords)) {
    const size = sizeOf(coord.dims.map((dim) => shape[dims.indexOf(dim)] ?? Number.NaN));
    if (coord.values.length === size && name !== "data") continue;
    throw invalidInput(`The result's coord ${quoted(name)} does not fit its dims and shape.`);
  }
}

type Values = ArrayCoord["values"] | ResultArray["data"];

/** The rows `from` to `to` along time, of values that lie along these dims. */
function rowsOf<V extends Values>(
  values: V,
  along: string[],
  array: ResultArray,
  from: number,
  to: number,
): V {
  if (!along.includes("time")) return values;
  const lengthOf = (dim: string) => array.shape[array.dims.indexOf(dim)]!;
  const blocks = sizeOf(along.slice(0, along.indexOf("time")).map(lengthOf));
  const block = values.length / blocks;
  const row = block / lengthOf("time");
  const pieces = Array.from({ length: blocks }, (_, at) =>
    values.slice(at * block + from * row, at * block + to * row),
  );
  if (Array.isArray(values)) return pieces.flat() as V;
  const kept = values.slice(0, blocks * (to - from) * row) as Float64Array;
  for (const [at, piece] of pieces.entries()) kept.set(piece as Float64Array, at * piece.length);
  return kept as V;
}

function trimmed(
  array: ResultArray,
  times: BigInt64Array,
  { start, end }: WindowTask,
): ResultArray {
  const slack = earlier(ROUNDING_NS, times.length > 1 ? (times[1]! - times[0]!) / 100n : undefined);
  const countBefore = (time: bigint) => times.findLastIndex((one) => one < time - slack) + 1;
  const [from, to] = [countBefore(start), countBefore(end)];
  const coords = Object.entries(array.coords!).map(([name, coord]) => [
    name,
    { ...coord, values: rowsOf(coord.values, coord.dims, array, from, to) },
  ]);
  return {
    ...array,
    shape: array.shape.with(array.dims.indexOf("time"), to - from),
    data: rowsOf(array.data, array.dims, array, from, to),
    coords: Object.fromEntries(coords),
  };
}

/** Trimmed to the window or, with no time dim, dated at its start. Undefined if nothing is left. */
export function inWindow(given: ResultArray, task: WindowTask): ResultArray | undefined {
  checkShapes(given);
  let array: ResultArray = { ...given, attrs: { ...task.attrs, ...given.attrs } };
  const time = given.coords?.time;
  if (!given.dims.includes("time")) {
    const start = { kind: "time" as const, dims: ["time"], values: BigInt64Array.of(task.start) };
    const coords = { ...given.coords, time: start };
    array = { ...array, dims: ["time", ...given.dims], shape: [1, ...given.shape], coords };
  } else if (time?.kind !== "time") {
    throw invalidInput("The result's `time` holds no dates. Rename it, as to `lag`.");
  } else if (task.isPadded) array = trimmed(array, time.values as BigInt64Array, task);
  return array.data.length > 0 ? array : undefined;
}

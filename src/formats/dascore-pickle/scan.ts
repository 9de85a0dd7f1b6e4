import { bytesUpTo } from "../../model/bytes.js";
import type { Coord } from "../../model/record.js";
import type { RunRows } from "../../model/runs.js";
import type { ScannedPatch, ScannedSource, SourceFile } from "../../model/scanner.js";
import { quoted } from "../../wording.js";
import { type CoordByRun, coordByRun, patchesOf } from "../common/array-patches.js";
import { attrsOf, privateAttrsOf } from "../common/attrs.js";
import {
  NOT_A_TIME,
  regularNumericAxis,
  regularTimeAxis,
  storedNumericAxis,
  storedTimeAxis,
  stringAxis,
} from "../common/axis.js";
import { Call, type Pickled } from "../common/pickle.js";
import { type PythonValue, pythonValue } from "../common/python-values.js";
import { runsOfStoredTimes, type TimeRuns } from "../common/time-runs.js";
import { listOf, numberTypeName, type PickledArray, readArray, samplesOf } from "./arrays.js";
import { parseBinaryPickle } from "./binary-pickle.js";

type Fields = Map<Pickled, Pickled>;

const SNIFF_BYTES = 100;
const PROTOCOL_OPCODE = 0x80;
/** Where DASCore 0.1 and 0.2 note a selection or a chunking that is applied only on reading. */
const PENDING = ["_select_kwargs", "_merge_kwargs", "_queries", "_residuals", "_ids", "_order"];

/** A patch or a spool in memory, as DASCore 0.1 or 0.2 pickles it. */
export function scanDascorePickle(file: SourceFile): ScannedSource | undefined {
  const opening = bytesUpTo(file, 0, SNIFF_BYTES);
  const isPickle = opening[0] === PROTOCOL_OPCODE;
  if (!isPickle || !/dascore\.core.*(Spool|Patch)/s.test(opening.toString("latin1"))) {
    return undefined;
  }
  if (opening[1]! < 4) throw new Error(`pickles of protocol ${opening[1]} are not supported`);
  const patches = patchesIn(parseBinaryPickle(file)).flatMap((patch, at) =>
    summariesOf(file, patch, String(at)),
  );
  return { format: "PICKLE", version: "", patches };
}

/** An object's fields or a dictionary's items, through the wrappers of pydantic and DASCore. */
function fieldsOf(value: Pickled | undefined): Fields {
  const own = value instanceof Call ? value.state : value;
  if (!(own instanceof Map)) return new Map();
  const inner = ["__dict__", "__pydantic_extra__", "_dict"].map((name) => own.get(name));
  const maps = inner.filter((map) => map instanceof Map);
  return maps.length > 0 ? new Map(maps.flatMap((map) => [...map])) : own;
}

const isPatch = (value: Pickled): boolean => value instanceof Call && value.callee.name === "Patch";

function patchesIn(root: Pickled): Pickled[] {
  if (isPatch(root)) return [root];
  if (Array.isArray(root) && root.every(isPatch)) return root;
  const spool = fieldsOf(root);
  const catalog = fieldsOf(spool.get("_catalog"));
  const isSet = (value: Pickled | undefined) => listOf(value).length + fieldsOf(value).size > 0;
  const registry = fieldsOf(catalog.get("resolver")).get("_registry");
  const held = registry ? [...fieldsOf(registry).values()] : spool.get("_patches");
  const isPending = PENDING.some((name) => isSet(spool.get(name) ?? catalog.get(name)));
  if (!isPending && Array.isArray(held) && held.every(isPatch)) return held;
  throw new Error(
    "the pickled spool is a view of other patches or files; save list(spool) as DASDAE instead",
  );
}

const textsIn = (value: Pickled | undefined): string[] =>
  listOf(value).filter((item) => typeof item === "string");

/** One for each run of the patch. */
function summariesOf(file: SourceFile, patch: Pickled, id: string): ScannedPatch[] {
  const manager = fieldsOf(fieldsOf(patch).get("_coords"));
  const dims = textsIn(manager.get("dims"));
  if (dims.length === 0) throw new Error("a pickled patch has no dims");
  const dimsOfCoords = fieldsOf(manager.get("dim_map"));
  const coords = new Map<string, Coord | CoordByRun>();
  const counts = new Map<string, number>();
  let time: TimeRuns | undefined;
  for (const [name, value] of fieldsOf(manager.get("coord_map"))) {
    if (typeof name !== "string") continue;
    const [coord, along] = [fieldsOf(value), textsIn(dimsOfCoords.get(name))];
    const array = readArray(file, coord.get("values"));
    counts.set(name, array?.values.length ?? countOf(coord));
    if (!array) coords.set(name, rangeCoord(file, coord, along));
    else if (
      name === "time" &&
      dims.includes(name) &&
      array.kind !== "numeric" &&
      array.kind !== "str"
    ) {
      const { kind, values } = array;
      time = runsOfStoredTimes({
        kind,
        count: values.length,
        read: (from, to) => values.subarray(from, to),
      });
    } else coords.set(name, storedCoord(array, along, unitIn(coord.get("units"))));
  }
  const shape = dims.map((dim) => {
    const count = counts.get(dim);
    if (count === undefined) throw new Error(`a pickled patch has no coord for ${quoted(dim)}`);
    return count;
  });
  const attrs = [...fieldsOf(fieldsOf(patch).get("_attrs"))].flatMap(([name, value]) =>
    typeof name === "string" ? [[name, attrValue(name, value)] as const] : [],
  );
  return patchesOf(
    { path: "a pickled patch", shape, ...samplesOf(file, fieldsOf(patch).get("_data"), shape) },
    { id, dims, time, attrs: attrsOf(attrs), coords: Object.fromEntries(coords) },
  ).map((one) => ({ ...one, privateAttrs: () => privateAttrsOf(attrs) }));
}

/** DASCore holds a unit as a quantity of one. */
function unitIn(value: Pickled | undefined): string | undefined {
  const unit = pythonValue(value);
  if (typeof unit !== "object") return typeof unit === "string" ? unit : undefined;
  if (unit.kind === "unit") return unit.value;
  if (unit.kind !== "quantity") return undefined;
  return unit.value === 1 ? unit.units : `${unit.value} ${unit.units}`;
}

const attrValue = (name: string, value: Pickled): PythonValue =>
  name.endsWith("_units") ? unitIn(value) : pythonValue(value);

/** A coordinate that is stored as an array. */
function storedCoord(array: PickledArray, dims: string[], units?: string): Coord | CoordByRun {
  // Values with several dims may lie in either order, so only a coord with one dim is divided into
  // runs.
  const line = { dims: dims.length === 1 ? dims : [], shape: [array.values.length] };
  switch (array.kind) {
    case "str":
      return coordByRun(line, array.values, (labels) => stringAxis(dims, Array.from(labels)));
    case "numeric":
      return coordByRun(line, array.values, (numbers) =>
        storedNumericAxis(dims, numbers, { units, dtype: array.dtype }),
      );
    default:
      return coordByRun(line, array.values, (times) => storedTimeAxis(dims, times, array.kind));
  }
}

/** A coordinate that is stored as a start and a step. DASCore also allows one with only a length. */
function rangeCoord(file: SourceFile, coord: Fields, dims: string[]): Coord | CoordByRun {
  const [start, stride] = ["start", "step"].map((name): PickledArray | undefined => {
    const value = coord.get(name);
    const isPlain = typeof value === "number" || typeof value === "bigint";
    return isPlain
      ? { kind: "numeric", values: [Number(value)], dtype: "" }
      : readArray(file, value);
  });
  const [first, step] = [start?.values[0], stride?.values[0]];
  const length = countOf(coord);
  const options = { units: unitIn(coord.get("units")), dtype: numberTypeName(coord.get("dtype")) };
  function summary({ from, to }: RunRows = { from: 0, to: length }): Coord {
    const count = to - from;
    if (typeof first === "number" && typeof step === "number" && Number.isFinite(first + step)) {
      return regularNumericAxis(dims, { first: first + from * step, step, count, ...options });
    }
    if (typeof first === "bigint" && typeof step === "bigint" && first !== NOT_A_TIME) {
      const kind = start!.kind === "time" ? "time" : "duration";
      return regularTimeAxis(dims, { first: first + BigInt(from) * step, step, count, kind });
    }
    return { kind: "numeric", dims, count };
  }
  return String(dims) === "time" ? summary : summary();
}

function countOf(coord: Fields): number {
  const lengths = listOf(coord.get("shape"));
  const count = lengths.reduce<number>(
    (product, length) => product * (typeof length === "bigint" ? Number(length) : NaN),
    1,
  );
  if (!Number.isSafeInteger(count) || count < 0) throw new Error("a pickled coord has no shape");
  return count;
}

import { type Dataset, type Group, required } from "../hdf5/node.js";
import type { Value } from "../hdf5/values.js";
import type { Coord } from "../model/record.js";
import type { Decoder } from "../model/samples/samples.js";
import type { ScannedPatch } from "../model/scanner.js";
import { type CoordByRun, coordByRun, patchesOf } from "./common/array-patches.js";
import { attrsOf, privateAttrsOf } from "./common/attrs.js";
import {
  NOT_A_TIME,
  regularNumericAxis,
  regularTimeAxis,
  storedTimeAxis,
  type TemporalCoord,
} from "./common/axis.js";
import { headerConflicts } from "./common/conflicts.js";
import { type Hdf5Format, storedCoord } from "./common/hdf5-patch.js";
import { timesIn } from "./common/hdf5-times.js";
import { NotAPickle, type Pickled, parsePickle } from "./common/pickle.js";
import { type PythonValue, pythonValue } from "./common/python-values.js";
import {
  contradictsStep,
  runsAtStep,
  runsOfStoredTimes,
  type TimeRuns,
} from "./common/time-runs.js";

const NEW_LAYOUT = "__attrs_coords_separate__";
const ATTR = "_attrs_";
const COORD = "_coord_";

/** The old layout may keep these fields of a coordinate among the attrs. */
const COORD_FIELDS = ["min", "max", "step", "units", "dtype", "len", "dims", "fingerprint"];

/** What is known of a coordinate besides its values. */
interface Sampling {
  units?: string;
  step?: number | bigint;
}

/** The two layouts differ only in where they keep these. */
interface Layout {
  attrs: Iterable<[string, unknown]>;
  sampling(name: string, values: Dataset): Sampling;
}

export const dasdae: Hdf5Format = (root) => {
  if (root.text("__format__") !== "DASDAE") return undefined;
  const version = String(root.attribute("__DASDAE_version__") ?? "1");
  if (version !== "1") throw new Error(`DASDAE version ${version} is not supported`);
  const allNew = Boolean(root.attribute(NEW_LAYOUT));
  const groups = root.group("waveforms")?.groups() ?? [];
  const patches = groups.flatMap((group) =>
    patchesIn(group, allNew || !!group.attribute(NEW_LAYOUT)),
  );
  return { format: "DASDAE", version, patches };
};

function patchesIn(group: Group, isNew: boolean): ScannedPatch[] {
  const stored = new Map(
    group.datasets(new RegExp(`^${COORD}`)).map((data) => [data.name.slice(COORD.length), data]),
  );
  const layout = isNew ? newLayout(group) : oldLayout(group, [...stored.keys()]);
  const dims = namesIn(group, "_dims");
  const coords: [string, Coord | CoordByRun][] = [];
  let time: TimeRuns | undefined;
  let isStale = false;
  for (const [name, values] of stored) {
    const along = group.hasAttributes(`_cdims_${name}`) ? namesIn(group, `_cdims_${name}`) : [name];
    const sampling = layout.sampling(name, values);
    const kind = temporalKind(values);
    if (kind && name === "time" && String(along) === name && dims.includes(name)) {
      const times = { ...timesIn(values, BigInt), kind };
      const step = typeof sampling.step === "bigint" ? Number(sampling.step) : undefined;
      time = step ? runsAtStep(times, step) : runsOfStoredTimes(times);
      isStale = contradictsStep(time, step);
    } else coords.push([name, coordOf(along, values, sampling)]);
  }
  const data = group.requiredDataset("data");
  const kind = temporalKind(data);
  // Samples that are times are stored as integers, which an address cannot turn back.
  const dtype = kind === "time" ? "datetime64[ns]" : "timedelta64[ns]";
  const decoder: Decoder = (ranges) => ({ ...data.samples(ranges), dtype });
  return patchesOf(kind ? { path: data.path, shape: data.shape, decoder } : data, {
    id: group.name,
    dims,
    time,
    coords: Object.fromEntries(coords),
    attrs: { ...attrsOf(layout.attrs), ...headerConflicts(isStale && "step") },
  }).map((patch) => ({ ...patch, privateAttrs: () => privateAttrsOf(layout.attrs) }));
}

function namesIn(group: Group, attribute: string): string[] {
  return group.text(attribute)?.split(",") ?? [];
}

function attrNames(group: Group): string[] {
  return group.attributeNames
    .filter((name) => name.startsWith(ATTR))
    .map((name) => name.slice(ATTR.length));
}

/**
 * Unlike vendors, DASCore stores a scalar as a scalar. So an array of one element is a list, and is
 * not an attr.
 */
function unlessList(value: Value): Exclude<Value, Value[]> {
  return Array.isArray(value) ? undefined : value;
}

function newLayout(group: Group): Layout {
  function attr(name: string): unknown {
    const value = unlessList(group.attribute(ATTR + name));
    const type = group.text(`_attr_type_${name}`);
    if (type === "none" || type === "history_json") return undefined;
    if (type !== "datetime64[ns]" && type !== "timedelta64[ns]") return value;
    if (typeof value !== "bigint" || value === NOT_A_TIME) return undefined;
    return { kind: type === "datetime64[ns]" ? "time" : "duration", value };
  }
  return {
    attrs: attrNames(group).map((name) => [name, attr(name)]),
    sampling: (_, values) => ({
      units: values.text("units"),
      step: stepOf(values.attribute("step")),
    }),
  };
}

function oldLayout(group: Group, coordNames: string[]): Layout {
  const attr = (name: string): PythonValue | Value => {
    const pickled = unpickled(group, name);
    return pickled === undefined ? unlessList(group.attribute(ATTR + name)) : pythonValue(pickled);
  };
  const summaries = unpickled(group, "coords");
  if (summaries === undefined && group.text(`${ATTR}coords`)) {
    throw new Error(`the description of the coordinates of ${group.path} is corrupt`);
  }
  const field = (name: string, key: string) => {
    const summary = summaries instanceof Map ? summaries.get(name) : undefined;
    const value = summary instanceof Map ? pythonValue(summary.get(key)) : undefined;
    return value ?? attr(`${name}_${key}`);
  };
  const ofCoords = new Set(
    coordNames.flatMap((name) => [`d_${name}`, ...COORD_FIELDS.map((key) => `${name}_${key}`)]),
  );
  return {
    attrs: attrNames(group)
      .filter((name) => name !== "coords" && !ofCoords.has(name))
      .map((name) => [name, name === "data_units" ? unitText(attr(name)) : attr(name)]),
    // The step in the attrs can be stale, so it is used only where the values give none.
    sampling: (name, values) => ({
      units: unitText(field(name, "units")),
      step: values.count === 1 ? stepOf(field(name, "step") ?? attr(`d_${name}`)) : undefined,
    }),
  };
}

/** Undefined unless the attr is a pickle: plain ASCII text may end in a full stop too. */
function unpickled(group: Group, name: string): Pickled | undefined {
  const padded = group.asciiAttribute(ATTR + name);
  if (!padded) return undefined;
  try {
    return parsePickle(padded.subarray(0, padded.findLastIndex((byte) => byte !== 0) + 1));
  } catch (error) {
    if (error instanceof NotAPickle) return undefined;
    throw error;
  }
}

function unitText(value: PythonValue | Value): string | undefined {
  if (typeof value === "string") return value;
  if (typeof value !== "object" || !("kind" in value)) return undefined;
  if (value.kind === "quantity") return `${value.value} ${value.units}`;
  return value.kind === "unit" ? value.value : undefined;
}

function stepOf(value: PythonValue | Value): Sampling["step"] {
  const step = typeof value === "object" && "kind" in value ? value.value : value;
  if (typeof step === "bigint") return step === NOT_A_TIME ? undefined : step;
  return typeof step === "number" && Number.isFinite(step) ? step : undefined;
}

function temporalKind(values: Dataset): TemporalCoord["kind"] | undefined {
  const isTime = values.attribute("is_datetime64");
  if (!isTime && !values.attribute("is_timedelta64")) return undefined;
  required(values.dtype === "int64" || undefined, `the nanoseconds in ${values.path}`);
  return isTime ? "time" : "duration";
}

/** With a step, only the first value is read. */
function coordOf(dims: string[], values: Dataset, { units, step }: Sampling): Coord | CoordByRun {
  const { dtype, shape } = values;
  const kind = temporalKind(values);
  const first = step && dtype && dims.length === 1 ? values.at(0) : undefined;
  let regular: (from: number, count: number) => Coord;
  if (kind && typeof step === "bigint" && typeof first === "bigint" && first !== NOT_A_TIME) {
    regular = (from, count) =>
      regularTimeAxis(dims, { kind, first: first + BigInt(from) * step, step, count });
  } else if (kind) {
    const times = values.numbers() as BigInt64Array;
    return coordByRun({ dims, shape }, times, (times) => storedTimeAxis(dims, times, kind));
  } else if (Number.isFinite(Number(first))) {
    const axis = { step: Number(step), units, dtype };
    regular = (from, count) =>
      regularNumericAxis(dims, { ...axis, first: Number(first) + from * axis.step, count });
  } else return storedCoord(dims, values, units);
  if (dims[0] !== "time") return regular(0, values.count);
  return ({ from, to } = { from: 0, to: values.count }) => regular(from, to - from);
}

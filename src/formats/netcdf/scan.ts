import { type Dataset, type Group, required } from "../../hdf5/node.js";
import type { ScannedPatch } from "../../model/scanner.js";
import {
  type ArrayDescription,
  addressed,
  coordByRun,
  patchesOf,
} from "../common/array-patches.js";
import { attrsOf } from "../common/attrs.js";
import { regularNumericAxis, stringAxis } from "../common/axis.js";
import { decodedCoord, encodedTimes } from "../common/cf-coords.js";
import { timeEncodingOf } from "../common/cf-time.js";
import { attributesOf, type Hdf5Format } from "../common/hdf5-patch.js";
import { runsOfStoredTimes, type TimeRuns } from "../common/time-runs.js";
import { hasBareEpochSeconds } from "../h5-simple.js";
import { decodedAddress } from "./array-address.js";
import { variableDecoder } from "./decode.js";
import { tiedCoord, tiedCoordsOf, tiedRuns } from "./tie-points.js";

const BOOKKEEPING =
  /^(DIMENSION_LIST|DIMENSION_LABELS|coordinates|scale_factor|add_offset|missing_value)$/;
const NO_VALUES = "This is a netCDF dimension but not a netCDF variable";
/** NetCDF renames a variable that has a dimension's name and is not its coordinate. */
const RENAMED = "_nc4_non_coord_";
/** Attributes that name the variables which describe another. */
const REFERENCES = ["coordinates", "bounds", "coordinate_interpolation", "coordinate_sampling"];
/** xdas lists the files behind a virtual array in such a group. */
const NOT_DATA = "__tiles__";
const MAX_GROUP_DEPTH = 32;

/** A group, then its ancestors, which is the order in which names are looked up. */
type Scope = [Group, ...Group[]];

/** NetCDF-4, read as the CF conventions and xarray mean it. */
export const netcdf: Hdf5Format = (root) => {
  const stated = cfVersion(root);
  const isCf = stated !== undefined && !/^1\.[0-5]$/.test(stated);
  if (!isCf && (!hasNetcdfMarks(root) || hasBareEpochSeconds(root))) return undefined;
  const scopes = scopesUnder([root], new Set());
  const patches = scopes.flatMap((scope) =>
    dataVariables(scope[0]).flatMap((data, _, all) => patchesIn(scope, data, all.length > 1)),
  );
  const version = scopes.map(([group]) => cfVersion(group)).find(Boolean) ?? "4";
  return { format: "NETCDF_CF", version, patches };
};

function cfVersion(group: Group): string | undefined {
  return /\bCF[- ](\d+\.\d+)/.exec(String(group.attribute("Conventions")))?.[1];
}

/** Files from before 2016 lack `_NCProperties`. */
function hasNetcdfMarks(root: Group): boolean {
  const isDimension = (variable: Dataset) =>
    variable.hasAttributes("_Netcdf4Dimid") || !hasValues(variable);
  return root.hasAttributes("_NCProperties") || root.datasets().some(isDimension);
}

function hasValues(variable: Dataset): boolean {
  return !variable.text("NAME")?.startsWith(NO_VALUES);
}

/** A group that is linked twice is visited once. */
function scopesUnder(scope: Scope, seen: Set<number>): Scope[] {
  const [group] = scope;
  if (seen.has(group.address) || group.name === NOT_DATA) return [];
  if (scope.length > MAX_GROUP_DEPTH) {
    throw new Error(`its groups are nested more than ${MAX_GROUP_DEPTH} deep`);
  }
  seen.add(group.address);
  return [scope, ...group.groups().flatMap((child) => scopesUnder([child, ...scope], seen))];
}

/** `data` or `__values__` if there is one, or else all that do not describe another variable. */
function dataVariables(group: Group): Dataset[] {
  const variables = group.datasets().filter((variable) => variable.hasAttributes("DIMENSION_LIST"));
  const named = ["data", "__values__"].map((name) => variables.find((v) => v.name === name));
  const only = named.find(Boolean);
  if (only) return [only];
  const supporting = new Set(
    [group, ...group.datasets()].flatMap((node) => REFERENCES.flatMap((key) => namesIn(node, key))),
  );
  // xdas's attributes name only some of the variables that make up a coordinate.
  const isTie = (name: string) => supporting.has(name.replace(/_(indices|lengths|values)$/, ""));
  const isPosition = (name: string) =>
    supporting.has(name.replace(/_(indices|lengths)$/, "_values"));
  return variables.filter((variable) => !isTie(nameOf(variable)) && !isPosition(nameOf(variable)));
}

function namesIn(node: Group | Dataset, attribute: string): string[] {
  return node.text(attribute)?.match(/[^\s:]+/g) ?? [];
}

function nameOf(variable: Dataset): string {
  return variable.name.replace(RENAMED, "");
}

/** A name may be a path from the root, or from the group itself. */
function lookUp(scope: Scope, name: string): Dataset | undefined {
  if (name.startsWith("/")) return scope.at(-1)!.dataset(name.slice(1));
  if (name.startsWith("../") && scope.length > 1)
    return lookUp(scope.slice(1) as Scope, name.slice(3));
  return scope.map((group) => group.dataset(RENAMED + name) ?? group.dataset(name)).find(Boolean);
}

/** Each axis refers to a dimension scale, which has the dimension's name and perhaps its values. */
function scalesOf(scope: Scope, variable: Dataset): Dataset[] {
  const references = [variable.attribute("DIMENSION_LIST")].flat();
  const datasets = scope.flatMap((group) => group.datasets());
  return variable.shape.map((_, axis) => {
    const [reference] = [references[axis]].flat();
    const scale = datasets.find((dataset) => dataset.isTargetOf(reference));
    return required(scale, `dimension ${axis} of ${variable.path}`);
  });
}

function patchesIn(scope: Scope, data: Dataset, isOneOfSeveral: boolean): ScannedPatch[] {
  const scales = scalesOf(scope, data);
  const dims = scales.map((scale) => scale.name);
  const lengthOf = (dim: string) => data.shape[dims.indexOf(dim)]!;
  const coords = new Map<string, ArrayDescription["coords"][string]>();
  let time: TimeRuns | undefined;
  for (const tied of tiedCoordsOf(scope[0], dims)) {
    const runs = tied.name === "time" && tied.dim === "time" && tiedRuns(tied, lengthOf("time"));
    const coord = runs ? undefined : tiedCoord(tied, lengthOf(tied.dim));
    if (coord) coords.set(tied.name, tied.dim === "time" ? coord : coord());
    time = runs || time;
  }
  const isKnown = (name: string) => coords.has(name) || (name === "time" && time !== undefined);
  for (const scale of scales.filter(({ name }) => !isKnown(name))) {
    const { name } = scale;
    const count = lengthOf(name);
    const runs = name === "time" && hasValues(scale) && storedRuns(scale, count);
    if (runs) time = runs;
    else if (hasValues(scale)) coords.set(name, variableCoord([name], scale));
    else coords.set(name, regularNumericAxis(name, { first: 0, step: 1, count, dtype: "int64" }));
  }
  for (const variable of namesIn(data, "coordinates").flatMap(
    (name) => lookUp(scope, name) ?? [],
  )) {
    if (isKnown(nameOf(variable))) continue;
    const along = scalesOf(scope, variable).map((scale) => scale.name);
    const isSpelt = variable.characters() && !dims.includes(along.at(-1)!);
    coords.set(nameOf(variable), variableCoord(isSpelt ? along.slice(0, -1) : along, variable));
  }
  const stored = { ...addressed(data, decodedAddress(data)), decoder: variableDecoder(data) };
  return patchesOf(stored, {
    id: data.path.slice(1).replace(RENAMED, ""),
    dims,
    time,
    coords: Object.fromEntries(coords),
    attrs: attrsOf([
      ["data_units", data.text("units")],
      ...attributesOf(data, BOOKKEEPING),
      ...(isOneOfSeveral ? [["variable", nameOf(data)] as const] : []),
    ]),
  });
}

/** Along an unlimited dimension a variable may be shorter than others, and is missing beyond its end. */
function storedRuns(variable: Dataset, count: number): TimeRuns | undefined {
  const encoding = timeEncodingOf(variable);
  if (!encoding) return undefined;
  const stored = encodedTimes(variable, encoding);
  return { ...runsOfStoredTimes({ ...stored, count: Math.min(count, stored.count) }), count };
}

/** Characters with one axis more than `dims` spell a label along that axis. */
function variableCoord(dims: string[], variable: Dataset) {
  const characters = variable.shape.length > dims.length ? variable.characters() : undefined;
  if (!characters) return decodedCoord(dims, variable);
  const width = variable.shape.at(-1)!;
  const labels = Array.from({ length: width && characters.length / width }, (_, i) =>
    characters.toString("utf8", i * width, (i + 1) * width).replace(/\0+$/, ""),
  );
  const layout = { dims, shape: variable.shape.slice(0, -1) };
  return coordByRun(layout, labels, (labels) => stringAxis(dims, Array.from(labels)));
}

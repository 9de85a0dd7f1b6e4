/** A patch with no address is read by scanning its source again, and finding it there. */
import { notedValues } from "../formats/common/coord-values.js";
import type { PatchRecord } from "../model/record.js";
import { arrayOf } from "../model/runs.js";
import { evenValues } from "../model/samples/even-values.js";
import type { ScannedPatch, ScannedSource } from "../model/scanner.js";
import { quoted } from "../wording.js";
import type { CoordArray } from "./jobs.js";
import { isStamped, shapeOf } from "./stored-patch.js";

export type ScannedPatches = Map<string, ScannedPatch>;

export function patchesById(source: ScannedSource): ScannedPatches {
  return new Map(source.patches.map((patch, at) => [patch.source_patch_id ?? String(at), patch]));
}

const described = (dims: string[], shape: (number | undefined)[]) =>
  dims.map((dim, axis) => `${dim}: ${shape[axis] ?? "?"}`).join(", ");

/** The scan's patch, and for each of the record's dims its axis there. Throws unless the two agree. */
export function findPatch(patches: ScannedPatches, record: PatchRecord) {
  const id = record.source_patch_id;
  // An appended record may have no id of its own for a file's only array.
  const only = id === "0" && patches.size === 1 ? [...patches.values()][0] : undefined;
  const bare = patches.get(arrayOf(id).arrayId);
  const patch =
    patches.get(id) ??
    (isBare(bare) ? bare : undefined) ??
    (only && !isRun(only) ? only : undefined);
  const advice = `Scan it again, with \`spoolhouse ${isStamped(record) ? "rebuild" : "update"}\``;
  if (!patch) throw new Error(`a scan finds no patch ${quoted(id)} in it. ${advice}`);
  const [dims, shape] = [record.dims ?? [], shapeOf(record)];
  // A layout may have renamed dims, and split a bare array into runs. It never reorders them.
  const axes = dims.map((dim, at) =>
    patch.dims.includes(dim) || !isStamped(record) ? patch.dims.indexOf(dim) : at,
  );
  const { rows } = arrayOf(id);
  const fits = (axis: number, at: number) =>
    rows && isBare(patch) && dims[at] === "time"
      ? rows.to <= patch.shape[axis]!
      : patch.shape[axis] === shape[at];
  const agrees =
    dims.length === patch.dims.length &&
    new Set(axes).size === axes.length &&
    axes.every((axis, at) => axis >= 0 && fits(axis, at));
  if (agrees && (isStamped(record) || startsAsIndexed(patch, record))) return { patch, axes };
  if (agrees) throw new Error(`its times are not those that the index has. ${advice}`);
  const found = described(patch.dims, patch.shape);
  throw new Error(
    `the index has an array of (${described(dims, shape)}), and a scan finds (${found}). ${advice}`,
  );
}

/** With no size or mtime in the index, only the times can show that the file was replaced. */
function startsAsIndexed({ coords }: ScannedPatch, record: PatchRecord): boolean {
  const [found, indexed] = [coords.time, record.coords.time];
  if (found?.min === undefined || typeof found.min !== typeof indexed?.min) return false;
  const miss = Math.abs(Number((found.min as bigint) - (indexed!.min as bigint)));
  // Other programs pass times through floats.
  return (
    miss <= Math.max(Math.abs(Number(found.step ?? 0)) / 2, found.kind === "numeric" ? 0 : 1000)
  );
}

const isBare = (patch?: ScannedPatch) => !!patch && Object.keys(patch.coords).length === 0;

const isRun = ({ source_patch_id = "" }: ScannedPatch) => arrayOf(source_patch_id).rows;

export function scannedCoord(patch: ScannedPatch, name: string): CoordArray {
  const coord = Object.hasOwn(patch.coords, name) ? patch.coords[name] : undefined;
  const values = coord && (notedValues(coord) ?? evenValues(coord));
  if (!values || values.length !== coord.count) {
    throw new Error(`a scan does not give the values of its coord ${quoted(name)}`);
  }
  if (coord.kind === "str") return Array.from(values as string[]);
  if (coord.kind === "numeric") return Float64Array.from(values as number[], Number);
  return BigInt64Array.from(values as ArrayLike<bigint>);
}

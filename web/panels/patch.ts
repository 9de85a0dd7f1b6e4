/** A patch record in its JSON form, and its values as text. */
import { formatDuration } from "../../src/model/time.js";
import { readableTime } from "../format.js";
import type { PatchId } from "../state/view.js";

type Scalar = string | number;

export type Attr = string | boolean | { kind: string; value: Scalar; units?: string };

export interface Coord {
  kind: string;
  count?: number;
  min?: Scalar;
  max?: Scalar;
  step?: Scalar | null;
  units?: string;
}

export interface Patch {
  source_path: string;
  source_patch_id?: string;
  base_uri?: string;
  source_format?: string;
  format_version?: string;
  mtime_ns?: string;
  size_bytes?: number;
  set?: string;
  condition?: string;
  correction_ids?: number[];
  dims?: string[];
  shape?: number[];
  attrs: Record<string, Attr>;
  coords: Record<string, Coord>;
}

export const idOf = (patch: Patch): PatchId => [
  patch.source_path,
  patch.source_patch_id ?? "",
  patch.base_uri ?? null,
];

export const hasId = (patch: Patch, id: PatchId | undefined): boolean =>
  idOf(patch).every((part, i) => part === id?.[i]);

export function valueText(kind: string, value: Scalar | undefined, units?: string): string {
  if (value === undefined) return "";
  if (kind === "time") return readableTime(String(value));
  if (kind === "duration") return formatDuration(BigInt(value));
  return units ? `${value} ${units}` : String(value);
}

export const attrText = (attr: Attr = ""): string =>
  typeof attr === "object" ? valueText(attr.kind, attr.value, attr.units) : String(attr);

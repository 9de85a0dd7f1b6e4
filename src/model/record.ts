import type { ArrayAddress } from "./array-address.js";
import type { Nanoseconds } from "./time.js";

export type { Nanoseconds };

export type Attr =
  | string
  | boolean
  | { kind: "int"; value: bigint }
  | { kind: "float"; value: number }
  | { kind: "time"; value: Nanoseconds }
  | { kind: "duration"; value: Nanoseconds }
  | { kind: "unit"; value: string }
  | { kind: "quantity"; value: number; units: string };

export type AttrKind = "str" | "bool" | Extract<Attr, object>["kind"];

interface CoordOf<Kind, Value, Step> {
  kind: Kind;
  dtype?: string;
  dims?: string[];
  count?: number;
  min?: Value;
  max?: Value;
  /** Null for uneven sampling, negative for a descending axis. */
  step?: Step | null;
  units?: string;
  is_monotonic?: boolean;
  hash?: string;
}

export type Coord =
  | CoordOf<"time", Nanoseconds, Nanoseconds>
  | CoordOf<"duration", Nanoseconds, Nanoseconds>
  | CoordOf<"numeric", number, number>
  | CoordOf<"str", string, never>;

/** The `hash` of an uneven coord that corrections have reversed: its greatest value became its least. */
export const MIRRORED = "mirrored";

export type CoordKind = Coord["kind"];

/** What the index knows of one array in one source. */
export interface PatchRecord {
  base_uri?: string;
  source_path: string;
  source_format?: string;
  format_version?: string;
  source_patch_id: string;
  mtime_ns?: Nanoseconds;
  size_bytes?: number;
  /** Stands for the content of its file, whatever its name and mtime. A scan gives it. */
  fingerprint?: string;
  set?: string;
  condition?: string;
  dims?: string[];
  shape?: number[];
  /** The corrections that have changed it. Absent if none has. */
  correction_ids?: number[];
  /** Where the samples lie in the source, if that is known. */
  array_address?: ArrayAddress;
  attrs: Record<string, Attr>;
  coords: Record<string, Coord>;
}

type Scalar = string | number | bigint;

/** A bare number is an int if whole, else a float. Null means that the patch lacks the attr. */
export type AttrInput =
  Attr | number | bigint | null | { kind: AttrKind; value: Scalar | boolean; units?: string };

/** A patch record, typed as `PatchRecord` is or in its JSON form. */
export interface RecordInput {
  base_uri?: string | null;
  source_path: string;
  source_format?: string | null;
  format_version?: string | null;
  source_patch_id?: string | null;
  mtime_ns?: Scalar | null;
  size_bytes?: Scalar | null;
  fingerprint?: string | null;
  set?: string | null;
  condition?: string | null;
  dims?: string[] | null;
  shape?: number[] | null;
  /** The corrections that its values already include, as `select` gives them. */
  correction_ids?: number[] | null;
  array_address?: ArrayAddress | null;
  attrs?: Record<string, AttrInput | undefined>;
  coords?: Record<string, CoordOf<CoordKind, Scalar | null, Scalar>>;
}

/** Why a source has no patches. */
export type SourceStatus = "empty" | "failed" | "unknown";

/**
 * A row as a scan writes it. One with a `source_status` stands for a source with no patches.
 * `path_attrs` are kept apart from `attrs`, over which they win, so that a rename can change them.
 */
export interface StoredRecord extends Partial<PatchRecord> {
  source_path: string;
  path_attrs?: Record<string, string>;
  source_status?: SourceStatus | "window";
  source_error?: string;
  /** The window of a derived product that made this row. */
  window_id?: string;
  /** As JSON, in the row that stands for the window itself. */
  window_record?: string;
  /** The file name of the user's own scanner, if one gave the row. */
  scanner?: string;
  /** Of the built-in scanner that gave the row. */
  scanner_version?: number;
  /** The batch that held the same content before fingerprints, by which an old set may name its input. */
  former_batch?: bigint;
  /** The corrections that take it whatever their selectors, since they did before its file was moved. */
  kept_corrections?: number[];
}

export { PROMOTED_ATTRS } from "./stream-attrs.js";

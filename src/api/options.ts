/** Options that several methods share. */

import type { AsOf } from "../catalog/as-of.js";
import type { WindowQuery } from "../read/windows.js";

export type { AccessOptions } from "../store/store.js";

export interface SnapshotOptions {
  /** A version (a number), a time, or a tag. By default the latest. */
  asOf?: AsOf | undefined;
  /** Also read the patches of invalid sets. */
  includeInvalid?: boolean | undefined;
  /** Read the files' own values, and the patches that corrections have withdrawn. */
  uncorrected?: boolean | undefined;
}

export interface SetOptions {
  /** Even a snapshot that vacuum has removed, though its counts are then unknown. */
  asOf?: AsOf;
  onWarning?: (message: string) => void;
}

export interface ColumnOptions {
  /** Flat names such as `time_min`, or names as selectors spell them. By default all. */
  columns?: readonly string[];
}

export type WindowOptions = WindowQuery | { windows?: undefined };

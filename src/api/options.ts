/** Options and results that no lower layer defines. */

import type { AsOf } from "../catalog/as-of.js";
import type { WindowQuery } from "../read/windows.js";
import type { CoverageOptions } from "../sessions/coverage/coverage.js";
import type { Duration } from "../sessions/rules.js";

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
  /**
   * A version, a time or a tag. It may name a snapshot that vacuum has removed, whose counts are
   * then unknown.
   */
  asOf?: AsOf;
  onWarning?: (message: string) => void;
}

export interface ColumnOptions {
  /** Flat names such as `time_min`, or names as selectors spell them. By default all. */
  columns?: readonly string[];
}

export type WindowOptions = WindowQuery | { windows?: undefined };

export interface DrawingOptions extends CoverageOptions {
  format: "svg" | "text";
  /** Of the text, in characters; 80 by default. */
  width?: number | undefined;
}

export interface VacuumOptions {
  /** Every snapshot that was the latest within this time is kept; `7d` by default. */
  keep?: Duration | undefined;
  dryRun?: boolean;
}

export interface NewSetResult {
  /** The commit that made the set. */
  version: number;
}

export interface InvalidateResult {
  /** The new version; the latest if nothing was committed. */
  version: number;
  /** The sets that had been valid until now. */
  invalidated: string[];
}

import type { SnapshotParts } from "../read/query.js";
import type { Names } from "../read/selectors/names.js";
import type { Selector } from "../read/selectors/selector.js";
import type { SessionRules } from "./rules.js";

/** A query's snapshots, which can be filtered by any of its selectors. */
export interface Pinned {
  names: Names;
  /** `rules` define the sessions that selectors such as `session.length` test. */
  filter(selectors: readonly Selector[], rules?: SessionRules): Promise<SnapshotParts[]>;
}

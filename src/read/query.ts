import type { AsOf } from "../catalog/as-of.js";
import type { Catalog } from "../catalog/catalog.js";
import type { Sets } from "../catalog/sets/lineage.js";
import type { Snapshot } from "../catalog/snapshot.js";
import type { PartEntry } from "../encode/summary.js";
import { allOf, not, oneOf, type Predicate, present } from "../engine/predicate.js";
import type { FilteredParts } from "../engine/sorted.js";
import { invalidInput } from "../errors.js";
import type { SessionRules } from "../model/session-rules.js";
import type { Names } from "./selectors/names.js";
import { parseSelector } from "./selectors/parse.js";
import type { Selector } from "./selectors/selector.js";

/** What to read. It names no snapshot yet, so it can be run again later. */
export interface Query {
  /** The index, then any others that are read with it. */
  catalogs: readonly Catalog[];
  selectors: readonly Selector[];
  /** For each catalog, the selectors that hold for it alone. */
  ownSelectors?: readonly (readonly Selector[])[] | undefined;
  sessionFilters: SessionFilters;
  /** A test that no selector can spell, such as having some one geometry. */
  where?: Predicate | undefined;
  /** Plans need no coords from a geometry. Selectors by place still trim them. */
  ignoresGeometry?: boolean | undefined;
  asOf?: AsOf | undefined;
  /** The snapshot that `asOf` names in the one index, if it has just been read. */
  snapshot?: Snapshot | undefined;
  includeInvalid?: boolean | undefined;
  /** Read the files' own values, and the patches that are withdrawn. */
  uncorrected?: boolean | undefined;
  limit?: number | undefined;
  /** Keep, for each station, the finest level that covers the time window in this many samples. */
  maxSamples?: number | undefined;
  /** Leaves out the outdated windows of the products in these parts. Products are built on this folder. */
  currentRows?:
    | ((catalog: Catalog, snapshot: Snapshot, parts: readonly PartEntry[]) => Promise<Predicate>)
    | undefined;
  /** Samples are to be scaled to these units, spelt as `canonicalUnit` does. Records are unchanged. */
  units?: string | undefined;
  /** Samples are to be NaN where observations lie whose condition matches one of these globs. */
  masking?: readonly string[] | undefined;
}

/** The observations that a query masks with. Their snapshot is the caller's to fix. */
export const maskingQuery = ({ catalogs, sessionFilters, masking = [] }: Query): Query => ({
  catalogs,
  sessionFilters,
  selectors: [parseSelector(`condition=${masking.join(",")}`)],
});

/** All the selectors that hold for the catalog at this position. */
export const selectorsFor = ({ selectors, ownSelectors }: Query, position: number): Selector[] => [
  ...selectors,
  ...(ownSelectors?.[position] ?? []),
];

/**
 * Adds the other query's indexes to this query. The other's selectors still hold, for its indexes
 * alone.
 */
export function joined(query: Query, other: Query): Query {
  const { asOf, includeInvalid, uncorrected, limit, maxSamples, units, masking } = other;
  if (
    (asOf ?? includeInvalid ?? uncorrected ?? limit ?? maxSamples ?? units ?? masking) !== undefined
  ) {
    throw invalidInput(
      "A selection that is given to also() may have only selectors. Narrow the whole in other ways.",
    );
  }
  const ownSelectors = [
    ...query.catalogs.map((_, i) => query.ownSelectors?.[i] ?? []),
    ...other.catalogs.map((_, i) => selectorsFor(other, i)),
  ];
  const catalogs = [...query.catalogs, ...other.catalogs];
  return { ...query, catalogs, ownSelectors, snapshot: undefined };
}

export interface SnapshotParts extends FilteredParts {
  snapshot: Snapshot;
  /** The snapshot's sets, in order of creation. Most queries never need to load them. */
  sets(): Promise<Sets>;
}

/** A query's snapshots, which can be filtered by any of its selectors. */
export interface Pinned {
  names: Names;
  /** `rules` define the sessions that selectors such as `session.length` test. */
  filter(selectors: readonly Selector[], rules?: SessionRules): Promise<SnapshotParts[]>;
}

/** The tests that need sessions. Those are built on this folder, so a query brings them along. */
export interface SessionFilters {
  /** The patches whose sessions match selectors such as `session.length`. */
  inMatchingSessions(
    pinned: Pinned,
    selectors: { onSessions: readonly Selector[]; others: readonly Selector[] },
    rules: SessionRules,
  ): Promise<Predicate>;
  /** For each station, the patches of the finest level that fits, and of others where that has none. */
  inChosenLevels(
    pinned: Pinned,
    selectors: readonly Selector[],
    maxSamples: number,
  ): Promise<Predicate>;
}

/** A query pinned to one snapshot of each index. */
export interface Resolved {
  perIndex: SnapshotParts[];
  names: Names;
  /** The attrs, coords and fields that the selectors name. */
  selected: string[];
  limit: number | undefined;
}

/** Observations are left out unless some selector is like this. */
export const namesObservations = ({ name }: Selector): boolean =>
  name === "condition" || name === "set";

/** Derived products are left out unless some selector is like this. */
export const namesProducts = ({ name, negated }: Selector): boolean =>
  name === "condition" || (name === "set" && !negated);

export const IS_DERIVED: Predicate = present("window_id");

/** Leaves out the observations and the derived products, unless the selectors ask for them. */
export const askedForBy = (selectors: readonly Selector[]): Predicate =>
  allOf([
    selectors.some(namesObservations) || not(present("condition")),
    selectors.some(namesProducts) || not(IS_DERIVED),
  ]);

export const IS_PATCH: Predicate = not(present("source_status"));

/** The rows that a reader may see: patches, of valid sets unless it asks for more. */
export function visibleRows(snapshot: Snapshot, includeInvalid = false): Predicate {
  return allOf([IS_PATCH, includeInvalid || not(oneOf("set", [...snapshot.invalidSets]))]);
}

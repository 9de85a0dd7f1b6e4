import type { AsOf } from "../catalog/as-of.js";
import type { Catalog } from "../catalog/catalog.js";
import type { Snapshot } from "../catalog/snapshot.js";
import { allOf, type Condition, not, oneOf, present } from "../engine/condition.js";
import type { Scan } from "../engine/sorted.js";
import { compileSelectors } from "./selectors/compile.js";
import { type Names, namesIn } from "./selectors/names.js";
import type { Selector } from "./selectors/selector.js";

/** A question, not yet put to any snapshot. */
export interface Query {
  /** The index, then any others that are read with it. */
  catalogs: readonly Catalog[];
  selectors: readonly Selector[];
  asOf?: AsOf | undefined;
  includeInvalid?: boolean | undefined;
  limit?: number | undefined;
}

export interface SnapshotScan extends Scan {
  snapshot: Snapshot;
}

/** A query pinned to one snapshot of each index. */
export interface Resolved {
  scans: SnapshotScan[];
  names: Names;
  /** The attrs, coords and fields that the selectors name. */
  selected: string[];
  limit: number | undefined;
}

export const IS_PATCH: Condition = not(present("source_status"));

/** The rows that a reader may see: patches, of valid sets unless it asks for more. */
export function visibleRows(snapshot: Snapshot, includeInvalid = false): Condition {
  return allOf([IS_PATCH, includeInvalid || not(oneOf("set", [...snapshot.invalidSets]))]);
}

const namesObservations = ({ name }: Selector): boolean => name === "condition" || name === "set";

export async function resolveQuery(query: Query): Promise<Resolved> {
  const { catalogs, selectors, asOf, includeInvalid, limit } = query;
  const snapshots = await Promise.all(catalogs.map((catalog) => catalog.snapshot(asOf)));
  const names = namesIn(snapshots.flatMap((snapshot) => snapshot.parts));
  const matches = allOf([
    selectors.some(namesObservations) || not(present("condition")),
    await compileSelectors(selectors, names),
  ]);
  const scans = snapshots.map((snapshot, i) => ({
    store: catalogs[i]!.store,
    snapshot,
    parts: snapshot.parts,
    retractions: snapshot.retractions,
    where: allOf([visibleRows(snapshot, includeInvalid), matches]),
  }));
  return { scans, names, selected: selectors.map(({ name }) => name), limit };
}

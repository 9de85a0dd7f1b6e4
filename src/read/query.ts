import type { AsOf } from "../catalog/as-of.js";
import type { Catalog } from "../catalog/catalog.js";
import type { Snapshot } from "../catalog/snapshot.js";
import { allOf, type Condition, not, oneOf, present } from "../engine/condition.js";
import type { Scan } from "../engine/sorted.js";
import { compileSelectors } from "./selectors/compile.js";
import { type Names, namesIn } from "./selectors/names.js";
import type { Selector } from "./selectors/selector.js";
import type { SessionRules } from "./sessions/rules.js";

/** A question, not yet put to any snapshot. */
export interface Query {
  /** The index, then any others that are read with it. */
  catalogs: readonly Catalog[];
  selectors: readonly Selector[];
  asOf?: AsOf | undefined;
  includeInvalid?: boolean | undefined;
  limit?: number | undefined;
  /** Keep, for each station, the finest product that covers the time window in this many samples. */
  maxSamples?: number | undefined;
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

/** An attr or coord that is really called `session.length` keeps its name. */
export const isSessionFact = ({ name }: Selector, { roles }: Names): boolean =>
  name.startsWith("session.") && !roles.has(name);

/** A query's snapshots, to which any of its selectors can be put. */
export interface Pinned {
  names: Names;
  /** `rules` define the sessions that selectors such as `session.length` test. */
  scans(selectors: readonly Selector[], rules?: SessionRules): Promise<SnapshotScan[]>;
}

export async function pinQuery(query: Query): Promise<Pinned> {
  const { catalogs, asOf, includeInvalid, maxSamples } = query;
  const snapshots = await Promise.all(catalogs.map((catalog) => catalog.snapshot(asOf)));
  const names = namesIn(snapshots.flatMap((snapshot) => snapshot.parts));
  const showsObservations = query.selectors.some(namesObservations);

  const pin = (products: Condition): Pinned => ({
    names,
    async scans(selectors, rules = {}) {
      const facts = selectors.filter((selector) => isSessionFact(selector, names));
      const others = selectors.filter((selector) => !facts.includes(selector));
      const matches = [await compileSelectors(others, names), products];
      if (facts.length > 0) {
        const { inMatchingSessions } = await import("./sessions/facts.js");
        matches.push(await inMatchingSessions(pin(true), { facts, others }, rules));
      }
      const where = allOf([showsObservations || not(present("condition")), ...matches]);
      return snapshots.map((snapshot, i) => ({
        store: catalogs[i]!.store,
        snapshot,
        parts: snapshot.parts,
        retractions: snapshot.retractions,
        where: allOf([visibleRows(snapshot, includeInvalid), where]),
      }));
    },
  });

  if (maxSamples === undefined) return pin(true);
  const { inChosenProducts } = await import("./sessions/resolution.js");
  return pin(await inChosenProducts(pin(true), query.selectors, maxSamples));
}

export async function resolveQuery(query: Query): Promise<Resolved> {
  const { selectors, limit } = query;
  const { names, scans } = await pinQuery(query);
  const selected = selectors.flatMap((selector) =>
    isSessionFact(selector, names) ? [] : [selector.name],
  );
  return { scans: await scans(selectors), names, selected, limit };
}

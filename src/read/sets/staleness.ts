/** Which sets are stale, and why. See "Staleness" in spec/sets.md. */
import type { SetRecord } from "../../catalog/checkpoints/ledger.js";
import { productNamed } from "../../catalog/features/products.js";
import type { LostSource } from "../../catalog/features/sets.js";
import type { InputSource } from "../../catalog/sets/definition.js";
import { reachableFrom, type Sets } from "../../catalog/sets/lineage.js";
import type { Snapshot } from "../../catalog/snapshot.js";
import type { Store } from "../../store/store.js";
import { type Correction, correctionsSince } from "../listings/corrections.js";
import { findFingerprints, locateInputs } from "./input-sources.js";

export interface Staleness {
  /** Its own input sources that have been rewritten or removed. */
  sources: InputSource[];
  /** The latest sources that its input sets have lost since it was created. */
  lost: (LostSource & { set: string })[];
  corrections: Correction[];
  /** The sets that it was made from which have lost a source, or are stale themselves. */
  inputs: string[];
}

/** The sources that each set has lost, but for those that it has found again under other names. */
async function lossesBySet(store: Store, snapshot: Snapshot): Promise<Map<string, LostSource[]>> {
  const losses = snapshot.featureState?.set_contents ?? [];
  const wanted = losses.flatMap(({ sources }) => sources.flatMap((each) => each.fingerprint ?? []));
  const holders = await findFingerprints(store, snapshot, wanted);
  return new Map(
    losses.map(({ name, sources }) => [
      name,
      sources.filter(({ fingerprint }) => !holders.get(fingerprint!)?.includes(name)),
    ]),
  );
}

/** Has an entry for each set that is stale. `outdatedProducts` are those that have outdated windows. */
export async function staleSets(
  store: Store,
  snapshot: Snapshot,
  sets: Sets,
  outdatedProducts: readonly string[] = [],
): Promise<Map<string, Staleness>> {
  // A product is judged window by window, and is current again once those are made again.
  const all = [...sets.values()].filter(({ name }) => !productNamed(snapshot, name));
  const located = await locateInputs(
    store,
    snapshot,
    all.flatMap(({ sources }) => sources),
  );
  const losses = await lossesBySet(store, snapshot);
  const holdersOf = ({ sources }: SetRecord) =>
    new Set(sources.flatMap((each) => located.get(each) ?? []));

  const own = new Map(
    all.map((set) => {
      // A set that names its sources was made from them, not from all of the sets that hold them.
      const holders = holdersOf(set);
      const lost = set.inputs
        .filter((input) => !holders.has(input))
        .flatMap((input) => (losses.get(input) ?? []).map((each) => ({ ...each, set: input })))
        .filter(({ version }) => version > set.created.version);
      const sources = set.sources.filter((source) => !located.has(source));
      return [set.name, { sources, lost, corrections: correctionsSince(snapshot, set.name) }];
    }),
  );
  const inputsOf = (set: SetRecord) =>
    own.has(set.name) ? [...new Set([...set.inputs, ...holdersOf(set)])] : [];
  const changed = [...own].filter(([, why]) => Object.values(why).some(({ length }) => length > 0));
  const stale = reachableFrom(
    [...changed.map(([name]) => name), ...outdatedProducts],
    sets,
    inputsOf,
  );
  return new Map(
    [...stale].map((name) => {
      const why = own.get(name) ?? { sources: [], lost: [], corrections: [] };
      const inputs = inputsOf(sets.get(name)!).filter(
        (input) =>
          input !== name && (stale.has(input) || why.lost.some(({ set }) => set === input)),
      );
      return [name, { ...why, inputs }];
    }),
  );
}

/** Sets that take every matching source, now and later. See "Matching sets" in spec/sets.md. */
import type { Catalog } from "../../catalog/catalog.js";
import type { Change } from "../../catalog/commit.js";
import { countRuleChanges } from "../../catalog/features/corrections.js";
import { applyFeatureChanges } from "../../catalog/features/index.js";
import type { Snapshot } from "../../catalog/snapshot.js";
import { firstOnly } from "../../corrections/apply.js";
import type { PartEntry } from "../../encode/summary.js";
import type { LiveRows } from "../../engine/relation.js";
import { partRewriter } from "../rewrites.js";
import { joiningByMatch, joiningEdit, partsToJoin } from "./members.js";

/** Puts matching sources in their sets, for each attempt at one commit. */
export class SetFiller {
  readonly #catalog: Catalog;
  readonly #rewrite: ReturnType<typeof partRewriter>;
  readonly #warn: (message: string) => void;

  constructor(catalog: Catalog) {
    this.#catalog = catalog;
    this.#rewrite = partRewriter(catalog);
    this.#warn = firstOnly(catalog.runtime.warn);
  }

  /** The parts, with those replaced in which a source joins one of the snapshot's sets. */
  async fill(snapshot: Snapshot, rows: LiveRows): Promise<PartEntry[]> {
    // Nothing can be added to an invalid set, so it takes no more.
    const sets = (snapshot.featureState?.matching_sets ?? []).filter(
      ({ name }) => !snapshot.invalidSets.has(name),
    );
    const joinings = await joiningByMatch(this.#catalog.store, rows, sets);
    const { removed, added } = await this.#rewrite(
      { ...snapshot, retractions: rows.retractions },
      {
        parts: partsToJoin(joinings),
        conditions: JSON.stringify([countRuleChanges(snapshot), sets.map(({ name }) => name)]),
        edit: joiningEdit(snapshot, joinings, this.#warn),
      },
    );
    const replaced = new Set(removed.map(({ file }) => file));
    return [...rows.parts.filter(({ file }) => !replaced.has(file)), ...added];
  }

  /** For a change after which indexed rows may match: the same change, with the sets filled too. */
  async after(snapshot: Snapshot, change: Change): Promise<Change> {
    const { featureChanges, addParts = [], removeParts = [] } = change;
    const featureState = applyFeatureChanges(snapshot.featureState, {
      ...snapshot,
      featureChanges,
    });
    if (!featureState?.matching_sets) return change;
    const [removed, before] = [new Set(removeParts), new Set(snapshot.parts)];
    const parts = [...snapshot.parts.filter(({ file }) => !removed.has(file)), ...addParts];
    const filled = new Set(await this.fill({ ...snapshot, featureState }, { ...snapshot, parts }));
    return {
      ...change,
      addParts: [...filled].filter((part) => !before.has(part)),
      removeParts: snapshot.parts.filter((part) => !filled.has(part)).map(({ file }) => file),
    };
  }
}

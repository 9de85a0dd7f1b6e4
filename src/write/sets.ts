import type { Catalog } from "../catalog/catalog.js";
import type { SetRecord } from "../catalog/checkpoints/ledger.js";
import type { Change } from "../catalog/commit.js";
import { productNamed } from "../catalog/features/products.js";
import type { MatchingSet } from "../catalog/features/sets.js";
import { storeTime } from "../catalog/log/probe.js";
import { checkName } from "../catalog/names.js";
import type { Analyser, SetDefinition, SourceName } from "../catalog/sets/definition.js";
import { reachableFrom, type Sets } from "../catalog/sets/lineage.js";
import { findSet } from "../catalog/sets/lookup.js";
import type { Snapshot } from "../catalog/snapshot.js";
import { invalidInput } from "../errors.js";
import { formatTime } from "../model/time.js";
import type { Selectors } from "../read/selectors/typed.js";
import { findSources, identify, locateInputs, pinSources } from "../read/sets/input-sources.js";
import { counted, quoted } from "../wording.js";

export interface NewSet {
  name: string;
  analyser?: Analyser;
  /** The sets that it derives from. */
  inputs?: readonly string[];
  /** The sources that it derives from. The sets that hold their patches become inputs too. */
  sources?: readonly SourceName[];
  /** It takes every source with a matching patch, now and later, unless the source has a set. */
  matching?: readonly Selectors[];
}

const MAX_SOURCES = 100_000;
const MAX_NOTE_LENGTH = 65_536;

export async function createSet(catalog: Catalog, set: NewSet): Promise<SetRecord> {
  return (await createSets(catalog, [set]))[0]!;
}

/** Creates them all in one commit. A set may derive from those before it in the list. */
export async function createSets(
  catalog: Catalog,
  newSets: readonly NewSet[],
): Promise<SetRecord[]> {
  for (const set of newSets) checkNewSet(set);
  const sourceNames = newSets.flatMap((set) => set.sources ?? []);
  if (sourceNames.length > MAX_SOURCES) {
    throw invalidInput(
      `At most ${counted(MAX_SOURCES, "input source")} can be recorded at once. ` +
        "Put them in a set, and derive from that.",
    );
  }
  const start = await catalog.snapshot();
  // As they are now: one that is replaced while we race to commit should leave the set stale.
  const live = await findSources(catalog.store, start, sourceNames);
  const pinned = newSets.map(({ sources = [] }) => pinSources(live, sources));
  const matching = await matchingOf(catalog, start, newSets);
  const filler = matching.length > 0 && new (await import("./sets/matching.js")).SetFiller(catalog);
  let definitions: SetDefinition[] = [];

  const { version, timeNs } = await catalog.commit(async (snapshot) => {
    const { sets } = await catalog.ledger(snapshot);
    // A source may have joined a set since the first attempt.
    const holders = await locateInputs(catalog.store, snapshot, pinned.flat());
    definitions = newSets.map(({ name, analyser, inputs = [] }, at) => {
      const sources = pinned[at]!;
      const holding = sources.flatMap(
        (each) => holders.get(each) ?? live.get(identify(each))!.sets,
      );
      return { name, analyser, inputs: [...new Set([...inputs, ...holding.sort()])], sources };
    });
    const added = new Set<string>();
    for (const { name, inputs } of definitions) {
      if (sets.has(name) || added.has(name)) {
        throw invalidInput(`The set ${quoted(name)} exists already. Choose another name.`);
      }
      for (const input of inputs) if (!added.has(input)) checkValidSet(sets, input);
      added.add(name);
    }
    if (added.size === 0) return undefined;
    const change: Change = {
      operation: "create-set",
      createSets: definitions,
      features: pinned.flat().some(({ content }) => content) ? ["set_contents"] : [],
    };
    if (!filler) return change;
    return filler.after(snapshot, { ...change, featureChanges: { matching_sets: matching } });
  }, start);
  return definitions.map((set) => ({ ...set, created: { version, timeNs } }));
}

async function matchingOf(catalog: Catalog, snapshot: Snapshot, newSets: readonly NewSet[]) {
  const sets: MatchingSet[] = [];
  for (const { name, matching } of newSets) {
    if (matching === undefined) continue;
    const { lastingSelectors } = await import("../corrections/rule.js");
    const { toSelectors } = await import("../read/selectors/typed.js");
    const given = toSelectors([matching].flat());
    sets.push({
      name,
      selectors: await lastingSelectors("A set", given, snapshot, catalog.runtime.now()),
    });
  }
  return sets;
}

/** The set, then all that derive from it: by their inputs, or by sources that have joined one since. */
async function withDescendants(catalog: Catalog, snapshot: Snapshot, sets: Sets, name: string) {
  const valid = [...sets.values()].filter(({ invalidated }) => !invalidated);
  const holders = await locateInputs(
    catalog.store,
    snapshot,
    valid.flatMap(({ sources }) => sources),
  );
  const reached = reachableFrom([name], sets, (set) => [
    ...set.inputs,
    ...set.sources.flatMap((source) => holders.get(source) ?? []),
    ...(productNamed(snapshot, set.name)?.inputs ?? []),
  ]);
  return [name, ...[...sets.keys()].filter((other) => other !== name && reached.has(other))];
}

/**
 * Marks a set and all that derives from it, in one commit. `invalidated` leaves out the sets that
 * were invalid already, which keep their first time.
 */
export async function invalidateSet(
  catalog: Catalog,
  name: string,
  { reason, dryRun = false }: { reason?: string; dryRun?: boolean } = {},
): Promise<{ version: number; invalidated: string[] }> {
  checkNote("The reason", reason);
  let invalidated: string[] = [];
  const { version } = await catalog.commit(async (snapshot) => {
    const { sets } = await catalog.ledger(snapshot);
    findSet(sets, name);
    invalidated = (await withDescendants(catalog, snapshot, sets, name)).filter(
      (set) => !snapshot.invalidSets.has(set),
    );
    if (dryRun || invalidated.length === 0) return undefined;
    // A slow clock would otherwise change what `--as-of` a time in the past returns.
    const notBeforeNs = await storeTime(catalog.store, catalog.runtime);
    return { operation: "invalidate-set", invalidateSets: invalidated, reason, notBeforeNs };
  });
  return { version, invalidated };
}

export function checkValidSet(sets: Sets, name: string): void {
  const { invalidated } = findSet(sets, name);
  if (!invalidated) return;
  throw invalidInput(
    `The set ${quoted(name)} has been invalid since ${formatTime(invalidated.timeNs)}, so nothing ` +
      "can be added to it or derived from it. Create a new set.",
  );
}

function checkNewSet({ name, analyser }: NewSet): void {
  checkName("a set's name", name);
  if (!analyser) return;
  checkName("an analyser's name", analyser.name);
  if (analyser.version !== undefined) checkName("an analyser's version", analyser.version);
  let parameters: string | undefined;
  try {
    parameters = JSON.stringify(analyser.parameters);
  } catch {
    throw invalidInput(`The parameters of the set ${quoted(name)} must be plain JSON values.`);
  }
  checkNote("The parameters", parameters);
}

export function checkNote(what: string, note = ""): void {
  if (typeof note === "string" && note.length <= MAX_NOTE_LENGTH && note.isWellFormed()) return;
  throw invalidInput(`${what} must be text of at most ${counted(MAX_NOTE_LENGTH, "character")}.`);
}

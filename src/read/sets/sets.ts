/** Sets as plain data: status, counts and lineage. */

import type { AsOf } from "../../catalog/as-of.js";
import type { Catalog } from "../../catalog/catalog.js";
import type { SetRecord } from "../../catalog/checkpoints/ledger.js";
import { productNamed, productsOf } from "../../catalog/features/products.js";
import { outputsOf, reachableFrom, type Sets } from "../../catalog/sets/lineage.js";
import { findSet, setsAsOf } from "../../catalog/sets/lookup.js";
import { isRetained, type Snapshot } from "../../catalog/snapshot.js";
import { queryRows } from "../../engine/duckdb.js";
import { allOf, present } from "../../engine/predicate.js";
import { relationSql } from "../../engine/relation.js";
import { SQL } from "../../engine/sql.js";
import { invalidInput } from "../../errors.js";
import type { Nanoseconds } from "../../model/record.js";
import type { Correction } from "../listings/corrections.js";
import { IS_PATCH } from "../query.js";
import { staleSets } from "./staleness.js";

/** A stale set is still read, but something that it was made from has changed since. */
export type SetStatus = "valid" | "stale" | "invalid";

/** For a snapshot that vacuum has removed, the fields that depend on rows are unknown, and so null. */
export interface SetInfo {
  name: string;
  status: SetStatus;
  /** Does not count observations. */
  patches: number | null;
  observations: number | null;
  analyser: string | null;
  analyser_version: string | null;
  parameters: unknown;
  /** The sets that it derives from directly, and those that derive directly from it. */
  inputs: string[];
  outputs: string[];
  /** The selectors by which it takes sources, if it does. */
  matching: string[] | null;
  input_sources: number;
  /** The sets that it was made from which have lost a source since, or are stale themselves. */
  stale_inputs: string[] | null;
  stale_sources: number | null;
  /** The corrections that have changed its inputs, or whose revert has. */
  stale_corrections: number[] | null;
  /** For a derived product, which is stale while it has any. */
  outdated_windows: number | null;
  created: Nanoseconds;
  created_version: number;
  invalidated: Nanoseconds | null;
  invalidated_version: number | null;
  /** The set that the user invalidated: this one, or one that it derives from. */
  cause: string | null;
  reason: string | null;
}

export interface SetDetail extends SetInfo {
  /** Its input sources. */
  sources: { base_uri: string | null; source_path: string; stale: boolean | null }[];
  /** The latest sources that were rewritten in its input sets, or taken out of them. */
  lost_sources: { set: string; base_uri: string | null; source_path: string; version: number }[];
  /** Those of `stale_corrections`. */
  corrections: Correction[];
  /** All that it derives from, and all that derives from it, each in order of creation. */
  ancestors: SetInfo[];
  descendants: SetInfo[];
}

export interface SetOptions {
  /** Any version, time or tag, even one whose snapshot vacuum has removed. */
  asOf?: AsOf | undefined;
}

/** Counts the outdated windows of each product that has any. Only a higher layer can. */
type FindOutdated = (catalog: Catalog, snapshot: Snapshot) => Promise<ReadonlyMap<string, number>>;

/** Every set, valid or not, in order of creation. */
export async function listSets(
  catalog: Catalog,
  { asOf }: SetOptions = {},
  findOutdated?: FindOutdated,
): Promise<SetInfo[]> {
  const { sets, snapshot, latest } = await setsAndRows(catalog, asOf);
  const contents = snapshot && (await readContents(catalog, snapshot, sets, findOutdated));
  return [...sets.values()].map(describer(sets, latest, contents));
}

/** One set, with its lineage to `depth` steps each way; by default all of it. */
export async function describeSet(
  catalog: Catalog,
  name: string,
  { asOf, depth = Infinity }: SetOptions & { depth?: number | undefined } = {},
  findOutdated?: FindOutdated,
): Promise<SetDetail> {
  if (!(depth >= 0)) throw invalidInput(`The depth must be 0 or more, not ${depth}.`);
  const { sets, snapshot, latest } = await setsAndRows(catalog, asOf);
  const set = findSet(sets, name);
  const outputs = outputsOf(sets);
  const kin = (next: (name: string) => readonly string[]) => {
    const reached = reachable(name, next, depth);
    return [...sets.values()].filter((other) => other !== set && reached.has(other.name));
  };
  const ancestors = kin((name) => sets.get(name)!.inputs);
  const descendants = kin((name) => outputs.get(name)!);

  const contents = snapshot && (await readContents(catalog, snapshot, sets, findOutdated));
  const describe = describer(sets, latest, contents);
  const why = contents?.stale.get(name);
  const stale = contents && new Set(why?.sources);
  return {
    ...describe(set),
    sources: set.sources.map((source) => ({
      base_uri: source.baseUri ?? null,
      source_path: source.sourcePath,
      stale: stale?.has(source) ?? null,
    })),
    lost_sources: (why?.lost ?? []).map(({ set, baseUri, sourcePath, version }) => ({
      set,
      base_uri: baseUri ?? null,
      source_path: sourcePath,
      version,
    })),
    corrections: why?.corrections ?? [],
    ancestors: ancestors.map(describe),
    descendants: descendants.map(describe),
  };
}

/** Each set that is at most `depth` steps from the start, with its distance. */
function reachable(start: string, next: (name: string) => readonly string[], depth: number) {
  const distances = new Map([[start, 0]]);
  // Iterating a map also visits the entries that are added meanwhile, so the map serves as a queue.
  for (const [name, distance] of distances) {
    if (distance >= depth) break;
    for (const other of next(name)) if (!distances.has(other)) distances.set(other, distance + 1);
  }
  return distances;
}

async function setsAndRows(catalog: Catalog, asOf: AsOf | undefined) {
  const { sets, version, latest } = await setsAsOf(catalog, asOf);
  if (!isRetained(version, latest)) return { sets, latest, snapshot: undefined };
  const snapshot = version === latest.version ? latest : await catalog.snapshot(version);
  return { sets: withRecipes(sets, snapshot), latest, snapshot };
}

/** A set's record never changes, but a product's function and inputs do. */
function withRecipes(sets: Sets, snapshot: Snapshot): Sets {
  const current = new Map(sets);
  for (const { name, recipe, inputs } of productsOf(snapshot)) {
    const { function: analyser, version, parameters } = recipe;
    const offspring = new Set(reachableFrom([name], current, (set) => set.inputs));
    current.set(name, {
      ...findSet(sets, name),
      analyser: { name: analyser, version, parameters: JSON.parse(parameters) },
      inputs: inputs.filter((input) => !offspring.has(input)),
    });
  }
  return current;
}

type Contents = Awaited<ReturnType<typeof readContents>>;

/** The counts and staleness, which the log does not hold. */
async function readContents(
  catalog: Catalog,
  snapshot: Snapshot,
  sets: Sets,
  findOutdated?: FindOutdated,
) {
  const { store } = catalog;
  const outdated = (await findOutdated?.(catalog, snapshot)) ?? new Map<string, number>();
  const where = allOf([present("set"), IS_PATCH]);
  const rows = await queryRows<{ name: string; patches: bigint; observations: bigint }>(
    store,
    SQL`SELECT "set" AS name, count(*) - count(condition) AS patches, count(condition) AS observations
     FROM (${relationSql(store, snapshot, { columns: ["set", "condition"], where })}) GROUP BY ALL`,
  );
  return {
    counts: new Map(rows.map((row) => [row.name, row])),
    stale: await staleSets(store, snapshot, sets, [...outdated.keys()]),
    outdated,
  };
}

function describer(
  sets: Sets,
  latest: Snapshot,
  contents: Contents | undefined,
): (set: SetRecord) => SetInfo {
  const outputs = outputsOf(sets);
  const matching = new Map(latest.featureState?.matching_sets?.map((set) => [set.name, set]));
  const ifKnown = (count: number | bigint = 0) => (contents ? Number(count) : null);
  return ({ name, analyser, inputs, sources, created, invalidated }) => ({
    name,
    status: invalidated ? "invalid" : contents?.stale.has(name) ? "stale" : "valid",
    patches: ifKnown(contents?.counts.get(name)?.patches),
    observations: ifKnown(contents?.counts.get(name)?.observations),
    analyser: analyser?.name ?? null,
    analyser_version: analyser?.version ?? null,
    parameters: analyser?.parameters ?? null,
    inputs: [...inputs],
    outputs: outputs.get(name)!,
    matching: matching.get(name)?.selectors.slice() ?? null,
    input_sources: sources.length,
    stale_inputs: contents ? (contents.stale.get(name)?.inputs ?? []) : null,
    stale_sources: ifKnown(contents?.stale.get(name)?.sources.length),
    stale_corrections: contents
      ? (contents.stale.get(name)?.corrections ?? []).map(({ id }) => id)
      : null,
    outdated_windows: productNamed(latest, name) ? ifKnown(contents?.outdated.get(name)) : null,
    created: created.timeNs,
    created_version: created.version,
    invalidated: invalidated?.timeNs ?? null,
    invalidated_version: invalidated?.version ?? null,
    cause: invalidated?.cause ?? null,
    reason: invalidated?.reason ?? null,
  });
}

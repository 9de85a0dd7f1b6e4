/** Lets the appends that are waiting on one catalog go into one commit. See "Shared commits" in spec/log.md. */
import { AsyncResource } from "node:async_hooks";
import type { Catalog, Proposer } from "../catalog/catalog.js";
import { type Change, keysOf } from "../catalog/commit.js";
import type { Snapshot } from "../catalog/snapshot.js";
import { overlapping } from "../encode/paths.js";

interface Append {
  propose: Proposer;
  start: Snapshot;
  settle(result: Snapshot | Promise<Snapshot>): void;
}

/** Keeps a shared commit far below the size that one may have. */
const MOST_PARTS = 256;

/** For each catalog, the appends whose turn has not yet come. */
const waiting = new WeakMap<Catalog, Append[]>();

/** As `catalog.commitToOutline`, for a proposer that adds rows, and retracts only the sources of those rows. */
export function commitAppend(
  catalog: Catalog,
  propose: Proposer,
  start: Snapshot,
): Promise<Snapshot> {
  return new Promise((settle) => {
    // Bind it to the caller's context, so that cancelling one append cannot interrupt another in
    // the same commit.
    const append = { propose: AsyncResource.bind(propose), start, settle };
    const group = waiting.get(catalog);
    if (group) group.push(append);
    else commitGroup(catalog, [append]);
  });
}

function commitGroup(catalog: Catalog, group: Append[]): void {
  waiting.set(catalog, group);
  const sharing = new Set<Append>();
  function close(): void {
    if (waiting.get(catalog) !== group) return;
    waiting.delete(catalog);
    for (const append of group) sharing.add(append);
  }
  const result = catalog.commitToOutline((snapshot) => {
    close();
    return proposeTogether(catalog, snapshot, sharing);
  });
  const finish = () => {
    close();
    for (const { settle } of sharing) settle(result);
  };
  result.then(finish, finish);
}

/** Takes out of `sharing` those that have nothing to commit, and those that must go alone. */
async function proposeTogether(catalog: Catalog, snapshot: Snapshot, sharing: Set<Append>) {
  let together: Change | undefined;
  for (const append of sharing) {
    const { propose, start, settle } = append;
    const ask = async () => {
      catalog.checkSameIndex(start);
      return propose(snapshot);
    };
    if (sharing.size === 1) return ask();
    // Retry a failing append by itself, so that its error cannot fail the others.
    const change = await ask().catch(() => "failed" as const);
    const next = change !== "failed" && change && joined(together, change);
    if (next) together = next;
    else {
      sharing.delete(append);
      settle(change ? catalog.commitToOutline(propose, start) : snapshot);
    }
  }
  return together;
}

/** One change that does what the two would in turn; undefined if either might depend on the other. */
function joined(first: Change | undefined, second: Change): Change | undefined {
  if (!first) return second;
  const both = [first, second];
  const keys = both.flatMap(keysOf);
  const addParts = both.flatMap((change) => change.addParts ?? []);
  const areIndependent =
    both.every(({ createSets, archiveRoot }) => !createSets?.length && archiveRoot === undefined) &&
    // Each retraction records which runs remain in the parts that it affects. Two in one commit
    // would make each other's record wrong.
    both.some(({ addRetractions }) => !addRetractions?.length) &&
    overlapping(first.addParts ?? [], second.addParts ?? []).length === 0 &&
    new Set(keys).size === keys.length;
  if (!areIndependent || addParts.length > MOST_PARTS) return undefined;
  const total = (name: keyof NonNullable<Change["counts"]>) =>
    (first.counts?.[name] ?? 0) + (second.counts?.[name] ?? 0);
  return {
    operation: first.operation,
    key: keys[0],
    moreKeys: keys.length > 1 ? keys.slice(1) : undefined,
    features: [
      ...both.flatMap((change) => change.features ?? []),
      ...(keys.length > 1 ? (["shared_commits"] as const) : []),
    ],
    counts: { patches: total("patches"), replaced: total("replaced"), removed: total("removed") },
    // Only an append that retracts has any.
    featureChanges: first.featureChanges ?? second.featureChanges,
    addParts,
    addRetractions: both.flatMap((change) => change.addRetractions ?? []),
  };
}

/** Finds streams, and joins those that only a set divides. See "Sets" in docs/sessions.md. */
import { groupBy } from "../../model/group-by.js";
import type { Span } from "../../model/interval.js";
import type { SnapshotParts } from "../../read/query.js";
import type { Run } from "../runs/run-list.js";
import { foldRuns } from "../runs/runs.js";
import {
  type FindOptions,
  type FoundStream,
  type FoundStreams,
  findStreamsBySet,
  inStreams,
  joinStreams,
} from "../streams/find-streams.js";
import type { Stream } from "../streams/streams.js";
import { findNeighbours } from "./side-by-side.js";

type Member = FoundStream & Span;

/** The pairs of streams in one family of which one starts a run that continues a run of the other. */
function touchingPairs(families: readonly Member[][], runs: Iterable<Run>): [Stream, Stream][] {
  const openRuns = new Map<Stream, Map<Stream, Run>>();
  for (const family of families) {
    const open = new Map<Stream, Run>();
    for (const { stream } of family) openRuns.set(stream, open);
  }
  const pairs = new Map<string, [Stream, Stream]>();
  for (const run of runs) {
    const open = openRuns.get(run.stream);
    if (!open) continue;
    for (const [other, { joinsUntil }] of open) {
      if (run.start > joinsUntil) open.delete(other);
      else if (other !== run.stream) pairs.set(`${other.id} ${run.stream.id}`, [other, run.stream]);
    }
    const own = open.get(run.stream);
    if (!own || own.joinsUntil < run.joinsUntil) open.set(run.stream, run);
  }
  return [...pairs.values()];
}

/** Ranks streams by the age of their sets. Data in no set come first. */
async function rankBySet(all: readonly SnapshotParts[]): Promise<(stream: Stream) => number> {
  const sets = await Promise.all(all.map((index) => index.sets()));
  const names = new Set(sets.flatMap((each) => [...each.keys()]));
  const ranks = new Map<unknown, number>([...names].map((name, rank) => [name, rank]));
  return ({ attrs }) => ranks.get(attrs.set) ?? -1;
}

export async function findStreams(
  all: readonly SnapshotParts[],
  options: FindOptions,
): Promise<FoundStreams> {
  const found = await findStreamsBySet(all, options);
  if (found.axis.kind !== "time" || options.by !== undefined) return found;
  const families = groupBy(found.streams as Member[], ({ family }) => String(family)).filter(
    ({ length }) => length > 1,
  );
  if (families.length === 0) return found;

  const streams = families.flat();
  const ownPatches = inStreams(found, streams);
  const runs = await foldRuns({ ...found, streams }, options, { ownPatches });
  const neighbours = findNeighbours(families, runs);
  const isBeside = (a: Stream, b: Stream): boolean => neighbours.get(a)!.beside.includes(b);
  const uncrowded = families.filter(([first]) => !neighbours.get(first!.stream)!.isCrowded);
  const pairs = touchingPairs(uncrowded, runs).filter(([a, b]) => !isBeside(a, b));
  if (pairs.length === 0) return found;

  // Raw data and a copy may both end where a new file starts. The older set is the raw data.
  const rankOf = await rankBySet(all);
  const ranked = pairs
    .map((pair) => ({ pair, ranks: pair.map(rankOf).sort((a, b) => a - b) }))
    .sort(({ ranks: a }, { ranks: b }) => a[0]! - b[0]! || a[1]! - b[1]!);
  const groups = new Map(found.streams.map((member) => [member.stream, [member]]));
  for (const { pair } of ranked) {
    const [these, those] = [groups.get(pair[0])!, groups.get(pair[1])!];
    if (these === those) continue;
    if (these.some((a) => those.some((b) => isBeside(a.stream, b.stream)))) continue;
    these.push(...those);
    for (const { stream } of those) groups.set(stream, these);
  }
  return { ...found, streams: joinStreams([...new Set(groups.values())]) };
}

/** Finds streams, and joins those that only a set divides. See "Sets" in spec/sessions.md. */
import { groupBy } from "../../model/group-by.js";
import type { Span } from "../../model/interval.js";
import type { SnapshotParts } from "../../read/query.js";
import type { Run } from "../runs/run-list.js";
import { type RunsOf, runReader } from "../runs/runs.js";
import {
  type FindOptions,
  type FoundStream,
  type FoundStreams,
  findStreamsBySet,
  joinStreams,
} from "../streams/find-streams.js";
import type { Stream } from "../streams/streams.js";
import { findNeighbours } from "./side-by-side.js";

type Extent = FoundStream & Span;

/** The pairs of streams in one family of which one starts a run that continues a run of the other. */
function touchingPairs(families: readonly Extent[][], runs: Iterable<Run>): [Stream, Stream][] {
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

/** The names of the indexes' sets, oldest first. */
export async function setsByAge(all: readonly SnapshotParts[]): Promise<string[]> {
  const sets = await Promise.all(all.map((index) => index.sets()));
  return [...new Set(sets.flatMap((each) => [...each.keys()]))];
}

export async function findStreams(
  all: readonly SnapshotParts[],
  options: FindOptions,
): Promise<FoundStreams> {
  const relabellings = all
    .flatMap(({ snapshot }) => snapshot.featureState?.rescans ?? [])
    .flatMap((archive) => archive.relabellings);
  const found = await findStreamsBySet(all, { ...options, relabellings });
  if (found.axis.kind !== "time" || options.by !== undefined) return found;
  const streams = await joinAcrossSets(found.streams, runReader(found, options), () =>
    setsByAge(all),
  );
  return { ...found, streams };
}

export async function joinAcrossSets(
  streams: FoundStream[],
  runsOf: RunsOf,
  setNames: () => Promise<string[]>,
): Promise<FoundStream[]> {
  const families = groupBy(streams as Extent[], ({ family }) => String(family)).filter(
    ({ length }) => length > 1,
  );
  if (families.length === 0) return streams;

  const runs = await runsOf(families.flat());
  const neighbours = findNeighbours(families, runs);
  const isBeside = (a: Stream, b: Stream): boolean => neighbours.get(a)!.beside.includes(b);
  const uncrowded = families.filter(([first]) => !neighbours.get(first!.stream)!.isCrowded);
  const pairs = touchingPairs(uncrowded, runs).filter(([a, b]) => !isBeside(a, b));
  if (pairs.length === 0) return streams;

  // Raw data and a copy may both end where a new file starts. The older set is the raw data.
  const ranks = new Map<unknown, number>((await setNames()).map((name, rank) => [name, rank]));
  const rankOf = ({ attrs }: Stream): number => ranks.get(attrs.set) ?? -1;
  const ranked = pairs
    .map((pair) => ({ pair, ranks: pair.map(rankOf).sort((a, b) => a - b) }))
    .sort(({ ranks: a }, { ranks: b }) => a[0]! - b[0]! || a[1]! - b[1]!);
  const groups = new Map(streams.map((one) => [one.stream, [one]]));
  for (const { pair } of ranked) {
    const [these, those] = [groups.get(pair[0])!, groups.get(pair[1])!];
    if (these === those) continue;
    if (these.some((a) => those.some((b) => isBeside(a.stream, b.stream)))) continue;
    these.push(...those);
    for (const { stream } of those) groups.set(stream, these);
  }
  return joinStreams([...new Set(groups.values())]);
}

/** The test for whether a patch starts in one of its own stream's stretches of time. */

import { allOf, anyOf, type Predicate, within } from "../../engine/predicate.js";
import { hullOf, type Span } from "../../model/interval.js";
import { ABSOLUTE_TIME, axisKey } from "../streams/axis.js";
import { type FoundStream, type FoundStreams, inStreams } from "../streams/find-streams.js";
import { groupingKeys } from "../streams/grouping-columns.js";
import { signatureSql } from "../streams/logged-signatures.js";

const START_KEY = axisKey(ABSOLUTE_TIME, "min");

/** More tests side by side than this are slow to plan and to run. */
const BRANCHES = 16;

interface StreamStretches {
  stream: FoundStream;
  /** In order. There is at least one. */
  stretches: readonly Span[];
}

/** A tree, so that a row meets a few tests rather than one for each stretch. */
function startsWithin(stretches: readonly Span[]): Predicate {
  const hull = within(START_KEY, stretches[0]!.start, stretches.at(-1)!.end);
  if (stretches.length === 1) return hull;
  const size = Math.ceil(stretches.length / BRANCHES);
  const branches = Array.from({ length: Math.ceil(stretches.length / size) }, (_, i) =>
    startsWithin(stretches.slice(i * size, (i + 1) * size)),
  );
  return allOf([hull, anyOf(branches)]);
}

/** The time that holds them all, by which parts are pruned. */
function inHull(streams: readonly StreamStretches[]): Predicate {
  const hull = hullOf(streams.flatMap(({ stretches }) => stretches));
  return hull !== undefined && within(START_KEY, hull.start, hull.end);
}

/** One join, in which a row meets only its own stream's stretches. */
function joined(found: FoundStreams, streams: readonly StreamStretches[]): Predicate {
  const rows = streams.flatMap(({ stream, stretches }) =>
    stream.hashes.flatMap((hash) => stretches.map(({ start, end }) => [hash, start, end])),
  );
  const lists = ["hash", "start", "end"].map(
    (name, i) => `unnest('[${rows.map((row) => row[i])}]'::BIGINT[]) AS stretch_${name}`,
  );
  const sql = (column: (key: string) => string): string =>
    `EXISTS (SELECT 1 FROM (SELECT ${lists.join(", ")})
      WHERE stretch_hash = ${signatureSql(found, column)}
        AND ${column(START_KEY)} BETWEEN stretch_start AND stretch_end)`;
  return allOf([
    inHull(streams),
    { op: "sql", key: START_KEY, reads: groupingKeys(found.grouping), sql },
  ]);
}

const isWhole = ({ stream, stretches: [first] }: StreamStretches): boolean =>
  first!.start <= stream.start && first!.end >= stream.end;

/** `byStream` has a list for each stream that was found, by its id. */
export function inStretches(found: FoundStreams, byStream: readonly Span[][]): Predicate {
  const all = found.streams
    .map((stream) => ({ stream, stretches: byStream[stream.stream.id]! }))
    .filter(({ stretches }) => stretches.length > 0);
  const ownTest = ({ stream, stretches }: StreamStretches): Predicate =>
    allOf([startsWithin(stretches), inStreams(found, [stream])]);
  if (all.length <= BRANCHES) return anyOf(all.map(ownTest));

  const whole = all.filter(isWhole);
  const inWhole = inStreams(
    found,
    whole.map(({ stream }) => stream),
  );
  // In a join, a row is tested against every stretch of its stream. So the streams with the most
  // stretches use a tree of tests instead.
  const partial = all
    .filter((each) => !isWhole(each))
    .sort((a, b) => b.stretches.length - a.stretches.length);
  return anyOf([
    allOf([inHull(whole), inWhole]),
    ...partial.slice(0, BRANCHES).map(ownTest),
    joined(found, partial.slice(BRANCHES)),
  ]);
}

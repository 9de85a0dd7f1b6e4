/** Puts streams that follow one another into lines. See "Lines" in docs/sessions.md. */
import { groupBy } from "../../model/group-by.js";
import { byStart, hullOf, type Span } from "../../model/interval.js";
import { compareValues } from "../../model/text-order.js";
import type { Run } from "../runs/run-list.js";
import { changedSettings, productKey } from "../streams/settings.js";
import type { Stream } from "../streams/streams.js";
import {
  findNeighbours,
  type Neighbours,
  restartSlack,
  type StreamExtent,
  stepLength,
} from "./side-by-side.js";

/** One product's recording, through any changes of its settings. */
export interface Line<Member extends StreamExtent = StreamExtent> extends Span {
  /** In order of first sample. */
  members: Member[];
}

/** The products that have several streams. Only their runs bear on the lines. */
export const sharedProducts = <Member extends StreamExtent>(
  streams: readonly Member[],
  by: readonly string[] | undefined,
): Member[][] =>
  groupBy(streams, ({ stream }) => productKey(stream, by)).filter(({ length }) => length > 1);

/** Whether these runs prove each stream a line of its own, whatever the rest of the archive holds. */
export function areAllApart(products: readonly StreamExtent[][], runs: Iterable<Run>): boolean {
  const neighbours = findNeighbours(products, runs);
  return products.every((product) =>
    product.every(({ stream }) => {
      const { certain, isCrowded } = neighbours.get(stream)!;
      return isCrowded || certain === product.length - 1;
    }),
  );
}

interface Growing<Member> {
  members: Member[];
  /**
   * The streams that may not join this line, because they record side by side with one of its
   * streams.
   */
  barred: Set<Stream>;
}

/**
 * How unlikely `next` is to continue `previous`. Compares the number of changed settings, then the
 * rates, then the time between them.
 */
function unlikeness(previous: StreamExtent, next: StreamExtent): (number | bigint)[] {
  const steps = [previous, next].map(({ stream }) => Number(stepLength(stream)) || 1);
  const changes = changedSettings(previous.stream, next.stream).length;
  return [changes, Math.max(...steps) / Math.min(...steps), -previous.end];
}

/** The best continuation of any of the lines by any of the streams. Ties go to the first. */
function bestMatch<Member extends StreamExtent>(
  contenders: readonly Member[],
  lines: readonly Growing<Member>[],
) {
  const matches = contenders.flatMap((member) =>
    lines
      .filter(({ barred }) => !barred.has(member.stream))
      .map((line) => ({ member, line, rank: unlikeness(line.members.at(-1)!, member) })),
  );
  return matches.sort((a, b) =>
    a.rank.reduce<number>((order, value, i) => order || compareValues(value, b.rank[i]!), 0),
  )[0];
}

function linesOfProduct<Member extends StreamExtent>(
  product: readonly Member[],
  neighbours: ReadonlyMap<Stream, Neighbours>,
): Member[][] {
  const besideOf = ({ stream }: Member): Stream[] => neighbours.get(stream)!.beside;
  if (neighbours.get(product[0]!.stream)!.isCrowded) return product.map((member) => [member]);
  const inOrder = product.toSorted(
    (a, b) =>
      byStart(a, b) ||
      compareValues(stepLength(a.stream), stepLength(b.stream)) ||
      compareValues(a.end, b.end),
  );
  const waiting = new Map(inOrder.map(({ stream }, place) => [stream, place]));
  const lines: Growing<Member>[] = [];
  for (const first of inOrder) {
    while (waiting.has(first.stream)) {
      // Raw data and its copies restart at the same time. Match them all at once, so that each
      // continues its own line.
      const rivals = besideOf(first)
        .flatMap((stream) => waiting.get(stream) ?? [])
        .sort((a, b) => a - b)
        .map((place) => inOrder[place]!)
        .filter(({ stream, start }) => start - first.start <= restartSlack(stream, first.stream));
      const match = bestMatch([first, ...rivals], lines);
      const member = match?.member ?? first;
      const line = match?.line ?? { members: [] as Member[], barred: new Set<Stream>() };
      if (!match) lines.push(line);
      line.members.push(member);
      for (const stream of besideOf(member)) line.barred.add(stream);
      waiting.delete(member.stream);
    }
  }
  return lines.map(({ members }) => members.sort(byStart));
}

/**
 * Streams outside `products` are lines of their own. Lines keep the order of their first streams,
 * and the streams are numbered afresh, by line and then in time order.
 */
export function groupIntoLines<Member extends StreamExtent>(
  streams: readonly Member[],
  products: readonly Member[][],
  runs: Iterable<Run>,
): Line<Member>[] {
  const neighbours = findNeighbours(products, runs);
  const shared = products.flatMap((product) => linesOfProduct(product, neighbours));
  const byFirst = new Map(shared.map((members) => [members[0]!, members]));
  const lines = streams.flatMap((member) => {
    const members = neighbours.has(member.stream) ? byFirst.get(member) : [member];
    return members ? [{ members, ...hullOf(members)! }] : [];
  });
  let id = 0;
  for (const [line, { members }] of lines.entries()) {
    for (const { stream } of members) Object.assign(stream, { id: id++, line });
  }
  return lines;
}

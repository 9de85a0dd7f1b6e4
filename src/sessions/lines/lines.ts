/** Puts streams that follow one another into lines. See "Lines" in spec/sessions.md. */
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
export interface Line<Extent extends StreamExtent = StreamExtent> extends Span {
  /** In order of first sample. */
  extents: Extent[];
}

/** The products that have several streams. Only their runs bear on the lines. */
export const sharedProducts = <Extent extends StreamExtent>(
  streams: readonly Extent[],
  by: readonly string[] | undefined,
): Extent[][] =>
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

interface Growing<Extent> {
  extents: Extent[];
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
function bestMatch<Extent extends StreamExtent>(
  contenders: readonly Extent[],
  lines: readonly Growing<Extent>[],
) {
  const matches = contenders.flatMap((one) =>
    lines
      .filter(({ barred }) => !barred.has(one.stream))
      .map((line) => ({ extent: one, line, rank: unlikeness(line.extents.at(-1)!, one) })),
  );
  return matches.sort((a, b) =>
    a.rank.reduce<number>((order, value, i) => order || compareValues(value, b.rank[i]!), 0),
  )[0];
}

function linesOfProduct<Extent extends StreamExtent>(
  product: readonly Extent[],
  neighbours: ReadonlyMap<Stream, Neighbours>,
): Extent[][] {
  const besideOf = ({ stream }: Extent): Stream[] => neighbours.get(stream)!.beside;
  if (neighbours.get(product[0]!.stream)!.isCrowded) return product.map((one) => [one]);
  const inOrder = product.toSorted(
    (a, b) =>
      byStart(a, b) ||
      compareValues(stepLength(a.stream), stepLength(b.stream)) ||
      compareValues(a.end, b.end),
  );
  const waiting = new Map(inOrder.map(({ stream }, place) => [stream, place]));
  const lines: Growing<Extent>[] = [];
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
      const one = match?.extent ?? first;
      const line = match?.line ?? { extents: [] as Extent[], barred: new Set<Stream>() };
      if (!match) lines.push(line);
      line.extents.push(one);
      for (const stream of besideOf(one)) line.barred.add(stream);
      waiting.delete(one.stream);
    }
  }
  return lines.map(({ extents }) => extents.sort(byStart));
}

/**
 * Streams outside `products` are lines of their own. Lines keep the order of their first streams,
 * and the streams are numbered afresh, by line and then in time order.
 */
export function groupIntoLines<Extent extends StreamExtent>(
  streams: readonly Extent[],
  products: readonly Extent[][],
  runs: Iterable<Run>,
): Line<Extent>[] {
  const neighbours = findNeighbours(products, runs);
  const shared = products.flatMap((product) => linesOfProduct(product, neighbours));
  const byFirst = new Map(shared.map((extents) => [extents[0]!, extents]));
  const lines = streams.flatMap((one) => {
    const extents = neighbours.has(one.stream) ? byFirst.get(one) : [one];
    return extents ? [{ extents, ...hullOf(extents)! }] : [];
  });
  let id = 0;
  for (const [line, { extents }] of lines.entries()) {
    for (const { stream } of extents) Object.assign(stream, { id: id++, line });
  }
  return lines;
}

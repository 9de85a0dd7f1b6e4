/** Finds the streams of one product that record at the same time, as raw data and its copies do. */
import { earlier, later, type Span } from "../../model/interval.js";
import { MAX_SIDE_BY_SIDE, RESTART_OVERLAP_NS, RESTART_OVERLAP_STEPS } from "../rules.js";
import type { Run } from "../runs/run-list.js";
import type { Stream } from "../streams/streams.js";

/** A stream, from its first sample to its last plus one step. */
export interface StreamExtent extends Span {
  stream: Stream;
}

export const stepLength = ({ step }: Stream): bigint => BigInt(Math.abs(Number(step)));

/** How far a restart may make two streams overlap, or two copies start apart. */
export const restartSlack = (a: Stream, b: Stream): bigint =>
  later(RESTART_OVERLAP_NS, RESTART_OVERLAP_STEPS * later(stepLength(a), stepLength(b)));

interface Overlap {
  total: bigint;
  longest: bigint;
}

interface Product {
  /** The runs that the sweep is inside. */
  active: StreamExtent[];
  isCrowded: boolean;
}

interface Tally extends StreamExtent {
  product: Product;
  hasLength: boolean;
  recorded: bigint;
  overlaps: Map<Stream, Overlap>;
}

function addOverlap(a: Tally, b: Tally, length: bigint): void {
  const overlap = a.overlaps.get(b.stream) ?? { total: 0n, longest: 0n };
  overlap.total += length;
  overlap.longest = later(overlap.longest, length);
  a.overlaps.set(b.stream, overlap);
  b.overlaps.set(a.stream, overlap);
}

function measureOverlaps(tallies: ReadonlyMap<Stream, Tally>, runs: Iterable<Run>): void {
  for (const { stream, start, end } of runs) {
    if (end > start && tallies.has(stream)) tallies.get(stream)!.hasLength = true;
  }
  for (const run of runs) {
    const { stream, start } = run;
    const tally = tallies.get(stream);
    if (!tally || tally.product.isCrowded) continue;
    // Lone readings never overlap, so their stream counts as recording from its first to its last.
    if (!tally.hasLength && tally.recorded > 0n) continue;
    const end = later(tally.hasLength ? run.end : tally.end, start + 1n);
    const { product } = tally;
    tally.recorded += end - start;
    product.active = product.active.filter((other) => other.end > start);
    for (const other of product.active) {
      addOverlap(tally, tallies.get(other.stream)!, earlier(end, other.end) - start);
    }
    product.isCrowded = product.active.push({ stream, start, end }) > MAX_SIDE_BY_SIDE;
  }
}

export interface Neighbours {
  /** The streams that it runs side by side with. */
  beside: Stream[];
  /**
   * How many of those streams it overlaps for so long that no other data could put them in one
   * line.
   */
  certain: number;
  /** Its product has too many streams at once to match them up. */
  isCrowded: boolean;
}

export function findNeighbours(
  products: readonly (readonly StreamExtent[])[],
  runs: Iterable<Run>,
): Map<Stream, Neighbours> {
  const tallies = new Map<Stream, Tally>();
  for (const extents of products) {
    const product = { active: [], isCrowded: false };
    for (const extent of extents) {
      const measured = { hasLength: false, recorded: 0n, overlaps: new Map() };
      tallies.set(extent.stream, { ...extent, product, ...measured });
    }
  }
  if (tallies.size > 0) measureOverlaps(tallies, runs);
  const neighboursOf = ({ stream, recorded, overlaps, product }: Tally): Neighbours => {
    const neighbours: Neighbours = { beside: [], certain: 0, isCrowded: product.isCrowded };
    for (const [other, { total, longest }] of overlaps) {
      const isLong = longest > restartSlack(stream, other);
      const isMost = 2n * total >= earlier(recorded, tallies.get(other)!.recorded);
      if (isLong || isMost) neighbours.beside.push(other);
      if (isLong) neighbours.certain++;
    }
    return neighbours;
  };
  return new Map([...tallies].map(([stream, tally]) => [stream, neighboursOf(tally)]));
}

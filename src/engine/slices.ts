/** Divides a read in time order into many small sorts, rather than one sort of everything. */

import { boundsOf, schemaOf } from "../encode/schema.js";
import type { PartSummary } from "../encode/summary.js";
import { TIME_MIN_KEY } from "../model/keys.js";
import { compareValues } from "../model/text-order.js";
import { not, type Predicate, present, within } from "./predicate.js";

export interface Slice<Part> {
  parts: Part[];
  /** Picks the slice's rows from those parts. */
  where: Predicate;
}

interface PartSpan<Part> {
  part: Part;
  from: bigint;
  /** Exclusive. */
  to: bigint;
  rows: number;
}

/** A part that overlaps no other for this many rows is read as it is, with no sort. */
const SOLO_ROWS = 16_384;

function spanOf<Part extends PartSummary>(part: Part): PartSpan<Part> | undefined {
  const column = schemaOf(part).get(TIME_MIN_KEY);
  if (!column) return undefined;
  const [from, last] = (boundsOf(part, column) ?? [-(2n ** 63n), 2n ** 63n - 1n]) as bigint[];
  return { part, from: from!, to: last! + 1n, rows: part.counts[column.position]! };
}

/** The times that divide the slices, assuming that each part's rows are spread evenly over its span. */
function sliceBounds(spans: readonly PartSpan<unknown>[], sliceRows: number): bigint[] {
  const edges = spans
    .flatMap((span) => [
      { at: span.from, span },
      { at: span.to, span },
    ])
    .sort((a, b) => compareValues(a.at, b.at));
  const bounds = [edges[0]!.at];
  const open = new Set<PartSpan<unknown>>();
  let gathered = 0;
  const addBound = (at: bigint): void => {
    if (at > bounds.at(-1)!) bounds.push(at);
    gathered = 0;
  };
  edges.forEach(({ at, span }, i) => {
    if (!open.delete(span)) open.add(span);
    const length = (edges[i + 1]?.at ?? at) - at;
    if (length === 0n) return;
    let rows = 0;
    for (const { from, to, rows: all } of open) rows += (all * Number(length)) / Number(to - from);
    const solo = open.size === 1 && rows >= SOLO_ROWS;
    if (solo || gathered + rows > sliceRows) addBound(at);
    const shares = solo ? 1 : Math.ceil(rows / sliceRows);
    for (let share = 1; share < shares; share++)
      addBound(at + (length * BigInt(share)) / BigInt(shares));
    gathered += rows / Math.max(shares, 1);
    if (solo) addBound(at + length);
  });
  addBound(edges.at(-1)!.at);
  return bounds;
}

/** Slices of about `sliceRows` rows, in order. Rows with no absolute time come last, as one. */
export function* timeSlices<Part extends PartSummary>(
  parts: readonly Part[],
  sliceRows: number,
): Generator<Slice<Part>> {
  if (parts.length <= 1) return yield* parts.map((part) => ({ parts: [part], where: true }));
  const all = parts.map(spanOf);
  const spans = all.filter((span) => span !== undefined);
  const bounds = spans.length > 0 ? sliceBounds(spans, sliceRows) : [];
  const waiting = spans.toSorted((a, b) => compareValues(b.from, a.from));
  let inside: PartSpan<Part>[] = [];
  for (const [i, to] of bounds.slice(1).entries()) {
    const from = bounds[i]!;
    inside = inside.filter((span) => span.to > from);
    while (waiting.length > 0 && waiting.at(-1)!.from < to) inside.push(waiting.pop()!);
    const whole = inside.every(
      (span) => span.from >= from && span.to <= to && span.rows === span.part.rows,
    );
    const where = whole || within(TIME_MIN_KEY, from, to - 1n);
    if (inside.length > 0) yield { parts: inside.map((span) => span.part), where };
  }
  const untimed = parts.filter((part, i) => all[i]?.rows !== part.rows);
  if (untimed.length > 0) yield { parts: untimed, where: not(present(TIME_MIN_KEY)) };
}

const MAX_JOINED = 8;

/** Makes one slice of neighbours that take their parts whole, where `mayJoin` allows. */
export function* joinSlices<Part>(
  slices: Iterable<Slice<Part>>,
  mayJoin: (slice: Slice<Part>) => boolean,
): Generator<Slice<Part>> {
  const held: Part[][] = [];
  const joined = (): Slice<Part> => ({ parts: held.splice(0).flat(), where: true });
  for (const slice of slices) {
    if (slice.where === true && mayJoin(slice)) {
      if (held.push(slice.parts) === MAX_JOINED) yield joined();
      continue;
    }
    if (held.length > 0) yield joined();
    yield slice;
  }
  if (held.length > 0) yield joined();
}

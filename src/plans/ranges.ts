/** Ranges of indices. A list of them rises, and its ranges are neither empty nor touching. */

/** Indices `from` up to, but not including, `to`. */
export interface IndexRange {
  from: number;
  to: number;
}

/** By dim, in the order in which the file holds the samples. A dim that is not here is whole. */
export type Ranges = Readonly<Record<string, readonly IndexRange[]>>;

export const lengthOf = (ranges: readonly IndexRange[]): number =>
  ranges.reduce((sum, { from, to }) => sum + to - from, 0);

export const isEmpty = (ranges: Ranges): boolean =>
  Object.values(ranges).some(({ length }) => length === 0);

/** Takes any ranges, in any order. */
export function union(ranges: readonly IndexRange[]): IndexRange[] {
  const joined: IndexRange[] = [];
  for (const { from, to } of ranges.toSorted((a, b) => a.from - b.from)) {
    const last = joined.at(-1);
    if (last && from <= last.to) last.to = Math.max(last.to, to);
    else if (from < to) joined.push({ from, to });
  }
  return joined;
}

export function intersection(a: readonly IndexRange[], b: readonly IndexRange[]): IndexRange[] {
  const shared: IndexRange[] = [];
  for (let i = 0, j = 0; i < a.length && j < b.length; a[i]!.to < b[j]!.to ? i++ : j++) {
    const [from, to] = [Math.max(a[i]!.from, b[j]!.from), Math.min(a[i]!.to, b[j]!.to)];
    if (from < to) shared.push({ from, to });
  }
  return shared;
}

/** The samples that both keep. */
export function bothRanges(a: Ranges, b: Ranges): Ranges {
  const shared = Object.entries(b).map(([dim, own]) => [
    dim,
    Object.hasOwn(a, dim) ? intersection(a[dim]!, own) : own,
  ]);
  return { ...a, ...Object.fromEntries(shared) };
}

/** Numbers the indices in `ranges` from 0, and keeps those whose numbers are in `kept`. */
export function sliceOf(ranges: readonly IndexRange[], kept: IndexRange): IndexRange[] {
  let passed = 0;
  return ranges.flatMap(({ from, to }) => {
    const shift = from - passed;
    passed += to - from;
    return intersection([{ from, to }], [{ from: kept.from + shift, to: kept.to + shift }]);
  });
}

/** The same samples, counted from the other end of all `count`. */
export const reversed = (ranges: readonly IndexRange[], count: number): IndexRange[] =>
  ranges.map(({ from, to }) => ({ from: count - to, to: count - from })).reverse();

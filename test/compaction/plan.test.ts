import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { chooseParts, firstStep } from "../../src/compaction/compact/choose-parts.js";
import type { PartSummary } from "../../src/encode/summary.js";
import { TIME_MIN_KEY } from "../../src/model/keys.js";
import { PART_ROWS } from "../../src/model/limits.js";

const columns = ["indexed_ns", TIME_MIN_KEY].map((name) => ({ name, type: "sh.time.0" }));

/** A part that holds batches `first` to `last`, whose rows start at those times too. */
function part(rows: number, first: number, last = first): PartSummary {
  const [min, max] = [first, last].map((bound) => columns.map(() => String(bound)));
  return { rows, columns, counts: [rows, rows], min: min!, max: max!, paths: [] };
}

const rowsIn = (parts: PartSummary[]) => parts.reduce((sum, { rows }) => sum + rows, 0);

/** Carries out the plans on numbers alone. */
function trickle(sizes: number[], compactEvery: number) {
  let parts: PartSummary[] = [];
  let written = 0;
  let mostParts = 0;
  sizes.forEach((size, batch) => {
    parts.push(part(size, batch));
    written += size;
    if ((batch + 1) % compactEvery > 0) return;
    for (const group of chooseParts(parts).groups) {
      parts = parts.filter((other) => !group.includes(other));
      written += rowsIn(group);
      for (let left = rowsIn(group); left > 0; left -= PART_ROWS) {
        parts.push(part(Math.min(left, PART_ROWS), -1, batch));
      }
    }
    mostParts = Math.max(mostParts, parts.length);
  });
  return { amplification: written / sizes.reduce((sum, size) => sum + size), mostParts };
}

describe.each([1, 2, 3, 5, 10, 100])("2,000 appends, compacted after every %i", (compactEvery) => {
  test.each([1, 10, 100, 1000])("of %i rows each write the rows at most 6 times", (size) => {
    const { amplification, mostParts } = trickle(Array(2000).fill(size), compactEvery);
    expect(amplification).toBeLessThanOrEqual(6);
    expect(mostParts).toBeLessThanOrEqual(20 + (2000 * size) / PART_ROWS);
  });

  test("of uneven sizes do too", () => {
    const sizes = fc.array(fc.integer({ min: 1, max: 40 }), { minLength: 2000, maxLength: 2000 });
    const isCheap = (some: number[]) => trickle(some, compactEvery).amplification <= 6;
    fc.assert(fc.property(fc.noShrink(sizes), isCheap), { numRuns: 10 });
  });
});

test("two new parts of any small size are merged, and an old larger one is left", () => {
  const parts = [part(5000, 0, 9), part(300, 10), part(1, 11)];
  expect(chooseParts(parts).groups).toEqual([parts.slice(1)]);
});

test("a part that is at least half full is never merged for its size", () => {
  const wide = { ...part(20_000, 0), full: true as const };
  const parts = [wide, { ...wide }, part(PART_ROWS / 2, 1), part(PART_ROWS - 1, 2), part(1, 3)];
  expect(chooseParts(parts).groups).toEqual([]);
});

test("a large part that loses rows is rewritten alone, and one that loses all is dropped", () => {
  const [dented, gone, whole] = [0, 1, 2].map((batch) => part(PART_ROWS, batch));
  const cancelled = new Map([
    [dented!, 2000],
    [gone!, PART_ROWS],
  ]);
  expect(chooseParts([dented!, gone!, whole!, part(1, 3)], { cancelled })).toEqual({
    spared: [],
    groups: [[dented]],
    emptied: [gone],
  });
});

test("a full plan merges what overlaps or is small, and keeps large parts that only touch", () => {
  const large = (first: number, last: number) => part(PART_ROWS, first, last);
  const [a, b, c, d, e] = [large(0, 9), large(9, 19), large(20, 29), part(5, 25), part(5, 30)];
  const plan = chooseParts([e, part(5, 50), c, large(40, 49), a, d, b], { full: true });
  expect(plan.groups).toEqual([[c, d, e]]);
});

test("only so many cancelled rows are left in large parts", () => {
  const parts = Array.from({ length: 20 }, (_, i) => part(PART_ROWS, i));
  const cancelled = new Map(parts.map((one, i) => [one, i === 0 ? 1400 : 1000 + i]));
  const { spared, groups } = chooseParts(parts, { cancelled });
  expect(spared).toEqual(parts.slice(1, 17));
  expect(groups.flat()).toEqual([parts[0], ...parts.slice(17)]);
});

test("a step ends where few of its rows lie among those that it leaves", () => {
  const arms = Array.from({ length: 400 }, (_, i) => part(PART_ROWS, i, i + 4));
  expect(firstStep([arms])).toEqual([arms.slice(0, 32)]);
  const everywhere = arms.map((_, i) => part(PART_ROWS, i, 1000));
  expect(firstStep([everywhere])).toEqual([everywhere]);
  expect(firstStep(arms.map((one) => [one]))).toHaveLength(32);
});

import { compareText, textComparer } from "../model/text-order.js";
import type { PartSummary } from "./summary.js";

type PathRanges = PartSummary["paths"];

const SAMPLE_SIZE = 1024;

function sharedPrefix(a: readonly string[], b: readonly string[]): number {
  const at = b.findIndex((letter, i) => letter !== a[i]);
  return at < 0 ? b.length : at;
}

/**
 * Texts that divide a sample of the paths where they differ earliest: first between arms, then
 * between days.
 */
function splitPoints(paths: readonly string[], most: number): string[] {
  // Sample at multiples of the golden ratio. An even stride could always land on the same arm, if
  // arms take turns.
  const spread = (_: unknown, i: number): string =>
    paths[Math.floor(((i * 0.6180339887) % 1) * paths.length)]!;
  const sample = paths.length > SAMPLE_SIZE ? Array.from({ length: SAMPLE_SIZE }, spread) : paths;
  const sorted = [...new Set(sample)].sort(compareText).map((path) => [...path]);
  return sorted
    .slice(1)
    .map((path, i) => path.slice(0, sharedPrefix(sorted[i]!, path) + 1))
    .sort((a, b) => a.length - b.length)
    .slice(0, most)
    .map((letters) => letters.join(""))
    .sort(compareText);
}

/**
 * A few ranges that cover the paths. A single range would prune nothing, since a part mixes every
 * arm's paths.
 */
export function pathRanges(paths: readonly string[]): PathRanges {
  const compare = textComparer(paths);
  const splits = splitPoints(paths, Math.min(31, 3 + (paths.length >> 8)));
  const ranges: PathRanges = [];
  for (const path of paths) {
    let low = 0;
    for (let high = splits.length; low < high; ) {
      const middle = (low + high) >> 1;
      if (compare(path, splits[middle]!) < 0) high = middle;
      else low = middle + 1;
    }
    const range = ranges[low];
    if (!range) ranges[low] = [path, path];
    else if (compare(path, range[1]) > 0) range[1] = path;
    else if (compare(path, range[0]) < 0) range[0] = path;
  }
  return ranges.filter(Boolean);
}

export function pathsOverlap(a: PathRanges, b: PathRanges): boolean {
  for (let i = 0, j = 0; i < a.length && j < b.length; ) {
    if (compareText(a[i]![1], b[j]![0]) < 0) i++;
    else if (compareText(b[j]![1], a[i]![0]) < 0) j++;
    else return true;
  }
  return false;
}

/** The parts whose path ranges meet those of any of `others`. */
export const overlapping = <Part extends Pick<PartSummary, "paths">>(
  parts: readonly Part[],
  others: readonly Pick<PartSummary, "paths">[],
): Part[] => parts.filter((part) => others.some((other) => pathsOverlap(part.paths, other.paths)));

const MERGED_RANGES = 32;

/** A few ranges that cover all these. Those that stay apart are the ones that differ earliest. */
export function mergedRanges(ranges: PathRanges): PathRanges {
  const disjoint: PathRanges = [];
  for (const [first, last] of ranges.toSorted((a, b) => compareText(a[0], b[0]))) {
    const before = disjoint.at(-1);
    if (!before || compareText(first, before[1]) > 0) disjoint.push([first, last]);
    else if (compareText(last, before[1]) > 0) before[1] = last;
  }
  const starts = disjoint
    .map(([first], at) => ({
      at,
      shared: at && sharedPrefix([...disjoint[at - 1]![1]], [...first]),
    }))
    .sort((a, b) => a.shared - b.shared)
    .slice(0, MERGED_RANGES)
    .map(({ at }) => at)
    .sort((a, b) => a - b);
  return starts.map((at, i) => [
    disjoint[at]![0],
    disjoint[(starts[i + 1] ?? disjoint.length) - 1]![1],
  ]);
}

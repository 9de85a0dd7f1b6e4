/** Says in the log which of a part's sources are in which set, so that a repair loses none. */
import { compareText } from "../model/text-order.js";
import { type Draft, densify } from "./draft.js";
import { rowRange, soleValue, valueAt } from "./records/rows.js";
import type { SetRange } from "./summary.js";

const MAX_RANGES = 64;

/** Undefined if the part's paths and its one set say it all, or if its sets alternate too often. */
export function setRangesOf({ rows, columns }: Draft): SetRange[] | undefined {
  if (!columns.has("set")) return undefined;
  const [sets, bases, paths] = ["set", "base_uri", "source_path"].map((key) => {
    const column = columns.get(key);
    return column && densify(column, rows);
  });
  if (!bases && soleValue(sets!) !== undefined) return undefined;
  const textAt = (vector: typeof sets, row: number) =>
    (valueAt(vector, row) ?? undefined) as string | undefined;
  const order = rowRange(0, rows).sort(
    (a, b) =>
      compareText(textAt(bases, a) ?? "", textAt(bases, b) ?? "") ||
      compareText(textAt(paths, a)!, textAt(paths, b)!),
  );
  const ranges: SetRange[] = [];
  for (const row of order) {
    const [set, baseUri, path] = [textAt(sets, row), textAt(bases, row), textAt(paths, row)!];
    const open = ranges.at(-1);
    if (open && open.set === set && open.baseUri === baseUri) open.last = path;
    else if (ranges.push({ set, baseUri, first: path, last: path }) > MAX_RANGES) return undefined;
  }
  return ranges;
}

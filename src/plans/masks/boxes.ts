/** A mask is a list of boxes. A box is the samples that lie in its ranges along every dim. */
import { groupBy } from "../../model/group-by.js";
import { compareText } from "../../model/text-order.js";
import type { Member } from "../piece.js";
import { type IndexRange, intersection, isEmpty, type Ranges, union } from "../ranges.js";

const spelt = (box: Ranges): string =>
  JSON.stringify(Object.entries(box).sort(([a], [b]) => compareText(a, b)));

/** Makes one box of those that differ only along this dim. */
function joinedAlong(boxes: readonly Ranges[], dim: string): Ranges[] {
  return groupBy(boxes, ({ [dim]: _, ...others }) => spelt(others)).map(
    (group) =>
      group.find((box) => !box[dim]) ?? {
        ...group[0],
        [dim]: union(group.flatMap((box) => box[dim]!)),
      },
  );
}

/** The same samples in fewer boxes, whatever the order of these. */
export function joinedBoxes(boxes: readonly Ranges[]): readonly Ranges[] {
  if (boxes.length < 2) return boxes;
  const others = [...new Set(boxes.flatMap(Object.keys))].filter((dim) => dim !== "time");
  return ["time", ...others.sort(compareText)]
    .reduce(joinedAlong, boxes)
    .toSorted((a, b) => compareText(spelt(a), spelt(b)));
}

/** Numbers the indices in `kept` from 0, and gives the numbers of those that are in `wanted`. */
function placesIn(kept: readonly IndexRange[], wanted: readonly IndexRange[]): IndexRange[] {
  let passed = 0;
  const places = kept.flatMap((range) => {
    const shift = passed - range.from;
    passed += range.to - range.from;
    return intersection([range], wanted).map(({ from, to }) => ({
      from: from + shift,
      to: to + shift,
    }));
  });
  return union(places);
}

/** The member's masked samples, numbered among its own. Undefined if the selection masks nothing. */
export function maskOf({ patch, ranges }: Member): readonly Ranges[] | undefined {
  if (!patch.mask?.length) return patch.mask;
  const boxes = patch.mask.map((box) => {
    const own = Object.entries(box).flatMap(([dim, masked]) => {
      const kept = ranges[dim];
      const places = kept ? placesIn(kept, masked) : masked;
      const isWhole = kept && spelt({ dim: intersection(kept, masked) }) === spelt({ dim: kept });
      return isWhole ? [] : [[dim, places] as const];
    });
    return Object.fromEntries(own);
  });
  return joinedBoxes(boxes.filter((box) => !isEmpty(box)));
}

/** One summary for several parts. It never prunes a row that their own summaries would keep. */
import { keyOf } from "../model/keys.js";
import { compareText, compareValues } from "../model/text-order.js";
import { valueToText } from "../model/types.js";
import { mergedRanges } from "./paths.js";
import { boundsOf, distinctSchemas, type SchemaColumn, schemaOf } from "./schema.js";
import type { PartColumn, PartSummary } from "./summary.js";

const storedAlike = (a: PartColumn, b: PartColumn): boolean =>
  a.name === b.name && a.overflow === b.overflow;

/** Parts can share a summary only if they store each key that they share in the same way. */
export function compatibleGroups<Part extends PartSummary>(parts: readonly Part[]): Part[][] {
  const groups: { columns: Map<string, PartColumn>; parts: Part[] }[] = [];
  for (const part of parts) {
    let group = groups.find(({ columns }) =>
      part.columns.every((one) => storedAlike(columns.get(keyOf(one.name)) ?? one, one)),
    );
    if (!group) {
      group = { columns: new Map(), parts: [] };
      groups.push(group);
    }
    for (const column of part.columns) group.columns.set(keyOf(column.name), column);
    group.parts.push(part);
  }
  return groups.map((group) => group.parts);
}

function mergedColumn(parts: readonly PartSummary[], key: string) {
  const holders = parts.flatMap((part): [PartSummary, SchemaColumn][] => {
    const column = schemaOf(part).get(key);
    return column ? [[part, column]] : [];
  });
  const { stored, type } = holders[0]![1];
  const { units: _, ...unlisted } = stored;
  const lists = holders.map(([, column]) => column.stored.units);
  const bounds = holders.map(([part, column]) => boundsOf(part, column));
  const ends = bounds.includes(undefined)
    ? []
    : bounds.flatMap((pair) => pair!).sort(compareValues);
  const texts = new Set(ends.map((end) => valueToText(end, type)));
  // 0 and -0 compare as equal, but bounds with the same text tell readers that there is only one
  // value.
  const isSound =
    ends.length > 0 && (texts.size === 1 || compareValues(ends[0]!, ends.at(-1)!) < 0);
  return {
    column: lists.includes(undefined)
      ? unlisted
      : { ...unlisted, units: [...new Set(lists.flat() as string[])].sort() },
    count: holders.reduce((sum, [part, { position }]) => sum + part.counts[position]!, 0),
    min: isSound ? valueToText(ends[0]!, type) : null,
    max: isSound ? valueToText(ends.at(-1)!, type) : null,
  };
}

/** For one of the `compatibleGroups`. */
export function mergedSummary(parts: readonly PartSummary[]): PartSummary {
  const keys = new Set(distinctSchemas(parts).flatMap((schema) => [...schema.keys()]));
  const merged = [...keys].sort(compareText).map((key) => mergedColumn(parts, key));
  return {
    rows: parts.reduce((sum, part) => sum + part.rows, 0),
    columns: merged.map(({ column }) => column),
    counts: merged.map(({ count }) => count),
    min: merged.map(({ min }) => min),
    max: merged.map(({ max }) => max),
    paths: mergedRanges(parts.flatMap((part) => part.paths)),
  };
}

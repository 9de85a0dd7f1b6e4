/** Presents a snapshot's parts as they were before any correction, so that every reader can read them. */
import type { Snapshot } from "../catalog/snapshot.js";
import { keysListedIn } from "../encode/own-values.js";
import { boundsOf, type Schema, schemaOf } from "../encode/schema.js";
import type { PartColumn, PartEntry } from "../encode/summary.js";
import { columnSql } from "../engine/expressions.js";
import { sqlText } from "../engine/sql.js";
import { isOwnKey, ownKey, roleOf, TIMESTAMP_COPIES } from "../model/keys.js";
import { compareValues } from "../model/text-order.js";
import { parseTag, valueToText } from "../model/types.js";

const plainType = (key: string) => parseTag(`sh.${roleOf(key).type}.0`);

function restoredColumn(schema: Schema, key: string): PartColumn {
  const isChanged = `contains(${columnSql(schema, "own_keys")}, ${sqlText(`"${key}"`)})`;
  const [own, corrected] = [ownKey(key), key].map((each) => columnSql(schema, each));
  const units = [key, ownKey(key)].flatMap((each) => schema.get(each)?.stored.units ?? []);
  return {
    name: key,
    type: plainType(key).tag,
    sql: `(CASE WHEN ${isChanged} THEN ${own} ELSE ${corrected} END)`,
    ...(units.length > 0 && { units: [...new Set(units)].sort() }),
  };
}

interface Restored {
  columns: PartColumn[];
  /** For each column, its position in the part itself, if it is as the part has it. */
  positions: (number | undefined)[];
}

function restoredColumns(schema: Schema): Restored {
  const changed = keysListedIn(schema.get("own_keys")!.stored.units!);
  const staleCopies = [...TIMESTAMP_COPIES].flatMap(([key, copy]) =>
    changed.has(key) ? copy : [],
  );
  const dropped = [...schema.keys()].filter(
    (key) => changed.has(key) || isOwnKey(key) || ["own_keys", ...staleCopies].includes(key),
  );
  const overflowing = dropped.filter((key) => schema.get(key)!.stored.overflow);
  const removal = JSON.stringify(Object.fromEntries(overflowing.map((key) => [key, null])));
  const kept = [...schema.values()].filter(({ role }) => !dropped.includes(role.key));
  const trimmed = (column: PartColumn): PartColumn =>
    column.name === "overflow" && overflowing.length > 0
      ? {
          ...column,
          sql: `json_merge_patch(coalesce("overflow", '{}'), ${sqlText(removal)})::VARCHAR`,
        }
      : column;
  return {
    columns: [
      ...kept.map(({ stored }) => trimmed(stored)),
      ...[...changed].map((key) => restoredColumn(schema, key)),
    ],
    positions: kept.map(({ position }) => position),
  };
}

/** A correction moves a coord's ends, but never adds or removes them, so their count still holds. */
function restoredSummary(part: PartEntry, key: string): [number, string | null, string | null] {
  const [corrected, own] = [key, ownKey(key)].map((each) => schemaOf(part).get(each));
  if (!/^coord:.*:(min|max)$/.test(key) || !corrected || !own) return [0, null, null];
  const count = part.counts[corrected.position]!;
  const [first, second] = [boundsOf(part, corrected), boundsOf(part, own)];
  if (!first || !second) return [count, null, null];
  const ends = (part.counts[own.position] === count ? second : [...first, ...second])
    .toSorted(compareValues)
    .map((end) => valueToText(end, plainType(key)));
  return [count, ends[0]!, ends.at(-1)!];
}

/**
 * Parts that share a list of columns must still share one afterwards, since readers cache their
 * work by that list.
 */
const bySchema = new WeakMap<Schema, Restored>();

function uncorrectedPart(part: PartEntry): PartEntry {
  const schema = schemaOf(part);
  if (!schema.has("own_keys")) return part;
  if (!bySchema.has(schema)) bySchema.set(schema, restoredColumns(schema));
  const { columns, positions } = bySchema.get(schema)!;
  const summaries = columns.map(({ name }, i) => {
    const at = positions[i];
    if (at === undefined) return restoredSummary(part, name);
    return [part.counts[at]!, part.min[at]!, part.max[at]!] as const;
  });
  const { file, bytes, sha256, rows, paths } = part;
  return {
    ...{ file, bytes, sha256, rows, paths, columns },
    counts: summaries.map(([count]) => count),
    min: summaries.map(([, min]) => min),
    max: summaries.map(([, , max]) => max),
  };
}

/** For reading only. */
export const uncorrectedSnapshot = (snapshot: Snapshot): Snapshot => ({
  ...snapshot,
  parts: snapshot.parts.map(uncorrectedPart),
});

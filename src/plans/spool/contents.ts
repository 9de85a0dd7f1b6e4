/** The table of patches, with the ends of each coord as the selectors' ranges leave them. */

import { ALONG, type Along } from "../../catalog/features/geometries.js";
import { nullVector, type RowBatch, setValue, valueAt } from "../../encode/records/rows.js";
import { earlier, later, type Position } from "../../model/interval.js";
import { coordKey, roleOf } from "../../model/keys.js";
import type { Coord } from "../../model/record.js";
import { layoutOf, type Value } from "../../model/types.js";
import { patchTable } from "../../read/patch-table.js";
import type { Resolved } from "../../read/query.js";
import type { Axis } from "../../sessions/streams/axis.js";
import type { Table, TableColumn } from "../../tables/table.js";
import { describePiece } from "../describe.js";
import type { Piece } from "../piece.js";
import { evenSamples } from "../samples.js";
import { type Trimmer, wantedRanges } from "../trims.js";

const FIELDS = ["min", "max", "step", "count", "units"] as const;

type Ends = readonly (Position | undefined)[];

/** The ends of an uneven coord are only brought within the ranges, since no file is opened. */
function trimmedEnds(
  { name, kind }: Axis,
  [min, max, step, count, units]: readonly (Value | null)[],
  trimmer: Trimmer,
): Ends {
  const [first, last] = [min, max] as [Position, Position];
  const wanted = trimmer.wanted(name, kind, units as string | null);
  const length = count === null ? null : Number(count);
  const samples = evenSamples({ first, last, step: step as Position | null, count: length });
  if (samples) {
    const kept = wantedRanges(samples, wanted);
    return kept.length > 0 ? [samples.at(kept[0]!.from), samples.at(kept.at(-1)!.to - 1)] : [];
  }
  const hulls = wanted.filter(({ length }) => length > 0);
  const starts = hulls.map((each) =>
    each.map(({ start = first }) => start).reduce((a, b) => earlier(a, b)),
  );
  const ends = hulls.map((each) => each.map(({ end = last }) => end).reduce((a, b) => later(a, b)));
  return [starts.reduce((a, b) => later(a, b), first), ends.reduce((a, b) => earlier(a, b), last)];
}

function trimBatch(
  { rows, columns }: RowBatch,
  axis: Axis,
  fields: readonly (TableColumn | undefined)[],
  trimmer: Trimmer,
): void {
  const vectors = fields.map((column) => column && columns.get(column.name));
  const ends = fields.slice(0, 2).map((column) => nullVector(layoutOf(column!.type), rows));
  // Numeric grids repeat from row to row.
  let last: { values: (Value | null)[]; ends: Ends } | undefined;
  for (let row = 0; row < rows; row++) {
    const values = vectors.map((vector) => valueAt(vector, row));
    if (values[0] === null) continue;
    if (!last?.values.every((value, i) => value === values[i])) {
      last = { values, ends: trimmedEnds(axis, values, trimmer) };
    }
    for (const [i, end] of last.ends.entries()) setValue(ends[i]!, row, end!);
  }
  for (const [i, vector] of ends.entries()) columns.set(fields[i]!.name, vector);
}

export function contentsTable(resolved: Resolved, trimmer: Trimmer): Table {
  const { columns, batches } = patchTable(resolved);
  const axes = columns.flatMap(({ key }): Axis[] => {
    const role = key === undefined ? undefined : roleOf(key);
    if (role?.scope !== "coord" || role.field !== "min" || role.kind === "str") return [];
    return trimmer.coords.includes(role.name) ? [{ name: role.name, kind: role.kind }] : [];
  });
  async function* trimmed(): AsyncIterable<RowBatch> {
    for await (const batch of batches) {
      for (const axis of axes) {
        const keys = FIELDS.map((field) => coordKey(axis.name, axis.kind, field));
        const fields = keys.map((key) => columns.find((column) => column.key === key));
        trimBatch(batch, axis, fields, trimmer);
      }
      yield batch;
    }
  }
  return { columns, batches: trimmed() };
}

/** Brings the ends of the channels in to those of the pieces, which are the table's patches in order. */
export function withEndsOf({ columns, batches }: Table, groups: AsyncIterable<Piece[]>): Table {
  async function* pieces(): AsyncGenerator<Piece> {
    for await (const group of groups) yield* group;
  }
  async function* trimmed(): AsyncIterable<RowBatch> {
    const each = pieces();
    try {
      for await (const batch of batches) {
        const coords: Record<string, Coord>[] = [];
        while (coords.length < batch.rows)
          coords.push(describePiece((await each.next()).value).coords);
        for (const { name, key } of columns) {
          const role = key === undefined ? undefined : roleOf(key);
          const isEnd = role?.scope === "coord" && (role.field === "min" || role.field === "max");
          if (!isEnd || role.kind !== "numeric" || !ALONG.includes(role.name as Along)) continue;
          const ends = nullVector("float", batch.rows);
          for (const [row, own] of coords.entries()) {
            const end = own[role.name]?.[role.field as "min" | "max"];
            if (typeof end === "number") setValue(ends, row, end);
          }
          batch.columns.set(name, ends);
        }
        yield batch;
      }
    } finally {
      await each.return(undefined);
    }
  }
  return { columns, batches: trimmed() };
}

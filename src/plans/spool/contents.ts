/** The table of patches, with the ends of each coord as the selectors' ranges leave them. */
import { nullVector, type RowBatch, setValue, valueAt } from "../../encode/records/rows.js";
import { earlier, later, type Position } from "../../model/interval.js";
import { coordKey, roleOf } from "../../model/keys.js";
import type { Coord } from "../../model/record.js";
import { layoutOf, type Value } from "../../model/types.js";
import { patchTable } from "../../read/patch-table.js";
import type { Resolved } from "../../read/query.js";
import type { Selector } from "../../read/selectors/selector.js";
import type { Axis } from "../../sessions/streams/axis.js";
import { isWindowOn, windowOn } from "../../sessions/window.js";
import type { Table, TableColumn } from "../../tables/table.js";
import { withoutAttrSelectors } from "../cuts.js";
import { trimOf } from "../trims.js";

const FIELDS = ["min", "max", "step", "count", "units", "dims"] as const;

type Ends = readonly (Position | undefined)[];

async function trimmedEnds(
  { name, kind }: Axis,
  [min, max, step, count, units, dims]: readonly (Value | null)[],
  selectors: readonly Selector[],
): Promise<Ends> {
  const coord = { kind, min, max, step, count: count === null ? undefined : Number(count), units };
  const grid = { dims: JSON.parse(String(dims)), coords: { [name]: coord as Coord } };
  const { coords, bounds } = await trimOf(grid, selectors);
  const { min: first, max: last } = coords[name] as { min?: Position; max?: Position };
  if (first === undefined) return [];
  return [later(first, bounds[name]?.start), earlier(last!, bounds[name]?.end)];
}

async function trimBatch(
  { rows, columns }: RowBatch,
  axis: Axis,
  fields: readonly (TableColumn | undefined)[],
  selectors: readonly Selector[],
): Promise<void> {
  const vectors = fields.map((column) => column && columns.get(column.name));
  const ends = fields.slice(0, 2).map((column) => nullVector(layoutOf(column!.type), rows));
  // Trimming is slow, but few patches cross a window in time, and numeric grids repeat.
  const window = axis.kind !== "numeric" && (await windowOn<Position>(axis, selectors));
  let last: { values: (Value | null)[]; ends: Ends } | undefined;
  for (let row = 0; row < rows; row++) {
    const values = vectors.map((vector) => valueAt(vector, row));
    const [min, max] = values as Position[];
    if (min === null) continue;
    if (window && later(min!, window.start) === min && earlier(max!, window.end) === max)
      last = { values, ends: [min, max] };
    else if (!last?.values.every((value, i) => value === values[i])) {
      last = { values, ends: await trimmedEnds(axis, values, selectors) };
    }
    for (const [i, end] of last.ends.entries()) setValue(ends[i]!, row, end!);
  }
  for (const [i, vector] of ends.entries()) columns.set(fields[i]!.name, vector);
}

export function contentsTable(resolved: Resolved, given: readonly Selector[]): Table {
  const selectors = withoutAttrSelectors(given, resolved.perIndex);
  const { columns, batches } = patchTable(resolved);
  const axes = columns.flatMap(({ key }): Axis[] => {
    const role = key === undefined ? undefined : roleOf(key);
    if (role?.scope !== "coord" || role.field !== "min" || role.kind === "str") return [];
    return selectors.some(isWindowOn(role.name)) ? [{ name: role.name, kind: role.kind }] : [];
  });
  async function* trimmed(): AsyncIterable<RowBatch> {
    for await (const batch of batches) {
      for (const axis of axes) {
        const keys = FIELDS.map((field) => coordKey(axis.name, axis.kind, field));
        const fields = keys.map((key) => columns.find((column) => column.key === key));
        await trimBatch(batch, axis, fields, selectors);
      }
      yield batch;
    }
  }
  return { columns, batches: trimmed() };
}

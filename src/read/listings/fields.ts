/** The names that selectors may use, with their kinds, units and ranges. */

import { pathKeyOver, shownKey, withoutHiddenAttrs } from "../../encode/path-attrs.js";
import { type RowBatch, valueAt } from "../../encode/records/rows.js";
import { boundsOf, schemaOf } from "../../encode/schema.js";
import type { PartEntry } from "../../encode/summary.js";
import { type Predicate, simplify } from "../../engine/predicate.js";
import { relevantRows } from "../../engine/relation.js";
import { sortedBatches } from "../../engine/sorted.js";
import { type ColumnRole, coordKey, roleOf } from "../../model/keys.js";
import type { AttrKind, CoordKind } from "../../model/record.js";
import { compareText, compareValues } from "../../model/text-order.js";
import { formatDuration, formatTime } from "../../model/time.js";
import type { Value } from "../../model/types.js";
import { type SnapshotParts, visibleRows } from "../query.js";
import { SELECTABLE_FIELDS } from "../selectors/names.js";

export interface Field {
  name: string;
  scope: "field" | "attr" | "coord" | "geometry";
  kind: AttrKind | CoordKind | "list";
  units: string | null;
  /** How many have it in this kind and these units. */
  patches: number;
  /** As a selector would spell them. Null for lists. */
  min: string | null;
  max: string | null;
}

/** The columns that make up one field. */
interface FieldColumns {
  role: ColumnRole;
  high: string;
  unitsKey: string;
}

function fieldColumnsOf(role: ColumnRole): FieldColumns | undefined {
  if (role.scope === "coord") {
    if (role.field !== "min") return undefined;
    const [high, unitsKey] = (["max", "units"] as const).map((field) =>
      coordKey(role.name, role.kind, field),
    );
    return { role, high: high!, unitsKey: role.kind === "numeric" ? unitsKey! : "" };
  }
  const listed = role.scope === "fixed" ? SELECTABLE_FIELDS.includes(role.key) : !role.field;
  return listed ? { role, high: role.key, unitsKey: `${role.key}:units` } : undefined;
}

interface FieldTotals {
  role: ColumnRole;
  units: string | null;
  patches: number;
  min?: Value;
  max?: Value;
}

class AllTotals {
  readonly byField = new Map<string, FieldTotals>();

  of(role: ColumnRole, units: string | null): FieldTotals {
    const id = `${shownKey(role.key)} ${units}`;
    if (!this.byField.has(id)) this.byField.set(id, { role, units, patches: 0 });
    return this.byField.get(id)!;
  }
}

function widen(
  totals: FieldTotals,
  patches: number,
  min: Value | undefined,
  max: Value | undefined,
): void {
  totals.patches += patches;
  if (min === undefined || max === undefined || Number.isNaN(min) || Number.isNaN(max)) return;
  if (totals.min === undefined || compareValues(min, totals.min) < 0) totals.min = min;
  if (totals.max === undefined || compareValues(max, totals.max) > 0) totals.max = max;
}

/** Adds a part from the log alone, unless that would be inexact. */
function addFromLog(all: AllTotals, part: PartEntry, visible: Predicate): boolean {
  const schema = schemaOf(part);
  if (simplify(visible, schema) !== true || part.columns.some(({ sql }) => sql)) return false;
  const additions: (() => void)[] = [];
  for (const column of schema.values()) {
    const field = fieldColumnsOf(column.role);
    if (!field) continue;
    const { role, high, unitsKey } = field;
    const count = part.counts[column.position]!;
    const units = schema.get(unitsKey);
    if (units && (units.stored.units?.length !== 1 || part.counts[units.position] !== count)) {
      return false;
    }
    const isPath = role.key === "source_path";
    const min = isPath ? part.paths[0]![0] : boundsOf(part, column)?.[0];
    const max = isPath ? part.paths.at(-1)![1] : boundsOf(part, schema.get(high)!)?.[1];
    if (role.type === "str" && (min === undefined || max === undefined)) return false;
    if (schema.has(pathKeyOver(role.key) ?? "")) return false;
    additions.push(() => widen(all.of(role, units?.stored.units?.[0] ?? null), count, min, max));
  }
  for (const add of additions) add();
  return true;
}

function addRows(all: AllTotals, { rows, columns }: RowBatch): void {
  for (const [key, lows] of columns) {
    const field = fieldColumnsOf(roleOf(key));
    if (!field) continue;
    const [highs, units] = [columns.get(field.high), columns.get(field.unitsKey)];
    let totals: FieldTotals | undefined;
    for (let row = 0; row < rows; row++) {
      const min = valueAt(lows, row);
      if (min === null) continue;
      const unit = valueAt(units, row) as string | null;
      if (totals?.units !== unit) totals = all.of(field.role, unit);
      widen(totals, 1, min, valueAt(highs, row)!);
    }
  }
}

function toField({ role, units, patches, min, max }: FieldTotals): Field {
  const spell = (value: Value | undefined): string | null => {
    if (value === undefined || role.type === "json") return null;
    if (role.type === "time") return formatTime(value as bigint);
    return role.type === "duration" ? formatDuration(value as bigint) : String(value);
  };
  const fixedKind = role.type === "json" ? "list" : (role.type as AttrKind);
  return {
    name: role.name,
    scope: role.scope === "fixed" ? "field" : role.scope === "coord" ? "coord" : "attr",
    kind: role.scope === "fixed" ? fixedKind : role.kind,
    units,
    patches,
    min: spell(min),
    max: spell(max),
  };
}

const SCOPES = ["coord", "attr", "field"];

export async function listFields(
  filtered: SnapshotParts,
  includeInvalid = false,
): Promise<Field[]> {
  const { retractions } = filtered;
  const where = visibleRows(filtered.snapshot, includeInvalid);
  const all = new AllTotals();
  const parts = filtered.parts.filter(
    (part) =>
      relevantRows({ parts: [part], retractions }).retractions.length > 0 ||
      !addFromLog(all, part, where),
  );
  for await (const batch of sortedBatches(filtered.store, { parts, retractions }, { where })) {
    addRows(all, withoutHiddenAttrs(batch));
  }
  const label = (field: Field): string =>
    [SCOPES.indexOf(field.scope), field.name, field.kind, field.units].join("\0");
  return [...all.byField.values()].map(toField).sort((a, b) => compareText(label(a), label(b)));
}

/** The coord along which patches are joined or divided. */

import { sqlName } from "../../engine/sql.js";
import type { Position } from "../../model/interval.js";
import { type CoordField, coordKey } from "../../model/keys.js";
import type { CoordKind } from "../../model/record.js";

export type AxisKind = Exclude<CoordKind, "str">;

export interface Axis {
  name: string;
  kind: AxisKind;
}

export const ABSOLUTE_TIME: Axis = { name: "time", kind: "time" };
export const RELATIVE_TIME: Axis = { name: "time", kind: "duration" };

/** Subtracts before it converts, because a float cannot hold a time. */
export const distanceTo = (from: Position, to: Position): number =>
  Number((to as number) - (from as number));

/** Moves on by `times` lengths. The rounding error does not grow with `times`. */
export function advance<P extends Position>(from: P, length: number, times = 1): P {
  if (typeof from === "number") return (from + length * times) as P;
  const whole = BigInt(Math.trunc(length)) * BigInt(times);
  return ((from as bigint) + whole + BigInt(Math.round((length % 1) * times))) as P;
}

export const axisKey = ({ name, kind }: Axis, field: CoordField): string =>
  coordKey(name, kind, field);

/** The keys that `extentSql` reads. */
export const extentKeys = (axis: Axis): string[] =>
  (["min", "max", "step", "count"] as const).map((field) => axisKey(axis, field));

/** A patch's first and last sample, and its step: the mean if it is uneven, and 0 if unknown. */
export function extentSql(axis: Axis, column: (key: string) => string = sqlName) {
  const [first, last, step, count] = extentKeys(axis).map(column);
  const divide = axis.kind === "numeric" ? "/" : "//";
  const mean = `CASE WHEN ${count} > 1 THEN (${last} - ${first}) ${divide} (${count} - 1) END`;
  return { first: first!, last: last!, step: `coalesce(nullif(abs(${step}), 0), ${mean}, 0)` };
}

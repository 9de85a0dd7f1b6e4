/** Scales and shifts coords. See "Coords" in spec/corrections.md. */

import { coordsMovedBy, type NumberedRule, type Rule } from "../catalog/features/corrections.js";
import { noRows, type RowMask, without } from "../encode/masks.js";
import { rowsWhoseJson } from "../encode/own-values.js";
import {
  type RowBatch,
  repeated,
  type TextVector,
  textVector,
  type Vector,
  valueAt,
} from "../encode/records/rows.js";
import { COORD_TYPES, type CoordField, coordKey } from "../model/keys.js";
import { type CoordKind, MIRRORED } from "../model/record.js";
import { INT64_MAX, INT64_MIN, parseDuration, TIME_MAX, TIME_MIN } from "../model/time.js";
import { parseMeasure } from "../read/selectors/numbers.js";
import { bareUnitFor, unitConverter } from "../units/convert.js";
import { quoted } from "../wording.js";

/** A coord's least and greatest value, and its step if it has one. */
type Axis<T> = [min: T, max: T, step: T | null];

/** Gives the new axis, or the reason why there is none. */
type Move<T> = (axis: Axis<T>, units: string | null) => Axis<T> | string;

interface Motion {
  factor: string | undefined;
  amount: string | undefined;
}

/** Exact for a decimal factor, with halves rounded away from zero. */
function multiplier(factor: string): (value: bigint) => bigint {
  const [mantissa, exponent = "0"] = factor.toLowerCase().split("e");
  const [whole, decimals = ""] = mantissa!.split(".");
  const power = Number(exponent) - decimals.length;
  const above = BigInt(whole + decimals) * 10n ** BigInt(Math.max(power, 0));
  const below = 10n ** BigInt(Math.max(-power, 0));
  return (value) => {
    const twice = 2n * value * above;
    return (twice + (twice < 0n ? -below : below)) / (2n * below);
  };
}

function nanosecondMove(kind: "time" | "duration", { factor, amount }: Motion): Move<bigint> {
  const offset = amount === undefined ? 0n : parseDuration(amount);
  if (offset === undefined) {
    return () => `${quoted(amount!)} is not a length of time, such as -18s or 1h30m`;
  }
  if (Number(factor) < 0) return () => "time cannot be scaled by a negative factor";
  const times = factor === undefined ? undefined : multiplier(factor);
  const [least, most] = kind === "time" ? [TIME_MIN, TIME_MAX] : [INT64_MIN, INT64_MAX];
  return ([min, max, step]) => {
    if (times) {
      // A date has no zero worth scaling about, so its patch keeps its start.
      const origin = kind === "time" ? min : 0n;
      [min, max] = [origin + times(min - origin), origin + times(max - origin)];
      step = step === null ? null : times(step);
    }
    const moved: Axis<bigint> = [min + offset, max + offset, step];
    const fits =
      moved[0] >= least && moved[1] <= most && !(times && step && BigInt.asIntN(64, step) !== step);
    return fits ? moved : "the result would be outside the years 1678 to 2261";
  };
}

function offsetIn(amount: string, stored: string | null): number | string {
  const measure = parseMeasure(amount);
  if (!measure) return `${quoted(amount)} is not a number`;
  if (stored === null) {
    return measure.units ? `it has no units, and ${quoted(amount)} has` : measure.value;
  }
  const convert = unitConverter(measure.units ?? bareUnitFor(stored), stored);
  if (convert) return convert(measure.value) - convert(0);
  return `${quoted(amount)} does not convert to ${quoted(stored)}`;
}

function numericMove({ factor = "1", amount = "0" }: Motion): Move<number> {
  const times = Number(factor);
  const offsets = new Map<string | null, number | string>();
  return ([min, max, step], units) => {
    if (!offsets.has(units)) offsets.set(units, offsetIn(amount, units));
    const offset = offsets.get(units)!;
    if (typeof offset === "string") return offset;
    const [low, high] = times < 0 ? [max, min] : [min, max];
    return [low * times + offset, high * times + offset, step === null ? null : step * times];
  };
}

function moveOf(kind: CoordKind, motion: Motion): Move<bigint> | Move<number> {
  if (kind === "str") return () => "it holds text";
  return kind === "numeric" ? numericMove(motion) : nanosecondMove(kind, motion);
}

/** A column's new values, and the rows that get them. */
export type ColumnEdit = [key: string, values: Vector, rows: RowMask];

export type OnRefusal = (row: number, reason: string) => void;

function movedCoord(
  batch: RowBatch,
  mask: RowMask,
  { name, kind, motion }: { name: string; kind: CoordKind; motion: Motion },
  refuse: OnRefusal,
): ColumnEdit[] {
  const keyOf = (field: CoordField) => coordKey(name, kind, field);
  const move = moveOf(kind, motion) as Move<number | bigint>;
  const keys = (["min", "max", "step"] as const).map(keyOf).filter((key) => batch.columns.has(key));
  const vectors = keys.map((key) => {
    const vector = batch.columns.get(key) as Exclude<Vector, TextVector>;
    return { ...vector, values: vector.values.slice() } as typeof vector;
  });
  const [mins, maxes, steps] = vectors;
  const [units, dtypes] = [batch.columns.get(keyOf("units")), batch.columns.get(keyOf("dtype"))];
  const [isMoved, becomesFloat] = [noRows(batch.rows), noRows(batch.rows)];
  for (let row = 0; row < batch.rows; row++) {
    const min = mask[row] ? valueAt(mins, row) : null;
    if (min === null) continue;
    const axis = [min, valueAt(maxes, row), valueAt(steps, row)] as Axis<number | bigint>;
    const moved = move(axis, valueAt(units, row) as string | null);
    if (typeof moved === "string") {
      refuse(row, `its ${quoted(name)} cannot be moved, since ${moved}`);
      continue;
    }
    mins!.values[row] = moved[0];
    maxes!.values[row] = moved[1];
    if (moved[2] !== null) steps!.values[row] = moved[2];
    isMoved[row] = 1;
    const hasFractions = kind === "numeric" && moved.some((value) => !Number.isInteger(value ?? 0));
    if (hasFractions && String(valueAt(dtypes, row)).includes("int")) becomesFloat[row] = 1;
  }
  // A step shows which way a coord runs. With none, only this mark tells a reader to reverse its values.
  const isMirrored = (row: number) =>
    valueAt(steps, row) === null &&
    Number(motion.factor) < 0 !== (valueAt(batch.columns.get(keyOf("hash")), row) === MIRRORED);
  return [
    ...keys.map((key, at): ColumnEdit => [key, vectors[at]!, isMoved]),
    // Any other hash is of the file's values.
    [keyOf("hash"), textVector(batch.rows, (row) => (isMirrored(row) ? MIRRORED : null)), isMoved],
    [keyOf("dtype"), repeated(keyOf("dtype"), "float64", batch.rows), becomesFloat],
  ];
}

export const COORD_KINDS = Object.keys(COORD_TYPES) as CoordKind[];

/** For each coord, the last rule whose move a row's own values hold already. */
export type MovedThrough = [coord: string, id: number][];

const motionOf = ({ scale, shift }: Rule, name: string): Motion => ({
  factor: scale.find(({ coord }) => coord === name)?.factor,
  amount: shift.find(({ coord }) => coord === name)?.amount,
});

/** A coord is scaled first, and then shifted. */
export function movedCoords(
  { id, rule }: NumberedRule,
  batch: RowBatch,
  mask: RowMask,
  refuse: OnRefusal,
): ColumnEdit[] {
  return coordsMovedBy(rule).flatMap((name) => {
    const holdsMove = (marks: MovedThrough) =>
      marks.some(([coord, through]) => coord === name && through >= id);
    const rows = without(mask, rowsWhoseJson(batch, "moved_through", holdsMove, mask));
    const motion = motionOf(rule, name);
    const kinds = COORD_KINDS.filter((kind) => batch.columns.has(coordKey(name, kind, "min")));
    return kinds.flatMap((kind) => movedCoord(batch, rows, { name, kind, motion }, refuse));
  });
}

/** Equal for one amount in any spelling, such as `-18s` and `-18000ms`. */
function amountKey(amount: string): string {
  const inMetres = offsetIn(amount, "m");
  if (typeof inMetres === "number") return inMetres.toPrecision(12);
  return String(parseDuration(amount) ?? amount.replaceAll(" ", ""));
}

/** Whether two rules shift some coord by the same amount, or scale it by the same factor. */
export function moveAlike(a: Rule, b: Rule): boolean {
  return coordsMovedBy(a).some((name) => {
    const [first, second] = [motionOf(a, name), motionOf(b, name)];
    if (Number(first.factor) === Number(second.factor)) return true;
    if (first.amount === undefined || second.amount === undefined) return false;
    return amountKey(first.amount) === amountKey(second.amount);
  });
}

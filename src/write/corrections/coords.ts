/** Scales and shifts coords. See "Coords" in spec/corrections.md. */
import type { Rule } from "../../catalog/features/corrections.js";
import { columnOrNulls, type RowMask } from "../../encode/own-values.js";
import {
  type RowBatch,
  rowRange,
  type TextVector,
  takeRows,
  type Vector,
  valueAt,
} from "../../encode/rows.js";
import { COORD_TYPES, type CoordField, coordKey } from "../../model/keys.js";
import type { CoordKind } from "../../model/record.js";
import { INT64_MAX, INT64_MIN, parseDuration, TIME_MAX, TIME_MIN } from "../../model/time.js";
import { parseMeasure } from "../../read/selectors/numbers.js";
import { bareUnitFor, unitConverter } from "../../units/convert.js";
import { quoted } from "../../wording.js";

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
      moved[0] >= least && moved[1] <= most && BigInt.asIntN(64, step ?? 0n) === (step ?? 0n);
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

export type OnRefusal = (row: number, reason: string) => void;

function movedCoord(
  batch: RowBatch,
  mask: RowMask,
  { name, kind, motion }: { name: string; kind: CoordKind; motion: Motion },
  refuse: OnRefusal,
): [string, Vector][] {
  const keyOf = (field: CoordField) => coordKey(name, kind, field);
  const move = moveOf(kind, motion) as Move<number | bigint>;
  const keys = (["min", "max", "step"] as const).map(keyOf).filter((key) => batch.columns.has(key));
  const copy = (key: string) => takeRows(columnOrNulls(batch, key), rowRange(0, batch.rows));
  const vectors = keys.map(copy);
  const [mins, maxes, steps] = vectors;
  const outputs = vectors.map((vector) => (vector as { values: ArrayLike<unknown> }).values);
  const units = batch.columns.get(keyOf("units"));
  const [hashes, dtypes] = [copy(keyOf("hash")), copy(keyOf("dtype"))] as TextVector[];
  dtypes!.dictionary = [...dtypes!.dictionary, "float64"];
  for (let row = 0; row < batch.rows; row++) {
    const min = mask[row] ? valueAt(mins, row) : null;
    if (min === null) continue;
    const axis = [min, valueAt(maxes, row), valueAt(steps, row)] as Axis<number | bigint>;
    const moved = move(axis, valueAt(units, row) as string | null);
    if (typeof moved === "string") {
      refuse(row, `its ${quoted(name)} cannot be moved, since ${moved}`);
      continue;
    }
    for (let field = 0; field < 3; field++) {
      if (moved[field] !== null) (outputs[field] as unknown[])[row] = moved[field];
    }
    // A hash is of the file's values.
    hashes!.codes[row] = -1;
    const hasFractions = kind === "numeric" && moved.some((value) => !Number.isInteger(value ?? 0));
    if (hasFractions && /int/.test(valueAt(dtypes, row) as string)) {
      dtypes!.codes[row] = dtypes!.dictionary.length - 1;
    }
  }
  return [
    ...keys.map((key, at): [string, Vector] => [key, vectors[at]!]),
    [keyOf("hash"), hashes!],
    [keyOf("dtype"), dtypes!],
  ];
}

const KINDS = Object.keys(COORD_TYPES) as CoordKind[];

/** The new columns, by key. A coord is scaled first, and then shifted. */
export function movedCoords(
  { scale, shift }: Rule,
  batch: RowBatch,
  mask: RowMask,
  refuse: OnRefusal,
): [string, Vector][] {
  const names = new Set([...scale, ...shift].map(({ coord }) => coord));
  return [...names].flatMap((name) => {
    const motion = {
      factor: scale.find(({ coord }) => coord === name)?.factor,
      amount: shift.find(({ coord }) => coord === name)?.amount,
    };
    const kinds = KINDS.filter((kind) => batch.columns.has(coordKey(name, kind, "min")));
    return kinds.flatMap((kind) => movedCoord(batch, mask, { name, kind, motion }, refuse));
  });
}

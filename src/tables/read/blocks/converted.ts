/** Turns a whole column into the type as which its cells are read, such as text into times. */
import { bounds } from "../../../encode/bounds.js";
import {
  lengthOf,
  nullVector,
  setValue,
  takeRows,
  type Vector,
  valueAt,
} from "../../../encode/records/rows.js";
import { halvesOf } from "../../../model/halves.js";
import { INT64_MAX, INT64_MIN, parseDuration } from "../../../model/time.js";
import { layoutOf, type Value } from "../../../model/types.js";
import { type CellKind, kindOfText, type TypedVector } from "../cells.js";
import { type FlatRecords, type InputColumn, typeOf } from "../flat-records.js";

const fits = (value: bigint): boolean => value >= INT64_MIN && value <= INT64_MAX;

/** Undefined if a product would not fit in 64 bits. */
export function scaled(values: BigInt64Array, factor: bigint): BigInt64Array | undefined {
  if (factor === 1n) return values;
  const ends = bounds({ layout: "int64", values }) as bigint[];
  if (!ends.every((end) => fits(end * factor))) return undefined;
  const products = new BigInt64Array(values.length);
  // `asIntN` lets V8 multiply without making a bigint.
  for (let row = 0; row < values.length; row++) {
    products[row] = BigInt.asIntN(64, values[row]! * factor);
  }
  return products;
}

/** For whole numbers that a float holds exactly. */
export function widened(numbers: ArrayLike<number>): BigInt64Array {
  const values = new BigInt64Array(numbers.length);
  const halves = halvesOf(values);
  for (let row = 0; row < numbers.length; row++) {
    halves[2 * row] = numbers[row]!;
    halves[2 * row + 1] = Math.floor(numbers[row]! / 2 ** 32);
  }
  return values;
}

function asFloats(values: BigInt64Array): Float64Array {
  const halves = halvesOf(values);
  const floats = new Float64Array(values.length);
  for (let row = 0; row < floats.length; row++) {
    floats[row] = halves[2 * row + 1]! * 2 ** 32 + (halves[2 * row]! >>> 0);
  }
  return floats;
}

/** Undefined if `read` gives that for some row, or a number beyond 64 bits. */
function vectorOf(kind: CellKind, rows: number, read: (row: number) => unknown) {
  const vector = nullVector(layoutOf(kind), rows);
  for (let row = 0; row < rows; row++) {
    const value = read(row);
    if (value === undefined || (typeof value === "bigint" && !fits(value))) return undefined;
    if (value !== null) setValue(vector, row, value as Value);
  }
  return vector;
}

function convertedVector(
  { kind, vector }: TypedVector,
  type: CellKind,
  column: InputColumn,
  records: FlatRecords,
): Vector | undefined {
  if (vector.layout === "text") {
    // The look of a coord's `min` says which kind of coord its row has.
    const decides = column.meaning.field === "min" && !typeOf(column.meaning);
    const looks = type === "float" ? ["int", "float"] : [type];
    const distinct = vectorOf(type, vector.dictionary.length, (code) => {
      const text = vector.dictionary[code]!;
      const value = records.readAs(type, column, text);
      return value !== null && decides && !looks.includes(kindOfText(text.trim()))
        ? undefined
        : value;
    });
    return distinct && takeRows(distinct, vector.codes);
  }
  if (kind === "int" && vector.layout === "int64") {
    if (type === "float") return { ...vector, layout: "float", values: asFloats(vector.values) };
    const { timeUnit } = records.style;
    if (timeUnit && (type === "time" || type === "duration")) {
      const values = scaled(vector.values, parseDuration(`1${timeUnit}`)!);
      return values && { ...vector, values };
    }
  }
  return vectorOf(type, lengthOf(vector), (row) => {
    const value = valueAt(vector, row);
    return value === null ? null : records.readAs(type, column, { kind, value });
  });
}

/** Undefined if the cells must be read with their rows. Throws a `ValueError` for a bad one. */
export function converted(
  cells: TypedVector,
  type: CellKind,
  column: InputColumn,
  records: FlatRecords,
): TypedVector | undefined {
  const vector = convertedVector(cells, type, column, records);
  return vector && { kind: type, vector };
}

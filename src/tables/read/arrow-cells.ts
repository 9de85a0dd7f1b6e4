import type * as Arrow from "apache-arrow";
import { arrow } from "../../encode/arrow.js";
import { NS_PER_MS } from "../../model/time.js";
import { ValueError } from "../../model/values.js";
import type { TypedCell } from "./cells.js";

const { DataType } = arrow;

/** By `TimeUnit`. */
export const NANOSECONDS = [1_000_000_000n, 1_000_000n, 1000n, 1n];

export const isText = (type: Arrow.DataType): boolean =>
  DataType.isDictionary(type)
    ? isText(type.dictionary)
    : DataType.isUtf8(type) || DataType.isLargeUtf8(type) || DataType.isUtf8View(type);

function textReader(vector: Arrow.Vector): (row: number) => unknown {
  if (!DataType.isUtf8(vector.type)) return (row) => vector.get(row);
  // Quicker than `get`, which also drops a leading byte-order mark.
  const { values, valueOffsets } = vector.data[0]!;
  const bytes = Buffer.from(values.buffer, values.byteOffset, values.byteLength);
  return (row) => bytes.toString("utf8", valueOffsets[row], valueOffsets[row + 1]);
}

export const NO_MONTHS = "an interval of months or years has no fixed length. Give it in days.";

/** A day is 24 hours, as in a difference of two times in DuckDB. */
function intervalReader({ type, values }: Arrow.Data<Arrow.Interval>): (row: number) => bigint {
  const days = (count: number) => BigInt(count) * 86_400_000n * NS_PER_MS;
  return (row) => {
    if (type.unit === arrow.IntervalUnit.DAY_TIME) {
      return days(values[2 * row]!) + BigInt(values[2 * row + 1]!) * NS_PER_MS;
    }
    if (type.unit === arrow.IntervalUnit.YEAR_MONTH || values[4 * row]) {
      throw new ValueError(NO_MONTHS);
    }
    const nanoseconds = (BigInt(values[4 * row + 3]!) << 32n) + BigInt(values[4 * row + 2]! >>> 0);
    return days(values[4 * row + 1]!) + nanoseconds;
  };
}

/** Reads the cells of one batch's column that are not null. Undefined for a type of no use. */
export function cellReader(vector: Arrow.Vector): ((row: number) => TypedCell) | undefined {
  const type: Arrow.DataType = vector.type;
  const as = (kind: TypedCell["kind"], read: (row: number) => unknown) => (row: number) => ({
    kind,
    value: read(row),
  });
  if (isText(type)) return as("str", textReader(vector));
  if (DataType.isBool(type)) return as("bool", (row) => vector.get(row));
  if (DataType.isInt(type)) return as("int", (row) => BigInt(vector.get(row)));
  if (DataType.isFloat(type)) return as("float", (row) => vector.get(row));
  if (DataType.isDecimal(type)) {
    return as("float", (row) => Number(`${vector.get(row)}e${-type.scale}`));
  }
  if (DataType.isDate(type)) return as("time", (row) => BigInt(vector.get(row)) * 1_000_000n);
  if (DataType.isTimestamp(type) || DataType.isDuration(type)) {
    // `get` would pass a time through float milliseconds.
    const values: BigInt64Array = vector.data[0]!.values;
    const kind = DataType.isTimestamp(type) ? "time" : "duration";
    return as(kind, (row) => values[row]! * NANOSECONDS[type.unit]!);
  }
  if (DataType.isInterval(type)) return as("duration", intervalReader(vector.data[0]!));
  if (DataType.isList(type) || DataType.isLargeList(type) || DataType.isFixedSizeList(type)) {
    return as("list", (row) => [...vector.get(row)]);
  }
  if (!DataType.isDictionary(type)) return undefined;
  const { dictionary, values: codes } = vector.data[0]!;
  const read = dictionary?.data.length === 1 ? cellReader(dictionary) : undefined;
  return read && ((row) => read(Number(codes[row])));
}

/** Turns DuckDB's values, of any type, into a table's. None is ever rounded. */
import type { DuckDBType, DuckDBValue } from "@duckdb/node-api";
import { duckdbApi } from "../engine/duckdb.js";
import { jsonValue } from "../model/json.js";
import { formatTime, INT64_MAX, INT64_MIN, TIME_MAX, TIME_MIN } from "../model/time.js";
import type { Value } from "../model/types.js";
import type { ColumnType } from "../tables/table.js";

export interface CellReader {
  type: ColumnType;
  /** Undefined for a value that `type` cannot hold exactly. */
  read(value: DuckDBValue): Value | undefined;
}

const reader = <From>(type: ColumnType, read: (value: From) => Value | undefined): CellReader => ({
  type,
  read: read as CellReader["read"],
});

const within = (value: bigint, min: bigint, max: bigint) =>
  value >= min && value <= max ? value : undefined;

const timeReader = <Unit extends string>(unit: Unit, nanoseconds: bigint): CellReader =>
  reader<Record<Unit, bigint>>("time", (time) =>
    within(time[unit] * nanoseconds, TIME_MIN, TIME_MAX),
  );

const MICROS_PER_DAY = 86_400_000_000n;

/** A float keeps any 15 decimal digits. */
const EXACT_DECIMAL = 10n ** 15n;

export const AS_TEXT = reader("str", String);

export function cellReader(type: DuckDBType): CellReader {
  const Id = duckdbApi().DuckDBTypeId;
  switch (type.typeId) {
    case Id.BOOLEAN:
      return reader("bool", Boolean);
    case Id.TINYINT:
    case Id.SMALLINT:
    case Id.INTEGER:
    case Id.BIGINT:
    case Id.UTINYINT:
    case Id.USMALLINT:
    case Id.UINTEGER:
      return reader("int", BigInt);
    case Id.UBIGINT:
    case Id.HUGEINT:
    case Id.UHUGEINT:
    case Id.BIGNUM:
      return reader<bigint>("int", (int) => within(int, INT64_MIN, INT64_MAX));
    case Id.FLOAT:
    case Id.DOUBLE:
      return reader("float", Number);
    case Id.DECIMAL:
      return reader<{ value: bigint }>("float", (decimal) =>
        within(decimal.value, -EXACT_DECIMAL, EXACT_DECIMAL) === undefined
          ? undefined
          : Number(String(decimal)),
      );
    case Id.TIMESTAMP_S:
      return timeReader("seconds", 1_000_000_000n);
    case Id.TIMESTAMP_MS:
      return timeReader("millis", 1_000_000n);
    case Id.TIMESTAMP:
    case Id.TIMESTAMP_TZ:
      return timeReader("micros", 1000n);
    case Id.TIMESTAMP_NS:
      return timeReader("nanos", 1n);
    case Id.INTERVAL:
      return reader<{ months: number; days: number; micros: bigint }>(
        "duration",
        ({ months, days, micros }) =>
          months === 0
            ? within((BigInt(days) * MICROS_PER_DAY + micros) * 1000n, INT64_MIN, INT64_MAX)
            : undefined,
      );
    case Id.LIST:
    case Id.ARRAY:
    case Id.STRUCT:
    case Id.MAP:
    case Id.UNION: {
      const toJson = jsonReader(type);
      return reader<DuckDBValue>("json", (value) => JSON.stringify(toJson(value)));
    }
    default:
      return AS_TEXT;
  }
}

type JsonReader = (value: DuckDBValue) => unknown;

const orNull =
  <From>(read: (value: From) => unknown): JsonReader =>
  (value) =>
    value === null ? null : read(value as From);

/** A value inside a list or struct, in the form that JSON output gives a cell. */
function jsonReader(type: DuckDBType): JsonReader {
  const Id = duckdbApi().DuckDBTypeId;
  if (type.typeId === Id.LIST || type.typeId === Id.ARRAY) {
    const item = jsonReader(type.valueType);
    return orNull<{ items: DuckDBValue[] }>(({ items }) => items.map(item));
  }
  if (type.typeId === Id.STRUCT) {
    const fields = type.entryTypes.map(jsonReader);
    return orNull<{ entries: Record<string, DuckDBValue> }>(({ entries }) =>
      Object.fromEntries(
        type.entryNames.map((name, i) => [name, fields[i]!(entries[name] ?? null)]),
      ),
    );
  }
  if (type.typeId === Id.MAP) {
    const [key, value] = [jsonReader(type.keyType), jsonReader(type.valueType)];
    return orNull<{ entries: Record<"key" | "value", DuckDBValue>[] }>(({ entries }) =>
      entries.map((entry) => ({ key: key(entry.key), value: value(entry.value) })),
    );
  }
  if (type.typeId === Id.UNION) {
    return orNull<{ tag: string; value: DuckDBValue }>(({ tag, value }) => ({
      [tag]: jsonReader(type.memberTypeForTag(tag))(value),
    }));
  }
  const scalar = cellReader(type);
  return orNull<DuckDBValue>((value) => {
    const cell = scalar.read(value) ?? String(value);
    if (typeof cell !== "bigint") return jsonValue(cell);
    if (scalar.type === "time") return formatTime(cell);
    return scalar.type === "int" && Number.isSafeInteger(Number(cell))
      ? Number(cell)
      : String(cell);
  });
}

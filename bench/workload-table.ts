/** The patches of `workload.ts` as Arrow tables, which are far quicker to make than its records. */
import * as arrow from "apache-arrow";
import { ARMS, mtimeAt, pathAt, startOf, temperatureAt } from "./workload.js";

function texts(rows: number, textAt: (row: number) => string): arrow.Vector {
  const all = Array.from({ length: rows }, (_, row) => textAt(row));
  const valueOffsets = new Int32Array(rows + 1);
  for (let row = 0; row < rows; row++)
    valueOffsets[row + 1] = valueOffsets[row]! + all[row]!.length;
  const data = Buffer.from(all.join(""), "latin1");
  return arrow.makeVector(
    arrow.makeData({ type: new arrow.Utf8(), length: rows, valueOffsets, data }),
  );
}

function ints(rows: number, type: arrow.DataType, at: (row: number) => bigint): arrow.Vector {
  const data = new BigInt64Array(rows);
  for (let row = 0; row < rows; row++) data[row] = at(row);
  return arrow.makeVector(arrow.makeData({ type: type as arrow.Int64, data }));
}

const floats = (rows: number, at: (row: number) => number): arrow.Vector =>
  arrow.makeVector(new Float64Array(rows).map((_, row) => at(row)));

const [INT, TIME] = [new arrow.Int64(), new arrow.TimestampNanosecond()];

/** The columns that are the same in any `rows` patches from a multiple of 1,000. */
function sharedColumns(rows: number): Record<string, arrow.Vector> {
  const constant = (value: string | number | bigint): arrow.Vector => {
    if (typeof value === "string") return texts(rows, () => value);
    return typeof value === "number" ? floats(rows, () => value) : ints(rows, INT, () => value);
  };
  const constants = Object.entries({
    source_format: "PRODML",
    format_version: "2.0",
    source_patch_id: "0",
    size_bytes: 163_840_000n,
    dims: '["time","distance"]',
    shape: "[10000,4096]",
    network: "NO",
    tag: "raw",
    data_type: "strain_rate",
    instrument_id: "iDAS-0042",
    gauge_length: 10,
    pulse_width: 20.5,
    time_dtype: "datetime64[ns]",
    time_dims: '["time"]',
    time_count: 10_000n,
    time_units: "s",
    distance_dtype: "float64",
    distance_dims: '["distance"]',
    distance_count: 4096n,
    distance_min: 0,
    distance_max: 4095,
    distance_step: 1,
    distance_units: "m",
  });
  const flags = Array.from({ length: rows }, (_, row) => row % 1000 === 1);
  return {
    ...Object.fromEntries(constants.map(([name, value]) => [name, constant(value)])),
    station: texts(rows, (row) => `ARM${row % ARMS}`),
    triggered: arrow.vectorFromArray(flags, new arrow.Bool()),
    time_step: ints(rows, new arrow.DurationNanosecond(), () => 1_000_000n),
  };
}

/** Just under four parts, so that each table leaves only large ones. */
const TABLE_ROWS = 524_000;

export function* patchTables(total: number): Iterable<arrow.Table> {
  const rows = Math.min(total, TABLE_ROWS);
  const shared = sharedColumns(rows);
  for (let first = 0; first < total; first += rows) {
    const shotAt = (row: number): number => Math.floor((first + row) / ARMS);
    yield new arrow.Table({
      ...shared,
      source_path: texts(rows, (row) => pathAt(first + row)),
      mtime_ns: ints(rows, TIME, (row) => mtimeAt(first + row, startOf(shotAt(row)))),
      shot: ints(rows, INT, (row) => BigInt(shotAt(row))),
      temperature: floats(rows, (row) => temperatureAt(first + row)),
      time_min: ints(rows, TIME, (row) => startOf(shotAt(row))),
      time_max: ints(rows, TIME, (row) => startOf(shotAt(row)) + 9_999_000_000n),
    }).slice(0, total - first);
  }
}

import { readFileSync } from "node:fs";
import * as arrow from "apache-arrow";
import { expect, test } from "vitest";
import { queryRows } from "../../src/engine/duckdb.js";
import { formatTable } from "../../src/tables/formats.js";
import { tableOf } from "../../src/tables/table.js";
import { collect, indexOf } from "../support/records.js";
import { appended, at, fileOf, float, int, refusalOf } from "./files.js";

const times = (type, ...values) =>
  arrow.makeVector(arrow.makeData({ type, data: BigInt64Array.from(values) }));

test("appends an Arrow table by the types of its columns", async () => {
  const start = at("2024-01-01", 1n);
  const names = new arrow.List(new arrow.Field("item", new arrow.Utf8()));
  const table = new arrow.Table({
    source_path: arrow.vectorFromArray(["a", "b"]),
    dims: arrow.vectorFromArray([["time"], null], names),
    serial: arrow.vectorFromArray(["12", ""], new arrow.Utf8()),
    shot: arrow.vectorFromArray([3, null], new arrow.Int32()),
    gain: arrow.vectorFromArray([0.5, 2], new arrow.Float32()),
    time_min: times(new arrow.TimestampNanosecond("Europe/Oslo"), start, start),
    time_max: times(new arrow.TimestampSecond(), 1_704_067_210n, 1_704_067_210n),
    time_step: times(new arrow.DurationMicrosecond(), 250n, 250n),
  });
  const index = await indexOf();
  expect(await index.append(table)).toMatchObject({ patches: 2 });
  const time = { kind: "time", min: start, max: at("2024-01-01T00:00:10Z"), step: 250_000n };
  const common = { source_patch_id: "0", coords: { time } };
  expect(await index.select().toArray()).toEqual([
    {
      ...common,
      source_path: "a",
      dims: ["time"],
      attrs: { serial: "12", shot: int(3), gain: float(0.5) },
    },
    { ...common, source_path: "b", attrs: { gain: float(2) } },
  ]);

  const slice = await indexOf();
  await slice.append(table.slice(1));
  expect(await slice.select().toArray()).toEqual((await index.select().toArray()).slice(1));
});

test.each([
  [{ file: ["a"] }, /no column is named source_path/],
  [{ path: ["a", "b"], size_bytes: [1, 1.5] }, /row 2: size_bytes: expected a whole number/],
  [{ path: ["a"], mtime_ns: [1.7e18] }, /row 1: mtime_ns: the float .* too large to be exact/],
  [{ path: ["a"], where: [{ x: 1 }] }, /the column "where" has the type Struct/],
])("refuses the table %j", async (columns, message) => {
  const index = await indexOf();
  await expect(index.append(arrow.tableFromArrays(columns))).rejects.toThrow(message);
  expect(await index.info()).toMatchObject({ version: 0 });
});

test.each(["parquet", "arrow", "arrows"])("refuses a %s file that is cut short", async (format) => {
  const rows = Array.from({ length: 500 }, (_, i) => ({ path: `file_${i}.h5` }));
  const whole = Buffer.concat(await collect(formatTable(tableOf({ path: "str" }, rows), format)));
  expect(await refusalOf(whole.subarray(0, whole.length >> 1), {}, "cut")).toMatch(/cut short/);
});

test("texts that Parquet's statistics show to be constant are read as any others", async () => {
  const file = fileOf("", "table.parquet");
  const long = "x".repeat(300);
  await queryRows(
    [],
    `COPY (SELECT 'Ærø' AS network, printf('%05d', n) AS path, if(n < 6144, 'A', 'B') AS station,
        if(n = 7000, NULL, 'raw') AS tag, '${long}' || n % 2 AS note, '' AS empty FROM range(12000) t(n))
      TO '${file}' (ROW_GROUP_SIZE 6144)`,
  );
  expect((await appended(readFileSync(file))).map(({ attrs }) => attrs)).toEqual(
    Array.from({ length: 12_000 }, (_, n) => ({
      network: "Ærø",
      station: n < 6144 ? "A" : "B",
      tag: n === 7000 ? undefined : "raw",
      note: long + (n % 2),
    })),
  );
});

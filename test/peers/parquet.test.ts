import { expect, test } from "vitest";
import { int, newIndex, patch, range, START, write } from "../sql/indexes.js";
import { jsonLines } from "../support/cli.js";
import { scratchFolder } from "../support/scratch.js";
import { run } from "./tools.js";

const READERS = {
  pyarrow: `
import pyarrow.parquet
table = pyarrow.parquet.read_table("out.parquet", columns=NAMES)
for column in table.columns:
    print(column.type, *column.cast("int64").to_pylist())`,
  Polars: `
import polars
for column in polars.read_parquet("out.parquet", columns=NAMES):
    print(column.dtype, *column.cast(polars.Int64))`,
};

const TYPES = {
  pyarrow: ["timestamp[ns]", "duration[ns]", "int64"],
  Polars: ["Datetime(time_unit='ns', time_zone=None)", "Duration(time_unit='ns')", "Int64"],
};

test.each(["pyarrow", "Polars"] as const)(
  "%s reads a selection's exact nanoseconds",
  async (name) => {
    const catalog = await newIndex();
    const big = 2n ** 63n - 1n;
    for (const version of [0, 1]) {
      const origin = { kind: "time", value: -1n - BigInt(version) } as const;
      const window = { kind: "duration", value: big - BigInt(version) } as const;
      await write(
        catalog,
        [patch(version, { attrs: { origin, window, shot: int(big) } })],
        version,
      );
    }
    const cwd = scratchFolder();
    await run(
      "spoolhouse",
      ["select", catalog.store.location, "--format=parquet", "-o", "out.parquet"],
      { cwd },
    );
    const code = `NAMES = ["time_min", "origin", "window", "shot"]${READERS[name]}`;
    const [time, duration, whole] = TYPES[name];
    expect((await run("python", ["-c", code], { cwd })).trim().split("\n")).toEqual([
      `${time} ${START} ${START + 10_000_000_000n}`,
      `${time} -1 -2`,
      `${duration} ${big} ${big - 1n}`,
      `${whole} ${big} ${big}`,
    ]);
  },
);

const PART_READERS = `
import duckdb, json, polars, pyarrow.parquet, sys
from pyspark.sql import SparkSession
spark = SparkSession.builder.master("local[1]").config("spark.ui.enabled", False) \\
    .config("spark.sql.legacy.parquet.nanosAsLong", True).getOrCreate()
part = sys.argv[1]
def show(rows):
    text = lambda value: value.hex() if isinstance(value, (bytes, bytearray)) else str(value)
    print(json.dumps([{key: text(row[key]) for key in sorted(row) if not key.startswith("time_")} for row in rows]))
show(pyarrow.parquet.read_table(part).drop_columns(["time_min", "time_max"]).to_pylist())
show(polars.read_parquet(part).to_dicts())
show(duckdb.read_parquet(part).df().to_dict("records"))
show([row.asDict() for row in spark.read.parquet(part).collect()])`;

test("pyarrow, Polars, DuckDB and Spark read every column of a part alike", async () => {
  const catalog = await newIndex();
  const attrs = (i: number) => ({
    shot: int(i),
    gain: { kind: "float", value: i / 4 } as const,
    lag: { kind: "duration", value: BigInt(-i) } as const,
    station: `ARM${i % 2}`,
    triggered: i === 3,
  });
  await write(
    catalog,
    range(40).map((i) => patch(i, { attrs: attrs(i) })),
  );
  const part = `${catalog.store.location}/${catalog.lastSeen.parts[0]!.file}`;
  const [first, ...others] = jsonLines(await run("python", ["-c", PART_READERS, part]));
  expect(first[1]).toMatchObject({
    source_path: "1.h5",
    "attr:lag:duration@1": "7fffffffffffffff",
    "coord:time:time:min@1": (START + 10_000_000_000n + 2n ** 63n).toString(16),
  });
  expect(others).toEqual([first, first, first]);
}, 300_000);

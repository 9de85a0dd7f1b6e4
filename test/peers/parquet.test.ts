import { expect, test } from "vitest";
import { int, newIndex, patch, START, write } from "../sql/indexes.js";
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

import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as arrow from "apache-arrow";
import { expect, test } from "vitest";
import { queryRows } from "../../src/engine/duckdb.js";
import { indexOf } from "../support/records.js";
import { scratchFolder } from "../support/scratch.js";
import { appended, refusalOf } from "./files.js";

const HOUR = 3_600_000_000_000n;

async function savedByDuckdb(intervals: string[]) {
  const file = join(scratchFolder(), "out.parquet");
  const rows = intervals.map((text, i) => `('${i}.h5', (${text})::INTERVAL)`);
  await queryRows([], `COPY (FROM (VALUES ${rows}) t(path, lag)) TO '${file}'`);
  return readFileSync(file);
}

const lags = (records) => records.map(({ attrs }) => attrs?.lag?.value);

test("DuckDB's intervals in Parquet are durations, with a warning of their precision", async () => {
  const warnings: string[] = [];
  const file = await savedByDuckdb(["'2 ms'", "NULL", "'3 days 1 hour'", "'700 hours'"]);
  const records = await appended(file, { onWarning: (text) => warnings.push(text) });
  expect(lags(records)).toEqual([2_000_000n, undefined, 73n * HOUR, 700n * HOUR]);
  expect(warnings).toEqual([expect.stringMatching(/"lag" is an INTERVAL.*millisecond/)]);
});

test.each(["'1 month 2 days'", "'1 year'"])("the interval %s is refused", async (text) => {
  const file = await savedByDuckdb(["'1 day'", text]);
  expect(await refusalOf(file)).toMatch(/row 2: "lag": an interval of months/);
});

test("Arrow's intervals keep their sign and their nanoseconds", async () => {
  const tableOf = (...intervals: [number, number, bigint][]) => {
    const data = Int32Array.from(
      intervals.flatMap(([months, days, ns]) => [
        months,
        days,
        ...new Int32Array(BigInt64Array.of(ns).buffer),
      ]),
    );
    const type = new arrow.IntervalMonthDayNano();
    return new arrow.Table({
      path: arrow.vectorFromArray(intervals.map((_, i) => `${i}.h5`)),
      lag: arrow.makeVector(arrow.makeData({ type, data, length: intervals.length })),
    });
  };
  const index = await indexOf();
  await index.append(tableOf([0, 0, 1n], [0, -1, -3_000_000_001n], [0, 2, 2n ** 31n]));
  expect(lags(await index.select().toArray())).toEqual([
    1n,
    -24n * HOUR - 3_000_000_001n,
    48n * HOUR + 2n ** 31n,
  ]);
  await expect(index.append(tableOf([1, 0, 0n]))).rejects.toThrow(/row 1: an interval of months/);
});

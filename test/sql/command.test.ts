import { expect, test } from "vitest";
import { openSqlTable, sqlRows } from "../../src/sql/query.js";
import { jsonLines, spoolhouse } from "../support/cli.js";
import { eventfulIndex, newIndex, patch, write } from "./indexes.js";

test("reads the snapshot and sets that its options name", async () => {
  const { store } = await eventfulIndex();
  const count = async (...options: string[]) => {
    const query = "SELECT count(*) AS n FROM Patches;";
    const { stdout } = await spoolhouse([
      "sql",
      store.location,
      query,
      "--format=jsonl",
      ...options,
    ]);
    return jsonLines(stdout)[0].n;
  };
  expect([await count(), await count("--include-invalid"), await count("--as-of=2")]).toEqual([
    7, 8, 2,
  ]);
});

test("results of any type are exact", async () => {
  const { store } = await newIndex();
  const cases: [sql: string, json: unknown][] = [
    ["sum(2::BIGINT)", 2],
    ["9223372036854775807", "9223372036854775807"],
    ["170141183460469231731687303715884105727", "170141183460469231731687303715884105727"],
    ["1.10", 1.1],
    ["12345678901234567890.123", "12345678901234567890.123"],
    ["'nan'::DOUBLE", "NaN"],
    ["TIMESTAMP_NS '1969-12-31 23:59:59.999999999'", "1969-12-31T23:59:59.999999999Z"],
    ["TIMESTAMPTZ '2024-01-01 01:00:00+01'", "2024-01-01T00:00:00.000000000Z"],
    ["TIMESTAMP '9999-01-01'", "9999-01-01 00:00:00"],
    ["DATE '2024-01-31'", "2024-01-31"],
    ["INTERVAL 1 DAY", "86400000000000"],
    ["INTERVAL 1 MONTH", "1 month"],
    [String.raw`'\xFF'::BLOB`, String.raw`\xFF`],
    ["[1, NULL, 9223372036854775807]", [1, null, "9223372036854775807"]],
    [
      "{t: TIMESTAMP_NS '2024-01-01', m: MAP {1: 'a'}}",
      { t: "2024-01-01T00:00:00.000000000Z", m: [{ key: 1, value: "a" }] },
    ],
    ["NULL", null],
  ];
  const query = `SELECT ${cases.map(([sql]) => `${sql} AS same`).join(", ")}`;
  const { stdout } = await spoolhouse(["sql", store.location, query, "--format", "jsonl"], {
    env: { TZ: "Asia/Tokyo" },
  });
  expect(Object.values(jsonLines(stdout)[0])).toEqual(cases.map(([, json]) => json));
});

test("every type that DuckDB has can be printed", async () => {
  const { store } = await newIndex();
  const { stdout, stderr } = await spoolhouse([
    "sql",
    store.location,
    "FROM test_all_types()",
    "--format=jsonl",
  ]);
  expect(stderr).toBe("");
  expect(jsonLines(stdout)).toHaveLength(3);
});

test("a late value that its column cannot hold is refused, not rounded", async () => {
  const query =
    "SELECT if(i < 9000, 1, 10::HUGEINT * 9223372036854775807) AS n FROM range(9001) t(i)";
  await expect(sqlRows(await newIndex(), query)).rejects.toThrow("Cast the column to VARCHAR");
});

test("streams, and reports a failure in mid-stream", async () => {
  const catalog = await newIndex();
  const { batches, close } = await openSqlTable(catalog, "FROM range(1000000000000)", {});
  const first = await batches[Symbol.asyncIterator]().next();
  await close();
  expect(first.value.rows).toBeGreaterThan(0);
  const query = "SELECT if(i < 400000, 1, error('late')) FROM range(400001) t(i); -- note";
  await expect(sqlRows(catalog, query)).rejects.toThrow("late");
});

test.each([
  [["SELEC 1"], "syntax error"],
  [["SELECT staton FROM patches"], '"station"'],
  [["FROM patchs"], 'Did you mean "patches"'],
  [[" ;"], "empty"],
  [["-- only a note"], "empty"],
  [[], "--init"],
  [["SELECT 1", "--init"], "not both"],
  [["SELECT 1", "--dialect", "spark"], "--init"],
])("the mistake %j is exit 2", async (args, message) => {
  const { store } = await newIndex();
  const options = args.filter((arg) => /^--\w|^spark/.test(arg));
  const query = args.filter((arg) => !options.includes(arg));
  const result = await spoolhouse(["sql", store.location, ...options, "--", ...query]);
  expect(result).toMatchObject({ status: 2, stdout: "", stderr: expect.stringContaining(message) });
});

test("a missing part is damage, never a shorter answer", async () => {
  const catalog = await newIndex();
  await write(catalog, [patch(0)]);
  await write(catalog, [patch(1)]);
  await catalog.store.delete([(await catalog.snapshot()).parts[1]!.file]);
  await expect(sqlRows(catalog, "SELECT count(*) FROM patches")).rejects.toMatchObject({
    code: "damaged",
  });
});

import { join } from "node:path";
import { expect, test } from "vitest";
import type { Catalog } from "../../src/catalog/catalog.js";
import { initScript } from "../../src/sql/init.js";
import { sqlRows } from "../../src/sql/query.js";
import { eventfulIndex, int, patch, range, write } from "../sql/indexes.js";
import { jsonLines } from "../support/cli.js";
import { indexOf } from "../support/records.js";
import { scratchFolder } from "../support/scratch.js";
import { run, saved } from "./tools.js";

/** Runs each script as docs/sql.md says, and prints a line of its `patches` or of its error. */
const PYSPARK = String.raw`
import json, sys
from pyspark.sql import SparkSession
spark = SparkSession.builder.master("local[1]").config("spark.ui.enabled", False).getOrCreate()
spark.sparkContext.setLogLevel("OFF")
exact = lambda v: [exact(item) for item in v] if type(v) is list else str(v) if type(v) is int else v
for file in sys.argv[1:]:
    try:
        for statement in open(file, encoding="utf-8").read().split(";\n")[:-1]:
            spark.sql(statement)
        rows = spark.sql("SELECT * FROM patches ORDER BY patch_id").collect()
        print(json.dumps([{name: exact(v) for name, v in row.asDict().items()} for row in rows]))
    except Exception as error:
        print(json.dumps(str(error)))
`;

/** Ints as text, as `PYSPARK` prints them. */
async function duckdbAnswer(catalog: Catalog, options = {}) {
  const query = "SELECT * REPLACE (shape::VARCHAR[] AS shape) FROM patches ORDER BY patch_id";
  const rows = await sqlRows(catalog, query, options);
  return JSON.parse(JSON.stringify(rows, (_, v) => (typeof v === "bigint" ? String(v) : v)));
}

const sparkScript = async (catalog: Catalog, options = {}) =>
  saved(await initScript(catalog, { dialect: "spark", ...options }));

async function correctedScripts() {
  const index = await indexOf([
    {
      source_path: "a",
      dims: ["time"],
      shape: [2],
      array_address: { dtype: "<f4", offset: 24, strides: [4] },
      attrs: { station: "ARM1" },
      coords: { time: { kind: "time", min: 1n, max: 2n } },
    },
  ]);
  await index
    .select("station=ARM1")
    .correct({ attrs: { station: "N1" }, shift: { time: "2ns" }, reason: "Test" });
  return [false, true].map(async (uncorrected) =>
    saved(await index.initScript({ dialect: "spark", uncorrected })),
  );
}

test("pyspark agrees with DuckDB, and refuses a snapshot that has lost a part", async () => {
  const catalog = await eventfulIndex(join(scratchFolder(), "it's [a]*; {b} é"));
  const filler = Object.fromEntries(range(301).map((i) => [`filler${i}`, true]));
  const rare = { rare: int(2n ** 63n - 1n), channel: { kind: "float", value: 3 } } as const;
  await write(catalog, [
    patch(20, { attrs: filler }),
    patch(21, { attrs: { ...filler, ...rare } }),
  ]);
  const damaged = await eventfulIndex();
  await damaged.store.delete([(await damaged.snapshot()).parts[1]!.file]);
  const readings = [{}, { includeInvalid: true }, { asOf: 8 }, { asOf: 0 }];
  const scripts = await Promise.all([
    ...readings.map((options) => sparkScript(catalog, options)),
    ...(await correctedScripts()),
    sparkScript(damaged),
  ]);

  const answers = jsonLines(await run("python", ["-c", PYSPARK, ...scripts]));
  expect(answers.pop()).toContain("Files of this snapshot are missing");
  expect(answers.splice(-2)).toMatchObject([
    [
      {
        station: "N1",
        time_min: "3",
        correction_ids: ["1"],
        array_address: expect.stringContaining('"offset":24'),
      },
    ],
    [{ station: "ARM1", time_min: "1" }],
  ]);
  expect(answers.map((rows) => rows.length ?? rows)).toEqual([9, 10, 6, 0]);
  for (const [i, options] of readings.entries()) {
    expect(answers[i]).toEqual(await duckdbAnswer(catalog, options));
  }
}, 300_000);

test("the spark-sql shell takes the script as it is", async () => {
  const script = await sparkScript(await eventfulIndex());
  const query = "SELECT count(*), min(time_min) FROM patches";
  const settings = ["--master", "local[1]", "--conf", "spark.ui.enabled=false"];
  const output = await run("spark-sql", [...settings, "-i", script, "-e", query]);
  expect(output.trim()).toBe("7\t1704067200000000001");
}, 300_000);

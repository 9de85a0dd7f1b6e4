/** Whole tables in and out, each beside what DuckDB alone takes for the same rows. */
import { strictEqual } from "node:assert";
import { cpSync, readFileSync, rmSync } from "node:fs";
import { DuckDBInstance } from "@duckdb/node-api";
import type { Suite } from "../bench.js";
import { checkedQuery, cli, duckdb, median, medians, task, timed } from "../measure.js";
import type { Result } from "../report.js";
import { questions } from "../workload.js";

export const PARQUET = "FORMAT parquet, COMPRESSION zstd";

export const beside = (name: string, value: number, floor: number, atMost: number): Result => ({
  name: `${name}, whole process`,
  value,
  unit: "ms",
  baseline: { name: "DuckDB's `COPY`", value: floor },
  target: { atMost },
});

async function rowsIn(file: string, format: string): Promise<number> {
  if (format === "parquet") {
    const connection = await (await DuckDBInstance.create()).connect();
    const sql = `SELECT count(DISTINCT source_path) FROM read_parquet('${file}')`;
    return Number((await connection.runAndReadAll(sql)).getRows()[0]![0]);
  }
  const bytes = readFileSync(file);
  let lines = 0;
  for (let at = bytes.indexOf("\n"); at >= 0; at = bytes.indexOf("\n", at + 1)) lines++;
  return format === "csv" ? lines - 1 : lines;
}

export const bulk: Suite = async function* (bench) {
  const { total } = bench;
  const { location } = await bench.index();
  const [table, copy, saved] = [bench.newPlace(), bench.newPlace(), bench.newPlace()];
  await cli(["select", location, "--format", "parquet", "-o", table]);
  const copyOut = (options: string, order = "") =>
    duckdb(`COPY (FROM read_parquet('${table}') ${order}) TO '${copy}' (${options})`);
  const sortedCopy = () => copyOut(PARQUET, "ORDER BY time_min, source_path");

  let written = "";
  const appends = await medians(3, {
    ours() {
      written = bench.newPlace();
      return cli(["append", written, table]);
    },
    floor: sortedCopy,
  });
  await checkedQuery(written, questions(total).rare);
  strictEqual(Number(await cli(["select", written, "--count"])), total);
  yield beside("Append Parquet", appends.ours, appends.floor, 2.5);

  for (const [format, name, options] of [
    ["parquet", "Parquet", PARQUET],
    ["csv", "CSV", "FORMAT csv"],
    ["jsonl", "JSON Lines", "FORMAT json"],
  ] as const) {
    const { ours, floor } = await medians(3, {
      ours: () => cli(["select", location, "--format", format, "-o", saved]),
      floor: () => copyOut(options),
    });
    strictEqual(await rowsIn(saved, format), total);
    yield beside(`Export ${name}`, ours, floor, 4);
    for (const file of [saved, copy]) rmSync(file);
  }

  // Arm by arm, so that every part overlaps others and compaction has to merge them all.
  const byArm = bench.newPlace();
  for (const arm of [0, 1, 2, 3]) await task("append-arm", byArm, total, arm);
  const [compactions, floors]: [number[], number[]] = [[], []];
  while (floors.length < 3) {
    written = bench.newPlace();
    cpSync(byArm, written, { recursive: true });
    compactions.push(await timed(() => cli(["compact", written, "--full"])));
    floors.push(await timed(sortedCopy));
  }
  await checkedQuery(written, questions(total).rare);
  yield beside("Full compaction", median(compactions), median(floors), 2);
};

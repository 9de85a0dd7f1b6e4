/** Narrow tables such as users' own scripts make, in each format, beside DuckDB's sorted copy. */
import { deepStrictEqual } from "node:assert";
import { rmSync } from "node:fs";
import { DuckDBInstance } from "@duckdb/node-api";
import type { Suite } from "../bench.js";
import { cli, duckdb, medians } from "../measure.js";
import { beside, PARQUET } from "./bulk.js";

/** From 0 to 1, and the same in every run. */
const noise = (salt: number): string => `(hash(n, ${salt}) / 2 ** 64)`;

/** Queries on the rows numbered `n`. */
const SHAPES = {
  "13 columns, 4 stations in turn": `
    SELECT printf('ST%d/%s/das_%09d.h5', n % 4, strftime(start, '%Y/%m/%d'), n // 4) AS source_path,
      'NO' AS network, 'ST' || n % 4 AS station, 'raw' AS tag,
      start AS time_min, start + INTERVAL 9999 MILLISECOND AS time_max, '1ms' AS time_step,
      0::DOUBLE AS distance_min, (4095 + n % 4 * 100)::DOUBLE AS distance_max, 1::DOUBLE AS distance_step,
      n // 4 AS shot, ${noise(1)} AS rms, 163840000 + n % 977 AS size_bytes
    FROM (SELECT n, TIMESTAMP '2024-01-01' + to_seconds(n // 4 * 10) AS start FROM numbers)`,
  "10 columns, 3 stations, uneven times and nulls": `
    SELECT printf('events/%d/%s_%d.nc', n // 30000, station, n // 30) AS source_path,
      (n // 3 % 10)::VARCHAR AS source_patch_id, station,
      start AS time_min, start + to_microseconds((2e6 + ${noise(2)} * 8e6)::BIGINT) AS time_max,
      (100 + ${noise(3)} * 900)::BIGINT::DOUBLE AS distance_min, 2000::DOUBLE AS distance_max,
      ['car', 'train', 'quake', 'blast', 'walker'][1 + (hash(n, 4) % 5)::BIGINT] AS class,
      if(hash(n, 5) % 10 > 0, ${noise(6)} * 40, NULL) AS snr, hash(n, 7) % 20 = 0 AS reviewed
    FROM (SELECT n, ['NORTH', 'EAST', 'WEST'][1 + n % 3] AS station,
      TIMESTAMP '2024-01-01' + to_microseconds(n // 3 * 20000000 + (${noise(8)} * 5e6)::BIGINT) AS start
      FROM numbers)`,
};

const FORMATS = [
  ["parquet", "Parquet", PARQUET],
  ["csv", "CSV", "FORMAT csv"],
  ["jsonl", "JSON Lines", "FORMAT json"],
];

export const tables: Suite = async function* (bench) {
  const connection = await (await DuckDBInstance.create()).connect();
  await connection.run(`CREATE VIEW numbers AS FROM range(${bench.total}) AS numbers(n)`);
  const [copy, exported] = [bench.newPlace(), `${bench.newPlace()}.parquet`];
  for (const [shape, sql] of Object.entries(SHAPES)) {
    await connection.run(`CREATE OR REPLACE TABLE given AS ${sql}`);
    const empty = await connection.run("FROM given LIMIT 0");
    // A step comes back as a number, so it is left out.
    const names = empty.columnNames();
    const compared = names.filter((name) => name !== "time_step");
    const cells = compared.map((name) => (name.startsWith("time_") ? `epoch_ns(${name})` : name));
    const digest = async (table: string) =>
      (
        await connection.runAndReadAll(`SELECT count(*), sum(hash(${cells})) FROM ${table}`)
      ).getRows();

    for (const [extension, format, options] of FORMATS) {
      const file = `${bench.newPlace()}.${extension}`;
      await connection.run(`COPY given TO '${file}' (${options})`);
      // DuckDB guesses one format for a JSON column's times, and then refuses a whole second.
      const types = names.map((name, at) => `${name}: '${empty.columnType(at)}'`);
      const source =
        extension === "jsonl" ? `read_json('${file}', columns = {${types}})` : `'${file}'`;
      let written = "";
      const { ours, floor } = await medians(3, {
        ours() {
          written = bench.newPlace();
          return cli(["append", written, file]);
        },
        floor: () =>
          duckdb(`COPY (FROM ${source} ORDER BY time_min, source_path) TO '${copy}' (${PARQUET})`),
      });
      await cli(["select", written, "--columns", String(compared), "-o", exported]);
      deepStrictEqual(await digest(`'${exported}'`), await digest("given"));
      for (const used of [file, exported]) rmSync(used);
      yield beside(`Append ${format} of ${shape}`, ours, floor, 4);
    }
  }
};

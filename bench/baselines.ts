/** The window query without Spoolhouse: on its parts, and on normalised tables in one DuckDB file. */
import { deepStrictEqual, strictEqual } from "node:assert";
import { DuckDBInstance } from "@duckdb/node-api";
import { formatTime } from "spoolhouse";
import { cli } from "./measure.js";
import { pathsOf, type windowAt } from "./workload.js";

type Window = ReturnType<typeof windowAt>;

const overlaps = ({ from, to }: Window): string =>
  `time_max >= '${formatTime(from)}'::TIMESTAMP_NS AND time_min <= '${formatTime(to)}'::TIMESTAMP_NS`;

async function connect() {
  return (await DuckDBInstance.create(":memory:")).connect();
}

/** It is handed the very part that holds the window, which a person would have to look for. */
export async function handWritten(location: string, window: Window) {
  const connection = await connect();
  const holding = await connection.runAndReadAll(
    `SELECT DISTINCT filename FROM read_parquet('${location}/parts/*.parquet') WHERE ${overlaps(window)}`,
  );
  const parts = JSON.stringify(holding.getRows().flat()).replaceAll('"', "'");
  const sql = `SELECT * FROM read_parquet(${parts}) WHERE ${overlaps(window)}`;
  const job = async () => (await connection.runAndReadAll(sql)).getRowObjects();
  deepStrictEqual(
    (await job()).map((row) => row.source_path),
    pathsOf(window.answer),
  );
  return job;
}

const TABLES = ["sources", "attr_index", "coord_index", "coord_time", "coord_numeric"];
const PATCH_COLUMNS = `patch_id, source_id, source_patch_id, dims, shape, network, station, tag,
  data_type, time_min, time_max, time_step, distance_min, distance_max, distance_step`;

export async function normalised(location: string, file: string, window: Window) {
  const connection = await connect();
  await connection.run(await cli(["sql", location, "--init"]));
  await connection.run(`ATTACH '${file}' AS store;
    CREATE TABLE store.patches AS SELECT ${PATCH_COLUMNS} FROM patches ORDER BY time_min;
    ${TABLES.map((table) => `CREATE TABLE store.${table} AS FROM ${table};`).join("")}
    DETACH store`);
  const chosen = `(FROM store.patches WHERE ${overlaps(window)})`;
  const job = async () => {
    await connection.run(`ATTACH '${file}' AS store (READ_ONLY)`);
    const rows = async (sql: string) => (await connection.runAndReadAll(sql)).getRowObjects();
    const found = [
      await rows(`FROM ${chosen} JOIN store.sources USING (source_id) ORDER BY time_min, station`),
      await rows(`FROM store.attr_index SEMI JOIN ${chosen} USING (patch_id)`),
      await rows(`FROM store.coord_index SEMI JOIN ${chosen} USING (patch_id)`),
    ];
    await connection.run("DETACH store");
    return found;
  };
  const [found, , coords] = await job();
  deepStrictEqual(
    found!.map((row) => row.source_path),
    pathsOf(window.answer),
  );
  strictEqual(coords!.length, window.answer.length * 2);
  return job;
}

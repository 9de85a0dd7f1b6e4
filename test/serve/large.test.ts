/** The timeline of an index that is large enough to be cached in segments of time. */
import { renameSync } from "node:fs";
import { join } from "node:path";
import { DuckDBInstance } from "@duckdb/node-api";
import { expect, test } from "vitest";
import { Index } from "../../src/api/index.js";
import { RUN_TOLERANCES } from "../../src/encode/runs/run-summary.js";
import { SEGMENT_ROWS } from "../../src/sessions/coverage/cache-segments.js";
import { scratchFolder } from "../support/scratch.js";
import { indexOf, patch, served } from "./server.js";

const SECONDS = SEGMENT_ROWS + 1;
const LATER = 2 * SEGMENT_ROWS;

/** A patch for each second from the start of 2024, but for second 100. */
async function secondsFile(): Promise<string> {
  const file = join(scratchFolder(), "seconds.parquet");
  const duckdb = await DuckDBInstance.create();
  const connection = await duckdb.connect();
  await connection.run(`COPY (
    SELECT printf('%07d.h5', i) AS source_path, 'A' AS station, 'time' AS dims,
      TIMESTAMP '2024-01-01' + to_seconds(i) AS time_min,
      time_min + INTERVAL 900 MILLISECONDS AS time_max, '100ms' AS time_step, 10 AS time_count
    FROM range(${SECONDS}) seconds(i) WHERE i <> 100) TO '${file}'`);
  connection.closeSync();
  duckdb.closeSync();
  return file;
}

test("after a commit only what changed is read again, and late or lost files show", async () => {
  const catalog = await indexOf();
  const index = new Index(catalog);
  await index.appendFile(await secondsFile());
  const oldParts = (await catalog.snapshot()).parts.map(({ file }) => join(index.location, file));
  await index.append([patch("A", LATER, LATER + 1)]);
  const api = await served(catalog);
  // The log's summaries answer for the usual tolerance. Below it, rows must be read and cached.
  const missing = async () => {
    const { lanes } = await api.json(`timeline?tolerance=${RUN_TOLERANCES.least - 0.1}`);
    expect((await api.json("timeline")).lanes).toEqual(lanes);
    return lanes[0].gaps.map((gap) => Number(gap.missing) / 1e9);
  };
  expect(await missing()).toEqual([1, LATER - SECONDS]);

  await index.append([patch("A", LATER + 1000, LATER + 1001)]);
  for (const part of oldParts) renameSync(part, `${part}.away`);
  expect(await missing()).toEqual([1, LATER - SECONDS, 999]);
  // What was not cached does need those parts.
  expect((await api.get("timeline?tolerance=1.1")).ok).toBe(false);
  for (const part of oldParts) renameSync(`${part}.away`, part);

  await index.append([patch("A", 100, 101)]);
  await index.select("source_path=0500000.h5,0500001.h5").remove();
  expect(await missing()).toEqual([2, LATER - SECONDS, 999]);
});

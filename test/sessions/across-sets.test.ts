import fc from "fast-check";
import { expect, test } from "vitest";
import { listGaps } from "../../src/sessions/gaps.js";
import { listSessions } from "../../src/sessions/sessions.js";
import { sqlRows } from "../../src/sql/query.js";
import { writeBatch } from "../../src/write/batch.js";
import { createSets } from "../../src/write/sets.js";
import { chunksOf, indexOf, membersOf, patch, pathsOf, seconds } from "./archive.js";

type File = [set: string | undefined, start: number, length: number, station?: string];

async function indexWith(files: File[]) {
  const ask = await indexOf();
  await createSets(ask.catalog, [{ name: "raw" }, { name: "lowpass" }, { name: "later" }]);
  const records = files.map(([set, start, length, station = "A"], i) =>
    patch(`${set ?? "new"}-${i}`, start, length, { set, attrs: { station } }),
  );
  await writeBatch(ask.catalog, { records });
  return ask;
}

/** As [set, start, end], once the library and SQL are seen to agree. */
async function sessionsOf(ask, maxGap = 0) {
  const sessions = (await listSessions(ask(), { maxGap: `${maxGap}s` })).map((row) => ({
    ...row,
    ...row.stream.attrs,
  }));
  const inSql = await sqlRows(
    ask.catalog,
    `SET VARIABLE spoolhouse_max_gap = INTERVAL ${maxGap} SECOND; FROM sessions`,
  );
  const whole = (rows) =>
    rows.map((r) => String([r.station, r.set, r.start, r.end, r.patches, r.gap_after])).sort();
  expect(whole(inSql)).toEqual(whole(sessions));
  return sessions.map((row) => [row.stream.attrs.set, seconds(row.start), seconds(row.end)]);
}

test("a file in no set continues the raw data, not its copy", async () => {
  const ask = await indexWith([
    ["raw", 0, 10],
    ["lowpass", 0, 10],
    [undefined, 10, 10],
    ["raw", 20, 10],
  ]);
  expect(await sessionsOf(ask)).toEqual([
    ["lowpass", 0, 10],
    [undefined, 0, 30],
  ]);
  expect(await listGaps(ask())).toEqual([]);
  expect(membersOf(await chunksOf(ask()))).toEqual([
    "lowpass-1[0:10000]",
    "raw-0[0:10000] new-2[0:10000] raw-3[0:10000]",
  ]);
  expect(await pathsOf(ask("set=raw", "session.length=30s"))).toEqual(["raw-0", "raw-3"]);
  expect(await listSessions(ask(), { by: ["set"] })).toHaveLength(4);
});

test("a gap between two sets is bridged like any other", async () => {
  const ask = await indexWith([
    ["raw", 0, 10],
    ["later", 12, 10],
  ]);
  expect(await sessionsOf(ask)).toEqual([
    ["raw", 0, 10],
    ["later", 12, 22],
  ]);
  expect(await sessionsOf(ask, 2)).toEqual([[undefined, 0, 22]]);
  expect(await chunksOf(ask(), { maxGap: "2s" })).toHaveLength(1);
});

test("SQL agrees on 200 random recordings", async () => {
  const file = fc.tuple(
    fc.constantFrom(undefined, "raw", "lowpass", "later"),
    fc.nat(9),
    fc.integer({ min: 1, max: 3 }),
  );
  const recordings = fc.sample(fc.array(file, { minLength: 2, maxLength: 7 }), 200);
  const ask = await indexWith(
    recordings.flatMap((files, i) => files.map((each): File => [...each, `S${i}`])),
  );
  expect((await sessionsOf(ask)).length).toBeGreaterThan(200);
  await sessionsOf(ask, 1);
});

import fc from "fast-check";
import { expect, test } from "vitest";
import { listGaps } from "../../src/sessions/gaps.js";
import type { SessionRules } from "../../src/sessions/rules.js";
import { listSessions } from "../../src/sessions/sessions.js";
import { sqlRows } from "../../src/sql/query.js";
import { writeBatch } from "../../src/write/batch.js";
import { createSet } from "../../src/write/sets.js";
import { DISTANCE, indexOf, patch, type Recording, shot } from "./archive.js";

/** Some make another stream, and some only seem to. */
const CHANGES: Recording[] = [
  {},
  { attrs: { station: "it's" } },
  { attrs: { gauge_length: 10 } },
  { attrs: { gauge_length: { kind: "float", value: 10 } } },
  { attrs: { gauge_length: { kind: "quantity", value: 10, units: "ft" } } },
  { attrs: { data_units: "1/s" } },
  { attrs: { data_units: { kind: "unit", value: "1/s" } } },
  { attrs: { operator: "night shift", arm: "1" } },
  { dims: ["distance", "time"] },
  { rate: 1007 },
  { rate: 1014 },
  { rate: 1 },
  { rate: 0.97 },
  { time: { step: null } },
  { time: { step: -1_000_000n } },
  { distance: { min: 2e-9, max: 99 + 2e-9 } },
  { distance: { min: 0.5, max: 99.5 } },
  { distance: { step: -1 } },
  { distance: { units: "ft" } },
  { coords: { code: { kind: "str", min: "Z", max: "Z" } } },
  { coords: { lag: { kind: "duration", count: 3, min: -5n, max: 5n } } },
  { coords: { temperature: { ...DISTANCE, dims: ["time"] } } },
];

const sorted = (rows: object[], columns: string[]): string[] =>
  rows.map((row) => String(columns.map((name) => row[name as keyof object]))).sort();

test("the views agree with the library", async () => {
  const starts = fc.array(fc.nat(40), { minLength: 1, maxLength: 4 });
  const archives = fc.tuple(...CHANGES.map(() => starts));
  const property = fc.asyncProperty(archives, async (archive) => {
    const records = archive.flatMap((starts, i) =>
      starts.map((start, j) => patch(`${i}-${j}`, start * 1.001, 2 + j, CHANGES[i])),
    );
    const ask = await indexOf([...records, shot("shot")]);
    await createSet(ask.catalog, { name: "cleaned" });
    await writeBatch(ask.catalog, { records: [patch("cleaned", 5, 30)], set: "cleaned" });
    const filed = { ...patch("filed", 5, 30), path_attrs: { arm: "1" } };
    await writeBatch(ask.catalog, { records: [filed], stored: true });
    const settings: [string, SessionRules][] = [
      ["", {}],
      ["SET VARIABLE spoolhouse_max_gap = INTERVAL 3 SECOND;", { maxGap: "3s" }],
      ["SET VARIABLE spoolhouse_tolerance = 4;", { tolerance: 4 }],
    ];
    for (const [setting, rules] of settings) {
      const columns = ["start", "end", "length", "patches", "gap_before", "gap_after"];
      const sessions = await listSessions(ask("time=2000-01-01.."), rules);
      const inSql = await sqlRows(ask.catalog, `${setting} FROM sessions`);
      expect(sorted(inSql, columns)).toEqual(sorted(sessions, columns));
    }
    const gaps = (await listGaps(ask())).map((gap) => ({
      ...gap,
      station: gap.stream.attrs.station,
    }));
    const columns = ["station", "start", "end", "length"];
    expect(gaps).not.toEqual([]);
    expect(sorted(await sqlRows(ask.catalog, "FROM gaps"), columns)).toEqual(sorted(gaps, columns));
  });
  await fc.assert(property, { numRuns: 3, endOnFailure: true });
});

test("an empty index has empty views", async () => {
  expect(await sqlRows((await indexOf()).catalog, "FROM gaps")).toEqual([]);
});

import fc from "fast-check";
import { expect, test } from "vitest";
import { formatTime } from "../../src/model/time.js";
import { listGaps } from "../../src/sessions/gaps.js";
import type { SessionRules } from "../../src/sessions/rules.js";
import { listSessions } from "../../src/sessions/sessions.js";
import { sqlRows } from "../../src/sql/query.js";
import { writeBatch } from "../../src/write/batch.js";
import { createSet } from "../../src/write/sets.js";
import { DISTANCE, indexOf, patch, type Recording, shot } from "./archive.js";
import { inOrder, lineOf, ms, observatories, recordOf, timeAt, trueGaps } from "./observatory.js";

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

/** Making the views costs far more than a case does, so all the cases share one index. */
const CASES = 300;

test("the views agree with the library", async () => {
  const starts = fc.array(fc.nat(40), { minLength: 1, maxLength: 4 });
  const some = fc.shuffledSubarray([...CHANGES.keys()], { minLength: 1, maxLength: 6 });
  const archives = fc.sample(
    fc.tuple(some, fc.array(starts, { minLength: CHANGES.length, maxLength: CHANGES.length })),
    CASES,
  );
  const records = archives.flatMap(([chosen, startsOf], number) =>
    // The first few cases have every change at once.
    (number < 3 ? [...CHANGES.keys()] : chosen).flatMap((i) => {
      const change = { ...CHANGES[i], attrs: { ...CHANGES[i]!.attrs, network: `N${number}` } };
      return startsOf[i]!.map((start, j) =>
        patch(`${number}/${i}-${j}`, start * 1.001, 2 + j, change),
      );
    }),
  );
  const ask = await indexOf([...records, shot("shot")]);
  await createSet(ask.catalog, { name: "cleaned" });
  const cleaned = ["N0", "N1", "N2"].map((network) =>
    patch(`cleaned/${network}`, 5, 30, { attrs: { network } }),
  );
  await writeBatch(ask.catalog, { records: cleaned, set: "cleaned" });
  const filed = cleaned.map((record) => ({
    ...record,
    source_path: `filed/${record.source_path}`,
    path_attrs: { arm: "1" },
  }));
  await writeBatch(ask.catalog, { records: filed, stored: true });
  const withAttrs = (row) => ({ ...row, ...row.stream.attrs });

  const settings: [string, SessionRules][] = [
    ["", {}],
    ["SET VARIABLE spoolhouse_max_gap = INTERVAL 3 SECOND;", { maxGap: "3s" }],
    ["SET VARIABLE spoolhouse_tolerance = 4;", { tolerance: 4 }],
  ];
  for (const [setting, rules] of settings) {
    const columns = ["network", "start", "end", "length", "patches", "gap_before", "gap_after"];
    const sessions = (await listSessions(ask("time=2000-01-01.."), rules)).map(withAttrs);
    const inSql = await sqlRows(ask.catalog, `${setting} FROM sessions`);
    expect(sorted(inSql, columns)).toEqual(sorted(sessions, columns));
  }
  const gaps = (await listGaps(ask())).map(withAttrs);
  const columns = ["network", "station", "start", "end", "length"];
  expect(gaps.length).toBeGreaterThan(CASES);
  expect(sorted(await sqlRows(ask.catalog, "FROM gaps"), columns)).toEqual(sorted(gaps, columns));
});

test("the view of gaps gives the true outages of made-up observatories", async () => {
  const own = fc.sample(observatories, CASES).flatMap((recordings, number) =>
    recordings.map((recording) => {
      const station = `${recording.line[0]}${number}`;
      const { source_path, attrs, ...rest } = recordOf(recording);
      return {
        recording: { ...recording, line: station + recording.line.slice(1) },
        record: { ...rest, source_path: `${number}/${source_path}`, attrs: { ...attrs, station } },
      };
    }),
  );
  const { catalog } = await indexOf(own.map(({ record }) => record));
  for (const until of [60_000, 2_000_000]) {
    const setting = `SET VARIABLE spoolhouse_until = '${formatTime(timeAt(until))}';`;
    const found = (await sqlRows(catalog, `${setting} FROM gaps`)).map((row) => ({
      line: lineOf(row.station, row.step),
      start: ms(row.start as bigint),
      end: ms(row.end as bigint),
      changed: row.open ? "open" : String(row.changed ?? ""),
    }));
    expect(inOrder(found)).toEqual(
      inOrder(
        trueGaps(
          own.map(({ recording }) => recording),
          until,
        ),
      ),
    );
  }
});

test("an empty index has empty views", async () => {
  expect(await sqlRows((await indexOf()).catalog, "FROM gaps")).toEqual([]);
});

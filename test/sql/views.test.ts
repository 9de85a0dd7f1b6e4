import { createHash } from "node:crypto";
import fc from "fast-check";
import { expect, test } from "vitest";
import type { Catalog } from "../../src/catalog/catalog.js";
import { compact } from "../../src/compaction/compact/compact.js";
import type { Attr, Coord, StoredRecord } from "../../src/model/record.js";
import { PROMOTED_ATTRS } from "../../src/model/record.js";
import { TIME_MAX, TIME_MIN } from "../../src/model/time.js";
import { patchTable } from "../../src/read/patch-table.js";
import { resolveQuery } from "../../src/read/pin-query.js";
import { selectRecords } from "../../src/read/select.js";
import { sqlRows } from "../../src/sql/query.js";
import { DERIVED_NAMES } from "../../src/tables/flat-columns.js";
import { mapCells } from "../../src/tables/table.js";
import {
  AWKWARD_SET,
  eventfulIndex,
  int,
  newIndex,
  patch,
  range,
  START,
  write,
} from "./indexes.js";

const name = fc.constantFrom(
  ...[
    "gain",
    "Gain",
    "gain_units",
    "n",
    "lag",
    "lag_min",
    "time",
    "distance",
    "É",
    "é",
    "_private",
  ],
  ...[
    "station",
    "Station",
    "patch_id",
    "overflow_values",
    "history",
    "",
    "a\0b",
    "attr:n:int",
    "__proto__",
  ],
  `"';-- {}%s$$\\`,
);
const text = fc.oneof(name, fc.string({ unit: "grapheme", maxLength: 4 }));
const time = fc.bigInt(TIME_MIN, TIME_MAX);
const int64 = fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n);
const typed = <Kind extends string, T>(kind: Kind, value: fc.Arbitrary<T>) =>
  value.map((value) => ({ kind, value }));

const attr: fc.Arbitrary<Attr> = fc.oneof(
  text,
  fc.boolean(),
  typed("int", int64),
  typed("float", fc.double()),
  typed("time", time),
  typed("duration", int64),
  typed("unit", text),
  fc
    .tuple(fc.double(), text)
    .map(([value, units]) => ({ kind: "quantity" as const, value, units })),
);

const coord: fc.Arbitrary<Coord> = fc.oneof(
  time.map((min): Coord => ({ kind: "time", min, max: min, step: -5n, dims: ["time"], count: 1 })),
  int64.map((min): Coord => ({ kind: "duration", min, max: min, is_monotonic: true })),
  fc.double({ noNaN: true }).map((min): Coord => ({ kind: "numeric", min, max: min, units: "m" })),
  text.map((min): Coord => ({ kind: "str", min, max: min, dtype: "U4", hash: "h" })),
);

const named = <T>(value: fc.Arbitrary<T>, maxLength: number) =>
  fc.array(fc.tuple(name, value), { maxLength }).map((entries) => Object.fromEntries(entries));

const record = fc.record({
  source_path: fc.constantFrom("a", "b", "c", "d", "e"),
  attrs: named(attr, 6),
  path_attrs: named(text, 1),
  coords: named(coord, 3),
});

/** Attrs that every record of a batch has push the others into the overflow. */
const FILLER = Object.fromEntries(range(301).map((i) => [`filler${i}`, true]));

const batch = fc.record({
  records: fc.uniqueArray(record, { minLength: 1, maxLength: 4, selector: (r) => r.source_path }),
  version: fc.nat(1),
  overflows: fc.nat(3).map((n) => n === 0),
});

const everything = (catalog: Catalog) => resolveQuery({ catalogs: [catalog], selectors: [] });

async function expectFlatTable(catalog: Catalog) {
  const { columns, batches } = patchTable(await everything(catalog));
  const expected: Record<string, unknown>[] = [];
  for await (const rows of batches) {
    const cells = mapCells(columns, rows, (v, { type }) =>
      type === "json" ? JSON.parse(String(v)) : v,
    );
    expected.push(
      ...cells.map((row) => Object.fromEntries(columns.map((c, i) => [c.name, row[i]]))),
    );
  }
  const found = await sqlRows(catalog, `SELECT * EXCLUDE (${DERIVED_NAMES}) FROM patches`);
  expect(Object.keys(found[0]!)).toEqual(columns.map((column) => column.name));
  expect(found).toHaveLength(expected.length);
  for (const row of expected) {
    const isOtherKind = (key: string) => key.startsWith("attr:station:") && row[key] !== null;
    const station = Object.keys(row).some(isOtherKind) ? expect.any(String) : row.station;
    expect(found.find((other) => other.source_path === row.source_path)).toEqual({
      ...row,
      station,
    });
  }
}

async function expectNormalised(catalog: Catalog) {
  const attrs: unknown[][] = [];
  const coords: unknown[][] = [];
  for await (const records of selectRecords(await everything(catalog))) {
    for (const record of records) {
      for (const [name, attr] of Object.entries(record.attrs)) {
        if ([...PROMOTED_ATTRS, "history"].includes(name) || name.startsWith("_")) continue;
        const plain = { kind: typeof attr === "string" ? "str" : "bool", value: attr };
        const { kind, value, units } = {
          units: null,
          ...(typeof attr === "object" ? attr : plain),
        };
        attrs.push([record.source_path, name, kind, units, value]);
      }
      for (const [name, { min, units = null }] of Object.entries(record.coords)) {
        coords.push([record.source_path, name, units, min]);
      }
    }
  }
  /** The first `kept` cells of each row, then the one other that is not null. */
  const found = async (sql: string, kept: number) =>
    (await sqlRows(catalog, sql))
      .map(Object.values)
      .map((cells) => cells.filter((cell, i) => i < kept || cell !== null));
  const sorted = (rows: unknown[][]) =>
    rows.toSorted((a, b) => (String(a.slice(0, 2)) < String(b.slice(0, 2)) ? -1 : 1));
  const attrSql =
    "SELECT source_path, a.* EXCLUDE (patch_id) FROM attr_index a JOIN patches USING (patch_id)";
  expect(sorted(await found(attrSql, 4))).toEqual(sorted(attrs));
  const coordSql = `SELECT source_path, coord_name, c.units, t.min AS t, n.min AS n, s.min AS s
    FROM coord_index c JOIN patches USING (patch_id)
    LEFT JOIN coord_time t ON payload_table = 'coord_time' AND payload_id = t.id
    LEFT JOIN coord_numeric n ON payload_table = 'coord_numeric' AND payload_id = n.id
    LEFT JOIN coord_str s ON payload_table = 'coord_str' AND payload_id = s.id`;
  expect(sorted(await found(coordSql, 3))).toEqual(sorted(coords));
}

test("the views agree with select on names and values", async () => {
  await fc.assert(
    fc.asyncProperty(fc.array(batch, { minLength: 1, maxLength: 3 }), async (batches) => {
      const catalog = await newIndex();
      for (const { records, version, overflows } of batches) {
        const filled = (r: StoredRecord) => ({ ...r, attrs: { ...r.attrs, ...FILLER } });
        await write(catalog, overflows ? records.map(filled) : records, version);
      }
      await expectFlatTable(catalog);
      await expectNormalised(catalog);
    }),
    { numRuns: 12, endOnFailure: true },
  );
});

const column = async (catalog: Catalog, sql: string) =>
  (await sqlRows(catalog, sql)).map((row) => Object.values(row)[0]);

test("a name that two attrs want in different cases gives neither", async () => {
  const catalog = await eventfulIndex();
  await expect(sqlRows(catalog, "SELECT gain FROM patches")).rejects.toThrow('"gain" not found');
  expect(await column(catalog, `SELECT max("attr:gain:float") FROM patches`)).toEqual([0.5]);
});

test("a filter on a promoted name finds numbers as well as text", async () => {
  const catalog = await eventfulIndex();
  await write(catalog, [patch(20, { attrs: { channel: { kind: "float", value: 3 } } })]);
  const count = (where: string) => `(SELECT count(*) FROM patches WHERE ${where})`;
  const counts = ["channel = 3", "channel = '3'", "channel = '7'"].map(count);
  expect(await column(catalog, `SELECT [${counts}]`)).toEqual([[3, 3, 3]]);
});

test("ids are as the spec derives them, and outlive compaction", async () => {
  const catalog = await eventfulIndex();
  const md5 = (text: string) => createHash("md5").update(text).digest("hex");
  const source = md5("13:s3://other/é5.h5");
  const sql = "SELECT source_id, patch_id, base_uri FROM patches ORDER BY base_uri, source_path";
  const before = await sqlRows(catalog, sql);
  expect(before[0]).toMatchObject({ source_id: source, patch_id: md5(`${source}0`) });
  expect(new Set(before.map((row) => row.patch_id)).size).toBe(7);
  await compact(catalog, {});
  expect((await catalog.snapshot()).parts).toHaveLength(1);
  expect(await sqlRows(catalog, sql)).toEqual(before);
});

test("patches has its sizes, and sources has the files with no patches too", async () => {
  const catalog = await eventfulIndex();
  expect(await sqlRows(catalog, "SELECT DISTINCT n_dims, sample_count_total FROM patches")).toEqual(
    [{ n_dims: 2n, sample_count_total: 40n }],
  );
  const sql =
    "SELECT source_path, status FROM sources ANTI JOIN patches USING (source_id) ORDER BY 1";
  expect(await sqlRows(catalog, sql)).toEqual([
    { source_path: "7.h5", status: null },
    { source_path: "8.h5", status: null },
    { source_path: "broken.h5", status: "failed" },
  ]);
});

test("sets have their status and inputs, and conditions their tree", async () => {
  const catalog = await eventfulIndex();
  const cells = async (sql: string) => (await sqlRows(catalog, sql)).map(Object.values);
  expect(await cells("SELECT name, status, cause, parameters FROM sets ORDER BY created")).toEqual([
    ["raw", "invalid", "raw", '{"size":2}'],
    [AWKWARD_SET, "invalid", "raw", null],
    ["qc", "stale", null, null],
  ]);
  expect(await cells("FROM set_inputs ORDER BY 1")).toEqual([
    [AWKWARD_SET, "raw", null, null, false],
    ["qc", null, null, "5.h5", true],
  ]);
  const tree =
    "SELECT condition, parent, observations, own_observations FROM conditions ORDER BY 1";
  expect(await cells(tree)).toEqual([
    ["qc", null, 2n, 0n],
    ["qc.noise", "qc", 2n, 1n],
    ["qc.noise.high", "qc.noise", 1n, 1n],
  ]);
  expect(await column(catalog, "SELECT min(time_min) FROM observations")).toEqual([
    START + 70_000_000_000n,
  ]);
});

test("5,000 attr names each have their column", async () => {
  const catalog = await newIndex();
  await write(
    catalog,
    range(5000).map((i) => patch(i, { attrs: { [`a${i}`]: int(i) } })),
  );
  const sql = `SELECT [(SELECT sum(a7) + sum(a4999) FROM patches), (SELECT sum(value_int) FROM attr_index)]`;
  expect(await column(catalog, sql)).toEqual([[5006, 12_497_500]]);
});

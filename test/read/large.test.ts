/** What shows only with several parts and row groups. */
import fc from "fast-check";
import { beforeAll, expect, test } from "vitest";
import { encodeRecords } from "../../src/encode/parts.js";
import { queryBatches } from "../../src/engine/duckdb.js";
import { joinSlices, timeSlices } from "../../src/engine/slices.js";
import type { Index } from "../../src/index.js";
import { TIME_MIN_KEY } from "../../src/model/keys.js";
import { armPatch, collect, indexOf, SECOND, START } from "../support/records.js";

const records = Array.from({ length: 180_000 }, (_, n) => {
  const patch = armPatch(n, { noise: Math.sin(n + 1) });
  return { ...patch, mtime_ns: patch.coords.time.min };
});
const WINDOW = { time: [START + 600n * SECOND, START + 1200n * SECOND] };

let index: Index;
beforeAll(async () => {
  index = await indexOf(records);
});

const column = async (selection, name) => [
  ...(await selection.toArrow({ columns: [name] })).getChild(name),
];

test.each([
  ["time", ["time_max", "time_min"]],
  ["mtime_ns", ["mtime_ns@1"]],
])(
  "a range of %s prunes parts and row groups, and reads only the columns it needs",
  async (name, tested) => {
    const plan = await index.select({ [name]: WINDOW.time }).explain({ columns: ["noise"] });
    expect(plan).toMatchObject({ parts: 2, parts_kept: 1, row_groups: 8, row_groups_kept: 1 });
    expect(plan.rows).toBe(244);
    expect(plan.columns_read.toSorted()).toEqual(["attr:noise:float", ...tested]);
    const nearlyAll = { [name]: [START + 20n * SECOND, START + 449_000n * SECOND] };
    const whole = await index.select(nearlyAll).explain({ columns: ["noise"] });
    expect(whole.columns_read).toEqual(plan.columns_read);
    expect(plan.bytes_fetched).toBeGreaterThan(0);
    expect(plan.bytes_fetched).toBeLessThan(whole.bytes_fetched / 4);
  },
);

test("a test that the log answers for a whole part reads no column", async () => {
  const wider = index.select({ time: [START - SECOND, null], station: "ARM*" });
  expect(await wider.explain({ columns: ["shot"] })).toMatchObject({
    columns_read: ["attr:shot:int"],
    rows: records.length,
  });
});

test("a column with one value is taken from the log", async () => {
  const columns = ["source_path", "source_patch_id", "time_step", "tag"];
  expect((await index.select().explain({ columns })).columns_read).toEqual(["source_path"]);
  expect(await column(index.select(), "time_step")).toEqual(records.map(() => 1_000_000n));
  expect(await column(index.select(), "source_patch_id")).toEqual(records.map(() => "0"));
});

test.each([
  [[1, Number.NaN, 1]],
  [[0, -0, 0]],
  [[-0, 0, -0]],
  [[-0, -0, -0]],
  [[Number.NaN, Number.NaN, Number.NaN]],
])("floats that only look constant keep their values: %o", async (values) => {
  const written = values.map((value, n) => ({
    ...armPatch(n),
    attrs: { x: { kind: "float", value } },
  }));
  expect(await column((await indexOf(written)).select(), "x")).toEqual(values);
});

test("rows stream in order, through any filter", async () => {
  const paths = records.map((record) => record.source_path);
  expect(await column(index.select(), "source_path")).toEqual(paths);
  const listed = index.select("station!=ARM1,A,B,C,D,E,F");
  expect(await column(listed, "source_path")).toEqual(paths.filter((_, n) => n % 4 !== 1));
  expect(await column(index.select().limit(140_001), "source_path")).toEqual(
    paths.slice(0, 140_001),
  );
});

test("Arrow output has exact nanoseconds, and its schema when empty", async () => {
  const table = await index.select(WINDOW).limit(1).toArrow();
  expect(table.getChild("time_max").data[0].values[0]).toBe(START + 609_999_000_000n);
  const empty = await index.select("station=none").toArrow();
  expect(empty.numRows).toBe(0);
  expect(empty.schema.names).toEqual(table.schema.names);
});

test("an archive that mixes feet and metres still prunes", async () => {
  const section = (n) => {
    const [units, scale] = n % 2 ? ["ft", 1 / 0.3048] : ["m", 1];
    const distance = { kind: "numeric", min: n * scale, max: (n + 0.5) * scale, units };
    return { ...armPatch(n * 4), coords: { ...armPatch(n * 4).coords, distance } };
  };
  const sections = Array.from({ length: 40_000 }, (_, n) => section(n));
  const mixed = await indexOf(sections.slice(0, 35_000), sections.slice(35_000));
  const plan = await mixed.select("distance=100..200").explain();
  expect(plan).toMatchObject({ rows: 101, parts_kept: 1, row_groups: 3, row_groups_kept: 1 });
  expect(plan.bytes_fetched).toBeLessThan((await mixed.select().explain()).bytes_fetched / 2);
});

test("naming 3 of 100 columns fetches under a tenth of the bytes", async () => {
  const noise = (n, i) => Math.sin(n * 100 + i);
  const attrs = (n) =>
    Object.fromEntries(Array.from({ length: 100 }, (_, i) => [`a${i}`, noise(n, i)]));
  const wide = await indexOf(Array.from({ length: 10_000 }, (_, n) => armPatch(n, attrs(n + 1))));
  const three = await wide.select().explain({ columns: ["a1", "a50", "a99"] });
  expect(three.bytes_fetched).toBeGreaterThan(3 * 10_000 * 7);
  expect(three.bytes_fetched).toBeLessThan((await wide.select().explain()).bytes_fetched / 10);
});

test("a query that fails midway is an error, not a shorter answer", async () => {
  const sql =
    "SELECT CASE WHEN i < 3e6 THEN i ELSE error('late') END AS i FROM range(4000000) t(i)";
  await expect(collect(queryBatches([], sql))).rejects.toThrow("late");
});

test("after rare matches, several parts are read at once, and in order though matches are common again", async () => {
  const isHit = (n) => n % 1000 === 1 || n > 60_000;
  const part = (from) =>
    Array.from({ length: 17_000 }, (_, i) => armPatch(from + i, { hit: isHit(from + i) }));
  const parts = [68_000, 0, 17_000, 51_000, 34_000].map(part);
  const hits = (await indexOf(...parts)).select({ hit: true });
  const expected = Array.from({ length: 85_000 }, (_, n) => n).filter(isHit);
  expect(await column(hits, "source_path")).toEqual(expected.map((n) => armPatch(n).source_path));
});

test("slices take each row once, in order", async () => {
  const starts = fc.array(fc.option(fc.bigInt(-20n, 20n)), { minLength: 1, maxLength: 12 });
  const admits = (where, min) =>
    where === true ||
    (where.op === "not" ? min === null : min !== null && min >= where.min && min <= where.max);
  await fc.assert(
    fc.asyncProperty(fc.array(starts, { minLength: 2, maxLength: 5 }), async (groups) => {
      const parts = [];
      for (const mins of groups) {
        const batch = mins.map((min, i) => ({
          source_path: `${i}`,
          coords: min === null ? {} : { time: { kind: "time", min, max: min } },
        }));
        const [{ summary }] = await collect(encodeRecords(batch, { batch: 1n, indexedNs: 0n }));
        parts.push({ ...summary, mins });
      }
      const sorted = (mins) => mins.map((min) => Number(min ?? 99)).sort((a, b) => a - b);
      const slices = joinSlices(timeSlices(parts, 5), (slice) => slice.parts[0].rows % 3 > 0);
      const read = [...slices].flatMap(({ parts, where }) => {
        expect(where === true || (where.key ?? where.term.key) === TIME_MIN_KEY).toBe(true);
        return sorted(parts.flatMap(({ mins }) => mins.filter((min) => admits(where, min))));
      });
      expect(read).toEqual(sorted(groups.flat()));
    }),
    { numRuns: 60 },
  );
});

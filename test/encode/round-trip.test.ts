import fc from "fast-check";
import { expect, test } from "vitest";
import { pathRanges } from "../../src/encode/paths.js";
import { recordToJson } from "../../src/model/json.js";
import { formatDuration, parseDuration } from "../../src/model/time.js";
import { awkwardRecords, indexOf, inSortOrder, int64, text } from "../support/records.js";

const version = fc.constantFrom(0, 1);

test("every kind comes back exactly, in order, in either version and through JSON", async () => {
  await fc.assert(
    fc.asyncProperty(awkwardRecords, version, version, async (records, time, duration) => {
      const index = await indexOf();
      await index.append(records, { encodings: { time, duration } });
      const read = await index.select().toArray();
      expect(read).toEqual(inSortOrder(records));

      await index.append(read.map((record) => JSON.parse(recordToJson(record))));
      expect(await index.select().toArray()).toEqual(read);
      await index.close();
    }),
    { numRuns: 40 },
  );
});

test("rare attrs share the overflow column, and stay exact and selectable", async () => {
  const kinds = [
    (n) => ({ kind: "float", value: [-0, Number.NaN, -Infinity, n + 0.1][(n >> 2) % 4] }),
    (n) => ({ kind: "time", value: BigInt(-n) }),
    (n) => `"${n}"\n`,
    (n) => ({ kind: "quantity", value: n, units: "ft" }),
  ];
  const records = Array.from({ length: 1200 }, (_, n) => ({
    source_path: String(n).padStart(4, "0"),
    source_patch_id: "0",
    attrs: { [`Rare ${n}`]: kinds[n % 4](n), common: true },
    coords: {},
  }));
  // Each batch gives columns to other names, so the read has to fold some of them too.
  const index = await indexOf(records.slice(0, 500), records.slice(500));
  const check = async () => {
    expect(await index.select().toArray()).toEqual(records);
    for (let n = 2; n < 1200; n += 100) {
      expect(await index.select({ [`Rare ${n}`]: `"${n}"\n` }).paths()).toEqual([
        records[n].source_path,
      ]);
      expect(await index.select(`Rare ${n + 1}=${(n + 1) * 0.3}..`).count()).toBe(1);
      expect(await index.select(`Rare ${n + 1}=${n + 1}..`).count()).toBe(0);
    }
  };
  await check();
  await index.compact({ full: true });
  expect((await index.select().explain()).columns).toBeLessThan(310);
  await check();
});

test("5,000 attr names are read back within DuckDB's default memory", async () => {
  const attr = (n) => [`a${(n * 7919) % 5000}`, { kind: "float", value: n + 0.5 }];
  const records = Array.from({ length: 9000 }, (_, n) => ({
    source_path: String(n).padStart(4, "0"),
    source_patch_id: "0",
    attrs: Object.fromEntries(Array.from({ length: 10 }, (_, k) => attr(n * 10 + k))),
    coords: {},
  }));
  const index = await indexOf(records.slice(0, 4400), records.slice(4400));
  expect(await index.select().toArray()).toEqual(records);

  const columns = Array.from({ length: 200 }, (_, i) => `a${i * 25}`);
  const table = await index.select().toArrow({ columns });
  expect([...table.getChild("a4975")]).toEqual(records.map((r) => r.attrs.a4975?.value ?? null));
});

test("a duration reads back from its readable form", () => {
  fc.assert(fc.property(int64, (length) => parseDuration(formatDuration(length)) === length));
  expect(["1h30m", "-1.5s", ".5ms", "1e3ns", "2 days"].map(parseDuration)).toEqual([
    5_400_000_000_000n,
    -1_500_000_000n,
    500_000n,
    1000n,
    172_800_000_000_000n,
  ]);
});

test("path ranges are sorted and disjoint, and cover every path", () => {
  const order = (a, b) => Buffer.compare(Buffer.from(a), Buffer.from(b));
  fc.assert(
    fc.property(fc.array(text, { minLength: 1, maxLength: 40 }), (paths) => {
      const ranges = pathRanges(paths);
      expect(ranges.flat()).toEqual(ranges.flat().sort(order));
      for (const path of paths) {
        const holding = ranges.filter(([a, b]) => order(a, path) <= 0 && order(path, b) <= 0);
        expect(holding).toHaveLength(1);
      }
    }),
  );
});

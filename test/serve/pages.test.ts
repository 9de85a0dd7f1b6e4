import { rmSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { compact } from "../../src/compaction/compact/compact.js";
import { readCursor, writeCursor } from "../../src/serve/routes/cursor.js";
import { writeBatch } from "../../src/write/batch.js";
import { onS3 } from "../support/stores.js";
import { allPages, indexOf, patch, served } from "./server.js";

const minutes = (station: string, from: number, to: number) =>
  Array.from({ length: to - from }, (_, i) =>
    patch(station, (from + i) * 60, (from + i) * 60 + 30),
  );

const identity = fc.record({
  second: fc.option(fc.nat(2)),
  base_uri: fc.constantFrom(undefined, "s3://a", "s3://b"),
  source_path: fc.constantFrom("a", "a'b", "é", "\uffff", "😀"),
  source_patch_id: fc.constantFrom("0", "1", "10"),
});

test("pages of any size join up to the whole, through ties and patches with no time", async () => {
  const identities = fc.uniqueArray(identity, {
    selector: ({ second: _, ...id }) => JSON.stringify(id),
    minLength: 6,
    maxLength: 20,
  });
  const property = fc.asyncProperty(
    identities,
    fc.integer({ min: 1, max: 4 }),
    async (all, size) => {
      const records = all.map(({ second, ...id }) =>
        second === null ? id : patch("A", second, 9, id),
      );
      const inFirst = ({ source_path }: { source_path: string }) => source_path.startsWith("a");
      const catalog = await indexOf(
        records.filter(inFirst),
        records.filter((each) => !inFirst(each)),
      );
      const api = await served(catalog);
      for (const path of ["patches?", "patches?columns=source_path&"]) {
        const { rows } = await api.json(path);
        expect(rows).toHaveLength(all.length);
        expect(await allPages(api, `${path}limit=${size}`)).toEqual(rows);
      }
    },
  );
  await fc.assert(property, { numRuns: 6 });
});

test.each(["patches", "sessions", "log"])(
  "pages of %s stay on one snapshot while others write and compact",
  async (route) => {
    const catalog = await indexOf(minutes("B", 0, 2), minutes("B", 2, 4), minutes("C", 0, 3));
    const api = await served(catalog);
    const { rows } = await api.json(route);
    let minute = 0;
    const paged = await allPages(api, `${route}?limit=3`, async () => {
      await writeBatch(catalog, { records: minutes("A", minute, ++minute) });
      await compact(catalog, { full: true });
    });
    expect(minute).toBeGreaterThan(0);
    expect(paged).toEqual(rows);
  },
);

test.skipIf(onS3)("a deep page reads none of the parts before it", async () => {
  const catalog = await indexOf(minutes("A", 0, 5), minutes("A", 5, 10));
  const { json } = await served(catalog);
  const { next } = await json("patches?limit=7");
  rmSync(join(catalog.store.location, catalog.lastSeen.parts[0]!.file));
  expect((await json(`patches?cursor=${next}`)).rows).toHaveLength(3);
});

test("any server of the index takes a cursor, but only for its own request", async () => {
  const catalog = await indexOf(minutes("A", 0, 3));
  const [one, other] = [await served(catalog), await served(catalog, { cacheBytes: 0 })];
  for (const route of ["patches", "sessions", "log"]) {
    const { next } = await one.json(`${route}?limit=1`);
    expect((await other.json(`${route}?limit=1&cursor=${next}`)).rows).toHaveLength(1);
    expect(await one.refusal(`gaps?cursor=${next}`)).toMatch(/^400 The cursor/);
    for (const after of [-1, "x", ["0 OR true", null, "a", "0"], ["0", null, "\ud800", "0"]]) {
      const cursor = writeCursor({ ...readCursor(next), after });
      expect(await one.refusal(`${route}?cursor=${cursor}`)).toMatch(/^400 The cursor/);
    }
  }
});

/** Geometries are set and reverted while vacuums run, in the world of the other schedules. */
import "./blocking-files.js";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Catalog } from "../../src/catalog/catalog.js";
import { geometriesInForce, geometriesOf } from "../../src/catalog/features/geometries.js";
import { isRetained } from "../../src/catalog/snapshot.js";
import { vacuum } from "../../src/compaction/vacuum/vacuum.js";
import { verify } from "../../src/compaction/verify/verify.js";
import { SpoolhouseError } from "../../src/errors.js";
import { decodeTable, readObject } from "../../src/geometry/stored.js";
import { sessionFilters } from "../../src/sessions/filters.js";
import { FolderStore } from "../../src/store/folder.js";
import { writeBatch } from "../../src/write/batch.js";
import { revertGeometry, setGeometry } from "../../src/write/geometry/commit.js";
import { createTag } from "../../src/write/tags.js";
import { patchOf } from "../geometry/cables.js";
import { collect } from "../support/records.js";
import { scratchFolder } from "../support/scratch.js";
import { World } from "./world.js";

const schedules = fc.record({
  seed: fc.noShrink(fc.noBias(fc.nat())),
  segment: fc.constantFrom(3, 1000),
  faultPercent: fc.constantFrom(0, 10, 30),
  processes: fc.array(
    fc.record({
      skewHours: fc.constantFrom(0, 0, -48, 48),
      operations: fc.noBias(
        fc.array(fc.constantFrom("set", "set", "revert", "vacuum", "vacuum", "tag"), {
          minLength: 3,
          maxLength: 5,
        }),
      ),
    }),
    { minLength: 3, maxLength: 3 },
  ),
});

function perform(catalog, kind, name) {
  if (kind === "vacuum") return vacuum(catalog, { keepNs: 0n });
  if (kind === "tag") return createTag(catalog, name);
  if (kind === "revert")
    return revertGeometry(catalog, geometriesInForce(catalog.lastSeen).at(-1)?.id ?? 1);
  const query = { catalogs: [catalog], selectors: [], sessionFilters };
  return setGeometry(query, [{ distance: 0, zone: name }], { reason: name });
}

/** Returns how many geometries were set. */
async function simulate({ processes, segment, ...schedule }) {
  const settings = { ...schedule, format: 2, intervals: { segment, manifest: 2 }, processes: [] };
  const world = new World(new FolderStore(scratchFolder()), settings);
  const { store, ...observer } = world.seat("observer");
  const catalog = await Catalog.open(store, { ...observer, create: true });
  await writeBatch(catalog, { records: [patchOf(0)] });
  await perform(catalog, "set", "first");
  const reported = [];
  await world.run(
    processes.map(({ skewHours, operations }, number) => async () => {
      const seat = world.seat(`process-${number}`, skewHours);
      for (const [step, kind] of operations.entries()) {
        seat.begin(() => {});
        const name = `p${number}-${step}`;
        try {
          const { id } = await perform(await Catalog.open(seat.store, seat), kind, name);
          if (kind === "set") reported.push([id, name]);
        } catch (error) {
          const isExpected =
            error instanceof SpoolhouseError &&
            (seat.faulted() || error.code === "conflict" || /[Vv]acuum/.test(error.message));
          if (!isExpected) throw error;
        }
      }
    }),
  );

  const all = geometriesOf(await catalog.snapshot());
  expect(all.map(({ id }) => id)).toEqual(all.map((_, i) => i + 1));
  expect(new Set(all.map(({ made }) => made.reason)).size).toBe(all.length);
  for (const [id, name] of reported) expect(all[id - 1].made.reason).toBe(name);
  async function neededFiles() {
    const latest = await catalog.snapshot();
    const files = new Set();
    for (let version = 0; version <= latest.version; version++) {
      if (!isRetained(version, latest)) continue;
      for (const { definition, made } of geometriesInForce(await catalog.snapshot(version))) {
        const { labels } = await decodeTable(await readObject(store, definition.table), definition);
        expect(labels.get("zone")).toEqual([made.reason]);
        files.add(definition.table.file);
      }
    }
    return [...files].sort();
  }
  await neededFiles();
  // `verify` knows only the usual length of a segment.
  if (segment === 1000) expect((await verify(catalog)).damage).toEqual([]);
  await vacuum(catalog, { keepNs: 0n });
  // An object that a fast clock dated after the last commit is left for a later vacuum.
  const { timeNs } = await catalog.snapshot();
  const stored = (await collect(store.list("geometries/"))).map(({ key }) => key);
  expect(stored.filter((key) => BigInt(/\d+/.exec(key)[0]) <= timeNs)).toEqual(await neededFiles());
  return reported.length;
}

test("every readable snapshot keeps its geometries' tables, and vacuum leaves no others", {
  timeout: 0,
}, async () => {
  let set = 0;
  const property = fc.asyncProperty(schedules, async (schedule) => {
    set += await simulate(schedule);
  });
  await fc.assert(property, { numRuns: 10, endOnFailure: true });
  expect(set).toBeGreaterThan(10);
});

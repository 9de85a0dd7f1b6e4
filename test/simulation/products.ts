/** Jobs that derive one product race with writers and upkeep, in the world of the other schedules. */
import "./blocking-files.js";
import assert from "node:assert/strict";
import { mkdtempSync, readdirSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import fc from "fast-check";
import { Catalog } from "../../src/catalog/catalog.js";
import { INDEX_FOLDER } from "../../src/catalog/layout.js";
import { isRetained } from "../../src/catalog/snapshot.js";
import { compact } from "../../src/compaction/compact/compact.js";
import { vacuum } from "../../src/compaction/vacuum/vacuum.js";
import { verify } from "../../src/compaction/verify/verify.js";
import { SpoolhouseError } from "../../src/errors.js";
import { FolderStore } from "../../src/store/folder.js";
import { writeBatch } from "../../src/write/batch.js";
import { removing } from "../catalog/patches.js";
import { deriveToy, expectedProduct, productOf, rawFile } from "../products/toy-product.js";
import { HOUR_NS } from "./schedule.js";
import { World } from "./world.js";

const operation = fc.record({
  kind: fc.constantFrom(
    "derive",
    "derive",
    "derive",
    "write",
    "write",
    "remove",
    "compact",
    "vacuum",
  ),
  slot: fc.nat(3),
  choice: fc.nat(2),
});

type Operation = typeof operation extends fc.Arbitrary<infer T> ? T : never;

export const productSchedules = fc.record({
  seed: fc.noShrink(fc.noBias(fc.nat())),
  segment: fc.constantFrom(3, 1000),
  faultPercent: fc.constantFrom(0, 10, 30),
  processes: fc.array(
    fc.record({
      skewHours: fc.constantFrom(0, 0, -48, 48),
      operations: fc.noBias(fc.array(operation, { minLength: 2, maxLength: 4 })),
    }),
    { minLength: 3, maxLength: 3 },
  ),
});

type ProductSchedule = typeof productSchedules extends fc.Arbitrary<infer T> ? T : never;

function perform(catalog: Catalog, { kind, slot, choice }: Operation): Promise<unknown> {
  const record = rawFile("A", slot, choice);
  if (kind === "write") return writeBatch(catalog, { records: [record] });
  if (kind === "remove")
    return writeBatch(catalog, { retract: removing(catalog, [record.source_path]) });
  if (kind === "compact") return compact(catalog, { full: true });
  if (kind === "vacuum") return vacuum(catalog, { keepNs: BigInt(choice >> 1) * HOUR_NS });
  return deriveToy(catalog, {
    shard: choice === 2 ? { index: slot % 2, count: 2 } : undefined,
    // A call to the store lets the other processes run while the function does.
    onWindow: () => catalog.store.has("init.sql").catch(() => {}),
  });
}

/** Throws if a rule of spec/products.md is broken. Returns how many jobs made a window. */
export async function simulateProducts({
  processes,
  ...schedule
}: ProductSchedule): Promise<number> {
  const archive = mkdtempSync(`${realpathSync(tmpdir())}/spoolhouse-simulation-`);
  const settings = {
    ...schedule,
    format: 2,
    intervals: { segment: schedule.segment, manifest: 2 },
    processes: [],
  };
  const world = new World(new FolderStore(`${archive}/${INDEX_FOLDER}`), settings);
  try {
    const { store, ...observer } = world.seat("observer");
    const catalog = await Catalog.open(store, { ...observer, create: true });
    await writeBatch(catalog, { records: [rawFile("A", 0), rawFile("A", 2)] });
    let makers = 0;
    await world.run(
      processes.map(({ skewHours, operations }, number) => async () => {
        const seat = world.seat(`process-${number}`, skewHours);
        for (const one of operations) {
          seat.begin(() => {});
          try {
            const result = await perform(await Catalog.open(seat.store, seat), one);
            if ((result as { made?: number }).made) makers++;
          } catch (error) {
            const isExpected =
              error instanceof SpoolhouseError &&
              (seat.faulted() || error.code === "conflict" || /[Vv]acuum/.test(error.message));
            if (!isExpected) throw error;
          }
        }
      }),
    );
    await checkProduct(catalog);
    return makers;
  } finally {
    rmSync(archive, { recursive: true });
  }
}

async function checkProduct(catalog: Catalog): Promise<void> {
  const latest = await catalog.snapshot();
  for (let version = 0; version <= latest.version; version++) {
    if (!isRetained(version, latest)) continue;
    // Reading them fails if vacuum has deleted a file that this snapshot names.
    const windows = (await productOf(catalog, "toy", version)).map((line) => line.split(":")[0]);
    assert.equal(new Set(windows).size, windows.length, `version ${version} shows a window twice`);
  }
  const [before, expected] = [await productOf(catalog), await expectedProduct(catalog)];
  const { made } = await deriveToy(catalog);
  assert.deepEqual(await productOf(catalog), expected, "one more pass brings it up to date");
  assert.equal(made, expected.filter((line) => !before.includes(line)).length, "and makes no more");

  await vacuum(catalog, { keepNs: 0n });
  const files = readdirSync(catalog.store.location, { recursive: true, encoding: "utf8" });
  assert.equal(
    files.filter((file) => file.endsWith(".txt")).length,
    expected.length,
    "no file is left over",
  );
  // `verify` knows only the usual length of a segment.
  if (catalog.log.intervals?.segment === 1000) assert.deepEqual((await verify(catalog)).damage, []);
}

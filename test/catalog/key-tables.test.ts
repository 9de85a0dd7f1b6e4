import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import type { Catalog } from "../../src/catalog/catalog.js";
import { vacuum } from "../../src/compaction/vacuum/vacuum.js";
import { verify } from "../../src/compaction/verify/verify.js";
import { scratchLocation } from "../support/stores.js";
import { pastClock } from "./patches.js";
import { keysOf, tamper, watch } from "./watched-store.js";

const INTERVALS = { ledger: 2, keyTable: 6 };

async function open(...args: Parameters<typeof watch>) {
  const { catalog } = await watch(...args);
  catalog.log.intervals = INTERVALS;
  return catalog;
}

const versionOf = async (catalog: Catalog, key: string) =>
  catalog.versionOfKey(await catalog.snapshot(), key);

async function commitKeys(catalogs: Catalog[], keys: string[]): Promise<void> {
  for (const [i, key] of keys.entries()) {
    const catalog = catalogs[i % catalogs.length]!;
    expect(await versionOf(catalog, key)).toBeUndefined();
    await catalog.commit(() => ({ operation: "append", key }));
  }
}

const KEYS = Array.from({ length: 40 }, (_, i) => `night-${i + 1}`);

async function expectAll(location: string): Promise<void> {
  const catalog = await open(location);
  for (const [i, key] of KEYS.entries()) expect(await versionOf(catalog, key)).toBe(i + 1);
  expect(await versionOf(catalog, "another")).toBeUndefined();
}

test("writers share tables, ledgers stay short, and a lost table loses no key", async () => {
  const location = scratchLocation();
  const writers = [await open(location), await open(location), await open(location)];
  await commitKeys(writers, KEYS);
  const catalog = await open(location);
  expect((await catalog.ledger(catalog.lastSeen)).keys.size).toBeLessThan(8);
  expect((await keysOf(catalog.store, "keys/")).length).toBeLessThanOrEqual(40 / 6);
  await vacuum(catalog);
  await expectAll(location);

  const tables = await keysOf(catalog.store, "keys/");
  expect(tables).toHaveLength(3);
  await tamper(catalog.store, tables[0]!, (bytes) => bytes.subarray(12));
  expect((await verify(location)).damage).toEqual([
    { file: tables[0], fault: "does not match its checksum" },
  ]);
  await expectAll(location);
  await catalog.store.delete(tables);
  await expectAll(location);
});

test("two keys with one hash are told apart", async () => {
  const seen = new Map<number, string>();
  let pair: string[] = [];
  for (let i = 0; pair.length === 0; i++) {
    const hash = createHash("sha256").update(`${i}`).digest().readUInt32BE();
    if (seen.has(hash)) pair = [seen.get(hash)!, `${i}`];
    seen.set(hash, `${i}`);
  }
  const location = scratchLocation();
  await commitKeys(
    [await open(location)],
    [pair[0]!, ...KEYS.slice(0, 9), pair[1]!, ...KEYS.slice(9, 20)],
  );
  expect(await versionOf(await open(location), pair[1]!)).toBe(11);
});

test("a table keeps a key for 35 days, and then lets it go", async () => {
  const location = scratchLocation();
  const clock = pastClock(37);
  const catalog = await open(location, clock);
  await commitKeys([catalog], KEYS.slice(0, 10));
  clock.days = 34;
  await commitKeys([catalog], KEYS.slice(10, 20));
  clock.days = 0;
  await commitKeys([catalog], KEYS.slice(20));
  expect(await versionOf(await open(location), KEYS[9]!)).toBeUndefined();
  expect(await versionOf(await open(location), KEYS[10]!)).toBe(11);
});

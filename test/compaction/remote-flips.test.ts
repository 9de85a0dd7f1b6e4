/** On a web server or S3, a query fetches only what it needs, and no flipped bit changes its answer. */
import { readdirSync } from "node:fs";
import { tmpdir } from "node:os";
import fc from "fast-check";
import { beforeAll, expect, test } from "vitest";
import { Index } from "../../src/api/index.js";
import { Catalog } from "../../src/catalog/catalog.js";
import { partKey } from "../../src/catalog/layout.js";
import { compact } from "../../src/compaction/compact/compact.js";
import { verify } from "../../src/compaction/verify/verify.js";
import { chunkPlaces } from "../../src/encode/chunks/parquet-chunks.js";
import type { PartEntry } from "../../src/encode/summary.js";
import { openIndex } from "../../src/index.js";
import { ROW_GROUP_ROWS } from "../../src/model/limits.js";
import { openStore } from "../../src/store/open.js";
import { patch } from "../corrections/indexes.js";
import { setEnv } from "../support/listen.js";
import { scratchFolder } from "../support/scratch.js";
import { onS3, scratchLocation } from "../support/stores.js";
import { webServer } from "../support/web-server.js";

/** For the long mode: `SPOOLHOUSE_FLIPS=1000 npx vitest run test/compaction/remote-flips`. */
const numRuns = Number(process.env.SPOOLHOUSE_FLIPS ?? 40);

const ROWS = 2 * ROW_GROUP_ROWS + 100;
const FIRST = ROW_GROUP_ROWS + 10;
const timeOf = (row: number) =>
  new Date(Number(patch(row).coords.time.min / 1_000_000n)).toISOString();
const WINDOW = `time=${timeOf(FIRST)}..${timeOf(FIRST + 20)}`;
const shotOf = (row: number) => (row * row * 7919) % 1_000_003;

let local: Catalog;
let part: PartEntry;
let sound: Buffer;

beforeAll(async () => {
  const location = scratchLocation();
  await using index = await openIndex(location, { create: true });
  await index.append(
    Array.from({ length: ROWS }, (_, row) =>
      patch(row, { shot: shotOf(row), noise: Math.sin(row) }),
    ),
  );
  local = await Catalog.open(location);
  part = local.lastSeen.parts[0]!;
  sound = Buffer.from((await local.store.get(part.file))!);
});

async function remoteLocation(manners = {}): Promise<string> {
  const { location } = local.store;
  return onS3 ? location : (await webServer(location, manners)).url;
}

/** A new handle, which has cached nothing, and the bytes of parts that it has fetched. */
async function reader(location: string, { isOld = false } = {}) {
  const store = await openStore(location);
  const traffic = { bytes: 0 };
  for (const name of ["get", "getRange"] as const) {
    const real = store[name]!.bind(store);
    store[name] = async (key, ...rest) => {
      const bytes = await real(key, ...rest);
      if (key === part.file) traffic.bytes += bytes?.length ?? 0;
      return bytes;
    };
  }
  const catalog = await Catalog.open(store);
  // Earlier releases wrote no tail.
  if (isOld) delete catalog.lastSeen.parts[0]!.tail;
  return { index: new Index(catalog), traffic };
}

const IN_WINDOW = `time_min BETWEEN '${timeOf(FIRST)}' AND '${timeOf(FIRST + 20)}'`;

test.each<[string, (index: Index) => Promise<unknown>, number]>([
  ["a window", (index) => index.select(WINDOW).toArray(), 0.6],
  ["a window with a pattern", (index) => index.select(WINDOW, "source_path=*1.h5").count(), 0.4],
  ["one column", (index) => index.select("shot=..5000").count(), 0.5],
  ["a range of floats", (index) => index.select("noise=0.9999999..").toArray(), 1],
  ["an empty window", (index) => index.select(WINDOW, "source_path=zz*").count(), 0.3],
  ["SQL on one column", (index) => index.sql("SELECT sum(shot) FROM patches"), 0.5],
  ["SQL on a window", (index) => index.sql(`FROM patches WHERE ${IN_WINDOW}`), 0.6],
  [
    "SQL on a window and on all",
    (index) =>
      index.sql(`SELECT count(*), (SELECT max(shot) FROM patches) FROM patches WHERE ${IN_WINDOW}`),
    0.5,
  ],
  ["SQL on no rows", (index) => index.sql("DESCRIBE patches"), 0],
  [
    "two statements",
    (index) => index.sql("CREATE TABLE t AS FROM patches; SELECT sum(shot) FROM t"),
    1,
  ],
])("%s has the folder's answer, from a share of the part", async (_, ask, share) => {
  const { index, traffic } = await reader(await remoteLocation());
  const TMPDIR = scratchFolder();
  setEnv({ TMPDIR });
  const answer = await ask(index);
  expect(readdirSync(tmpdir())).toEqual([]);
  expect(traffic.bytes).toBeLessThanOrEqual(share * part.bytes);
  const whole = onS3
    ? (await reader(local.store.location, { isOld: true })).index
    : new Index(local);
  expect(answer).toEqual(await ask(whole));
});

test.skipIf(onS3)("a server that ignores Range sends the part once", async () => {
  const { index, traffic } = await reader(await remoteLocation({ ignoresRanges: true }));
  expect(await index.select(WINDOW).toArray()).toHaveLength(21);
  expect(await index.select("shot=0").count()).toBe(1);
  expect(traffic.bytes).toBe(part.bytes);
});

test("no flipped bit changes an answer", { timeout: 0 }, async () => {
  const location = await remoteLocation();
  const ask = (index: Index) => index.select(WINDOW).toArray();
  const answer = await ask((await reader(location)).index);
  const chunks = chunkPlaces(sound)[1]!;
  const between = (min: number, end: number) => fc.noBias(fc.integer({ min, max: end - 1 }));
  const places = fc.oneof(
    between(0, part.bytes),
    // The header of a chunk's first page, and the footer.
    fc.constantFrom(...chunks).chain(({ start }) => between(start, start + 16)),
    between(part.bytes - part.tail!.bytes, part.bytes),
  );
  let errors = 0;
  async function flip(place: number, bit: number, age: number): Promise<void> {
    const flipped = Buffer.from(sound);
    flipped[place] ^= 1 << bit;
    await local.store.replace(part.file, flipped);
    await using index = (await reader(location, { isOld: age === 0 })).index;
    const outcome = await ask(index).catch(({ code }) => ++errors && code);
    expect(outcome).toEqual(Array.isArray(outcome) ? answer : "damaged");
  }
  await fc
    .assert(fc.asyncProperty(places, between(0, 8), between(0, 4), flip), {
      numRuns,
      endOnFailure: true,
    })
    .finally(() => local.store.replace(part.file, sound));
  expect(errors).toBeGreaterThan(numRuns / 3);
});

test("the checksums are a feature, which an upgrade adds, and verify finds a tail that is not the part's", async () => {
  expect(local.lastSeen.format.writerFeatures).toContain("chunk_checksums");
  expect((await verify(local)).damage).toEqual([]);
  const old = await Catalog.open(scratchFolder(), { create: true });
  const entry = {
    ...part,
    file: partKey("parts", old.lastSeen.timeNs + 1n, "0".repeat(32)),
    tail: undefined,
  };
  await old.store.create(entry.file, sound);
  await old.commit(() => ({ operation: "append", addParts: [entry] }));
  expect((await compact(old, { upgrade: true })).partsAdded).toBe(1);
  expect(old.lastSeen.parts[0]!.tail).toBeDefined();
  expect((await compact(old, { upgrade: true })).partsAdded).toBe(0);

  const file = part.file.replace(/-\w+/, `-${"0".repeat(32)}`);
  await local.store.create(file, sound);
  const wrong = { ...part, file, tail: { ...part.tail!, bytes: part.tail!.bytes - 8 } };
  await local.commit(() => ({ operation: "test", removeParts: [part.file], addParts: [wrong] }));
  expect((await verify(local)).damage).toMatchObject([{ file }]);
});

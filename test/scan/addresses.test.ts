import { join } from "node:path";
import { expect, test } from "vitest";
import { Catalog } from "../../src/catalog/catalog.js";
import { DraftBuilder } from "../../src/encode/draft.js";
import { encodePart } from "../../src/encode/part.js";
import { encodeRecords } from "../../src/encode/parts.js";
import { RecordWriter } from "../../src/encode/records/record-writer.js";
import { openIndex, updateArchive, verifyIndex } from "../../src/index.js";
import { toFormat1 } from "../catalog/format-1.js";
import { watch } from "../catalog/watched-store.js";
import { prodmlWithTimes, writeProdml } from "../fixtures/hdf5/prodml.js";
import { ramp, writeHdf5 } from "../fixtures/hdf5/tree.js";
import { scratchFolder } from "../support/scratch.js";
import { archiveOf, rowsOf, TOY, toy, withCatalog } from "./archives.js";

const BY_NAME = { dtype: "<f4", dataset: "/Acquisition/Raw[0]/RawData" };
const FLAT = { dtype: "<i2", offset: 8, strides: [4, 2] };
const PATCH = { source_path: "a", dims: ["time", "distance"], shape: [5, 2] };

const featuresOf = (index: string) =>
  withCatalog(index, async ({ lastSeen }) => lastSeen.format.readerFeatures);

async function collect<T>(items: AsyncIterable<T>): Promise<T[]> {
  const all: T[] = [];
  for await (const item of items) all.push(item);
  return all;
}

test("addresses reach records, plans and SQL, and part no stream", async () => {
  const root = scratchFolder();
  writeProdml(join(root, "0.h5"), { rate: 100, samples: 100, filled: true });
  const seconds = ramp(1, 0.01, 100).map((time, row) => time + (row < 50 ? 0 : 5));
  writeHdf5(join(root, "1.h5"), prodmlWithTimes(seconds));
  await updateArchive(root, { workers: 1 });
  const flat = { dtype: "<i2", offset: expect.any(Number), strides: [32, 2] };
  expect((await rowsOf(root)).map((row) => row.array_address)).toEqual([flat, BY_NAME, BY_NAME]);
  expect(await featuresOf(root)).toContain("array_addresses");

  const index = await openIndex(root);
  const pieces = await collect(index.select().chunk());
  expect(new Set(pieces.map(({ stream }) => stream)).size).toBe(1);
  expect(pieces.map(({ members }) => members)).toMatchObject([
    [
      { from: 0, to: 100, array_address: flat },
      { from: 0, to: 50, array_address: BY_NAME },
    ],
    [{ from: 50, to: 100, array_address: BY_NAME }],
  ]);
  const sql = "SELECT array_address->>'dtype' AS dtype FROM patches ORDER BY time_min LIMIT 2";
  expect(await index.sql(sql)).toEqual([{ dtype: "<i2" }, { dtype: "<f4" }]);
  await index.close();
  expect((await verifyIndex(root)).damage).toEqual([]);
});

test("the write that upgrades an index in format 1 stores them", async () => {
  const root = scratchFolder();
  writeProdml(join(root, "0.h5"));
  await toFormat1((await watch(join(root, ".spoolhouse"))).catalog.store);
  await updateArchive(root, { workers: 1 });
  expect((await rowsOf(root))[0]!.array_address).toEqual(BY_NAME);
});

test("a user's scanner may give an address, and a wrong one fails its file alone", async () => {
  const file = (address: object) => toy({ address: { dtype: "<i2", strides: [], ...address } });
  const root = archiveOf({
    a: file({ offset: 3 }),
    b: file({ offset: 1000 }),
    c: file({ offset: 3, dtype: "int16" }),
    d: file({ offset: 3, file: "a" }),
  });
  await updateArchive(root, TOY);
  expect((await rowsOf(root)).map((row) => row.source_error ?? row.array_address)).toEqual([
    { dtype: "<i2", offset: 3, strides: [] },
    "patch 0: array_address: reaches past the end of the file",
    expect.stringContaining("array_address.dtype: expected a type with its byte order"),
    "patch 0: array_address: names a file that is not in the source",
  ]);
});

test.each([
  ["0", "expected an object"],
  [{ ...FLAT, dtype: undefined }, "dtype: is required"],
  [{ ...FLAT, stride: 2 }, 'has no "stride"'],
  [{ ...FLAT, offset: -1 }, "offset: expected a count"],
  [{ ...FLAT, strides: [2] }, "has 1 stride, but dims has 2"],
  [{ ...FLAT, ...BY_NAME }, "needs either"],
  [{ dtype: "<i2", offset: 0 }, "needs either"],
  [{ ...BY_NAME, dataset: "data" }, "dataset: expected a path from the root"],
  [{ ...FLAT, file: "../other" }, "file: expected the name of a file"],
  [{ ...FLAT, blocks: { length: 2 } }, "a stride only with"],
  [{ ...BY_NAME, blocks: { length: 0 } }, "a length above 0"],
  [{ ...FLAT, scale: 2 }, 'needs "result"'],
  [{ ...FLAT, result: "float32", scale: Infinity }, "scale: expected a finite number"],
  [{ ...FLAT, result: "float32", dtype: "<c8" }, "cannot turn <c8"],
])("the address %j is refused", async (array_address, message) => {
  const parts = encodeRecords([{ ...PATCH, array_address }], { batch: 1n, indexedNs: 0n });
  await expect(collect(parts)).rejects.toThrow(message);
});

test.each(["csv", "parquet", "arrow", "jsonl"])(
  "addresses survive a trip through %s",
  async (format) => {
    const [first, second] = await Promise.all(
      [0, 1].map(() => openIndex(scratchFolder(), { create: true })),
    );
    const address = { ...FLAT, result: "float32", missing: [-1], scale: 0.1 };
    await first.append([
      { ...PATCH, array_address: address },
      { ...PATCH, source_path: "b" },
      { ...PATCH, source_path: "c", array_address: BY_NAME },
    ]);
    const path = join(scratchFolder(), `patches.${format}`);
    await first.select().tables.patches().save(path, format);
    await second.appendFile(path);
    const rows = await rowsOf(second.location);
    expect(rows.map((row) => row.array_address)).toEqual([address, undefined, BY_NAME]);
    for (const index of [first, second]) await index.close();
  },
);

test("a steady archive pays under a byte a patch", async () => {
  const count = 20_000;
  async function bytes(array_address?: object) {
    const records = Array.from({ length: count }, (_, i) => ({
      ...PATCH,
      source_path: `${i}`,
      array_address,
    }));
    const [part] = await collect(encodeRecords(records, { batch: 1n, indexedNs: 0n }));
    return part!.bytes.length;
  }
  expect((await bytes(BY_NAME)) - (await bytes())).toBeLessThan(count / 10);
});

test.each([
  [JSON.stringify(FLAT), [], "the log lacks the feature array_addresses"],
  ['{"dtype":"<i2"}', ["array_addresses"], "an array_address that is not valid"],
])("verify finds another writer's fault in %s", async (json, features, fault) => {
  const location = scratchFolder();
  const catalog = await Catalog.open(location, { create: true });
  const draft = new DraftBuilder(10);
  draft.column("array_address").add(json);
  new RecordWriter(draft, { batch: 1n, indexedNs: 0n }).add(PATCH);
  const part = await catalog.storePart(await encodePart(draft.take(), undefined));
  await catalog.commit(() => ({ operation: "append", addParts: [part], features }));
  expect((await verifyIndex(location)).damage).toEqual([
    { file: part.file, fault: expect.stringContaining(fault) },
  ]);
});

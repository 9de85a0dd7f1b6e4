import { basename, dirname } from "node:path";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { Index } from "../../src/api/index.js";
import { Catalog } from "../../src/catalog/catalog.js";
import { isManifest } from "../../src/catalog/layout.js";
import { compact } from "../../src/compaction/compact/compact.js";
import { vacuum } from "../../src/compaction/vacuum/vacuum.js";
import { verify } from "../../src/compaction/verify/verify.js";
import { compatibleGroups, mergedSummary } from "../../src/encode/merged-summary.js";
import { encodeRecords } from "../../src/encode/parts.js";
import { boundsOf, schemaOf } from "../../src/encode/schema.js";
import { constantsIn } from "../../src/engine/constants.js";
import { oneOf, prune, within } from "../../src/engine/predicate.js";
import { createTag } from "../../src/write/tags.js";
import { append, flipBit, keysIn, patchAt, patchesAt, spoil } from "../compaction/indexes.js";
import { plainDuckdb } from "../sql/session.js";
import { awkwardRecords, collect } from "../support/records.js";
import { onS3, scratchLocation } from "../support/stores.js";
import { webServer } from "../support/web-server.js";

const encoded = (records) => collect(encodeRecords(records, { batch: 1n, indexedNs: 0n }));

/** Nine appends, of which eight are in four manifests unless `options` say otherwise. */
async function nineParts(options = {}) {
  const intervals = { manifest: 2 };
  const catalog = await Catalog.open(scratchLocation(), { create: true, intervals, ...options });
  for (let i = 0; i < 9; i++) {
    const attrs = {
      shot: i,
      ...(i === 1 && { gain: { kind: "quantity", value: 2, units: "dB" } }),
    };
    await append(
      catalog,
      patchesAt(i * 100, 3).map((patch) => ({ ...patch, attrs })),
    );
  }
  return catalog;
}

const manifestsOf = (catalog) => catalog.lastSeen.parts.filter(isManifest).map(({ file }) => file);

/** The index as a new process sees it, and the manifests that it has read. */
async function afresh({ store }: Catalog) {
  const catalog = await Catalog.open(store.location);
  const get = vi.spyOn(catalog.store, "get");
  const read = () => get.mock.calls.filter(([file]) => isManifest({ file })).length;
  return { index: new Index(catalog), read };
}

test("a merged summary keeps whatever one of its parts' would, and promises no false constant", async () => {
  await fc.assert(
    fc.asyncProperty(fc.array(awkwardRecords, { minLength: 2, maxLength: 4 }), async (batches) => {
      const parts = await Promise.all(
        batches.map(async (some) => (await encoded(some))[0].summary),
      );
      for (const group of compatibleGroups(parts)) {
        const merged = mergedSummary(group);
        const tests = group.flatMap((part) => [
          ...part.paths.map((ends) => oneOf("source_path", [ends[0]])),
          ...[...schemaOf(part)].flatMap(([key, column]) => [
            ...(boundsOf(part, column) ?? []).map((end) => within(key, end, end)),
            ...(column.stored.units ?? []).map((units) => oneOf(key, [units])),
          ]),
        ]);
        for (const where of tests) expect(prune([merged], where)).toHaveLength(1);
        const constants = constantsIn([merged], [...schemaOf(merged).keys()]);
        expect(constantsIn(group, [...constants.keys()])).toEqual(constants);
      }
    }),
    { numRuns: 20 },
  );
});

test("an index with manifests answers as one without, and reads only those that it needs", async () => {
  const [plain, listed] = [await nineParts({ intervals: {} }), await nineParts()];
  expect([manifestsOf(plain).length, manifestsOf(listed).length]).toEqual([0, 4]);
  expect(listed.lastSeen.format.readerFeatures).toContain("manifests");
  const { index: expected } = await afresh(plain);
  for (const [selectors, manifests] of [
    [{ time: [400n * 10n ** 9n, 410n * 10n ** 9n] }, 1],
    [{ shot: 8 }, 0],
    ["gain=2dB", 1],
    ["source_path=das_0001*", 1],
    [{}, 4],
  ]) {
    const { index, read } = await afresh(listed);
    const table = (from) => from.select(selectors).tables.patches().toJson();
    expect(await table(index)).toEqual(await table(expected));
    expect(read()).toBe(manifests);
    expect(await index.select(selectors).gaps()).toEqual(await expected.select(selectors).gaps());
  }
  expect(await (await afresh(listed)).index.info()).toMatchObject({ parts: 9, patches: 27 });
});

test("the first manifests wait for two of them to fill, and a later one only for itself", async () => {
  const catalog = await Catalog.open(scratchLocation(), {
    create: true,
    intervals: { manifest: 2 },
  });
  const counts = [];
  for (let i = 0; i < 7; i++) {
    await append(catalog, [patchAt(i)]);
    counts.push(manifestsOf(catalog).length);
  }
  expect(counts).toEqual([0, 0, 0, 2, 2, 3, 3]);
});

test("an append reads only the manifest that may hold its source, and replaces that", async () => {
  const { index, read } = await afresh(await nineParts());
  expect(await index.append([patchAt(5000)])).toMatchObject({ replaced: 0 });
  expect(read()).toBe(0);
  expect(await index.append([patchAt(210)])).toMatchObject({ replaced: 1 });
  expect(read()).toBe(1);
  expect(await index.select().count()).toBe(28);
});

test("compaction replaces a manifest, and vacuum keeps what a tag's manifests list", async () => {
  const catalog = await nineParts();
  const index = new Index(catalog);
  const before = await index.select().toArray();
  await createTag(catalog, "before");
  await append(catalog, [patchAt(210)]);
  await compact(catalog, { partRows: 3 });
  await append(catalog, patchesAt(0, 3));
  await compact(catalog, { partRows: 3 });
  const after = await index.select().toArray();
  await vacuum(catalog, { keepNs: 0n });
  const { index: later } = await afresh(catalog);
  expect(await later.select().toArray()).toEqual(after);
  expect(await later.select().asOf("before").toArray()).toEqual(before);
  expect((await verify(catalog)).damage).toEqual([]);

  await index.deleteTag("before");
  await vacuum(catalog, { keepNs: 0n });
  const left = (await keysIn(catalog.store)).filter((file) => isManifest({ file }));
  expect(left).toEqual(manifestsOf(catalog).sort());
  expect(await (await afresh(catalog)).index.select().toArray()).toEqual(after);
});

test("a part that vacuum has overtaken is refused, though it would go into a manifest", async () => {
  const catalog = await nineParts();
  const addParts = [];
  for (const second of [2000, 3000, 4000]) {
    addParts.push(await catalog.storePart((await encoded([patchAt(second)]))[0]));
  }
  await vacuum(catalog, { keepNs: 0n });
  await expect(catalog.commit(() => ({ operation: "append", addParts }))).rejects.toThrow(/vacuum/);
});

test("a damaged manifest is named, and stops reads of it and vacuum", async () => {
  const catalog = await nineParts();
  const [file] = manifestsOf(catalog);
  const script = await new Index(catalog).initScript();
  await spoil(catalog.store, file, flipBit);
  const { index } = await afresh(catalog);
  const damage = { code: "damaged", message: expect.stringContaining(file) };
  await expect(index.select().count()).rejects.toMatchObject(damage);
  await expect(index.vacuum({ keep: "0s" })).rejects.toMatchObject(damage);
  await expect((await plainDuckdb()).connection.run(script)).rejects.toThrow(
    `${file} does not match`,
  );
  expect(await index.select({ shot: 8 }).count()).toBe(3);
  expect((await verify(catalog)).damage).toEqual([{ file, fault: "does not match its checksum" }]);
});

test("verify names a manifest whose entry would prune its rows", async () => {
  const catalog = await nineParts();
  const [, first, second] = catalog.lastSeen.parts.filter(isManifest);
  const bytes = await catalog.store.get(first.file);
  const { file } = await catalog.storePart({ bytes, summary: {} }, "manifests");
  const addParts = [{ ...first, file, min: second.min, max: second.max }];
  await catalog.commit(() => ({ operation: "compact", addParts, removeParts: [first.file] }));
  const fault = "disagrees with its entry in the log";
  expect((await verify(catalog)).damage).toEqual([{ file, fault }]);
});

test("a stock DuckDB follows manifests", async () => {
  const catalog = await nineParts();
  await append(catalog, [patchAt(210)]);
  const { connection, rows } = await plainDuckdb();
  await connection.run(await new Index(catalog).initScript());
  const sql = "SELECT count(*) AS patches, count(shot) AS shots, sum(gain) AS gain FROM patches";
  expect(await rows(sql)).toEqual([{ patches: 27n, shots: 26n, gain: 6 }]);
});

test.skipIf(onS3)("a reader with no listings follows them", async () => {
  const { location } = (await nineParts()).store;
  const { url } = await webServer(dirname(location));
  const remote = await Catalog.open(`${url}/${basename(location)}`);
  expect((await remote.snapshot()).parts).toHaveLength(9);
});

test("after many small appends, a window reads one manifest, and compaction leaves none", async () => {
  const catalog = await Catalog.open(scratchLocation(), { create: true });
  for (let i = 0; i < 130; i++) await append(catalog, patchesAt(i * 100, 1));
  expect(catalog.lastSeen.parts.map(isManifest)).toEqual([true, true, false, false]);
  const { index, read } = await afresh(catalog);
  const { min } = patchAt(300).coords.time;
  expect(await index.select({ time: [min, min] }).count()).toBe(1);
  expect(read()).toBe(1);
  await compact(catalog);
  expect(manifestsOf(catalog)).toEqual([]);
  expect(await index.select().count()).toBe(130);
});

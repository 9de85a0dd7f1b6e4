import fc from "fast-check";
import { expect, test } from "vitest";
import { Catalog } from "../../src/catalog/catalog.js";
import { writeCheckpoint } from "../../src/catalog/checkpoints/checkpoint.js";
import { compact, compactIfCrowded } from "../../src/compaction/compact/compact.js";
import { vacuum } from "../../src/compaction/vacuum/vacuum.js";
import { verify } from "../../src/compaction/verify/verify.js";
import { boundsOf, schemaOf } from "../../src/encode/schema.js";
import { TIME_MIN_KEY } from "../../src/model/keys.js";
import type { StoredRecord } from "../../src/model/record.js";
import { createSet, invalidateSet } from "../../src/write/sets.js";
import { onS3, scratchLocation } from "../support/stores.js";
import {
  append,
  everyRow,
  flipBit,
  interfering,
  keysIn,
  newIndex,
  partFiles,
  patchAt,
  patchesAt,
  selectPaths,
  spoil,
} from "./indexes.js";

async function withAppends(count: number): Promise<Catalog> {
  const catalog = await newIndex();
  for (let i = 0; i < count; i++) await append(catalog, patchesAt(i * 100, 3));
  return catalog;
}

test("a handful of appends become one part, and every snapshot reads as before", async () => {
  const catalog = await withAppends(3);
  await append(catalog, [patchAt(100, { attrs: { redone: true } })]);
  const history = () => Promise.all([1, 2, 3, 4].map((version) => everyRow(catalog, version)));
  const before = await history();

  const planned = await compact(catalog, { dryRun: true });
  const counts = { partsRemoved: 4, retractionsRemoved: 1, rowsWritten: 9, rowsCancelled: 1 };
  expect(planned).toEqual({ ...counts, version: 4, partsAdded: 0 });
  expect(await compact(catalog)).toEqual({ ...counts, version: 5, partsAdded: 1 });
  expect((await catalog.snapshot()).retractions).toEqual([]);
  expect(await everyRow(catalog)).toEqual(before[3]);
  expect(await history()).toEqual(before);
  expect(await compact(catalog)).toMatchObject({ version: 5, partsRemoved: 0 });
});

test("rows that readers do not see, path attrs and overflow attrs all survive", async () => {
  const catalog = await newIndex();
  await createSet(catalog, { name: "wrong" });
  await append(catalog, [patchAt(0)], { set: "wrong" });
  await invalidateSet(catalog, "wrong");
  const scanned: StoredRecord[] = [
    { source_path: "bad.h5", source_status: "failed", source_error: "cut short", mtime_ns: 5n },
    {
      source_path: "arm=1/a.h5",
      source_patch_id: "0",
      path_attrs: { arm: "1" },
      attrs: { arm: "x" },
    },
  ];
  await append(catalog, scanned, { stored: true });
  for (const batch of [1, 2]) {
    const values = [1.5, -0, Number.NaN, "text", true, { kind: "time", value: -1n }] as const;
    const attrs = Array.from({ length: 400 }, (_, i) => [`a${batch}_${i}`, values[i % 6]]);
    await append(catalog, [patchAt(batch, { attrs: Object.fromEntries(attrs), condition: "qc" })]);
  }
  const before = await everyRow(catalog);
  expect(before).toHaveLength(5);

  expect(await compact(catalog)).toMatchObject({ partsAdded: 1 });
  expect(await everyRow(catalog)).toEqual(before);
  expect((await verify(catalog)).damage).toEqual([]);
});

test("only the parts that hold retracted rows are rewritten, though others' paths overlap", async () => {
  const catalog = await newIndex();
  for (const first of [0, 1, 2]) await append(catalog, patchesAt(first, 20));
  const [first, second, third] = await partFiles(catalog);
  await append(catalog, [patchAt(101)]);
  await compact(catalog, { partRows: 20 });
  const after = await partFiles(catalog);
  expect(after).toEqual(expect.arrayContaining([first, third]));
  expect(after).not.toContain(second);
  expect(await selectPaths(catalog)).toHaveLength(60);
});

test("a full compaction keeps the rows, leaves no overlap, and has nothing to do again", async () => {
  const record = fc
    .tuple(fc.nat(40), fc.option(fc.nat(15), { freq: 4 }))
    .map(([id, second]) => ({ ...(second !== null && patchAt(second)), source_path: `f${id}` }));
  const batch = fc.uniqueArray(record, { minLength: 1, selector: (one) => one.source_path });
  const property = fc.asyncProperty(fc.array(batch, { maxLength: 5 }), async (batches) => {
    const catalog = await newIndex();
    for (const records of batches) await append(catalog, records);
    const before = await everyRow(catalog);
    const { version } = await compact(catalog, { full: true, partRows: 4 });
    expect(await everyRow(catalog)).toEqual(before);

    const { parts, retractions } = await catalog.snapshot();
    const spans = parts.flatMap((part) => {
      const column = schemaOf(part).get(TIME_MIN_KEY);
      return column ? [boundsOf(part, column)!.map(Number)] : [];
    });
    const edges = spans.sort((a, b) => a[0]! - b[0]! || a[1]! - b[1]!).flat();
    expect(edges).toEqual(edges.toSorted((a, b) => a - b));
    expect(retractions).toEqual([]);
    expect((await compact(catalog, { full: true, partRows: 4 })).version).toBe(version);
  });
  await fc.assert(property, { numRuns: onS3 ? 5 : 20 });
});

test("a compactor that loses to another plans again, and doubles nothing", async () => {
  const catalog = await withAppends(3);
  let rival: Promise<unknown> | undefined;
  const slow = await interfering(catalog, () => (rival ??= compact(catalog)));
  expect(await compact(slow)).toMatchObject({ version: 4, partsRemoved: 0 });
  expect(await selectPaths(catalog)).toHaveLength(9);
});

test("a source that is replaced during a compaction stays replaced", async () => {
  const catalog = await withAppends(2);
  let rival: Promise<unknown> | undefined;
  const redo = () => append(catalog, [patchAt(0, { attrs: { redone: true } })]);
  await compact(await interfering(catalog, () => (rival ??= redo())));
  expect(await selectPaths(catalog)).toHaveLength(6);
  expect(await compact(catalog)).toMatchObject({ rowsCancelled: 1 });
  expect(await selectPaths(catalog, ["redone=true"])).toEqual(["das_000000.h5"]);
});

test("a compaction whose new parts a vacuum deletes starts again", async () => {
  const catalog = await withAppends(2);
  let sweep: Promise<unknown> | undefined;
  const slow = await interfering(catalog, (key) => {
    if (key.startsWith("log/")) sweep ??= vacuum(catalog, { keepNs: 0n });
    return sweep;
  });
  expect(await compact(slow)).toMatchObject({ partsAdded: 1 });
  expect(await sweep).toMatchObject({ files: [expect.stringMatching(/^parts\//)] });
  expect(await selectPaths(catalog)).toHaveLength(6);
});

test("an aborted compaction leaves nothing behind", async () => {
  const catalog = await withAppends(3);
  const before = await keysIn(catalog.store);
  const stopper = new AbortController();
  const options = { partRows: 7, signal: stopper.signal, onProgress: () => stopper.abort() };
  await expect(compact(catalog, options)).rejects.toMatchObject({ name: "AbortError" });
  expect(await keysIn(catalog.store)).toEqual(before);
});

test.each(["parts", "retractions"] as const)(
  "a flipped bit in %s is not laundered",
  async (kind) => {
    const catalog = await withAppends(2);
    await append(catalog, [patchAt(0)]);
    const { file } = (await catalog.snapshot())[kind].at(-1)!;
    await spoil(catalog.store, file, flipBit);
    await expect(compact(catalog)).rejects.toMatchObject({ code: "damaged" });
    expect((await catalog.snapshot()).version).toBe(3);
  },
);

test("a part that holds fewer rows than the log says stops a compaction", async () => {
  const catalog = await withAppends(2);
  const part = catalog.lastSeen.parts[0]!;
  const addParts = [{ ...part, rows: 4 }];
  await catalog.commit(() => ({ operation: "append", removeParts: [part.file], addParts }));
  await expect(compact(catalog)).rejects.toThrow("gave 6 rows where the log promises 7");
});

test("writers compact only once parts have piled up", async () => {
  const catalog = await withAppends(15);
  expect(await compactIfCrowded(catalog)).toBeUndefined();
  await append(catalog, [patchAt(9000)]);
  expect(await compactIfCrowded(catalog)).toMatchObject({ partsRemoved: 16, partsAdded: 1 });
});

test("wide parts that were cut at their limit are left alone by a later process", async () => {
  const catalog = await newIndex();
  const attrs = Object.fromEntries(Array.from({ length: 300 }, (_, i) => [`a${i}`, true]));
  await append(catalog, [patchAt(0, { attrs }), ...patchesAt(10, 53_400)]);
  const later = await Catalog.open(catalog.store);
  expect(later.lastSeen.parts).toHaveLength(3);
  const [widest] = await partFiles(later);
  await compact(later);
  expect(await partFiles(later)).toContain(widest);
});

test("parts that are full of text are rewritten once, not at every compaction", async () => {
  const location = scratchLocation();
  const note = (i: number) => `${i}`.padEnd(2048, "x");
  const records = patchesAt(0, 50_000).map((record, i) => ({
    ...record,
    attrs: { note: note(i) },
  }));
  const { version } = await append(await newIndex(location), records);
  for (let run = 0; run < 2; run++) {
    const catalog = await Catalog.open(location);
    expect(catalog.lastSeen.parts.length).toBeGreaterThan(1);
    expect(await compact(catalog)).toMatchObject({ version, rowsWritten: 0 });
    await writeCheckpoint(catalog.log, catalog.lastSeen);
  }
  expect((await verify(location)).damage).toEqual([]);
});

test("parts cut at a caller's smaller limit are merged by a later compaction", async () => {
  const catalog = await newIndex();
  for (const first of [0, 100]) await append(catalog, patchesAt(first, 4));
  expect(
    await compact(catalog, { partRows: 2, full: true, upgrade: true, encodings: { time: 0 } }),
  ).toMatchObject({ partsAdded: 4 });
  expect(await compact(catalog, { full: true })).toMatchObject({ partsAdded: 1 });
});

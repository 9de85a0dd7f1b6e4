import { gunzipSync, gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { Catalog } from "../../src/catalog/catalog.js";
import { commitKey, summaryKey } from "../../src/catalog/layout.js";
import { compact } from "../../src/compaction/compact/compact.js";
import { vacuum } from "../../src/compaction/vacuum/vacuum.js";
import { verify } from "../../src/compaction/verify/verify.js";
import { writeParquet } from "../../src/encode/parquet.js";
import type { Vector } from "../../src/encode/records/rows.js";
import type { PartEntry } from "../../src/encode/summary.js";
import { keyOf, TIME_MIN_KEY } from "../../src/model/keys.js";
import { parseTag } from "../../src/model/types.js";
import { resolveQuery } from "../../src/read/pin-query.js";
import { countPatches } from "../../src/read/select.js";
import { type Store, WriteRefused } from "../../src/store/store.js";
import { removeSources } from "../../src/write/remove.js";
import { createTag } from "../../src/write/tags.js";
import { scratchLocation } from "../support/stores.js";
import {
  append,
  flipBit,
  interfering,
  newIndex,
  patchAt,
  patchesAt,
  queryOf,
  selectPaths,
  spoil,
  truncate,
} from "./indexes.js";

const CHECKPOINT = summaryKey("checkpoints", 10);
const LEDGER = summaryKey("ledgers", 10);

/** Twelve commits, a checkpoint, a ledger, a retraction, and 22 patches. */
async function soundIndex(location?: string): Promise<Catalog> {
  const catalog = await newIndex(location);
  for (let i = 0; i < 11; i++) await append(catalog, patchesAt(i * 100, 2), { id: `batch-${i}` });
  await append(catalog, [patchAt(0)]);
  return catalog;
}

const damageIn = async (index: Catalog | string) =>
  (await verify(index)).damage.map(({ file, fault }) => `${file} ${fault}`);

describe("verify", () => {
  test("passes a sound index without writing to it", async () => {
    const readOnly = await interfering(await soundIndex(), () => expect.unreachable());
    expect(await verify(readOnly)).toEqual({ version: 12, parts: 13, rows: 24, damage: [] });
  });

  test("names every damaged object, even in an archive's index that will not open", async () => {
    const archive = scratchLocation();
    const { store, lastSeen } = await soundIndex(`${archive}/.spoolhouse`);
    const [gone, short, flipped] = lastSeen.parts;
    const retraction = lastSeen.retractions[0]!;
    await store.delete([gone!.file, retraction.file, commitKey(3)]);
    await spoil(store, short!.file, truncate);
    await spoil(store, flipped!.file, flipBit);
    await spoil(store, LEDGER, truncate);
    await spoil(store, commitKey(11), (bytes) =>
      Buffer.from(`${bytes}`.replace("append", "upend")),
    );

    await expect(Catalog.open(archive)).rejects.toMatchObject({ code: "damaged" });
    expect(await damageIn(archive)).toEqual([
      `${LEDGER} cannot be decompressed`,
      `${commitKey(3)} is missing`,
      `${commitKey(11)} does not match its checksum`,
      `${gone!.file} is missing`,
      `${short!.file} holds ${short!.bytes >> 1} bytes, not ${short!.bytes}`,
      `${flipped!.file} does not match its checksum`,
      `${retraction.file} is missing`,
    ]);
  });

  test("names a damaged checkpoint, which readers go round", async () => {
    const { store } = await soundIndex();
    await spoil(store, CHECKPOINT, truncate);
    expect(await damageIn(store.location)).toEqual([`${CHECKPOINT} cannot be decompressed`]);
    expect(await selectPaths(await Catalog.open(store))).toHaveLength(22);
  });

  test("names a checkpoint that has lost a part", async () => {
    const catalog = await soundIndex();
    await spoil(catalog.store, CHECKPOINT, (bytes) => {
      const json = JSON.parse(String(gunzipSync(bytes)));
      return gzipSync(JSON.stringify({ ...json, parts: json.parts.slice(1) }));
    });
    expect(await damageIn(catalog)).toEqual([`${CHECKPOINT} disagrees with the log`]);
  });

  test("names a commit from another index", async () => {
    const [catalog, other] = [await soundIndex(), await soundIndex()];
    const foreignFile = await other.store.get(commitKey(12));
    await spoil(catalog.store, commitKey(12), () => foreignFile!);
    expect(await damageIn(catalog)).toContain(`${commitKey(12)} does not follow version 11`);
  });

  test("checks tagged snapshots, but not those that vacuum has removed", async () => {
    const catalog = await soundIndex();
    const tagged = catalog.lastSeen.parts[0]!.file;
    await createTag(catalog, "paper", 1);
    await compact(catalog);
    await vacuum(catalog, { keepNs: 0n });
    expect(await verify(catalog)).toMatchObject({ parts: 2, damage: [] });
    await catalog.store.delete([tagged]);
    expect(await damageIn(catalog)).toEqual([`${tagged} is missing`]);
  });

  const position = (part: PartEntry, key: string) =>
    part.columns.findIndex(({ name }) => keyOf(name) === key);
  const lies: [fault: string, lie: (part: PartEntry) => Partial<PartEntry>][] = [
    ["holds 2 rows, not 3", () => ({ rows: 3 })],
    [
      'holds 2 values of "batch", not 1',
      (part) => ({ counts: part.counts.with(position(part, "batch"), 1) }),
    ],
    [
      `holds a value of "${TIME_MIN_KEY}" outside`,
      (part) => {
        const at = position(part, TIME_MIN_KEY);
        return { max: part.max.with(at, part.min[at]!) };
      },
    ],
    ['holds "das_000010.h5" in "source_path"', () => ({ paths: [["a", "das_000000.h5"]] })],
    [
      'holds "das_000000.h5" in another set than the log says',
      () => ({ setRanges: [{ set: "raw", first: "a", last: "z" }] }),
    ],
    [
      "is not Parquet with the columns",
      (part) => ({
        columns: part.columns.with(position(part, "batch"), {
          name: "size_bytes",
          type: "sh.int.0",
        }),
      }),
    ],
  ];
  test.each(lies)("finds that a part %s", async (fault, lie) => {
    const catalog = await newIndex();
    await append(catalog, patchesAt(0, 2));
    const part = catalog.lastSeen.parts[0]!;
    const bytes = (await catalog.store.get(part.file))!;
    const { file, sha256, bytes: _, ...summary } = { ...part, ...lie(part) };
    const addParts = [await catalog.storePart({ bytes, summary })];
    await catalog.commit(() => ({ operation: "append", addParts }));
    expect(await damageIn(catalog)).toEqual([
      expect.stringContaining(`${addParts[0]!.file} ${fault}`),
    ]);
  });

  const times = (...values) => ({ layout: "int64", values: BigInt64Array.from(values) });
  test.each([
    [
      "has a time_min or time_max that is not its coord's",
      [
        [`${TIME_MIN_KEY}@1`, "sh.time.1", times(1n, 2n), null],
        ["time_min", "sh.timestamp.0", times(1n, 3n), null],
      ],
    ],
    [
      `holds more values of "attr:x:float" than the log's one`,
      [["attr:x:float", "sh.float.0", { layout: "float", values: Float64Array.of(1, NaN) }, "1"]],
    ],
  ])("finds a part that %s", async (fault, stored) => {
    const catalog = await newIndex();
    const vectors = stored.map(([name, tag, vector]) => ({ name, type: parseTag(tag), vector }));
    const bounds = stored.map((column) => column[3]);
    const columns = stored.map(([name, type]) => ({ name, type }));
    const counts = columns.map(() => 2);
    const part = await catalog.storePart({
      bytes: writeParquet(vectors, 2),
      summary: { rows: 2, columns, counts, min: bounds, max: bounds, paths: [["a", "c"]] },
    });
    await catalog.commit(() => ({ operation: "append", addParts: [part] }));
    expect(await damageIn(catalog)).toEqual([`${part.file} ${fault}`]);
  });

  test("finds rows that are out of order", async () => {
    const catalog = await newIndex();
    const vector: Vector = {
      layout: "text",
      codes: Int32Array.of(0, 2, 1),
      dictionary: [..."abc"],
    };
    const column = { name: "source_path", type: "sh.str.0" };
    const part = await catalog.storePart({
      bytes: writeParquet([{ name: column.name, type: parseTag(column.type), vector }], 3),
      summary: {
        rows: 3,
        columns: [column],
        counts: [3],
        min: ["a"],
        max: ["c"],
        paths: [["a", "c"]],
      },
    });
    await catalog.commit(() => ({ operation: "append", addParts: [part] }));
    expect(await damageIn(catalog)).toEqual([`${part.file} is out of order at row 3`]);
  });
});

describe.each([
  ["missing", (store: Store, key: string) => store.delete([key])],
  ["truncated", (store: Store, key: string) => spoil(store, key, truncate)],
  ["empty", (store: Store, key: string) => spoil(store, key, () => new Uint8Array())],
])("a read fails, rather than give another answer, with a %s", (_, harm) => {
  test.each(["parts", "retractions"] as const)("file in %s", async (kind) => {
    const catalog = await newIndex();
    for (const first of [0, 100, 0]) await append(catalog, patchesAt(first, 2));
    await harm(catalog.store, catalog.lastSeen[kind].at(-1)!.file);
    const failure = { code: "damaged", message: expect.stringContaining("spoolhouse verify") };
    // The writer still holds sound copies of the remote parts that it has read.
    const reader = await Catalog.open(catalog.store.location);
    await expect(selectPaths(reader)).rejects.toMatchObject(failure);
    await expect(countPatches(await resolveQuery(queryOf(reader)))).rejects.toMatchObject(failure);
  });
});

describe.each([
  ["an append", (catalog: Catalog) => append(catalog, patchesAt(0, 3))],
  ["a removal", (catalog: Catalog) => removeSources(queryOf(catalog, ["source_path=*"]))],
  ["a compaction", (catalog: Catalog) => compact(catalog)],
])("when the disk fills up during %s", (_, change) => {
  test("at any write before the commit has landed, the last snapshot is whole", async () => {
    const catalog = await newIndex();
    for (const first of [0, 100]) await append(catalog, patchesAt(first, 2));
    const before = await selectPaths(catalog);
    let hasReachedLog = false;
    for (let room = 0; !hasReachedLog; room++) {
      let writes = 0;
      const cramped = await interfering(catalog, (key) => {
        if (writes++ < room) return;
        hasReachedLog = key.startsWith("log/");
        throw new WriteRefused("unavailable", "No space left on device.");
      });
      await expect(change(cramped)).rejects.toThrow("No space left");
      expect(await selectPaths(catalog)).toEqual(before);
      expect(await verify(catalog)).toMatchObject({ version: 2, damage: [] });
    }
  });
});

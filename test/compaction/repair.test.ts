import { renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { Catalog } from "../../src/catalog/catalog.js";
import { compact } from "../../src/compaction/compact/compact.js";
import {
  openIndex,
  reconcileArchive,
  repairIndex,
  updateArchive,
  verifyIndex,
} from "../../src/index.js";
import { archiveOf, openedDuring, TOY, toy, writeFiles } from "../scan/archives.js";
import { spoolhouse } from "../support/cli.js";
import { scratchLocation } from "../support/stores.js";
import { flipBit, spoil } from "./indexes.js";

async function scanned(files: Record<string, string>) {
  const [archive, location] = [archiveOf(files), scratchLocation()];
  const options = { ...TOY, index: location };
  await updateArchive(archive, options);
  const [index, catalog] = [await openIndex(location), await Catalog.open(location)];
  onTestFinished(() => index.close().then(() => catalog.close()));
  return { archive, location, options, index, catalog };
}

test("nothing copies rows out of a damaged part", async () => {
  const { archive, location, options, index, catalog } = await scanned({
    "old/a": toy(),
    b: toy(),
  });
  await index.createSet({ name: "raw" });
  const { version, parts } = await catalog.snapshot();
  // In the name of the writer, which no query reads.
  const harmless = (bytes: Buffer) =>
    Buffer.from(bytes.toString("latin1").replace("parquet-rs", "parquet-rz"), "latin1");
  await spoil(catalog.store, parts[0]!.file, harmless);
  renameSync(join(archive, "old"), join(archive, "new"));
  const copiers = [
    () => reconcileArchive(archive, options),
    () => updateArchive(archive, { ...options, pathPattern: "{arm}" }),
    () => index.select("source_path=b").correct({ attrs: { station: "A" }, reason: "Unnamed" }),
    () => index.select("source_path=b").addToSet("raw"),
  ];
  for (const copy of copiers) await expect(copy()).rejects.toMatchObject({ code: "damaged" });
  expect((await verifyIndex(location)).version).toBe(version);

  await expect(index.select().toArray()).rejects.toThrow(/does not match its checksum/);
});

test("after a repair, update brings back every patch, even of a source that lay in two parts", async () => {
  const files = { a: toy(), b: toy({ patches: 2 }), c: toy(), d: toy({ patches: 2 }) };
  const { archive, location, options, index, catalog } = await scanned(files);
  await index.createSet({ name: "raw" });
  await index.select("source_path=b,c").addToSet("raw");
  await index.select("source_path=a").correct({ attrs: { station: "A" }, reason: "Unnamed" });
  await compact(catalog, { upgrade: true, encodings: { time: 0 }, partRows: 2 });
  const before = await index.select().toArray();
  const [first] = catalog.lastSeen.parts;
  await spoil(catalog.store, first!.file, flipBit);

  const planned = await repairIndex(location, { dryRun: true });
  expect(planned).toMatchObject({ version: catalog.lastSeen.version, damage: [] });
  expect(planned.dropped).toMatchObject([
    { file: first!.file, rows: 2, firstPath: "a", lastPath: "b" },
  ]);
  expect(planned.dropped[0]!.losses).toEqual([]);
  await repairIndex(location);
  expect((await verifyIndex(location)).damage).toEqual([]);
  expect(await openedDuring(() => updateArchive(archive, options))).toEqual(["a", "b"]);
  expect(await index.select().toArray()).toEqual(before);
  // The first handle still holds a sound copy of a remote part.
  const reader = await openIndex(location);
  onTestFinished(() => reader.close());
  await expect(reader.select().asOf(planned.version).toArray()).rejects.toThrow();
});

test("a lost file of retractions leaves each source one version, and corrected", async () => {
  const { archive, location, options, index, catalog } = await scanned({
    a: toy(),
    b: toy(),
    c: toy(),
  });
  writeFiles(archive, { a: toy({ patches: 2 }) });
  await updateArchive(archive, options);
  rmSync(join(archive, "c"));
  await reconcileArchive(archive, options);
  await index.select("source_path=c").correct({ attrs: { station: "C" }, reason: "Unnamed" });
  const before = await index.select().toArray();
  await catalog.store.delete((await catalog.snapshot()).retractions.map(({ file }) => file));

  const { status, stdout } = await spoolhouse(["verify", location, "--repair"]);
  expect(stdout).toMatch(/sources that it removed come back[\s\S]*Dropped 2 files as version/);
  expect(status).toBe(0);
  expect(await index.select().toArray()).toMatchObject([
    ...before,
    { source_path: "c", attrs: { station: "C" } },
  ]);
  expect((await verifyIndex(location)).damage).toEqual([]);
});

test("a repair names the appended records that it loses, and what it cannot mend", async () => {
  const { location, index, catalog } = await scanned({ a: toy() });
  const [old] = catalog.lastSeen.parts;
  await index.append([{ source_path: "qc.csv", condition: "noisy" }]);
  await index.select("source_path=a").correct({ withdraw: true, reason: "Bad" });
  await catalog.store.delete([old!.file, (await catalog.snapshot()).parts[0]!.file]);
  expect(await repairIndex(location)).toMatchObject({
    dropped: [
      {
        losses: [
          expect.stringMatching(/1 record came from appends/),
          expect.stringMatching(/1 observation/),
        ],
      },
    ],
    damage: [{ file: old!.file, fault: "is missing" }],
  });
});

test("verify finds rows that a writer did not correct", async () => {
  const { location, index, catalog } = await scanned({ a: toy() });
  const { parts } = catalog.lastSeen;
  await index.select("source_path=a").correct({ attrs: { station: "A" }, reason: "Unnamed" });
  await catalog.commit((now) => ({
    operation: "undo",
    removeParts: now.parts.map(({ file }) => file),
    addParts: parts,
  }));
  expect((await verifyIndex(location)).damage).toMatchObject([
    { fault: expect.stringMatching(/for "a" that the corrections do not give/) },
  ]);
});

test.each(["manifests/", "parts/"])(
  "in an index with manifests, a repair drops a file of %s",
  async (folder) => {
    const { archive, location, options, index, catalog } = await scanned({
      a: toy(),
      b: toy(),
      c: toy(),
      d: toy(),
    });
    catalog.log.intervals = { manifest: 2 };
    await compact(catalog, { upgrade: true, encodings: { time: 0 }, partRows: 1 });
    const before = await index.select().toArray();
    const entries = [...catalog.lastSeen.parts, ...(await catalog.snapshot()).parts];
    await spoil(catalog.store, entries.find(({ file }) => file.startsWith(folder))!.file, flipBit);
    expect(await repairIndex(location)).toMatchObject({
      dropped: [{ firstPath: "a" }],
      damage: [],
    });
    await updateArchive(archive, options);
    expect(await index.select().toArray()).toEqual(before);
    expect((await verifyIndex(location)).damage).toEqual([]);
  },
);

import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { openIndex, rebuildArchive, updateArchive, verifyIndex } from "../../src/index.js";
import type { StoredRecord } from "../../src/model/record.js";
import { findSources } from "../../src/read/sets/input-sources.js";
import { writeBatch } from "../../src/write/batch.js";
import { seedV2Record } from "../fixtures/binary/miniseed.js";
import { plainDuckdb } from "../sql/session.js";
import { archiveOf, asReleased, rowsOf, withCatalog, writeFiles } from "./archives.js";

const ONE = { workers: 1 };

/** A second each, one after another. */
const files = (from: number, to: number) =>
  Object.fromEntries(
    Array.from({ length: to - from }, (_, n) => [
      `${100 + from + n}`,
      seedV2Record({ second: from + n }),
    ]),
  );

async function upgraded(older: (record: StoredRecord) => StoredRecord) {
  const root = archiveOf(files(0, 40));
  await asReleased(root, older);
  const index = await openIndex(root);
  onTestFinished(() => index.close());
  await index.createSet({ name: "raw" });
  await index.select("source_path=*").addToSet("raw");
  await index.select("source_path=100").correct({ attrs: { gain: 2 }, reason: "From the log" });
  writeFiles(root, files(40, 41));
  const versions = async () => (await rowsOf(root)).map((row) => row.scanner_version ?? 0).join("");
  /** Stops once some of the rescans are done. */
  function stoppedUpdate() {
    function onProgress({ scanned }: { scanned: number }): void {
      if (scanned > 1) throw new Error("stopped");
    }
    return expect(updateArchive(root, { ...ONE, onProgress })).rejects.toThrow("stopped");
  }
  const sessions = () => index.select().sessions();
  return { root, index, versions, stoppedUpdate, sessions };
}

it("rescans after the new files, in steps, and a relabelled stream stays whole meanwhile", async () => {
  const { root, index, versions, stoppedUpdate, sessions } = await upgraded((record) => ({
    ...record,
    attrs: {
      ...record.attrs,
      data_units: { kind: "unit", value: "m/s" },
      gauge_length: { kind: "float", value: 1 },
    },
  }));
  await stoppedUpdate();
  expect(await versions()).toMatch(/^1+0+1$/);
  expect(await sessions()).toMatchObject([{ patches: 41 }]);
  expect(await index.sql("SELECT patches AS n FROM sessions")).toEqual([{ n: 41n }]);
  const stock = await plainDuckdb();
  await stock.connection.run(await index.initScript());
  expect(await stock.column("SELECT patches::INT FROM sessions")).toEqual([41]);

  await updateArchive(root, ONE);
  expect(await versions()).toBe("1".repeat(41));
  expect(await sessions()).toMatchObject([{ patches: 41 }]);
  const [first] = await index.select().toArray();
  expect(first).toMatchObject({ set: "raw", correction_ids: [1], fingerprint: expect.any(String) });
  expect(first!.attrs.gauge_length).toBeUndefined();
  expect(await withCatalog(root, async ({ lastSeen }) => lastSeen.featureState?.rescans)).toEqual(
    [],
  );
  expect(await updateArchive(root, ONE)).toMatchObject({ scanned: 0 });
  expect((await verifyIndex(root)).damage).toEqual([]);
});

it("swaps a format's rows in one commit if its newer scanner gives other times", async () => {
  const { root, versions, stoppedUpdate, sessions } = await upgraded((record) => {
    const time = record.coords!.time as { min: bigint; max: bigint };
    for (const end of ["min", "max"] as const) time[end] -= 400_000_000n;
    return record;
  });
  await stoppedUpdate();
  expect(await versions()).toBe("0".repeat(40));
  expect(await updateArchive(root, ONE)).toMatchObject({ scanned: 41, patches: 41 });
  expect(await sessions()).toMatchObject([{ patches: 41 }]);
});

it("tries again what an older release could not read, and leaves appended records alone", async () => {
  const root = archiveOf(files(0, 2));
  await asReleased(root);
  const [first, second] = await rowsOf(root);
  const { source_path, size_bytes, mtime_ns } = first!;
  await withCatalog(join(root), async (catalog) => {
    const unknown = { source_path, size_bytes, mtime_ns, source_status: "unknown" };
    await writeBatch(catalog, { records: [[unknown]], stored: true });
    await writeBatch(catalog, { records: [{ ...second, attrs: { station: "mine" } }] });
  });
  expect(await updateArchive(root, ONE)).toMatchObject({ scanned: 1, unknown: 0 });
  expect((await rowsOf(root)).map((row) => row.attrs!.station)).toEqual(["A1", "mine"]);
});

it("leaves valid a set that names its inputs by batch alone, until their content changes", async () => {
  const root = archiveOf(files(0, 1));
  await asReleased(root);
  const index = await openIndex(root);
  onTestFinished(() => index.close());
  await withCatalog(root, async (catalog) => {
    const live = await findSources(catalog.store, catalog.lastSeen, [{ sourcePath: "100" }]);
    const sources = [{ sourcePath: "100", batch: [...live.values()][0]!.batch }];
    const createSets = [{ name: "picks", inputs: [], sources }];
    await catalog.commit(() => ({ operation: "create-set", createSets }));
  });
  const statuses = async () =>
    [...(await index.sets()), ...(await index.sql("FROM sets"))].map(({ status }) => status);
  for (const run of [updateArchive, rebuildArchive]) {
    expect(await run(root, ONE)).toMatchObject({ scanned: 1 });
    expect(await statuses()).toEqual(["valid", "valid"]);
  }
  await updateArchive(writeFiles(root, { 100: seedV2Record({ second: 9 }) }), ONE);
  expect(await statuses()).toEqual(["stale", "stale"]);
});

import { mkdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { Catalog } from "../../src/catalog/catalog.js";
import { rebuildArchive, reconcileArchive, scanFiles, updateArchive } from "../../src/index.js";
import { formatTime } from "../../src/model/time.js";
import type { ScanWarning } from "../../src/scan/warnings.js";
import { apSensingXml, silixaXml } from "../fixtures/binary/dts.js";
import { spoolhouse } from "../support/cli.js";
import { archiveOf, asReleased, rowsOf, writeFiles } from "./archives.js";

const NOON = apSensingXml("2024-07-01T12:00:00");
const ONE = { workers: 1 };

/** Each source's time of day, in UTC. */
async function clocksIn(root: string): Promise<Record<string, string>> {
  const rows = await rowsOf(root);
  return Object.fromEntries(
    rows.map((row) => [row.source_path, formatTime(BigInt(row.coords!.time!.min!)).slice(11, 16)]),
  );
}

it("holds back files in local time until it has a zone, and remembers that for new ones", async () => {
  const root = archiveOf({ a: NOON, b: NOON, zoned: silixaXml() });
  const warnings: string[] = [];
  const options = { ...ONE, onWarning: ({ message }: ScanWarning) => warnings.push(message) };
  expect(await updateArchive(root, options)).toMatchObject({ failed: 2, patches: 1 });
  expect((await rowsOf(root))[0]!.source_error).toContain("--time-zone");
  expect(await updateArchive(root, options)).toMatchObject({ failed: 2, scanned: 0 });

  const timeZone = "Europe/Amsterdam";
  const { scanned, version } = await updateArchive(root, { ...options, timeZone });
  expect(scanned).toBe(2);
  expect(await updateArchive(root, { ...options, timeZone })).toMatchObject({
    scanned: 0,
    version,
  });
  await updateArchive(writeFiles(root, { c: NOON }), options);
  const expected = { a: "10:00", b: "10:00", c: "10:00", zoned: "00:00" };
  expect(await clocksIn(root)).toEqual(expected);
  await rebuildArchive(root, options);
  expect(await clocksIn(root)).toEqual(expected);
  expect(warnings).toEqual([]);

  expect(await updateArchive(root, { ...ONE, timeZone: "" })).toMatchObject({ failed: 3 });
});

it("keeps and names the rows that an earlier release took as UTC", async () => {
  const root = archiveOf({ a: NOON });
  await asReleased(root);
  const warnings: string[] = [];
  const options = { ...ONE, onWarning: ({ message }: ScanWarning) => warnings.push(message) };
  for (const run of [updateArchive, updateArchive, rebuildArchive]) {
    await run(root, options);
    expect(await clocksIn(root)).toEqual({ a: "12:00" });
    expect(warnings.splice(0)).toEqual([expect.stringMatching(/as UTC in a\. .*--time-zone/)]);
  }
  await updateArchive(root, { ...options, timeZone: "+01:00" });
  expect([await clocksIn(root), warnings]).toEqual([{ a: "11:00" }, []]);
});

it("gives a folder its own zone, which a file takes when it moves there", async () => {
  const root = archiveOf({ "west/a": NOON, "western/b": NOON, "east/c": NOON });
  await updateArchive(root, { ...ONE, timeZone: "-08:00", under: "west" });
  await updateArchive(root, { ...ONE, timeZone: "+01:00" });
  expect(await clocksIn(root)).toEqual({
    "west/a": "20:00",
    "western/b": "11:00",
    "east/c": "11:00",
  });

  mkdirSync(join(root, "north"));
  renameSync(join(root, "western/b"), join(root, "west/b"));
  renameSync(join(root, "east/c"), join(root, "north/c"));
  expect(await reconcileArchive(root, ONE)).toMatchObject({ scanned: 1, renamed: 1 });
  expect(await clocksIn(root)).toEqual({
    "west/a": "20:00",
    "west/b": "20:00",
    "north/c": "11:00",
  });
});

it("refuses a bad zone before it makes an index", async () => {
  const root = archiveOf({ a: NOON });
  await expect(updateArchive(root, { timeZone: "CEST" })).rejects.toThrow("is not a time zone");
  await expect(Catalog.open(root)).rejects.toMatchObject({ code: "not-an-index" });
});

it("scans with a zone, from the library and the command", async () => {
  const file = join(archiveOf({ a: NOON }), "a");
  const zones: unknown[] = [];
  for await (const { attrs } of scanFiles(file, { ...ONE, timeZone: "utc" })) {
    zones.push(attrs.local_time_zone);
  }
  expect(zones).toEqual(["UTC"]);
  const zoned = await spoolhouse(["scan", file, "--time-zone", "-03:30"]);
  expect(JSON.parse(zoned.stdout).coords.time.min).toBe("2024-07-01T15:30:00.000000000Z");
  expect(zoned.stderr).toBe("");
  expect(await spoolhouse(["scan", file])).toMatchObject({
    status: 0,
    stderr: expect.stringContaining("keeps local time"),
  });
});

/** The answers here are written out from what `make.ts` put in, not recorded from a reader. */

import { cpSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { describe, expect, test } from "vitest";
import { Catalog } from "../../src/catalog/catalog.js";
import { savedPattern } from "../../src/catalog/saved-patterns.js";
import { upgrade } from "../../src/catalog/upgrade.js";
import { compact } from "../../src/compaction/compact/compact.js";
import { verify } from "../../src/compaction/verify/verify.js";
import { listConditions, observationsOf } from "../../src/read/listings/conditions.js";
import { indexInfo } from "../../src/read/listings/info.js";
import { resolveQuery } from "../../src/read/pin-query.js";
import { listSets } from "../../src/read/sets/sets.js";
import { append, everyRow, keysIn, queryOf, select, selectPaths } from "../compaction/indexes.js";
import { scratchFolder } from "../support/scratch.js";

const TIMED = ["raw/0.h5", "raw/1.h5", "raw/2.h5"];
const EVERY_KIND = ["every kind/old.h5", "every kind/é.h5"];

const goldenAt = (name: string) => fileURLToPath(new URL(name, import.meta.url));

async function upgradedCopy(location: string): Promise<string> {
  const folder = scratchFolder();
  cpSync(location, folder, { recursive: true });
  await upgrade(await Catalog.open(folder));
  return folder;
}

describe.each([
  { name: "format 1", location: goldenAt("index"), format: 1, version: 15 },
  { name: "format 2", location: goldenAt("format-2"), format: 2, version: 16 },
  {
    name: "format 1, upgraded",
    location: await upgradedCopy(goldenAt("index")),
    format: 2,
    version: 16,
  },
])("$name", async ({ name, location, format, version }) => {
  const golden = await Catalog.open(location);

  test("it is sound, and has every kind of object and both versions of each type", async () => {
    expect(await verify(location)).toMatchObject({ version, damage: [] });
    const folders = new Set((await keysIn(golden.store)).map((key) => key.split("/")[0]));
    expect([...folders]).toEqual([
      "checkpoints",
      "ledgers",
      "log",
      "parts",
      ...(name === "format 2" ? [] : ["patterns"]),
      "retractions",
    ]);
    expect(golden.lastSeen.format.formatVersion).toBe(format);
    expect(await indexInfo((await resolveQuery(queryOf(golden))).perIndex[0]!)).toMatchObject({
      patches: 7,
      observations: 0,
      failed_sources: 1,
      retraction_parts: 2,
      encodings: { time: [0, 1], duration: [0, 1] },
    });
  });

  test.each([
    ["source_path=*", [...TIMED, "arm=2/a.h5", "wide.h5", ...EVERY_KIND]],
    ["time=2024-01-01T00:01:59.999..", ["raw/1.h5", "raw/2.h5"]],
    ["redone=true", ["raw/1.h5"]],
    ["window=-2s..-1s", EVERY_KIND],
    ["arm=2", ["arm=2/a.h5"]],
    ["wide_409=309", ["wide.h5"]],
    ["condition=**", []],
  ])("%s", async (selector, paths) => {
    expect(await selectPaths(golden, [selector])).toEqual(paths);
  });

  test("every kind of value reads back, from either version", async () => {
    const record = {
      base_uri: "s3://das/field",
      source_format: "DASDAE",
      format_version: "1",
      source_patch_id: "first",
      mtime_ns: 1704067210000000001n,
      size_bytes: 163840000,
      set: "xcorr",
      dims: ["lag", "distance"],
      shape: [201, 4096],
      attrs: {
        Station: "Å",
        triggered: true,
        shot: { kind: "int", value: -9007199254740993n },
        gain: { kind: "float", value: Number.NaN },
        origin: { kind: "time", value: -1n },
        window: { kind: "duration", value: -1_500_000_000n },
        data_units: { kind: "unit", value: "1/s" },
        pulse: { kind: "quantity", value: 20, units: "ns" },
      },
      coords: {
        lag: { kind: "duration", count: 201, min: -100n, max: 100n, step: 1n },
        distance: { kind: "numeric", dtype: "float64", min: 0, max: 4095, step: -1, units: "m" },
        label: { kind: "str", dims: ["distance"], min: "a", max: "z", hash: "0f" },
      },
    };
    expect(await select(golden, ["set=xcorr"])).toEqual(
      EVERY_KIND.map((source_path) => ({ ...record, source_path })),
    );
    const [wide] = await select(golden, ["source_path=wide.h5"]);
    expect(Object.keys(wide!.attrs)).toHaveLength(310);
  });

  test("its past can be read by version, time and tag", async () => {
    expect(await selectPaths(golden, [], { asOf: 2 })).toEqual(["raw/0.h5", "raw/1.h5"]);
    expect(await selectPaths(golden, [], { asOf: "2025-01-01T00:04:30" })).toEqual([
      ...TIMED,
      "raw/3.h5",
    ]);
    const conditions = await listConditions(
      await resolveQuery(observationsOf(queryOf(golden, [], { asOf: "paper" }))),
    );
    expect(conditions.map(({ condition, count }) => `${condition}=${count}`).join(" ")).toBe(
      "qc=2 qc.noise=1 qc.noise.high=1 qc.ok=1",
    );
  });

  test("its sets keep their provenance", async () => {
    expect(await listSets(golden)).toMatchObject([
      { name: "raw", status: "valid", patches: 3, outputs: ["xcorr", "qc"] },
      { name: "xcorr", status: "stale", analyser: "correlate", parameters: { max_lag: 5 } },
      { name: "qc", status: "invalid", observations: 2, reason: "wrong threshold" },
    ]);
  });

  test("it keeps its archive's path pattern", async () => {
    expect(await savedPattern(golden.store, golden.lastSeen)).toBe("arm={arm}");
  });

  test("a copy remembers its append keys, and can be compacted to the newest types", async () => {
    const folder = scratchFolder();
    cpSync(location, folder, { recursive: true });
    const copy = await Catalog.open(folder);
    const again = await append(copy, [{ source_path: "x" }], { id: "night-1" });
    expect(again).toMatchObject({ skipped: true, version: 2 });
    expect(await compact(copy, { full: true, upgrade: true })).toMatchObject({ rowsCancelled: 2 });
    expect(await everyRow(copy)).toEqual(await everyRow(golden));
  });
});

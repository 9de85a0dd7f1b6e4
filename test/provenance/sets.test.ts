import { expect, test } from "vitest";
import type { Catalog } from "../../src/catalog/catalog.js";
import { compact } from "../../src/compaction/compact/compact.js";
import { vacuum } from "../../src/compaction/vacuum/vacuum.js";
import { describeSet, listSets, type SetOptions } from "../../src/read/sets/sets.js";
import { lineageMermaid, lineageTree } from "../../src/render/lineage.js";
import { removeSources } from "../../src/write/remove.js";
import { createSet, createSets, invalidateSet } from "../../src/write/sets.js";
import { createTag } from "../../src/write/tags.js";
import {
  append,
  newIndex,
  partFiles,
  patchAt,
  patchesAt,
  queryOf,
  selectPaths,
} from "../compaction/indexes.js";

/** raw → xcorr → dispersion, and qc beside them. */
async function chain(): Promise<Catalog> {
  const catalog = await newIndex();
  await createSets(catalog, [{ name: "raw" }, { name: "qc" }]);
  await append(catalog, patchesAt(0, 3), { set: "raw" });
  const sources = [{ sourcePath: "das_000000.h5" }, { sourcePath: "das_000010.h5" }];
  await createSet(catalog, { name: "xcorr", sources });
  await createSet(catalog, { name: "dispersion", inputs: ["xcorr"] });
  await append(catalog, [
    patchAt(100, { set: "xcorr" }),
    patchAt(200, { set: "qc", condition: "ok" }),
  ]);
  return catalog;
}

const statuses = async (catalog: Catalog, options?: SetOptions) =>
  (await listSets(catalog, options)).map(({ status }) => status).join();

test("sets are listed with their counts and their neighbours", async () => {
  expect(await listSets(await chain())).toMatchObject([
    { name: "raw", patches: 3, observations: 0, inputs: [], outputs: ["xcorr"] },
    { name: "qc", patches: 0, observations: 1, created_version: 1 },
    { name: "xcorr", patches: 1, inputs: ["raw"], input_sources: 2, stale_sources: 0 },
    { name: "dispersion", patches: 0, inputs: ["xcorr"], outputs: [], invalidated: null },
  ]);
});

test("replacing or removing an input source makes a set stale, and compaction does not", async () => {
  const catalog = await chain();
  const staleness = async () =>
    (await describeSet(catalog, "xcorr")).sources.map((one) => one.stale);
  await append(catalog, [patchAt(20)], { set: "raw" });
  const { version } = await compact(catalog);
  expect(await statuses(catalog)).toBe("valid,valid,valid,valid");
  await append(catalog, [patchAt(10)], { set: "raw" });
  expect(await staleness()).toEqual([false, true]);
  await removeSources(queryOf(catalog, ["source_path=das_000000.h5"]));
  expect(await staleness()).toEqual([true, true]);
  expect(await statuses(catalog)).toBe("valid,valid,stale,stale");
  expect(await statuses(catalog, { asOf: version })).toBe("valid,valid,valid,valid");
});

test("invalid patches are hidden but kept, and the past outlives vacuum", async () => {
  const catalog = await chain();
  await createTag(catalog, "paper");
  await invalidateSet(catalog, "raw", { reason: "clock drift" });
  const { invalidated, ...dispersion } = await describeSet(catalog, "dispersion");
  expect(dispersion).toMatchObject({ status: "invalid", cause: "raw", reason: "clock drift" });
  expect(await selectPaths(catalog)).toEqual([]);
  expect(await selectPaths(catalog, [], { asOf: invalidated! - 1n })).toHaveLength(4);

  await compact(catalog);
  await vacuum(catalog, { keepNs: 0n });
  expect(await selectPaths(catalog, [], { includeInvalid: true })).toHaveLength(4);
  expect(await selectPaths(catalog, [], { asOf: "paper" })).toHaveLength(4);
  expect(await statuses(catalog, { asOf: invalidated! })).toBe("invalid,valid,invalid,invalid");
  expect(await statuses(catalog, { asOf: invalidated! - 1n })).toBe("valid,valid,valid,valid");
  const raw = async (asOf: number | string) => (await listSets(catalog, { asOf }))[0];
  expect(await raw(2)).toMatchObject({ patches: null, stale_sources: null, outputs: [] });
  expect(await raw("paper")).toMatchObject({ patches: 3 });
  expect(await raw("1999-01-01")).toBeUndefined();
});

test("a chain of 10,000 is invalidated with no part written, and drawn in little space", async () => {
  const catalog = await newIndex();
  const link = (_: unknown, i: number) => ({ name: `s${i}`, inputs: i > 0 ? [`s${i - 1}`] : [] });
  await createSets(catalog, Array.from({ length: 10_000 }, link));
  expect((await invalidateSet(catalog, "s0")).invalidated).toHaveLength(10_000);
  expect(await partFiles(catalog)).toEqual([]);

  const last = await describeSet(catalog, "s9999");
  const lines = [...lineageTree([...last.ancestors, last], ["s9999"], "inputs")];
  expect(lines).toHaveLength(10_000);
  expect(lines.at(-1)).toMatch(/^ {60}\[9999\] s0 \(invalid\)\n$/);
  const near = await describeSet(catalog, "s50", { depth: 2 });
  expect([...near.ancestors, ...near.descendants].map(({ name }) => name).join()).toBe(
    "s48,s49,s51,s52",
  );
});

test("a ladder of diamonds is drawn once, not once for each of its 2^40 paths", async () => {
  const catalog = await newIndex();
  const rung = (i: number) => (i < 0 ? [] : [`a${i}`, `b${i}`]);
  const rungs = Array.from({ length: 41 }, (_, i) =>
    rung(i).map((name) => ({ name, inputs: rung(i - 1) })),
  );
  await createSets(catalog, rungs.flat());
  const sets = await listSets(catalog);
  expect([...lineageTree(sets, ["a0"], "outputs")]).toHaveLength(1 + 2 + 39 * 4);
  expect([...lineageTree(sets.slice(0, 6), rung(0), "outputs")].join("")).toBe(`a0
├─ a1
│  ├─ a2
│  └─ b2
└─ b1
   ├─ a2
   └─ b2
b0
├─ a1 (see above)
└─ b1 (see above)
`);
});

test.each([
  '"]; click s0 "x',
  "<img src=x>",
  "%%{init}%%",
  "`*a*`",
  "_a_",
  "#quot;",
  "1. end",
  "été_2",
])("the name %s stays text in Mermaid", (name) => {
  const [, node] = lineageMermaid([{ name, status: "valid", inputs: [], outputs: [] }]);
  const label = /^ {2}s0\["((?:#\d+;|[\p{L}\d._])+)"\]\n$/u.exec(node!)![1]!;
  expect(label).not.toMatch(/^_/);
  expect(label.replace(/#(\d+);/g, (_, code) => String.fromCodePoint(Number(code)))).toBe(name);
});

import { expect, test } from "vitest";
import type { Catalog } from "../../src/catalog/catalog.js";
import { compact } from "../../src/compaction/compact/compact.js";
import { relevantRows } from "../../src/engine/relation.js";
import type { RecordInput } from "../../src/model/record.js";
import type { Encodings } from "../../src/model/types.js";
import { indexInfo } from "../../src/read/listings/info.js";
import { resolveQuery } from "../../src/read/pin-query.js";
import { append, newIndex, partFiles, patchAt, queryOf, select } from "./indexes.js";

const OLD = { time: 0, duration: 0 };

/** Either side of 1970 and of zero, where the two versions' bytes sort differently. */
const timed = (second: number, pass: number): RecordInput =>
  patchAt(second, {
    mtime_ns: BigInt(-second),
    attrs: {
      pass,
      origin: { kind: "time", value: BigInt(second) * 10n ** 9n },
      lag: { kind: "duration", value: BigInt(second) * 10n ** 6n },
    },
  });

const BATCHES = [[-300, -200], [-10, 0, 10], [200, 300], [-200, 10], [300]];

async function indexWith(...encodings: Encodings[]): Promise<Catalog> {
  const catalog = await newIndex();
  for (const [pass, seconds] of BATCHES.entries()) {
    const records = seconds.map((second) => timed(second, pass));
    await append(catalog, records, { encodings: encodings[pass % encodings.length] });
  }
  return catalog;
}

const scanOf = async (catalog: Catalog, selectors: string[] = []) =>
  (await resolveQuery(queryOf(catalog, selectors))).perIndex[0]!;

const versionsIn = async (catalog: Catalog) => (await indexInfo(await scanOf(catalog))).encodings;

test("mixed versions answer and prune exactly as unmixed ones do", async () => {
  const [unmixed, mixed] = [await indexWith({}), await indexWith(OLD, {}, { time: 0 })];
  const questions: [selector: string, matches: number][] = [
    ["source_path=*", 7],
    ["time=..1969-12-31T23:59:59", 3],
    ["time=1969-12-31T23:59:55..1970-01-01T00:00:10", 3],
    ["time=1970-01-01T00:05:09..", 1],
    ["origin=1969-12-31T23:56:40", 1],
    ["lag=-200ms..0s", 3],
    ["lag!=0s", 6],
    ["time.step=1s", 7],
    ["pass=3", 2],
  ];
  const partsRead = async (catalog: Catalog, selector: string) => {
    const scan = await scanOf(catalog, [selector]);
    return relevantRows(scan, scan.where).parts.map((part) => scan.parts.indexOf(part));
  };
  for (const [selector] of questions) {
    expect(await partsRead(mixed, selector)).toEqual(await partsRead(unmixed, selector));
  }
  for (const options of [{ dryRun: true }, { upgrade: true }, { full: true }]) {
    await compact(mixed, options);
    for (const [selector, matches] of questions) {
      const expected = await select(unmixed, [selector]);
      expect(expected, selector).toHaveLength(matches);
      expect(await select(mixed, [selector]), selector).toEqual(expected);
    }
  }
});

test("an upgrade rewrites only the parts that hold an outdated type", async () => {
  const catalog = await indexWith({}, { duration: 0 });
  const before = await partFiles(catalog);
  expect(await versionsIn(catalog)).toEqual({ time: [1], duration: [0, 1] });
  const { version } = await compact(catalog, { upgrade: true });
  expect(await partFiles(catalog)).toEqual([before[0], before[2], before[4], expect.any(String)]);
  expect(await versionsIn(catalog)).toEqual({ time: [1], duration: [1] });
  expect((await compact(catalog, { upgrade: true })).version).toBe(version);
});

test("overflow values, which have no versions, do not make a part outdated", async () => {
  const catalog = await newIndex();
  const attrs = Array.from({ length: 320 }, (_, i) => [`t${i}`, { kind: "time", value: 1n }]);
  await append(catalog, [patchAt(0, { attrs: Object.fromEntries(attrs) })]);
  expect(await compact(catalog, { upgrade: true })).toMatchObject({ partsRemoved: 0 });
});

test("a plain compaction brings in no version that lagging readers have not met", async () => {
  const catalog = await indexWith({ time: 0 });
  await compact(catalog);
  expect(await versionsIn(catalog)).toEqual({ time: [0], duration: [1] });
});

test("pinned versions are written, and with an upgrade they undo one", async () => {
  const catalog = await indexWith({});
  await compact(catalog, { encodings: { duration: 0 } });
  expect(await versionsIn(catalog)).toEqual({ time: [1], duration: [0] });
  await compact(catalog, { upgrade: true, encodings: OLD });
  expect(await versionsIn(catalog)).toEqual({ time: [0], duration: [0] });
  await expect(compact(catalog, { encodings: { time: 7 } })).rejects.toThrow("no encoding time=7");
});

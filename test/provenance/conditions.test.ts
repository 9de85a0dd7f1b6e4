import { describe, expect, test } from "vitest";
import { listConditions, observationsOf } from "../../src/read/listings/conditions.js";
import { resolveQuery } from "../../src/read/pin-query.js";
import { invalidateSet } from "../../src/write/sets.js";
import {
  append,
  interfering,
  newIndex,
  patchAt,
  queryOf,
  selectPaths,
} from "../compaction/indexes.js";
import { spoolhouse } from "../support/cli.js";

const OBSERVED = [
  ["qc", "A", "qc.noise.high"],
  ["qc", "A", "qc.noise.high"],
  ["qc", "B", "qc.noise.low"],
  ["qc", "A", "qc.noise.wind.gust"],
  ["qc", "A", "qc.noise"],
  ["qc", "B", "qc.noise-free"],
  ["picks", "A", "event.local"],
  ["picks", "B", "event.local"],
] as const;

async function observed() {
  const catalog = await newIndex();
  const observations = OBSERVED.map(([set, station, condition], i) =>
    patchAt(i * 60, {
      source_path: set,
      source_patch_id: `${i}`,
      set,
      condition,
      attrs: { station },
    }),
  );
  await append(catalog, [patchAt(0, { attrs: { station: "A" } }), ...observations]);
  return catalog;
}

const counts = async (...args: Parameters<typeof queryOf>) =>
  (await listConditions(await resolveQuery(observationsOf(queryOf(...args)))))
    .map((node) => `${node.condition}=${node.count}`)
    .join(" ");

test("counts roll up the tree, and shares are among siblings only", async () => {
  const nodes = await listConditions(await resolveQuery(observationsOf(queryOf(await observed()))));
  expect(nodes.map(Object.values)).toEqual([
    ["event", null, 2, 0, 2 / 8],
    ["event.local", "event", 2, 2, 1],
    ["qc", null, 6, 0, 6 / 8],
    ["qc.noise", "qc", 5, 1, 5 / 6],
    ["qc.noise.high", "qc.noise", 2, 2, 2 / 4],
    ["qc.noise.low", "qc.noise", 1, 1, 1 / 4],
    ["qc.noise.wind", "qc.noise", 1, 0, 1 / 4],
    ["qc.noise.wind.gust", "qc.noise.wind", 1, 1, 1],
    ["qc.noise-free", "qc", 1, 1, 1 / 6],
  ]);
});

test("selectors choose the observations", async () => {
  const catalog = await observed();
  expect(
    await counts(catalog, ["set=qc", "station=A", "time=1970-01-01T00:01..1970-01-01T00:02"]),
  ).toBe("qc=1 qc.noise=1 qc.noise.high=1");
  expect(await counts(catalog, ["condition=qc.noise.*"])).toBe(
    "qc=3 qc.noise=3 qc.noise.high=2 qc.noise.low=1",
  );
  expect(await counts(catalog, ["condition=qc.noise.**"])).toMatch(/^qc=5 .*gust=1$/);
  expect(await selectPaths(catalog, ["station=A"])).toEqual(["das_000000.h5"]);
});

test("an invalid set's observations are not counted, and an index may have none", async () => {
  const catalog = await observed();
  await invalidateSet(catalog, "qc");
  expect(await counts(catalog)).toBe("event=2 event.local=2");
  expect(await counts(catalog, [], { includeInvalid: true })).toContain("qc=6");
  expect(await counts(await newIndex())).toBe("");
});

test("the command draws the tree", async () => {
  const { store } = await observed();
  expect((await spoolhouse(["conditions", store.location, "set=qc", "station=B"])).stdout).toBe(`\
condition         count  share
qc                    2  100.0%
  qc.noise            1    50.0%
    qc.noise.low      1      100.0%
  qc.noise-free       1    50.0%
`);
});

describe("an observation never replaces data", () => {
  const noisy = (second: number, more = {}) => patchAt(second, { condition: "qc.noisy", ...more });
  const refusal = (text: string) => ({
    code: "invalid-input",
    message: expect.stringContaining(`would replace the data of ${text}`),
  });

  test("if it gives the data's path, the whole batch is refused", async () => {
    const catalog = await newIndex();
    await append(catalog, [patchAt(0), patchAt(10)]);
    await expect(append(catalog, [noisy(0), noisy(10), patchAt(20)])).rejects.toMatchObject(
      refusal('"das_000000.h5" and 1 other source.'),
    );
    expect(await selectPaths(catalog)).toEqual(["das_000000.h5", "das_000010.h5"]);
    expect(await counts(catalog)).toBe("");
  });

  test("even if the data is committed while it races", async () => {
    const catalog = await newIndex();
    let rival: unknown;
    const analyser = await interfering(catalog, (key) => {
      if (key.startsWith("log/")) rival ??= append(catalog, [patchAt(0)]);
      return rival;
    });
    await expect(append(analyser, [noisy(0)])).rejects.toMatchObject(refusal('"das_000000.h5".'));
    expect(await selectPaths(catalog)).toEqual(["das_000000.h5"]);
  });

  test("a file that failed to scan is data, and one of no known format is not", async () => {
    const catalog = await newIndex();
    const scanned = [
      { source_path: "cut.h5", source_status: "failed", source_error: "cut short" },
      { source_path: "qc.csv", source_status: "unknown" },
    ] as const;
    await append(catalog, scanned, { stored: true });
    await expect(append(catalog, [noisy(0, { source_path: "cut.h5" })])).rejects.toMatchObject(
      refusal('"cut.h5".'),
    );
    await append(catalog, [noisy(0, { source_path: "qc.csv" })]);
    expect(await counts(catalog)).toBe("qc=1 qc.noisy=1");
  });

  test("an analyser may rewrite its own output, with or without products in it", async () => {
    const catalog = await newIndex();
    const output = [patchAt(0), noisy(0, { source_patch_id: "qc" }), noisy(10)];
    await append(catalog, output);
    expect(await append(catalog, output)).toMatchObject({ replaced: 3 });
    expect(await append(catalog, [noisy(0, { base_uri: "s3://qc" })])).toMatchObject({
      replaced: 0,
    });
  });
});

import { expect, test } from "vitest";
import {
  at,
  chunksOf,
  DISTANCE,
  during,
  indexOf,
  membersOf,
  ns,
  patch,
  reading,
  shot,
  spans,
} from "../sessions/archive.js";

const ask = await indexOf(
  [0, 8, 16].map((start) => patch(`f${start}`, start, 8, { size_bytes: 8e6 })),
);

test("exactly 24 s of data gives one whole 24 s chunk", async () => {
  const chunks = await chunksOf(ask(), { size: "24s" });
  expect(chunks).toMatchObject([{ start: at(0), end: at(24), samples: 24_000, partial: false }]);
  expect(membersOf(chunks)).toEqual(["f0[0:8000] f8[0:8000] f16[0:8000]"]);
  expect(await chunksOf(ask(), { size: "24.001s" })).toEqual([]);
});

test("a piece with all its samples is whole, though its last file starts early", async () => {
  const early = await indexOf([patch("a", 0, 12), patch("b", 11.9997, 12)]);
  expect(await chunksOf(early(), { size: "24s" })).toMatchObject([{ samples: 24_000 }]);
});

test("a sample within 1% of a step of a boundary lies on it", async () => {
  const cutWith = async (start: number) =>
    membersOf(
      await chunksOf((await indexOf([patch("a", 0, 1), patch("b", start, 2)]))(), { size: "1s" }),
    )[0];
  expect(await cutWith(0.999991)).toBe("a[0:1000]");
  expect(await cutWith(0.999989)).toBe("a[0:1000] b[0:1]");
});

test("however long the step, a sample a millisecond from a boundary does not lie on it", async () => {
  const slow = (start: number) => indexOf([patch("a", start, 900, { rate: 1 / 300 })]);
  const windows = [{ start: at(-299), end: at(600) }];
  const cutWith = async (start: number) =>
    membersOf(await chunksOf((await slow(start))(), { windows }));
  expect(await cutWith(-2)).toEqual(["a[0:3]"]);
  expect(await cutWith(-0.001)).toEqual(["a[0:3]"]);
  expect(await cutWith(-0.0001)).toEqual(["a[0:2]"]);
});

test("aligned pieces start at multiples of their size, whenever the session does", async () => {
  const untidy = await indexOf([patch("a", 7, 20), patch("b", 33.5, 16.5)]);
  expect(spans(await chunksOf(untidy(), { size: "10s", align: true }))).toEqual([
    [10, 20],
    [40, 50],
  ]);
  const all = await chunksOf(untidy(), { size: "10s", align: true, keepPartial: true });
  expect(spans(all)).toEqual([
    [7, 10],
    [10, 20],
    [20, 27],
    [33.5, 40],
    [40, 50],
  ]);
  expect(all.map(({ partial }) => partial)).toEqual([true, false, true, true, false]);
  expect(membersOf(all).slice(0, 2)).toEqual(["a[0:3000]", "a[3000:13000]"]);
  const along = await chunksOf(untidy("source_path=a", "distance=13.."), {
    dim: "distance",
    size: 40,
    align: true,
  });
  expect(membersOf(along)).toEqual(["a[40:80]"]);
});

test("with overlap, every partial piece is kept, as in DASCore", async () => {
  const kept = await chunksOf(ask(), { size: "10s", overlap: "5s", keepPartial: true });
  expect(spans(kept).slice(-3)).toEqual([
    [10, 20],
    [15, 24],
    [20, 24],
  ]);
});

test("several ranges, lists and single values all trim", async () => {
  const rangesOf = async (selector: string) =>
    (await chunksOf(ask(selector)))[0]!.members[0]!.ranges?.distance;
  expect(await rangesOf("distance=90..200,0..4,3..6")).toEqual([
    { from: 0, to: 7 },
    { from: 90, to: 100 },
  ]);
  expect(await rangesOf("distance=10.6")).toEqual({ from: 11, to: 12 });
  expect(await rangesOf("distance=10.4,0.02km,500")).toEqual([
    { from: 10, to: 11 },
    { from: 20, to: 21 },
  ]);
  const stretches = `${during(1, 2)},${during(7.5, 9).replace("time=", "")}`;
  expect(membersOf(await chunksOf(ask(stretches)))).toEqual([
    "f0[1000:2001]",
    "f0[7500:8000] f8[0:1001]",
  ]);
});

test("partial pieces, overlap, and no size", async () => {
  expect(spans(await chunksOf(ask(), { size: "10s" }))).toEqual([
    [0, 10],
    [10, 20],
  ]);
  const kept = await chunksOf(ask(), { size: "10s", overlap: "4s", keepPartial: true });
  expect(spans(kept)).toEqual([
    [0, 10],
    [6, 16],
    [12, 22],
    [18, 24],
  ]);
  expect(kept.map(({ partial }) => partial)).toEqual([false, false, false, true]);
  expect(spans(await chunksOf(ask()))).toEqual([[0, 24]]);
});

test("sample ranges do not drift over a day at 30 kHz", async () => {
  const day = await indexOf(
    Array.from({ length: 1440 }, (_, i) => patch(`${i}`, i * 60, 60, { rate: 30_000 })),
  );
  const chunks = await chunksOf(day(), { size: "90s" });
  expect(chunks).toHaveLength(960);
  expect(new Set(chunks.map(({ samples }) => samples))).toEqual(new Set([2_700_000]));
  expect(membersOf(chunks).at(-1)).toBe("1438[900000:1800000] 1439[0:1800000]");
});

test("a window inside one file finds it, and one between two samples finds nothing", async () => {
  expect(membersOf(await chunksOf(ask(during(9, 10))))).toEqual(["f8[1000:2001]"]);
  expect(await chunksOf(ask(during(9.0002, 9.0008)))).toEqual([]);
  expect(await chunksOf(ask(during(7.9992, 7.9998)), { size: "1s", keepPartial: true })).toEqual(
    [],
  );
});

test("what two files both hold is taken once", async () => {
  const twice = await indexOf([patch("long", 0, 10), patch("short", 2, 1), patch("late", 9, 3)]);
  expect(membersOf(await chunksOf(twice()))).toEqual(["long[0:10000] late[1000:3000]"]);
});

test("shots are cut one by one, in relative time and along distance", async () => {
  const shots = await indexOf([shot("a"), shot("b")]);
  const chunks = await chunksOf(shots("time=0.5s..2s"), { size: "1s" });
  expect(chunks[0]).toMatchObject({ start: ns(0.5), end: ns(1.5) });
  expect(membersOf(chunks)).toEqual(["a[500:1500]", "b[500:1500]"]);
  expect(membersOf(await chunksOf(shots(), { dim: "distance", size: 60 }))).toEqual([
    "a[0:60]",
    "b[0:60]",
  ]);
});

test("along distance, neighbouring files join and units convert", async () => {
  const cable = await indexOf([
    patch("near", 0, 1),
    patch("far", 0, 1, { distance: { min: 100, max: 199 } }),
  ]);
  const chunks = await chunksOf(cable("distance=100ft..1km"), { dim: "distance", size: "0.08km" });
  expect(chunks.map(({ start, end }) => [start, end])).toEqual([
    [31, 111],
    [111, 191],
  ]);
  expect(membersOf(chunks)).toEqual(["near[31:100] far[0:11]", "far[11:91]"]);
});

test("a descending coord is numbered as the file holds it", async () => {
  const down = await indexOf([patch("a", 0, 1, { distance: { step: -1 } })]);
  const chunks = await chunksOf(down(), { dim: "distance", size: "40m", keepPartial: true });
  expect(membersOf(chunks)).toEqual(["a[60:100]", "a[20:60]", "a[0:20]"]);
});

test("an uneven patch can be a member whole, but cannot be cut", async () => {
  const uneven = await indexOf([patch("a", 0, 10, { time: { step: null } })]);
  expect(membersOf(await chunksOf(uneven(), { size: "10s" }))).toEqual(["a[0:10000]"]);
  await expect(chunksOf(uneven(), { size: "5s" })).rejects.toThrow(/"a" along "time".*unevenly/);
  await expect(chunksOf(uneven(), { size: "1ns" })).rejects.toThrow("further apart");
  expect(await chunksOf(uneven("time.step=.."), { size: "5s" })).toEqual([]);
});

test("readings are gathered with a maximum gap, and no piece is empty", async () => {
  const readings = await indexOf([0, 50, 60, 200].map((start) => reading(`r${start}`, start)));
  const chunks = await chunksOf(readings(), { size: "1m", maxGap: "5m", keepPartial: true });
  expect(membersOf(chunks)).toEqual(["r0[0:1] r50[0:1]", "r60[0:1]", "r200[0:1]"]);
});

test("with no count, the shape or the step gives it", async () => {
  const time = { count: undefined };
  const bare = await indexOf([
    patch("a", 0, 1, { time }),
    patch("b", 1, 1, { time, shape: [1000, 100] }),
  ]);
  expect(membersOf(await chunksOf(bare()))).toEqual(["a[0:1000] b[0:1000]"]);
});

test("a size in bytes goes by the files' sizes, shared among their patches", async () => {
  expect(spans(await chunksOf(ask(), { size: "12MB" }))).toEqual([
    [0, 12],
    [12, 24],
  ]);
  const bands = await indexOf(
    ["x", "y"].map((tag) =>
      patch("a", 0, 10, { source_patch_id: tag, attrs: { tag }, size_bytes: 20 * 1024 }),
    ),
  );
  expect(spans(await chunksOf(bands("tag=x"), { size: "5KiB" }))).toEqual([
    [0, 5],
    [5, 10],
  ]);
  const unsized = await indexOf([patch("a", 0, 1)]);
  await expect(chunksOf(unsized(), { size: "1MB" })).rejects.toThrow(
    'size in bytes, or the step, of "a"',
  );
});

test.each([
  [{ size: "10" }, "a duration such as"],
  [{ size: "-1s" }, "not a length"],
  [{ size: "1ns" }, "not even one sample"],
  [{ size: "1B" }, "not even one sample"],
  [{ size: "1s", overlap: "1s" }, "less an overlap"],
  [{ size: "1000s", overlap: "999.99s" }, "Overlap less"],
  [{ overlap: "1s" }, "needs a size"],
  [{ align: true }, "with a size"],
  [{ size: "1MB", align: true }, "not bytes"],
  [{ dim: "distance", size: "5s" }, 'units like "m"'],
  [{ dim: "distance", maxGap: "5s" }, "use --tolerance"],
  [{ dim: "distanse" }, '"distance"'],
])("%j is refused", async (options, message) => {
  await expect(chunksOf(ask(), options)).rejects.toMatchObject({
    code: "invalid-input",
    message: expect.stringContaining(message),
  });
});

test("a coord that is not a dim cannot be cut", async () => {
  const depth = await indexOf([patch("a", 0, 1, { coords: { depth: DISTANCE } })]);
  await expect(chunksOf(depth(), { dim: "depth" })).rejects.toThrow("not a dim");
});

test("a coord with no end cannot be cut", async () => {
  const endless = await indexOf([patch("a", 0, 1, { distance: { max: "Infinity" } })]);
  await expect(chunksOf(endless(), { dim: "distance", size: 10 })).rejects.toThrow("not finite");
});

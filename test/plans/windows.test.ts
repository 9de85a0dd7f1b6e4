import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { openIndex } from "../../src/index.js";
import { at, chunksOf, indexOf, membersOf, ns, patch } from "../sessions/archive.js";
import { jsonLines, spoolhouse } from "../support/cli.js";
import { collect } from "../support/records.js";
import { scratchFolder } from "../support/scratch.js";

const planOf = async ({ location }, options, ...selectors) =>
  collect((await openIndex(location)).select(...selectors).chunk(options));

const arms = await indexOf([
  ...[0, 10, 20, 40].map((start) => patch(`a${start}`, start, 10, { rate: 500 })),
  patch("b", -3600, 10, { rate: 500, attrs: { station: "B" } }),
]);

test("every window has a row for every line: whole, cut by a gap, or empty", async () => {
  const windows = [
    { id: "late", time: at(900) },
    { id: "whole", time: at(7) },
    { id: "holed", time: at(32) },
  ];
  const plan = await planOf(arms, { windows, before: "5s", after: "10s" });
  expect(plan).toMatchObject([
    { window: "whole", start: at(2), end: at(17), samples: 7500, partial: false, fraction: 1 },
    { window: "holed", samples: 2500, partial: true, fraction: 1 / 3 },
    { window: "late", samples: 0, partial: true, fraction: 0 },
    ...["whole", "holed", "late"].map((window) => ({
      window,
      samples: 0,
      stream: { attrs: { station: "B" } },
    })),
  ]);
  expect(membersOf(plan.slice(0, 3))).toEqual([
    "a0[1000:5000] a10[0:3500]",
    "a20[3500:5000] a40[0:1000]",
    "",
  ]);
});

test("a window that lacks only its first or its last sample is partial", async () => {
  const windows = [
    [-0.002, 1],
    [-0.0019, 1],
    [29, 30],
    [29, 30.001],
  ].map(([from, to]) => ({ start: at(from), end: at(to) }));
  const plan = await planOf(arms, { windows }, "station=A");
  expect(plan.map(({ partial }) => partial)).toEqual([true, false, false, true]);
  expect(plan.map(({ fraction }) => fraction < 1)).toEqual([true, false, false, true]);
});

test("a sample a nanosecond early is still the window's first", async () => {
  const early = await indexOf([patch("a", -1e-9, 1), patch("b", 1, 1)]);
  const plan = await planOf(early, { windows: [{ start: at(0.999), end: at(1.499) }] });
  expect(membersOf(plan)).toEqual(["a[999:1000] b[0:499]"]);
});

test("windows hold just the samples that a plain model finds", async () => {
  const tenths = (most) => fc.integer({ min: 0, max: most });
  const files = fc.array(
    fc.record({ start: tenths(3000), count: fc.integer({ min: 2, max: 400 }) }),
    {
      minLength: 1,
      maxLength: 25,
    },
  );
  const spans = fc.array(fc.tuple(tenths(3500), fc.oneof(tenths(20), tenths(900))), {
    maxLength: 40,
  });
  await fc.assert(
    fc.asyncProperty(files, spans, async (files, spans) => {
      const index = await indexOf(
        files.map(({ start, count }, i) => patch(String(i), start / 10, count / 10, { rate: 10 })),
      );
      const windows = spans.map(([from, more]) => ({
        start: at(from / 10),
        end: at((from + more + 1) / 10),
      }));
      const plan = await planOf(index, { windows });
      expect(plan).toHaveLength(spans.length);
      for (const { window, members, partial, fraction } of plan) {
        const [from, more] = spans[Number(window) - 1];
        const due = Array.from({ length: more + 1 }, (_, i) => from + i);
        const held = due.filter((t) =>
          files.some(({ start, count }) => t >= start && t < start + count),
        );
        const planned = members.flatMap(({ source_path, from, to }) =>
          Array.from({ length: to - from }, (_, i) => files[source_path].start + from + i),
        );
        expect(planned).toEqual(held);
        expect(partial).toBe(held.length < due.length);
        expect(fraction).toBeCloseTo(held.length / due.length, 9);
      }
    }),
    { numRuns: 25 },
  );
});

test("a window across a change of settings has a row for each stream", async () => {
  const changed = await indexOf([
    patch("a", 0, 10, { attrs: { gauge_length: 10 } }),
    patch("b", 10, 10, { attrs: { gauge_length: 8 } }),
  ]);
  const plan = await planOf(changed, { windows: [{ start: at(9), end: at(13) }] });
  expect(plan.map(({ fraction }) => fraction).sort()).toEqual([0.25, 0.75]);
});

test.each([
  [{ windows: [{ time: at(1) }] }, /Window "1" has no length.*--before/],
  [{ windows: [{ time: at(1) }], after: "soon" }, /after must be a length of time/],
  [{ windows: [{ id: "x", time: at(1) }], after: "-1s" }, /Window "x": it ends before/],
  [{ windows: [], size: "1s" }, /Leave out --size/],
])("refuses %o", async (options, message) => {
  await expect(planOf(arms, options)).rejects.toThrow(message);
});

test("a range on another dim trims the plan, in any units and either direction", async () => {
  const index = await indexOf([
    patch("up", 0, 1),
    patch("down", 0, 1, { attrs: { station: "B" }, distance: { step: -1 } }),
    patch("uneven", 0, 1, { attrs: { station: "C" }, distance: { step: null } }),
  ]);
  const plan = await chunksOf(index("distance=0.0095km..0.02km"));
  expect(plan.map(({ members }) => members[0].ranges)).toEqual([
    { distance: { from: 10, to: 21 } },
    { distance: { from: 79, to: 90 } },
    undefined,
  ]);
  expect(plan.map(({ stream }) => stream.coords.distance)).toMatchObject([
    { min: 10, max: 20, count: 11 },
    { min: 10, max: 20, count: 11 },
    { min: 0, max: 99, count: 100 },
  ]);
  expect(await chunksOf(index("station=A", "distance=10.2..10.8"))).toEqual([]);
});

test("a size in bytes counts only what the ranges leave", async () => {
  const index = await indexOf([patch("a", 0, 10, { size_bytes: 1e6 })]);
  const [piece] = await chunksOf(index("distance=0..24"), { size: "100kB" });
  expect(piece.end - piece.start).toBe(ns(4));
});

test("members of a run count the rows of the file's own array", async () => {
  const index = await indexOf([
    patch("a", 0, 0.5, { rate: 100, source_patch_id: "Raw#0:50" }),
    patch("a", 1.5, 0.5, { rate: 100, source_patch_id: "Raw#50:100" }),
  ]);
  const [{ members }] = await planOf(index, { windows: [{ start: at(0.4), end: at(1.7) }] });
  expect(members).toMatchObject([
    { array_id: "Raw", from: 40, to: 50 },
    { array_id: "Raw", from: 50, to: 70 },
  ]);
  const across = await chunksOf(index(), { dim: "distance" });
  expect(across.map(({ members }) => members[0])).toMatchObject([
    { from: 0, to: 100, ranges: { time: { from: 0, to: 50 } } },
    { from: 0, to: 100, ranges: { time: { from: 50, to: 100 } } },
  ]);
});

test("the commands take a catalogue of origin times, and say which events have no data", async () => {
  const events = join(scratchFolder(), "events.txt");
  writeFileSync(events, "#EventID|Time\nq1|2024-01-01T00:00:07\nq2|2024-01-01T09:00:00\n");
  const common = [
    arms.location,
    "station=A",
    "--windows",
    events,
    "--before",
    "5s",
    "--after",
    "10s",
  ];
  const plan = await spoolhouse(["chunk", ...common, "--format", "jsonl"]);
  expect(jsonLines(plan.stdout)).toMatchObject([
    { window: "q1", samples: 7500, partial: false, fraction: 1 },
    { window: "q2", samples: 0, partial: true, fraction: 0, members: [] },
  ]);
  expect(await spoolhouse(["select", ...common, "--count"])).toMatchObject({
    status: 0,
    stdout: "2\n",
    stderr: 'warning: No data in 1 window: "q2".\n',
  });
});

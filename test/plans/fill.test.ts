import fc from "fast-check";
import { expect, test } from "vitest";
import { Grid } from "../../src/plans/cutter/grid.js";
import { planPieces } from "../../src/plans/plan.js";
import { evenSamples } from "../../src/plans/samples.js";
import { at, indexOf, ns, patch, reading } from "../sessions/archive.js";
import { collect } from "../support/records.js";

const piecesOf = async (query, options) =>
  (await collect((await planPieces(query, options)).pieces)).flat();

/** Each member as `path[from:to]@row`. */
const layout = ({ members }) =>
  members
    .map(
      ({ patch, ranges, at }) =>
        `${patch.sourcePath}[${ranges.time[0].from}:${ranges.time[0].to}]@${at.time}`,
    )
    .join(" ");

const restarted = await indexOf([
  patch("a", 0.03, 2, { rate: 10 }),
  patch("b", 2.03, 1, { rate: 10 }),
  patch("c", 4.07, 2, { rate: 10 }),
]);

test("a gap ends an unbroken piece, and a filled one spans the window on its first sample's grid", async () => {
  const windows = [{ start: at(1), end: at(7) }];
  const unbroken = await piecesOf(restarted(), { windows, unbroken: true });
  expect(unbroken.map(layout)).toEqual(["a[10:20]@0 b[0:10]@10", "c[0:20]@0"]);
  expect(unbroken.map(({ fraction }) => fraction)).toEqual([1 / 3, 1 / 3]);
  const [filled] = await piecesOf(restarted(), { windows, fill: true });
  expect(layout(filled)).toBe("a[10:20]@0 b[0:10]@10 c[0:20]@30");
  expect(filled).toMatchObject({
    partial: true,
    fraction: 2 / 3,
    grid: { first: at(1.03), last: at(6.93), count: 60 },
  });
  const [late] = await piecesOf(restarted(), {
    windows: [{ start: at(3.5), end: at(5) }],
    fill: true,
  });
  expect([layout(late), late.grid.first]).toEqual(["c[0:10]@5", at(3.57)]);
});

test("`samples` gives every window one length, at a rate that does not divide it", async () => {
  const rate = 100.5;
  const odd = await indexOf([0, 2, 4].map((start) => patch(`${start}`, start, 2, { rate })));
  const windows = Array.from({ length: 40 }, (_, i) => ({ time: at(i * 0.0731) }));
  const lengths = async (options) =>
    new Set(
      (await piecesOf(odd(), { windows, ...options })).map((p) => `${p.samples} ${p.partial}`),
    );
  expect(await lengths({ after: "1s" })).toEqual(new Set(["100 false", "101 false"]));
  expect(await lengths({ samples: 100 })).toEqual(new Set(["100 false"]));
  expect(await lengths({ samples: 101, fill: true })).toEqual(new Set(["101 false"]));
});

test("jitter at the end of a window leaves no row unfilled", async () => {
  const jittery = await indexOf([
    patch("a", 0.09, 1, { rate: 10 }),
    patch("b", 1.12, 1, { rate: 10 }),
  ]);
  const [piece] = await piecesOf(jittery(), {
    windows: [{ start: at(0.5), end: at(1.5) }],
    fill: true,
  });
  expect([layout(piece), piece.partial]).toEqual(["a[5:10]@0 b[0:5]@5", false]);
});

test("lone readings stay in one piece, and have no grid", async () => {
  const readings = await indexOf([0, 50].map((start) => reading(`r${start}`, start)));
  const windows = [{ start: at(0), end: at(60) }];
  expect((await piecesOf(readings(), { windows, unbroken: true })).map(layout)).toEqual([
    "r0[0:1]@0 r50[0:1]@1",
  ]);
  await expect(piecesOf(readings(), { windows, fill: true })).rejects.toThrow("no even grid");
  await expect(piecesOf(readings(), { windows, samples: 0.5 })).rejects.toThrow("whole number");
});

test("a grid moves no sample by more than three quarters of a step, or half after a restart", () => {
  const step = 1e6;
  const files = fc.array(
    fc.record({
      count: fc.integer({ min: 2, max: 500 }),
      pause: fc.oneof(fc.integer({ min: -40, max: 40 }), fc.integer({ min: 60, max: 900 })),
      stretch: fc.constantFrom(1, 1, 0.99, 1.01),
    }),
    { minLength: 1, maxLength: 12 },
  );
  fc.assert(
    fc.property(files, (files) => {
      const grid = new Grid(0n, step);
      let [start, session, next] = [0, 0, 0];
      for (const [i, { count, pause, stretch }] of files.entries()) {
        const isRestart = i === 0 || pause > 50;
        if (i > 0) start += (pause / 100) * step;
        if (isRestart) session++;
        const [first, last] = [start, start + (count - 1) * step * stretch].map((time) =>
          ns(time / 1e9),
        );
        const samples = evenSamples({ first, last, step: BigInt(step), count });
        const members = [
          ...grid.place({
            of: { samples, others: {}, stream: { attrs: {} } },
            from: 0,
            to: count,
            session,
          }),
        ];
        let placed = 0;
        for (const { ranges, at } of members) {
          const [{ from, to }] = ranges.time;
          expect(at.time).toBeGreaterThanOrEqual(next);
          next = at.time + to - from;
          placed += to - from;
          const moved = (index) =>
            Math.abs(Number(samples.at(index)) / step - (at.time + index - from));
          expect(moved(from)).toBeLessThanOrEqual(isRestart && from === 0 ? 0.5 : 0.7501);
          expect(moved(to - 1)).toBeLessThanOrEqual(0.7501);
        }
        // Only a clock that runs fast loses samples.
        expect(placed).toBeGreaterThanOrEqual(
          count - 1 - (stretch < 1 ? Math.ceil(count / 100) : 0),
        );
        if (stretch >= 1 && pause >= 100) expect(placed).toBe(count);
        start = Number(last) + step;
      }
    }),
  );
});

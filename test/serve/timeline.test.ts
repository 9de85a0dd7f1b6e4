import fc from "fast-check";
import { beforeAll, expect, test } from "vitest";
import { parseTime } from "../../src/model/time.js";
import { gapStepView } from "../../src/render/gap-steps.js";
import { timelineView } from "../../src/render/timeline-view.js";
import { indexOf, patch, type Served, served } from "./server.js";

const DAY = 86_400;
let api: Served;

beforeAll(async () => {
  const a = [patch("A", 0, 100 * DAY), patch("A", 100 * DAY + 1, 366 * DAY)];
  api = await served(await indexOf([...a, patch("B", 0, DAY / 2), patch("B", 2 * DAY, 3 * DAY)]));
});

test("a gap of a second shows in a year, and a whole lane is never claimed", async () => {
  const { lanes, streams, next_gap } = await api.json("timeline?bins=400");
  expect(streams).toBe(2);
  expect(lanes[0]).toMatchObject({ label: "A", spans: [{}], gaps: [{ missing: "1000000000" }] });
  expect(lanes[0].fraction).toBeLessThan(1);
  expect(next_gap.start).toBe("2024-01-01T12:00:00.000000000Z");
});

test("a zoomed window agrees with coverage, and leads on from the gap in its middle", async () => {
  const [start, end] = ["2024-01-01T06:00", "2024-01-03T06:00"];
  const { lanes, previous_gap, next_gap } = await api.json(`timeline?start=${start}&end=${end}`);
  const { rows } = await api.json(`coverage?select=time=${start}..${end}`);
  expect(lanes).toMatchObject([{ fraction: 1 }, { fraction: 0.25 }]);
  expect(rows).toMatchObject([{ fraction: 1 }, { fraction: 0.25 }]);
  expect([previous_gap, next_gap.start]).toEqual([null, "2024-01-04T00:00:00.000000000Z"]);
});

test("the calendar averages the lines that have begun, those that stopped too", async () => {
  const { year, years, days } = await api.json("calendar");
  expect([year, years, days.length]).toEqual([2024, [2024], 366]);
  expect(days.slice(0, 4)).toEqual([
    { day: "2024-01-01", fraction: 0.75, streams: 2, gaps: 1 },
    { day: "2024-01-02", fraction: 0.5, streams: 2, gaps: 1 },
    { day: "2024-01-03", fraction: 1, streams: 2, gaps: 0 },
    { day: "2024-01-04", fraction: 0.5, streams: 2, gaps: 1 },
  ]);
  expect((await api.json("calendar?year=2261")).days).toEqual([]);
});

test("time that the selectors leave out does not count as missing", async () => {
  const select = "select=time=2024-01-01T06:00..2024-01-03T12:00";
  const { days } = await api.json(`calendar?${select}`);
  expect(days.map(({ fraction }) => fraction)).toEqual([expect.closeTo(2 / 3), 0.5, 1]);
  const { lanes } = await api.json(`timeline?${select}&start=2023-01-01&end=2025-01-01`);
  expect(lanes[0].fraction).toBe(1);
});

test("a first step starts from the window, and passes over a line that died before it", async () => {
  const startOf = async (asked: string) => (await api.json(`gap?${asked}`)).gap?.start.slice(0, 13);
  expect(await startOf("step=1")).toBe("2024-01-01T12");
  expect(await startOf("step=1&start=2024-01-02&end=2024-06-01")).toBe("2024-01-01T12");
  expect(await startOf("step=1&start=2024-04-09&end=2024-06-01")).toBe("2024-04-10T00");
  expect(await startOf("step=-1&start=2024-04-01&end=2024-04-11")).toBe("2024-04-10T00");
  expect(await startOf("step=1&start=2024-05-01&lane=B&gap=2024-01-01T12:00")).toBeUndefined();
  expect(await api.json("gap?lane=B&gap=2024-01-04")).toMatchObject({
    gaps: 3,
    gap: { lane: "B", open: true, number: 2 },
  });
  expect(await api.refusal("gap?lane=B")).toBe("400 Give both lane and gap, or neither.");
});

test("steps reach every gap once, in each direction, however they overlap", () => {
  const edges = fc.uniqueArray(fc.bigInt(0n, 20n), { minLength: 2 });
  const property = fc.property(fc.array(edges, { maxLength: 4 }), (all) => {
    const lines = all.map((own, lane) => {
      const sorted = BigInt64Array.from(own.slice(own.length % 2)).sort();
      const [starts, ends] = [0, 1].map((side) => sorted.filter((_, i) => i % 2 === side));
      return { label: `${lane}`, start: 0n, end: 20n, starts: starts!, ends: ends! };
    });
    const expected = lines
      .flatMap(({ label, ends }) => [...ends.slice(0, -1)].map((start) => ({ lane: label, start })))
      .sort((a, b) => Number(a.start - b.start))
      .map((gap, i) => ({ ...gap, number: i + 1 }));
    for (const step of [1, -1] as const) {
      const stops: typeof expected = [];
      while (stops.length <= expected.length) {
        const { gap } = gapStepView(lines, { from: stops.at(-1), step });
        if (!gap) break;
        stops.push({ lane: gap.lane, start: parseTime(gap.start)!, number: gap.number });
      }
      expect(stops).toEqual(step > 0 ? expected : expected.toReversed());
    }
  });
  fc.assert(property);
});

test("no gap is lost at any zoom, and the answer's size depends only on the bins", () => {
  const edges = fc.uniqueArray(fc.bigInt(0n, 2000n), { minLength: 2, maxLength: 300, size: "max" });
  const window = fc.tuple(fc.bigInt(-100n, 2100n), fc.bigInt(1n, 2000n));
  const property = fc.property(edges, window, fc.integer({ min: 1, max: 20 }), (all, at, bins) => {
    const sorted = BigInt64Array.from(all.slice(all.length % 2)).sort();
    const [starts, ends] = [0, 1].map((side) => sorted.filter((_, i) => i % 2 === side));
    const lane = {
      label: "",
      soFar: { end: ends!.at(-1)!, nextDue: 0n },
      start: starts![0]!,
      end: ends!.at(-1)!,
      starts: starts!,
      ends: ends!,
    };
    const [start, end] = [at[0], at[0] + at[1]];
    const { gaps, spans, fraction } = timelineView([lane], { start, end }, bins).lanes[0]!;

    const isRecorded = (time: bigint) =>
      starts!.some((from, i) => from <= time && time < ends![i]!);
    const times = Array.from({ length: Number(at[1]) }, (_, i) => start + BigInt(i));
    expect(fraction).toBeCloseTo(times.filter(isRecorded).length / times.length, 12);
    const met = [...ends!.slice(0, -1)].filter((from, i) => from < end && starts![i + 1]! > start);
    expect(gaps.reduce((sum, gap) => sum + gap.count, 0)).toBe(met.length);
    for (const time of met) {
      expect(gaps.some((gap) => parseTime(gap.start)! <= time && time < parseTime(gap.end)!)).toBe(
        true,
      );
    }
    expect(Math.max(gaps.length, spans.length)).toBeLessThanOrEqual(2 * bins + 2);
  });
  fc.assert(property, { numRuns: 60 });
});

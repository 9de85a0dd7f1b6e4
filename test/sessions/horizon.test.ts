/** Up to when silence counts as missing: gaps, coverage and the timeline must agree. */
import { afterEach, describe, expect, test, vi } from "vitest";
import { readTimeline } from "../../src/api/timeline.js";
import { listCoverage } from "../../src/sessions/coverage/coverage.js";
import { listGaps } from "../../src/sessions/gaps.js";
import { at, during, indexOf, patch, spans } from "./archive.js";

const [HOUR, DAY] = [3600, 86_400];
const SINCE = "time=2024-01-01..";

/** Files of ten minutes, up to `end`. */
const arm = (station: string, end: number, attrs = {}) =>
  Array.from({ length: Math.ceil(end / 600) }, (_, i) => {
    const length = Math.min(600, end - 600 * i);
    const more = { attrs: { station, ...attrs }, rate: 1 };
    return patch(`${station}/${i}`, end - 600 * i - length, length, more);
  });

const setClock = (seconds: number) =>
  vi.useFakeTimers({ toFake: ["Date"], now: Number(at(seconds) / 1_000_000n) });
afterEach(() => void vi.useRealTimers());

const fractions = (rows: readonly { fraction: number }[]) => rows.map(({ fraction }) => fraction);

describe("arms whose files end apart, and one that stopped", async () => {
  const ask = await indexOf([...arm("A", 5 * HOUR), ...arm("B", 5 * HOUR - 7), ...arm("C", HOUR)]);

  test("only the one that has missed a file has an open gap", async () => {
    expect(spans(await listGaps(ask(SINCE)))).toEqual([[HOUR, 5 * HOUR]]);
    for (const options of [{}, { bins: 1 }]) {
      expect(fractions(await listCoverage(ask(SINCE), options))).toEqual([1, 1, 0.2]);
    }
    const { lanes } = (await readTimeline(ask())).view();
    expect(fractions(lanes)).toEqual([1, 1, 0.2]);
    expect(lanes.map(({ stopped }) => stopped)).toEqual([false, false, true]);
  });

  test("the maximum gap holds for open gaps too", async () => {
    expect(await listGaps(ask(SINCE), { maxGap: "4h" })).toEqual([]);
    expect(await listGaps(ask(SINCE), { maxGap: "3h" })).toHaveLength(1);
  });

  test("the stopped arm has its gap when it alone is selected", async () => {
    expect(spans(await listGaps(ask(SINCE, "station=C")))).toEqual([[HOUR, 5 * HOUR]]);
    const { lanes } = (await readTimeline(ask("station=C"))).view();
    expect(lanes).toMatchObject([{ stopped: true, fraction: 0.2 }]);
  });

  test("a line that the selectors cut short has not stopped", async () => {
    expect(await listGaps(ask(SINCE, "source_path=A/2?"))).toEqual([]);
  });

  test("today counts up to now, and a day that is over counts whole", async () => {
    setClock(5 * HOUR + 100);
    const today = during(0, DAY);
    expect(spans(await listGaps(ask(today)))).toEqual([[HOUR, 5 * HOUR + 100]]);
    expect(spans(await listGaps(ask("time=now-10s..")))).toEqual([[HOUR, 5 * HOUR + 100]]);
    const soFar = [1, 1, HOUR / (5 * HOUR + 100)];
    expect(fractions(await listCoverage(ask(today)))).toEqual(soFar);
    expect(fractions(await listCoverage(ask(today), { per: "day" }))).toEqual(soFar);
    expect(await listCoverage(ask(today, "station=A"), { per: "hour" })).toHaveLength(5);
    expect(await listCoverage(ask(during(DAY, 2 * DAY)))).toEqual([]);
    const timeline = await readTimeline(ask("station=A,B"));
    expect(fractions(timeline.view({ start: at(0), end: at(DAY) }).lanes)).toEqual([1, 1]);
    expect(fractions(timeline.calendar().days)).toEqual([1]);

    setClock(10 * HOUR);
    expect(fractions(await listCoverage(ask("station=A"), { per: "day" }))).toEqual([0.5]);
    setClock(2 * DAY);
    expect(fractions(await listCoverage(ask("station=A"), { per: "day" }))).toEqual([5 / 24]);
  });
});

test("a file dated in the future gives the other lines no gap", async () => {
  const ask = await indexOf([
    ...arm("A", HOUR),
    patch("z", 9 * DAY, 1, { attrs: { station: "Z" } }),
  ]);
  setClock(HOUR + 5);
  expect(await listGaps(ask(SINCE))).toEqual([]);
});

test("a lane's id and selectors find its line under other filters", async () => {
  const copy = patch("copy", 0, HOUR, { rate: 10 });
  const ask = await indexOf([...arm("A", HOUR), copy, ...arm("B,1", HOUR)]);
  const { lanes } = (await readTimeline(ask())).view();
  expect(new Set(lanes.map(({ id }) => id)).size).toBe(3);
  for (const { id, selectors } of lanes) {
    expect((await readTimeline(ask(...selectors))).view().lanes).toMatchObject([{ id }]);
  }
});

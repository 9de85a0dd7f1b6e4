import { deepStrictEqual } from "node:assert";
import { cpSync } from "node:fs";
import { formatTime, type Selectors } from "spoolhouse";
import type { Suite } from "../bench.js";
import { cli, medians, withIndex } from "../measure.js";
import type { Result } from "../report.js";
import { ARMS, middleShot, patchAt, pathsOf, startOf, windowAt } from "../workload.js";

const CHANNELS = 50_000;
const METRES_IN_DEGREE = 110_574;
/** Each arm runs north from the equator for half its length, and comes back. */
const latitudeAt = (distance: number) => Math.min(distance, CHANNELS - distance) / METRES_IN_DEGREE;

/** A row for every channel. Coupling changes every 7 channels, so a label has thousands of stretches. */
const surveyOf = (arm: number) =>
  Array.from({ length: CHANNELS }, (_, distance) => ({
    distance,
    latitude: latitudeAt(distance),
    longitude: arm / 1000,
    elevation: Math.sin(distance / 500) * 20,
    coupling: Math.floor(distance / 7) % 2 ? "good" : "poor",
  }));

const setGeometries = (location: string) =>
  withIndex(location, async (index) => {
    for (let arm = 0; arm < ARMS; arm++) {
      await index.select({ station: `ARM${arm}` }).setGeometry(surveyOf(arm));
    }
  });

/** A circle that every arm passes through twice. Each is new, so that no answer can be kept. */
let circles = 0;
const nextCircle = () => `geometry.near=${latitudeAt(2000 + (circles++ % 1000))}/0.0015/500m`;

const against = (name: string, value: number, plain: number): Result => ({
  name,
  value,
  unit: "ms",
  baseline: { name: "with no place", value: plain },
  target: { atMost: 1.5 },
});

/** Selecting by place, with four surveys of 50,000 rows each. It uses the larger size, if one is given. */
export const places: Suite = async function* (bench) {
  const total = bench.large ?? bench.total;
  // A copy, since later suites check their answers against the shared index.
  const location = bench.newPlace();
  cpSync((await bench.index(total)).location, location, { recursive: true });
  await setGeometries(location);
  const window = windowAt(middleShot(total));
  const expected = pathsOf(window.answer);

  const ask = (place: () => Selectors) => () =>
    withIndex(location, async (index) => {
      const records = await index.select(window.selectors, place()).toArray();
      deepStrictEqual(
        records.map(({ source_path }) => source_path),
        expected,
      );
    });
  const times = await medians(41, {
    plain: ask(() => ({})),
    near: ask(nextCircle),
    label: ask(() => "geometry.coupling=good"),
  });
  yield against("The window, near a new point", times.near, times.plain);
  yield against("The window, by a label", times.label, times.plain);

  const time = `time=${formatTime(window.from)}..${formatTime(window.to)}`;
  const command =
    (...place: string[]) =>
    async () => {
      const lines = (await cli(["select", location, time, ...place, "--format", "jsonl"])).trim();
      deepStrictEqual(
        lines.split("\n").map((line) => JSON.parse(line).source_path),
        expected,
      );
    };
  const whole = await medians(11, { plain: command(), near: command(nextCircle()) });
  yield against("The same near a point, whole process", whole.near, whole.plain);

  // The shared index has shorter lines, so plans are timed on an hour of patches that have every channel.
  const wide = bench.newPlace();
  const patches = Array.from({ length: 360 * ARMS }, (_, n) => {
    const { coords, ...patch } = patchAt(n);
    const distance = {
      ...coords.distance!,
      count: CHANNELS,
      max: CHANNELS - 1,
    } as typeof coords.distance;
    return { ...patch, shape: [10_000, CHANNELS], coords: { ...coords, distance: distance! } };
  });
  await withIndex(wide, (index) => index.append(patches));
  await setGeometries(wide);
  const plan = (place: () => Selectors, ranges: number) => () =>
    withIndex(wide, async (index) => {
      const windows = [{ start: startOf(100), end: startOf(160) }];
      const counts: number[] = [];
      for await (const { members } of index.select(place()).chunk({ windows })) {
        counts.push([members[0]!.ranges?.distance ?? []].flat().length);
      }
      deepStrictEqual(counts, new Array(ARMS).fill(ranges));
    });
  const plans = await medians(21, { plain: plan(() => ({}), 0), near: plan(nextCircle, 2) });
  yield against(
    "Planning the window near a new point, with 50,000 channels",
    plans.near,
    plans.plain,
  );
};

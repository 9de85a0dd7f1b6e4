/** Made-up observatories whose true lines are known, and a plain model of their outages. */
import fc from "fast-check";
import { at, patch } from "./archive.js";

/** Times here are whole milliseconds from the start of 2024. */
export const ms = (time: bigint | number): number => Number(BigInt(time) - at(0)) / 1e6;
export const timeAt = (ms: number): bigint => at(0) + BigInt(ms) * 1_000_000n;

export interface Settings {
  acquisition_id: string;
  distance: number;
  gauge_length: number;
  step: number;
}

export interface Recording {
  /** The station, and `raw` or `slow`. */
  line: string;
  start: number;
  end: number;
  settings: Settings;
}

/** The step of the decimated copy. */
export const SLOW_STEP = 100;

const spell = fc.record({
  /** Negative where the clock steps back by a few samples. */
  pause: fc.constantFrom(0, 0, -6, 1000, 7000, 200_000),
  seconds: fc.constantFrom(4, 10, 90),
  restarts: fc.boolean(),
  distance: fc.constantFrom(100, 100, 100, 50),
  gauge_length: fc.constantFrom(10, 10, 20),
  step: fc.constantFrom(1, 1, 2),
});

const arm = fc.record({
  start: fc.constantFrom(0, 30_000),
  spells: fc.array(spell, { minLength: 1, maxLength: 7, size: "max" }),
  isDecimated: fc.boolean(),
  /** How many of the oldest raw files were deleted, if there is a copy. */
  deleted: fc.nat(3),
});

export const observatories: fc.Arbitrary<Recording[]> = fc.tuple(arm, arm).map((arms) =>
  arms.flatMap(({ start: origin, spells, isDecimated, deleted }, number) => {
    const station = "AB"[number];
    let [time, run] = [origin, 0];
    return spells.flatMap(({ pause, seconds, restarts, ...rest }, i) => {
      const start = time + (i > 0 ? pause : 0);
      const end = start + seconds * 1000;
      time = end;
      if (restarts) run++;
      const settings = { ...rest, acquisition_id: `${station}${(run * 7) % 5}` };
      const raw = { line: `${station} raw`, start, end, settings };
      const slow = { ...raw, line: `${station} slow`, settings: { ...settings, step: SLOW_STEP } };
      if (!isDecimated) return [raw];
      return i < deleted ? [slow] : [raw, slow];
    });
  }),
);

export const recordOf = ({ line, start, end, settings }: Recording) => {
  const { distance, step, ...attrs } = settings;
  return patch(`${line}/${start}`, start / 1000, (end - start) / 1000, {
    rate: 1000 / step,
    attrs: { station: line[0]!, ...attrs },
    distance: { count: distance, max: distance - 1 },
  });
};

export const lineOf = (station: unknown, stepNs: unknown): string =>
  `${station} ${Number(stepNs) === SLOW_STEP * 1e6 ? "slow" : "raw"}`;

export function byTrueLine<T extends Recording>(recordings: readonly T[]): [string, T[]][] {
  const names = [...new Set(recordings.map(({ line }) => line))].sort();
  return names.map((name) => [name, recordings.filter(({ line }) => line === name)]);
}

/** A gap that has not ended runs to `until`, and has `open` in place of what changed. */
export function trueGaps(recordings: readonly Recording[], until = -Infinity) {
  return byTrueLine(recordings).flatMap(([line, own]) =>
    own.flatMap((before, i) => {
      const after = own[i + 1];
      const [start, end] = [before.end, after?.start ?? until];
      const names = Object.keys(before.settings).sort() as (keyof Settings)[];
      const changed =
        after && names.filter((name) => before.settings[name] !== after.settings[name]);
      return start < end ? [{ line, start, end, changed: changed?.join(",") ?? "open" }] : [];
    }),
  );
}

/** For each line that began before `to`, the milliseconds that it recorded from `from` to `to`. */
export function trueRecorded(recordings: readonly Recording[], from: number, to: number) {
  return byTrueLine(recordings).flatMap(([line, own]) => {
    let [recorded, counted] = [0, from];
    for (const { start, end } of own) {
      recorded += Math.max(0, Math.min(end, to) - Math.max(start, counted));
      counted = Math.max(counted, end);
    }
    return own[0]!.start < to ? [{ line, recorded }] : [];
  });
}

/** In an order that does not depend on how lines are numbered. */
export const inOrder = <T extends { line: string; start?: number }>(rows: T[]): T[] =>
  rows.toSorted((a, b) => a.line.localeCompare(b.line) || a.start! - b.start!);

/** The holes between the spans that fdsnws-availability lists as JSON. */
export function holesIn(answer, lineFor: (station: string, rate: number) => string) {
  const spans = answer.datasources.flatMap(({ station, samplerate, timespans }) =>
    timespans.map(([first, last]) => ({
      line: lineFor(station, samplerate),
      start: Date.parse(first) - Date.UTC(2024, 0),
      end: Date.parse(last) - Date.UTC(2024, 0) + Math.round(1000 / samplerate),
      settings: {},
    })),
  );
  return trueGaps(inOrder(spans)).map(({ line, start, end }) => ({ line, start, end }));
}

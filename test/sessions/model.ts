/** Sessions and chunks worked out one sample at a time, for small random archives. */
import fc from "fast-check";
import type { RecordInput } from "../../src/model/record.js";
import { at, patch } from "./archive.js";

/** Times here are plain numbers: nanoseconds from the start of 2024. */
export const STEP = 1_000_000;
const SLACK = STEP / 100;

export interface File {
  path: string;
  station: string;
  first: number;
  count: number;
}

/** A position on a grid of quarter steps, off it by as much as a float's rounding. */
export const times = fc
  .tuple(fc.nat(60), fc.constantFrom(0, 0, 0, 0.25, 0.5, 0.75), fc.constantFrom(0, 0, 256, -256))
  .map(([steps, phase, jitter]) => (steps + phase) * STEP + jitter);

export const archives: fc.Arbitrary<File[]> = fc
  .array(
    fc.record({
      station: fc.constantFrom("A", "B"),
      first: times,
      count: fc.integer({ min: 1, max: 12 }),
    }),
    { minLength: 1, maxLength: 14, size: "max" },
  )
  .map((files) => files.map((file, i) => ({ ...file, path: String(i).padStart(2, "0") })));

export const timeAt = (offset: number): bigint => at(0) + BigInt(offset);

/** Station B's files run backwards in time. */
export const recordOf = ({ path, station, first, count }: File): RecordInput =>
  patch(path, first / 1e9, count / 1000, {
    attrs: { station },
    time: { step: station === "B" ? -STEP : STEP },
  });

export interface Sample {
  file: File;
  index: number;
  time: number;
}

const samplesOf = (file: File): Sample[] =>
  Array.from({ length: file.count }, (_, i) => ({
    file,
    index: file.station === "B" ? file.count - 1 - i : i,
    time: file.first + i * STEP,
  }));

/** A session ends wherever two neighbouring samples are more than `maxJoinGap` apart. */
export function modelSessions(files: readonly File[], maxJoinGap: number): Sample[][] {
  return ["A", "B"].flatMap((station) => {
    const samples = files.filter((file) => file.station === station).flatMap(samplesOf);
    const sessions: Sample[][] = [];
    samples
      .sort((a, b) => a.time - b.time)
      .forEach((sample, i) => {
        if (i === 0 || sample.time - samples[i - 1]!.time > maxJoinGap) sessions.push([]);
        sessions.at(-1)!.push(sample);
      });
    return sessions;
  });
}

/** The session's samples in the window, each instant from the file that starts first. */
function onceEach(session: readonly Sample[], [from, to]: readonly [number, number]): Sample[] {
  const files = [...new Set(session.map(({ file }) => file))]
    .filter(({ first, count }) => first <= to && first + (count - 1) * STEP >= from)
    .sort((a, b) => a.first - b.first || b.count - a.count || a.path.localeCompare(b.path));
  const kept: Sample[] = [];
  for (const sample of files.flatMap(samplesOf)) {
    const isNew = sample.time > (kept.at(-1)?.time ?? -Infinity) + SLACK;
    if (isNew && sample.time >= from - SLACK && sample.time <= to + SLACK) kept.push(sample);
  }
  return kept;
}

export interface Plan {
  window: readonly [number, number];
  size: number;
  overlap: number;
  keepPartial: boolean;
}

export function modelChunks(
  session: readonly Sample[],
  { window, size, overlap, keepPartial }: Plan,
) {
  const samples = onceEach(session, window);
  const pieces: { start: number; partial: boolean; samples: Sample[] }[] = [];
  const last = samples.at(-1);
  for (
    let start = samples[0]?.time ?? 0;
    last && start - SLACK <= last.time;
    start += size - overlap
  ) {
    const inside = samples.filter(
      ({ time }) => time + SLACK >= start && time + SLACK < start + size,
    );
    const lacking = start + size - (last.time + STEP);
    const partial =
      lacking > SLACK && !(lacking < STEP / 2 && inside.length >= Math.round(size / STEP));
    const addsNothing = inside.length === 1 && pieces.at(-1)?.samples.includes(last);
    if (inside.length > 0 && (!partial || (keepPartial && !addsNothing))) {
      pieces.push({ start, partial, samples: inside });
    }
  }
  return pieces;
}

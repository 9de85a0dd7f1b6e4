import fc from "fast-check";
import { expect, test } from "vitest";
import type { ChunkMember } from "../../src/plans/chunk.js";
import { listCoverage } from "../../src/sessions/coverage/coverage.js";
import { listGaps } from "../../src/sessions/gaps.js";
import { listSessions } from "../../src/sessions/sessions.js";
import { chunksOf, indexOf, pathsOf } from "./archive.js";
import {
  archives,
  type File,
  modelChunks,
  modelSessions,
  recordOf,
  STEP,
  timeAt,
  times,
} from "./model.js";

const maxGaps = fc.constantFrom(0, 0, 3 * STEP, 9 * STEP);

const maxJoinGapWith = (maxGap: number): number => Math.max(1.5 * STEP, STEP + maxGap);

/** In two commits, so that parts overlap in time. */
const indexOfFiles = (files: readonly File[]) =>
  indexOf(...[0, 1].map((half) => files.filter((_, i) => i % 2 === half).map(recordOf)));

const windows = fc
  .tuple(times, fc.integer({ min: 1, max: 160 }))
  .map(([from, quarters]) => [from - 10 * STEP, from + (quarters / 4 - 10) * STEP] as const);

test("sessions, gaps and coverage agree with the model", async () => {
  const property = fc.asyncProperty(
    archives,
    maxGaps,
    windows,
    async (files, maxGap, [from, to]) => {
      const ask = await indexOfFiles(files);
      const rules = { maxGap: BigInt(maxGap) };
      const expected = modelSessions(files, maxJoinGapWith(maxGap)).map((samples) => ({
        stream: { attrs: { station: samples[0]!.file.station } },
        start: timeAt(samples[0]!.time),
        end: timeAt(samples.at(-1)!.time + STEP),
        patches: new Set(samples.map(({ file }) => file)).size,
      }));
      expect(await listSessions(ask(), rules)).toMatchObject(expected);

      const gaps = expected.slice(1).flatMap(({ stream, start }, i) => {
        const before = expected[i]!;
        const isSame = before.stream.attrs.station === stream.attrs.station;
        return isSame ? [{ stream, start: before.end, end: start }] : [];
      });
      expect(await listGaps(ask(), rules)).toMatchObject(gaps);

      const recorded = ["A", "B"]
        .filter((station) => files.some((file) => file.station === station && file.first < to))
        .map((station) =>
          expected
            .filter(({ stream }) => stream.attrs.station === station)
            .map(
              ({ start, end }) =>
                Math.min(Number(end - timeAt(0)), to) - Math.max(Number(start - timeAt(0)), from),
            )
            .reduce((sum, length) => sum + Math.max(length, 0), 0),
        );
      const window = ask({ time: [timeAt(from), timeAt(to)] });
      const bins = await listCoverage(window, { ...rules, bins: 7 });
      const missing = await listGaps(window, { ...rules, clip: true });
      expect(bins).toHaveLength(7 * recorded.length);
      expect(bins.reduce((sum, bin) => sum + Number(bin.recorded), 0)).toBe(
        recorded.reduce((a, b) => a + b, 0),
      );
      expect(missing.reduce((sum, gap) => sum + Number(gap.length), 0)).toBe(
        recorded.reduce((sum, own) => sum + to - from - own, 0),
      );

      const long = modelSessions(files, maxJoinGapWith(0)).filter(
        (samples) => samples.at(-1)!.time - samples[0]!.time >= 9 * STEP,
      );
      expect(await pathsOf(ask("session.length=10ms.."))).toEqual(
        [...new Set(long.flat().map(({ file }) => file.path))].sort(),
      );
    },
  );
  await fc.assert(property, { numRuns: 40 });
});

const plans = fc
  .record({
    window: fc.oneof(windows, fc.constant([-STEP, 100 * STEP] as const)),
    stride: fc.integer({ min: 4, max: 40 }),
    overlap: fc.constantFrom(0, 0, 3, 8, 30),
    keepPartial: fc.boolean(),
  })
  .map(({ stride, overlap, ...rest }) => ({
    ...rest,
    size: ((stride + overlap) * STEP) / 4,
    overlap: (overlap * STEP) / 4,
  }));

const samplesIn = ({ source_path, from, to }: ChunkMember): string[] =>
  Array.from({ length: to - from }, (_, i) => `${source_path}#${from + i}`);

test("chunks agree with the model", async () => {
  const property = fc.asyncProperty(archives, maxGaps, plans, async (files, maxGap, plan) => {
    const ask = await indexOfFiles(files);
    const chunks = await chunksOf(ask({ time: [timeAt(plan.window[0]), timeAt(plan.window[1])] }), {
      size: BigInt(plan.size),
      overlap: BigInt(plan.overlap),
      keepPartial: plan.keepPartial,
      maxGap: BigInt(maxGap),
    });
    const expected = modelSessions(files, maxJoinGapWith(maxGap)).flatMap((session) =>
      modelChunks(session, plan),
    );
    expect(
      chunks.map(({ start, partial, members }) => [
        start,
        partial,
        members.flatMap(samplesIn).sort(),
      ]),
    ).toEqual(
      expected.map(({ start, partial, samples }) => [
        timeAt(start),
        partial,
        samples.map(({ file, index }) => `${file.path}#${index}`).sort(),
      ]),
    );
    const members = chunks.flatMap((chunk) => chunk.members);
    expect(members.filter(({ from, to }) => from >= to)).toEqual([]);
    const all = members.flatMap(samplesIn);
    if (plan.overlap === 0) expect(new Set(all).size).toBe(all.length);
  });
  await fc.assert(property, { numRuns: 80 });
});

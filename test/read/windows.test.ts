import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { jsonLines, spoolhouse } from "../support/cli.js";
import { armPatches, collect, indexOf, SECOND, START } from "../support/records.js";
import { scratchFolder } from "../support/scratch.js";

const span = fc
  .tuple(fc.bigInt(0n, 200n), fc.oneof(fc.bigInt(0n, 5n), fc.bigInt(0n, 150n)))
  .map(([from, length]) => ({
    start: START + from * SECOND,
    end: START + (from + length) * SECOND,
  }));

test("each patch is paired with each window that it overlaps", async () => {
  const spans = fc.array(span, { minLength: 1, maxLength: 40 });
  await fc.assert(
    fc.asyncProperty(spans, spans, async (patches, windows) => {
      const index = await indexOf([
        { source_path: "untimed" },
        ...patches.map(({ start, end }, i) => ({
          source_path: String(i),
          coords: { time: { kind: "time", min: start, max: end } },
        })),
      ]);
      const expected = patches.flatMap((patch, i) =>
        windows.flatMap(({ start, end }, w) =>
          patch.start <= end && patch.end >= start ? `${i} in ${w + 1}` : [],
        ),
      );
      const found = await collect(index.select().inWindows(windows));
      expect(found.map((match) => `${match.source_path} in ${match.window}`).sort()).toEqual(
        expected.sort(),
      );
    }),
    { numRuns: 20 },
  );
});

test("select --windows gives every form of answer", async () => {
  const { location } = await indexOf(armPatches(40));
  const file = join(scratchFolder(), "events.csv");
  writeFileSync(
    file,
    "id,start,end\nlate,2024-01-01T00:00:15,2024-01-01T00:00:25\n007,2024-01-01T00:00:11,2024-01-01T00:00:12\n",
  );
  const select = async (...args) =>
    (await spoolhouse(["select", location, "station=ARM1", "--windows", file, ...args])).stdout;
  expect(await select("--count")).toBe("3\n");
  expect(await select("--columns", "shot", "--format", "csv")).toMatch(
    /^window,shot\r?\n"?007"?,1\r?\nlate,1\r?\nlate,2\r?\n$/,
  );
  expect(jsonLines(await select("--format", "jsonl", "--limit", "1"))).toMatchObject([
    { window: "007", attrs: { shot: { value: "1" } } },
  ]);
  expect((await select("--format", "paths")).trim().split("\n")).toHaveLength(2);
});

test("a backwards window is named", async () => {
  const index = await indexOf(armPatches(4));
  const windows = [{ id: "quake", start: "2024-01-02", end: "2024-01-01" }];
  await expect(collect(index.select().inWindows(windows))).rejects.toThrow(
    'Window "quake": it ends before it starts.',
  );
});

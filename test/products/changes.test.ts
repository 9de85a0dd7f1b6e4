import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { type Index, openIndex, type PatchRecord, type Selection } from "../../src/index.js";
import { jsonLines, spoolhouse } from "../support/cli.js";
import { scratchFolder } from "../support/scratch.js";

const quiet = { onWarning: () => {} };

const record = (file: number, station = "A", gain = 1) => ({
  source_path: `${file}.h5`,
  attrs: { station, gain },
  coords: {
    time: { kind: "time", min: BigInt(file) * 10n ** 9n, max: BigInt(file + 1) * 10n ** 9n },
  } as const,
});

async function indexOf(...files: number[]): Promise<Index> {
  const index = await openIndex(scratchFolder(), { create: true });
  await index.append(files.map((file) => record(file)));
  return index;
}

async function feed(selection: Selection, since: number | string): Promise<string[]> {
  const lines: string[] = [];
  for await (const { change, source_path } of selection.changes({ since })) {
    lines.push(`${change} ${source_path}`);
  }
  return lines;
}

describe("changes", () => {
  test("follows appends, removals, corrections and invalidations, and ignores upkeep", async () => {
    await using index = await indexOf(1, 2, 3, 4);
    await index.createSet({ name: "trial" });
    await index.append([record(5)], { set: "trial" });
    await index.createTag("before");
    await index.append([record(0), record(1), record(2, "A", 7)]);
    await index.select("source_path=3.h5").remove();
    await index.select("source_path=4.h5").correct({ attrs: { station: "B" }, reason: "swapped" });
    await index.invalidateSet("trial");
    const expected = ["added 0.h5", "changed 2.h5", "removed 3.h5", "changed 4.h5", "removed 5.h5"];
    expect(await feed(index.select(), "before")).toEqual(expected);
    expect(await feed(index.select("station=B"), "before")).toEqual(["added 4.h5"]);
    expect(await feed(index.select().includeInvalid(), "before")).toEqual(expected.slice(0, -1));

    const { version } = await index.snapshot();
    await index.compact({ full: true });
    expect(await feed(index.select(), version)).toEqual([]);
    await index.vacuum({ keep: "0s" });
    expect(await feed(index.select(), "before")).toEqual(expected);
    expect(await feed(index.select(), "1990-01-01")).toEqual(
      [0, 1, 2, 4].map((n) => `added ${n}.h5`),
    );
    await expect(feed(index.select(), 1)).rejects.toThrow(/Vacuum has removed version 1/);
    await expect(feed(index.select().limit(1), "before")).rejects.toThrow(/has a limit/);
  });

  test("opens no part that the commits left alone", async () => {
    await using index = await indexOf(1, 2);
    const [old] = readdirSync(join(index.location, "parts"));
    await index.append([record(9)]);
    rmSync(join(index.location, "parts", old!));
    expect(await feed(index.select(), 1)).toEqual(["added 9.h5"]);
  });

  test("is a command", async () => {
    await using index = await indexOf(1, 2);
    await index.append([record(2, "A", 5)]);
    const { stdout } = await spoolhouse([
      "changes",
      index.location,
      "--since",
      "1",
      "--format",
      "jsonl",
    ]);
    expect(jsonLines(stdout)).toMatchObject([{ change: "changed", source_path: "2.h5", gain: 5 }]);
  });

  test("equals the difference of two listings, whatever happened between them", async () => {
    const file = fc.nat(5);
    const write = fc.tuple(file, fc.constantFrom("A", "B"), fc.nat(1));
    const step = fc.oneof(write, write, file, fc.constant("compact"));
    const history = fc.array(step, { minLength: 4, maxLength: 8 });
    const property = fc.asyncProperty(history, fc.nat(), async (steps, pick) => {
      await using index = await indexOf(0, 1, 2);
      for (const one of steps) {
        if (typeof one === "string") await index.compact({ full: true });
        else if (typeof one === "number") await index.select(`source_path=${one}.h5`).remove();
        else await index.append([record(...one)], quiet);
      }
      const since = 1 + (pick % (await index.snapshot()).version);
      const selection = index.select("station=A");
      const byPath = (records: PatchRecord[]) =>
        new Map(records.map((one) => [one.source_path, one]));
      const [before, after] = [
        byPath(await selection.asOf(since).toArray()),
        byPath(await selection.toArray()),
      ];
      const expected = [...new Set([...before.keys(), ...after.keys()])].sort().flatMap((path) => {
        if (isDeepStrictEqual(before.get(path), after.get(path))) return [];
        return `${!before.has(path) ? "added" : after.has(path) ? "changed" : "removed"} ${path}`;
      });
      expect(await feed(selection, since)).toEqual(expected);
    });
    await fc.assert(property, { numRuns: 6 });
  });
});

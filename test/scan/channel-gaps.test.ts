import { expect, it } from "vitest";
import { updateArchive } from "../../src/index.js";
import { seedV2Record } from "../fixtures/binary/miniseed.js";
import { jsonLines, spoolhouse } from "../support/cli.js";
import { archiveOf } from "./archives.js";

/** The gaps in three files of three stations, five seconds each, when B has lost these seconds. */
async function gapsWithout(lost: number[]) {
  const fileFrom = (start: number) =>
    [0, 1, 2, 3, 4]
      .flatMap((offset) => ["A", "B", "C"].map((station) => ({ station, second: start + offset })))
      .filter(({ station, second }) => station !== "B" || !lost.includes(second))
      .map(seedV2Record);
  const files = [0, 5, 10].map((start) => [`${start}.mseed`, Buffer.concat(fileFrom(start))]);
  const root = archiveOf(Object.fromEntries(files));
  await updateArchive(root, { workers: 1 });
  const { stdout } = await spoolhouse(["gaps", root, "--format", "jsonl"]);
  return jsonLines(stdout).map(({ station, start, end }) => [
    station,
    start.slice(17, 19),
    end.slice(17, 19),
  ]);
}

it("shows one miniSEED channel's gap as that channel's alone", async () => {
  expect(await gapsWithout([7])).toEqual([["B", "07", "08"]]);
});

it("does so too when the channel is absent from a whole file", async () => {
  expect(await gapsWithout([5, 6, 7, 8, 9])).toEqual([["B", "05", "10"]]);
});

it("says so when a file has too many gaps to index", async () => {
  const records = Array.from({ length: 600 }, (_, n) => seedV2Record({ second: 2 * n }));
  const root = archiveOf({ "a.mseed": Buffer.concat(records) });
  const { stderr } = await spoolhouse(["update", root]);
  expect(stderr).toContain("a.mseed has too many gaps to index");
});

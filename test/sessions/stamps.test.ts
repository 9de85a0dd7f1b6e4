/** Febus stamps each block by a clock that jitters. */
import { join } from "node:path";
import { expect, test } from "vitest";
import { openIndex, updateArchive } from "../../src/index.js";
import { writeHdf5 } from "../fixtures/hdf5/tree.js";
import { febusA1 } from "../fixtures/hdf5/vendors.js";
import { scratchFolder } from "../support/scratch.js";

test("files join across jitter and a shared block, but not across a lost block", async () => {
  const root = scratchFolder();
  // Late, early, sharing a block, and after a lost one.
  const stamps = [0, 2.017, 4.001, 5.022, 8.004].map((first) => [first, first + 1]);
  for (const [n, pair] of stamps.entries()) {
    writeHdf5(join(root, `${n}.h5`), febusA1(250, {}, undefined, pair));
  }
  await updateArchive(root, { workers: 1 });
  const index = await openIndex(root);
  const all = index.select();
  const milliseconds = (rows: { length?: unknown }[]) =>
    rows.map(({ length }) => Math.round(Number(length) / 1e6));
  expect(milliseconds(await all.gaps())).toEqual([982]);
  expect(milliseconds(await all.gaps({ by: ["zone"] }))).toEqual([982]);
  expect(milliseconds(await index.sql("FROM gaps"))).toEqual([982]);
  expect(milliseconds(await all.overlaps())).toEqual([979]);
  const lengths = [];
  for await (const { samples } of all.chunk({})) lengths.push(samples);
  expect(lengths).toEqual([7 * 250, 2 * 250]);
});

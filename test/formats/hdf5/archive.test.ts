import { join } from "node:path";
import { expect, test } from "vitest";
import { openIndex, updateArchive } from "../../../src/index.js";
import { prodmlWithTimes } from "../../fixtures/hdf5/prodml.js";
import { ramp, writeHdf5 } from "../../fixtures/hdf5/tree.js";
import { collect } from "../../support/records.js";
import { scratchFolder } from "../../support/scratch.js";
import { into2024 } from "./scan.js";

test("a gap inside a file shows in the index, and a stale header parts no stream", async () => {
  const root = scratchFolder();
  const lostSecond = ramp(0, 0.01, 100).map((time, row) => (row < 50 ? time : time + 1));
  writeHdf5(join(root, "a.h5"), prodmlWithTimes(lostSecond));
  writeHdf5(join(root, "b.h5"), prodmlWithTimes(ramp(2, 0.01, 100), { "@NumberOfLoci": 512n }));
  await updateArchive(root);
  await using index = await openIndex(root);
  const all = index.select();

  expect(await all.gaps()).toMatchObject([{ start: into2024("00.5"), end: into2024("01.5") }]);
  expect(await all.sessions()).toMatchObject([{ patches: 1 }, { patches: 2 }]);
  expect(await index.select("time=2024-01-01T00:00:00.6..2024-01-01T00:00:01.4").count()).toBe(0);
  expect(await index.select("header_conflicts=*NumberOfLoci*").count()).toBe(1);
  const [, second] = await collect(all.chunk({ size: "0.5s" }));
  expect(second!.members).toMatchObject([{ array_id: "Raw[0]", from: 50, to: 100 }]);
});

import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, test } from "vitest";
import { compactEvery } from "../../src/compaction/compact/every.js";
import { WriteRefused } from "../../src/store/store.js";
import { CLI, spoolhouse } from "../support/cli.js";
import { append, interfering, keysIn, newIndex, partFiles, patchesAt } from "./indexes.js";

async function twoParts() {
  const catalog = await newIndex();
  for (const first of [0, 100]) await append(catalog, patchesAt(first, 2));
  return { catalog, index: catalog.store.location };
}

const said = async (...args: string[]) => (await spoolhouse(args)).stdout;

test("remove, compact, vacuum and verify say what they do", async () => {
  const { catalog, index } = await twoParts();
  const old = await partFiles(catalog);
  expect((await spoolhouse(["remove", index])).status).toBe(2);
  expect(await spoolhouse(["remove", index, "source_path=das_000000.h5"])).toEqual({
    status: 0,
    stdout: "Removed 1 source (1 patch) as version 3.\n",
    stderr: expect.stringContaining("`update` will index again"),
  });
  expect(await said("compact", index, "--encoding", "time=0")).toBe(
    "Compacted 2 parts (4 rows, less 1 retracted row) into 1 as version 4.\n",
  );

  expect(await said("vacuum", index)).toMatch(/^Deleted 0 files/);
  expect(await said("vacuum", index, "--keep", "0", "--dry-run")).toContain(`${old.join("\n")}\n`);
  expect(await keysIn(catalog.store)).toContain(old[0]);
  expect(await said("vacuum", index, "--keep", "0")).toMatch(/^Deleted 3 files.* available is 4/);
  expect(await said("verify", index)).toBe("No damage in 6 commits and 1 part (3 rows).\n");

  const [only] = await partFiles(catalog);
  await catalog.store.delete([only!]);
  expect(await spoolhouse(["verify", index])).toMatchObject({
    status: 1,
    stdout: `${only} is missing\n`,
  });
});

test("compact --every keeps up with a writer, and stops cleanly on SIGTERM", async () => {
  const { catalog, index } = await twoParts();
  const child = spawn(process.execPath, [CLI, "compact", index, "--every", "50ms"]);
  const exit = once(child, "exit");
  try {
    expect(String(await once(child.stdout, "data"))).toMatch(/^Compacted 2 parts/);
    const again = once(child.stdout, "data");
    await append(catalog, patchesAt(0, 1));
    expect(String(await again)).toContain("less 1 retracted row");
  } finally {
    child.kill("SIGTERM");
  }
  expect(await exit).toEqual([0, null]);
});

test("regular compaction outlives a failure that passes, but not damage", async () => {
  const { catalog } = await twoParts();
  let writes = 0;
  const flaky = await interfering(catalog, () => {
    if (writes++ === 0) throw new WriteRefused("unavailable", "No space left on device.");
  });
  const stopper = new AbortController();
  const events: unknown[] = [];
  await compactEvery(flaky, {
    everyNs: 1_000_000n,
    signal: stopper.signal,
    onError: (error) => events.push(error.code),
    onResult(result) {
      events.push(result.partsRemoved);
      stopper.abort();
    },
  });
  expect(events).toEqual(["unavailable", 2]);

  await append(catalog, patchesAt(0, 1));
  await catalog.store.delete(await partFiles(catalog));
  const forever = compactEvery(catalog, {
    everyNs: 1_000_000n,
    signal: new AbortController().signal,
  });
  await expect(forever).rejects.toMatchObject({ code: "damaged" });
});

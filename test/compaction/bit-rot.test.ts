import { setTimeout } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { openIndex } from "../../src/index.js";
import { patches } from "../corrections/indexes.js";
import { scratchFolder } from "../support/scratch.js";
import { flipBit } from "./indexes.js";

const disk = vi.hoisted(() => ({ hasRotted: false }));

// No write could change a file's bytes and leave its ctime.
vi.mock("node:fs/promises", async (original) => {
  const fs = await original();
  const readFile = async (path, options) => {
    const bytes = await fs.readFile(path, options);
    return disk.hasRotted && String(path).endsWith(".parquet") ? flipBit(bytes) : bytes;
  };
  return { ...fs, readFile };
});

test("a part that rots under a running process is checked again after an hour", async () => {
  const index = await openIndex(scratchFolder(), { create: true });
  onTestFinished(() => index.close());
  await index.append(patches(3));
  // The check of a file that has only just been written is not kept.
  await setTimeout(100);
  expect(await index.select().toArray()).toHaveLength(3);

  disk.hasRotted = true;
  expect(await index.select().toArray()).toHaveLength(3);
  const now = performance.now.bind(performance);
  const clock = vi.spyOn(performance, "now").mockImplementation(() => now() + 3_600_000);
  onTestFinished(() => clock.mockRestore());
  await expect(index.select().toArray()).rejects.toThrow(/does not match its checksum/);
});

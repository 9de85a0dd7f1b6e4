import { expect, test } from "vitest";
import { writeSummary } from "../../src/catalog/checkpoints/log-summary.js";
import { summaryKey } from "../../src/catalog/layout.js";
import { keysIn, newIndex } from "../compaction/indexes.js";

test("a commit or a checkpoint of over 256 MiB is refused, and nothing is stored", async () => {
  const catalog = await newIndex();
  const before = await keysIn(catalog.store);
  const text = "x".repeat(256 * 2 ** 20 + 1);
  await expect(catalog.commit(() => ({ operation: "append", reason: text }))).rejects.toThrow(
    /A commit holds at most 256(\.0)? MiB/,
  );
  await expect(writeSummary(catalog.store, summaryKey("checkpoints", 0), text)).rejects.toThrow(
    /over the limit of 256(\.0)? MiB/,
  );
  expect(await keysIn(catalog.store)).toEqual(before);
});

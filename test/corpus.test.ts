import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { uploaded } from "./scan/upload.js";
import { spoolhouse } from "./support/cli.js";
import { onS3, scratchLocation } from "./support/stores.js";

const corpus = process.env.SPOOLHOUSE_CORPUS ?? "";

async function expectFullMatch(archive: string, name: string, patches: number): Promise<void> {
  const index = scratchLocation();
  const update = await spoolhouse(["update", archive, "--index", index, "--strict"]);
  expect(update).toMatchObject({ status: 0 });
  const { stdout: input } = await spoolhouse(["select", index, "--format", "jsonl"]);
  const comparer = join(corpus, "../tools/compare-scan.mjs");
  const expected = join(corpus, `expected/${name}.jsonl`);
  const { stdout } = spawnSync(process.execPath, [comparer, expected], { input, encoding: "utf8" });
  expect(stdout).toBe(`${patches} of ${patches} patches match, 0 unexpected\n`);
}

describe.runIf(corpus)("the corpus", () => {
  it.for([
    ["real", 38],
    ["mseed", 11],
    ["products", 65],
  ] as const)("matches in full: %s", ([name, patches]) =>
    expectFullMatch(join(corpus, name), name, patches),
  );

  it.runIf(onS3)("matches in full when it is scanned from S3", async () => {
    await expectFullMatch(await uploaded(join(corpus, "real")), "real", 38);
  });
});

import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { spoolhouse } from "../support/cli.js";
import { armPatches } from "../support/records.js";
import { scratchFolder } from "../support/scratch.js";
import { fileOf, float, recordsAt } from "./files.js";

test("takes a table from standard input, and leaves no copy of it", async () => {
  const [index, temporary] = [scratchFolder(), scratchFolder()];
  const options = { input: "path;gain\na.h5;1,234\n", env: { TMPDIR: temporary } };
  expect(await spoolhouse(["append", index, "-", "--decimal", ","], options)).toEqual({
    status: 0,
    stdout: "Wrote 1 patch and replaced 0. The index is at version 1.\n",
    stderr: "",
  });
  expect(await recordsAt(index)).toMatchObject([{ attrs: { gain: float(1.234) } }]);
  expect(readdirSync(temporary)).toEqual([]);
});

test("a bad record at the end refuses the whole batch", async () => {
  const index = scratchFolder();
  await spoolhouse(["append", index, "-"], { input: '{"source_path": "kept"}' });
  const good = armPatches(20_000).map(({ source_path }) => JSON.stringify({ source_path }));
  const input = [...good, '{"source_path": "z", "size_bytes": -1}'].join("\n");
  const { status, stderr } = await spoolhouse(["append", index, "-"], { input });
  expect(status).toBeGreaterThan(0);
  expect(stderr).toMatch(/^spoolhouse: standard input, line 20001: size_bytes: expected .*\n$/);
  expect(await recordsAt(index)).toMatchObject([{ source_path: "kept" }]);
});

test("a file that is refused from its start creates no index", async () => {
  const index = join(scratchFolder(), "index");
  const { stderr } = await spoolhouse(["append", index, fileOf("path;x\na;01/02/2024")]);
  expect(stderr).toContain("--date-order");
  expect(existsSync(index)).toBe(false);
});

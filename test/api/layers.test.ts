import { spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { scratchFolder } from "../support/scratch.js";

const inProject = (path: string) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

function checkFiles(script: string, files: Record<string, string>) {
  const src = scratchFolder();
  for (const [file, source] of Object.entries(files)) {
    mkdirSync(dirname(join(src, file)), { recursive: true });
    writeFileSync(join(src, file), source);
  }
  const path = inProject(`scripts/${script}.mjs`);
  return spawnSync(process.execPath, [path, src], { encoding: "utf8" });
}

const check = (file: string, source: string) => checkFiles("check-layers", { [file]: source });

test.each([
  ["catalog/a.ts", 'import { b } from "../sql/b.js";', "sql is not below catalog"],
  ["catalog/a.ts", 'await import("../sql/b.js");', "sql is not below catalog"],
  ["catalog/a.ts", "await import(`../sql/b.js`);", "sql is not below catalog"],
  ["api/a.ts", 'import type { B } from "../serve/b.js";', "serve is not below api"],
  ["engine/a.ts", 'export * from "../tables/b.js";', "tables is not below engine"],
  ["cli/commands/a.ts", 'await import("../../read/b.js");', "cli must go through api"],
  ["serve/a.ts", 'import "../catalog/b.js";', "serve must go through api"],
  ["utils/a.ts", "", "utils is in no layer"],
])("the layer check refuses %s with %s", (file, source, fault) => {
  expect(check(file, source)).toMatchObject({ status: 1, stderr: expect.stringContaining(fault) });
});

test("the layer check lets a command use the library and the model", () => {
  const source = 'import "../api/b.js"; import "../model/c.js"; await import("./d.js");';
  expect(check("cli/a.ts", source)).toMatchObject({ status: 0, stderr: "" });
});

test("the structure check refuses a cycle, even of types or of a late import", () => {
  const files = {
    "read/a.ts": 'import type { B } from "./more/b.js";',
    "read/more/b.ts": 'await import("../a.js");',
  };
  const { status, stderr } = checkFiles("check-structure", files);
  expect(status).toBe(1);
  expect(stderr).toContain("read/a.ts > read/more/b.ts > read/a.ts");
  expect(checkFiles("check-structure", { ...files, "read/more/b.ts": "" }).status).toBe(0);
});

test("the structure check refuses a crowded folder", () => {
  const files = Object.fromEntries(Array.from({ length: 23 }, (_, i) => [`read/${i}.ts`, ""]));
  expect(checkFiles("check-structure", files).stderr).toContain("src/read has 23 files");
});

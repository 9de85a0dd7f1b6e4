import { spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import * as spoolhouse from "../../src/index.js";
import { scratchFolder } from "../support/scratch.js";

const inProject = (path: string) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

function check(file: string, source: string) {
  const src = scratchFolder();
  mkdirSync(dirname(join(src, file)), { recursive: true });
  writeFileSync(join(src, file), source);
  const script = inProject("scripts/check-layers.mjs");
  return spawnSync(process.execPath, [script, src], { encoding: "utf8" });
}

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

test("all that the commands and the server call in api is public", async () => {
  const sources = ["src/cli", "src/serve"].flatMap((folder) =>
    readdirSync(inProject(folder), { recursive: true, encoding: "utf8" })
      .filter((file) => file.endsWith(".ts"))
      .map((file) => readFileSync(inProject(`${folder}/${file}`), "utf8")),
  );
  const imports =
    /import \{([^}]*)\} from "[./]+api\/|\{([^{}]*)\} = await import\("[./]+api\/|import\("[./]+api\/[^"]+"\)\)\.(\w+)/g;
  const used = [...sources.join("\n").matchAll(imports)]
    .flatMap(([, ...lists]) => lists.join("").split(","))
    .map((name) => name.trim())
    .filter((name) => name !== "" && !name.startsWith("type "));
  expect(used).toEqual(expect.arrayContaining(["openIndex", "saveFile", "readWindows"]));
  expect(used.filter((name) => !(name in spoolhouse))).toEqual([]);
});

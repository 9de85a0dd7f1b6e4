import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { writeDemoArchive } from "../../demo/archive.js";
import { scratchFolder } from "../support/scratch.js";
import { run } from "./tools.js";

/** A page's code blocks in one language, as one program. */
function codeIn(page: string, language: string): string {
  const text = readFileSync(new URL(`../../docs/${page}`, import.meta.url), "utf8");
  const blocks = [...text.matchAll(new RegExp(`^\`\`\`${language}\\n(.*?)^\`\`\``, "gms"))];
  expect(blocks).not.toEqual([]);
  return blocks.map(([, code]) => code).join("\n");
}

async function folderWithDemo(): Promise<string> {
  const cwd = scratchFolder();
  writeDemoArchive(join(cwd, "demo-archive"));
  await run("spoolhouse", ["update", "demo-archive"], { cwd });
  return cwd;
}

test("the Python page runs, and prints what its comments say", async () => {
  const code = codeIn("python.md", "python");
  const promised = Array.from(code.matchAll(/^print\(.*\) {2}# (.*)$/gm), ([, output]) => output);
  const output = await run("python", ["-c", code], { cwd: await folderWithDemo() });
  expect(output.trim().split("\n")).toEqual(promised);
});

test("the SQL page runs in the DuckDB shell and in pyspark", async () => {
  const cwd = await folderWithDemo();
  await run("bash", ["-ec", codeIn("sql.md", "sh")], { cwd });
  const input = codeIn("sql.md", "sql");
  const output = await run("duckdb", ["-bail", "-csv", "-init", "views.sql"], { cwd, input });
  expect(output).toContain(join(cwd, "demo-archive/raw/station=ARM2/"));
  expect(await run("python", ["-c", codeIn("sql.md", "python")], { cwd })).toMatch(/\| +134\|/);
}, 300_000);

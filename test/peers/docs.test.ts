import { join } from "node:path";
import { expect, test } from "vitest";
import { codeIn, folderWithDemo } from "./pages.js";
import { run } from "./tools.js";

test("the SQL page runs in the DuckDB shell and in pyspark", async () => {
  const cwd = await folderWithDemo();
  await run("bash", ["-ec", codeIn("sql.md", "sh")], { cwd });
  const input = codeIn("sql.md", "sql");
  const output = await run("duckdb", ["-bail", "-csv", "-init", "views.sql"], { cwd, input });
  expect(output).toContain(join(cwd, "demo-archive/raw/station=ARM2/"));
  expect(await run("python", ["-c", codeIn("sql.md", "python")], { cwd })).toMatch(/\| +134\|/);
}, 300_000);

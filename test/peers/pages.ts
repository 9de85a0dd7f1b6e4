import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { writeDemoArchive } from "../../demo/archive.js";
import { scratchFolder } from "../support/scratch.js";
import { run } from "./tools.js";

/** A page's code blocks in one language, as one program. */
export function codeIn(page: string, language: string): string {
  const text = readFileSync(new URL(`../../docs/${page}`, import.meta.url), "utf8");
  const blocks = [...text.matchAll(new RegExp(`^\`\`\`${language}\\n(.*?)^\`\`\``, "gms"))];
  expect(blocks).not.toEqual([]);
  return blocks.map(([, code]) => code).join("\n");
}

export async function folderWithDemo(): Promise<string> {
  const cwd = scratchFolder();
  writeDemoArchive(join(cwd, "demo-archive"));
  await run("spoolhouse", ["update", "demo-archive"], { cwd });
  return cwd;
}

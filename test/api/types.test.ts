/**
 * A program typed against a release must compile in every later one. At each release, copy
 * `public.d.ts` into `releases/`, where it then never changes.
 */
import { execFile } from "node:child_process";
import { readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { scratchFolder } from "../support/scratch.js";
import { publicDeclarations } from "./declarations.js";

const inProject = (path: string) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const RELEASES = inProject("test/api/releases");
const releaseTypes = (file: string) => readFileSync(join(RELEASES, file), "utf8");

/** TypeScript lets a method narrow its parameters unnoticed, but not a property that is a function. */
const withStrictMethods = (declarations: string) =>
  // `also` takes a selection of today's library, and so would ask the release for today's methods.
  declarations.replace(
    /^ {2}(?!also|constructor)(\w+)(\([\s\S]*?\)): (?=[^\n]*[;{]$)/gm,
    "  $1: $2 => ",
  );

/** What `tsc` says of a program that uses today's library as if it were that release. */
async function complaints(declarations: string): Promise<string> {
  const folder = scratchFolder();
  symlinkSync(inProject("node_modules"), join(folder, "node_modules"));
  const names = /^export \{([^}]*)\}/m.exec(declarations)![1]!.match(/\w+/g)!;
  const values = names.filter((name) =>
    new RegExp(`^declare (function|const) ${name}\\b`, "m").test(declarations),
  );
  const types = names.filter((name) => !values.includes(name));
  const library = JSON.stringify(inProject("dist/index.js"));
  const program = [
    `import * as today from ${library};`,
    `import type * as release from "./release.mjs";`,
    // An option that was dropped would leave the types assignable, but refuse a literal that has it.
    ...types.map((name) => `null! as keyof release.${name} satisfies keyof today.${name};`),
    ...values.map((name) => `today.${name} satisfies typeof release.${name};`),
    "today.SpoolhouseError satisfies typeof release.SpoolhouseError;",
  ];
  writeFileSync(join(folder, "release.d.mts"), withStrictMethods(declarations));
  writeFileSync(join(folder, "program.mts"), program.join("\n"));
  const flags = "--noEmit --strict --skipLibCheck --module nodenext --target esnext --types node";
  const tsc = inProject("node_modules/.bin/tsc");
  const { stdout } = await promisify(execFile)(tsc, ["program.mts", ...flags.split(" ")], {
    cwd: folder,
  }).catch((failure) => ({ stdout: failure.stdout || failure.message }));
  return stdout;
}

test("the public types are as pinned", async () => {
  await expect(await publicDeclarations(inProject("dist"))).toMatchFileSnapshot("public.d.ts");
});

test.each(readdirSync(RELEASES))("a program typed against %s compiles", async (file) => {
  expect(await complaints(releaseTypes(file))).toBe("");
});

test.each([
  ["a lost method", "count(): Promise<number>;", "tally(): Promise<number>;", "tally"],
  ["a narrowed parameter", "limit(patches: number)", "limit(patches: number | string)", "patches"],
  ["a changed field", "failed_sources: number;", "failed_sources: bigint;", "failed_sources"],
  ["a lost option", "keep?: Duration", "spare?: Duration", "spare"],
  ["a lost type", "export {", "type Gone = 1;\nexport {\n  Gone,", "Gone"],
])("%s would be noticed", async (_, kept, promised, named) => {
  const declarations = releaseTypes("dc1562b.d.ts").replace(kept, promised);
  expect(await complaints(declarations)).toContain(named);
});

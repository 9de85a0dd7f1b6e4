/**
 * Takes each protocol rule out of a scratch copy of the source, and expects the simulation to fail.
 * `npx tsx test/simulation/run-mutations.ts [WORDS OF A RULE]`
 */
import { spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { MUTATIONS, type Mutation } from "./mutations.js";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const SCHEDULES = "2000";

/** How the tests noticed the mutation, or undefined if they did not. */
function failureOf(copy: string, { edits, test = "test/simulation" }: Mutation) {
  for (const name of ["src", "test", "package.json", "tsconfig.json", "vitest.config.ts"]) {
    cpSync(join(ROOT, name), join(copy, name), { recursive: true });
  }
  for (const name of ["node_modules", "dist"]) symlinkSync(join(ROOT, name), join(copy, name));
  for (const [file, from, to] of edits) {
    const source = readFileSync(join(copy, file), "utf8");
    if (source.split(from).length !== 2) throw new Error(`${file} must hold this once: ${from}`);
    writeFileSync(join(copy, file), source.replace(from, to));
  }
  const { status, stderr } = spawnSync("npx", ["vitest", "run", "--bail=1", test], {
    cwd: copy,
    env: { ...process.env, NO_COLOR: "1", SPOOLHOUSE_SCHEDULES: SCHEDULES },
    encoding: "utf8",
  });
  if (status === 0) return undefined;
  const [, cause] = /(?:AssertionError|SpoolhouseError)[^:\n]*: (.*)/.exec(stderr) ?? [];
  if (!cause) throw new Error(`The mutated source does not run:\n${stderr}`);
  const schedule = /Property failed after (\d+)/.exec(stderr)?.[1];
  return `${schedule ? `schedule ${schedule}` : test}: ${cause.slice(0, 120)}`;
}

const wanted = process.argv.slice(2).join(" ");
for (const mutation of MUTATIONS.filter(({ rule }) => rule.includes(wanted))) {
  const copy = mkdtempSync(join(tmpdir(), "spoolhouse-mutant-"));
  try {
    const failure = failureOf(copy, mutation);
    console.log(`${mutation.rule}\n  ${failure ? `caught by ${failure}` : "NOT CAUGHT"}`);
    if (!failure) process.exitCode = 1;
  } finally {
    rmSync(copy, { recursive: true });
  }
}

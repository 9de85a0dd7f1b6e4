/**
 * Takes each protocol rule out of a scratch copy of the source, and expects the simulation to fail.
 * `npm run test:mutations -- [WORDS OF A RULE]`
 */
import { spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { MUTATIONS, type Mutation, mutate } from "./mutations.js";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const SCHEDULES = process.env.SPOOLHOUSE_SCHEDULES ?? "2000";

/** How the tests noticed the mutation, or undefined if they did not. */
function failureOf(copy: string, mutation: Mutation) {
  const { test, mix } = mutation;
  for (const name of ["src", "test", "package.json", "tsconfig.json", "vitest.config.ts"]) {
    cpSync(join(ROOT, name), join(copy, name), { recursive: true });
  }
  for (const name of ["node_modules", "dist"]) symlinkSync(join(ROOT, name), join(copy, name));
  const read = (file: string) => readFileSync(join(ROOT, file), "utf8");
  for (const [file, source] of mutate(mutation, read)) writeFileSync(join(copy, file), source);
  const command = test
    ? ["vitest", "run", "--bail=1", "--project", "core", test]
    : [
        "tsx",
        "test/simulation/run-schedules.ts",
        SCHEDULES,
        "--seed=1",
        "--jobs=1",
        "--failures=1",
      ];
  const { status, stderr } = spawnSync("npx", [...command, ...(mix ? [`--mix=${mix}`] : [])], {
    cwd: copy,
    env: { ...process.env, NO_COLOR: "1" },
    encoding: "utf8",
  });
  if (status === 0) return undefined;
  const [, cause] = /(?:AssertionError|SpoolhouseError)[^:\n]*: (.*)/.exec(stderr) ?? [];
  if (!cause) throw new Error(`The mutated source does not run:\n${stderr}`);
  const seed = /Seed (\d+) failed/.exec(stderr)?.[1];
  return `${seed ? `schedule ${seed}` : test}: ${cause.slice(0, 120)}`;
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

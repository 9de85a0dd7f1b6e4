// Runs the simulation and the property tests, or the test files given, on a seed never used before.
import { spawnSync } from "node:child_process";
import { randomInt } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";

const seed = process.env.SPOOLHOUSE_SEED ?? String(randomInt(2 ** 31));
const given = process.argv.slice(2);
const seeded = readdirSync("test", { recursive: true })
  .map((name) => `test/${name}`)
  .filter(
    (file) => file.endsWith(".test.ts") && readFileSync(file, "utf8").includes('"fast-check"'),
  );

const repeat = `To repeat this run, set SPOOLHOUSE_SEED=${seed}.`;
console.log(repeat);
const vitest = ["node_modules/vitest/vitest.mjs", "run", "--project", "core"];
const { status } = spawnSync(
  process.execPath,
  [...vitest, ...(given.length > 0 ? given : seeded)],
  {
    stdio: "inherit",
    env: { ...process.env, SPOOLHOUSE_SEED: seed },
  },
);
if (status !== 0) console.log(repeat);
process.exitCode = status ?? 1;

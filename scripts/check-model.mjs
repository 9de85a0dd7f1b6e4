// Checks spec/protocol.pml with Spin: every scenario is sound, and without any one rule one is not.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const MODEL = fileURLToPath(new URL("../spec/protocol.pml", import.meta.url));
const [, scenarioText, ruleText] = /Scenarios:(.*?)Rules,(.*?)\nbyte /s.exec(
  readFileSync(MODEL, "utf8"),
);
const definitionsIn = (text) => [...text.matchAll(/#define (\w+) (\d+) +\/\* (.*) \*\//g)];
const scenarios = new Map(definitionsIn(scenarioText).map(([, name, ...rest]) => [name, rest]));

const folder = mkdtempSync(join(tmpdir(), "spoolhouse-model-"));
process.on("exit", () => rmSync(folder, { recursive: true }));

function run(command, args, env = {}) {
  try {
    return execFileSync(command, args, {
      cwd: folder,
      encoding: "utf8",
      env: { ...process.env, ...env },
    });
  } catch (error) {
    if (error.code !== "ENOENT") throw error;
    console.error(`This needs ${command}. On Debian: apt-get install spin gcc`);
    process.exit(1);
  }
}

function search(scenario, without) {
  const output = run("./pan", ["-n", "-w22"], { SCENARIO: scenario, WITHOUT: without });
  const fault = /^pan:\d+: (.*) \(at depth/m.exec(output)?.[1];
  const isComplete = /errors: 0/.test(output) && !/not completed|depth too small/.test(output);
  if (!fault && !isComplete) throw new Error(`The search did not finish:\n${output}`);
  return { fault, states: Number(/(\S+) states, stored/.exec(output)[1]).toLocaleString("en-US") };
}

run("spin", ["-a", MODEL]);
run("gcc", ["-O1", "-w", "-DSAFETY", "-DNOFAIR", "-o", "pan", "pan.c"]);

for (const [number, cast] of scenarios.values()) {
  const { fault, states } = search(number, "0");
  console.log(`${fault ? `FAULT, ${fault}` : `Sound in all ${states} states`}: ${cast}`);
  if (fault) process.exitCode = 1;
}
for (const [, , number, comment] of definitionsIn(ruleText)) {
  const [scenario, rule] = comment.split(": ");
  const { fault } = search(scenarios.get(scenario)[0], number);
  const isCaught = fault?.startsWith("assertion violated") && !fault.includes("array index");
  console.log(`Without "${rule}": ${isCaught ? fault : `NO FAULT FOUND ${fault ?? ""}`}`);
  if (!isCaught) process.exitCode = 1;
}

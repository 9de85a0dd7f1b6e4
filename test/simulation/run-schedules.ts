/** The long simulation: `npm run test:simulation -- 100000`. Each schedule follows from a seed of its own. */
import { type ChildProcess, fork } from "node:child_process";
import { randomInt } from "node:crypto";
import { once } from "node:events";
import { availableParallelism } from "node:os";
import { fileURLToPath } from "node:url";
import { inspect } from "node:util";
import { Command } from "commander";
import fc from "fast-check";
import { type MixName, schedulesIn } from "./schedule.js";

type Report = { outcomes: string[] } | { failure: string };

const command = new Command("test:simulation")
  .argument("<schedules>", "how many to run", Number)
  .option("--seed <n>", "of the first; by default a fresh one", Number, randomInt(2 ** 31))
  .option("--minutes <n>", "stop after this long", Number, Number.POSITIVE_INFINITY)
  .option("--jobs <n>", "processes", Number, availableParallelism())
  .option("--failures <n>", "stop after this many", Number, 10)
  .option("--mix <name>", "one of the mixes in schedule.ts; by default all")
  .parse();
const options = command.opts<{
  seed: number;
  minutes: number;
  jobs: number;
  failures: number;
  mix?: MixName;
}>();

async function work(): Promise<void> {
  const { outcomesOf } = await import("./simulate.js");
  const schedules = schedulesIn(options.mix);
  process.on("message", async (seed: number) => {
    const [schedule] = fc.sample(fc.noBias(schedules), { seed, numRuns: 1 });
    const report: Report = await outcomesOf(schedule!).then(
      (outcomes) => ({ outcomes }),
      (error) => ({ failure: `${inspect(error)}\n${JSON.stringify(schedule)}` }),
    );
    process.send!(report);
  });
  process.send!({ outcomes: [] });
}

async function reportOf(worker: ChildProcess): Promise<Report> {
  const settled = new AbortController();
  const [report] = await Promise.race([
    once(worker, "message", settled),
    once(worker, "exit", settled).then(() => [{ failure: "Its process ended." }]),
  ]).finally(() => settled.abort());
  return report;
}

async function lead(count: number): Promise<void> {
  const { seed, minutes, jobs, failures, mix } = options;
  const totals = new Map<string, number>();
  let [started, passed, failed] = [0, 0, 0];
  const seconds = () => Math.round(performance.now() / 1000);
  const isOver = () => started >= count || seconds() >= minutes * 60 || failed >= failures;

  async function keepBusy(): Promise<void> {
    const worker = fork(fileURLToPath(import.meta.url), process.argv.slice(2));
    if ("failure" in (await reportOf(worker))) throw new Error("A process did not start.");
    while (!isOver()) {
      const own = seed + started++;
      worker.send(own);
      const report = await reportOf(worker);
      if ("failure" in report) {
        const again = `npm run test:simulation -- 1 --seed ${own}${mix ? ` --mix ${mix}` : ""}`;
        console.error(`Seed ${own} failed. To repeat it: ${again}\n${report.failure}`);
        process.exitCode = 1;
        failed++;
        // What a failed schedule left running must not disturb the next.
        worker.kill();
        return isOver() ? undefined : keepBusy();
      }
      for (const outcome of report.outcomes) totals.set(outcome, (totals.get(outcome) ?? 0) + 1);
      if (++passed % 500 === 0) console.error(`${passed} passed in ${seconds()} s`);
    }
    worker.kill();
  }

  await Promise.all(Array.from({ length: Math.min(jobs, count) }, keepBusy));
  console.table(Object.fromEntries([...totals].sort()));
  const operations = [...totals.values()].reduce((sum, each) => sum + each, 0);
  console.log(
    `${passed} of ${started} schedules passed, with ${operations} operations, in ${seconds()} s. ` +
      `Their seeds start at ${seed}.`,
  );
}

await (process.send ? work() : lead(command.processedArgs[0]));

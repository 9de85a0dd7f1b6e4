import { mkdtempSync, rmSync } from "node:fs";
import { cpus, tmpdir, totalmem } from "node:os";
import { join } from "node:path";
import { Command } from "commander";
import { Bench, type Suite } from "./bench.js";
import { resultRow, shortfall, tableHead } from "./report.js";
import { bulk } from "./suites/bulk.js";
import { billion, huge } from "./suites/centre.js";
import { commits } from "./suites/commits.js";
import { corrections } from "./suites/corrections.js";
import { decoding } from "./suites/decoding.js";
import { exporting } from "./suites/exports.js";
import { gaps } from "./suites/gaps.js";
import { load } from "./suites/load.js";
import { longAnswers } from "./suites/long-answers.js";
import { pictures } from "./suites/pictures.js";
import { places } from "./suites/places.js";
import { products } from "./suites/products.js";
import { fromPython } from "./suites/python.js";
import { queries } from "./suites/queries.js";
import { samples } from "./suites/samples.js";
import { scale } from "./suites/scale.js";
import { scanning } from "./suites/scanning.js";
import { shapes } from "./suites/shapes.js";
import { soak } from "./suites/soak.js";
import { starting } from "./suites/starting.js";
import { tables } from "./suites/tables.js";
import { writing } from "./suites/writing.js";
import { years } from "./suites/years.js";

const SUITES: Record<string, [title: string, suite: Suite]> = {
  scanning: ["Scanning", scanning],
  writing: ["Writing", writing],
  bulk: ["Whole tables", bulk],
  tables: ["Appending tables of other shapes", tables],
  starting: ["Starting", starting],
  queries: ["Queries", queries],
  python: ["From Python", fromPython],
  decoding: ["Decoding samples", decoding],
  samples: ["Samples, from Python", samples],
  exports: ["Exports", exporting],
  products: ["Derived products", products],
  places: ["Selecting by place", places],
  pictures: ["The overview and pictures", pictures],
  shapes: ["Other shapes of index", shapes],
  scale: ["At the larger size", scale],
  gaps: ["Gaps, at the largest size", gaps],
  billion: ["A billion patches, of which only the log is real", billion],
  huge: ["At the size of a data centre", huge],
  corrections: ["Corrections", corrections],
  commits: ["Commits", commits],
  years: ["Years of small commits", years],
  load: ["Serving 32 clients", load],
  answers: ["Serving long answers", longAnswers],
  soak: ["Memory at the end of a soak", (bench) => soak(bench, soakCommits)],
};

const thousands = (text: string): number => Math.ceil(Number(text) / 1000) * 1000;

const command = new Command("bench")
  .argument("[suites...]", `by default all of ${Object.keys(SUITES).join(", ")}`)
  .option("--patches <n>", "the size of the index", thousands, 1_000_000)
  .option("--large <n>", "also run the scale suite at this size, such as 13e6", thousands)
  .option("--huge <n>", "also run the huge suite at this size, such as 100e6", thousands)
  .option("--commits <n>", "also run the soak for so many commits, such as 10000", Number)
  .parse();
const { patches, large, huge: hugeTotal, commits: soakCommits } = command.opts();
const names = command.args.length > 0 ? command.args : Object.keys(SUITES);
for (const name of names) if (!SUITES[name]) command.error(`There is no suite called ${name}.`);

const unsized = [!large && "scale", !hugeTotal && "huge", !soakCommits && "soak"];
const folder = mkdtempSync(join(tmpdir(), "spoolhouse-bench-"));
const bench = new Bench(folder, patches, large, hugeTotal);

async function runSuite(title: string, suite: Suite): Promise<void> {
  console.log(tableHead(title));
  const missed: string[] = [];
  for await (const result of suite(bench)) {
    console.log(resultRow(result));
    const short = shortfall(result);
    if (short) missed.push(`- ${short}`);
  }
  if (missed.length > 0) console.log(`\nShort of target:\n${missed.join("\n")}`);
}

const machine = `${cpus().length} cores (${cpus()[0]?.model}), ${Math.round(totalmem() / 2 ** 30)} GiB`;
console.log(`${patches.toLocaleString("en-US")} patches; ${machine}; Node ${process.version}`);
try {
  for (const name of names.filter((name) => !unsized.includes(name))) {
    // One suite's failure should not waste the rest of a long run.
    await runSuite(...SUITES[name]!).catch((error) => {
      console.error(error);
      process.exitCode = 1;
    });
  }
} finally {
  rmSync(folder, { recursive: true, force: true });
}

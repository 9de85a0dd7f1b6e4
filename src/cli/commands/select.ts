import { type Command, Option } from "commander";
import { invalidInput } from "../../errors.js";
import type { TimeWindow } from "../../model/time-window.js";
import type { Resolved } from "../../read/query.js";
import type { Table } from "../../tables/table.js";
import { quoted } from "../../wording.js";
import { commaList, example, wholeNumber } from "../arguments.js";
import { chosenFormat, print, printTable } from "../output.js";
import {
  alsoOption,
  type ReadOptions,
  readingCommand,
  SELECTORS_HELP,
  withQuery,
} from "../reading.js";

interface SelectOptions extends ReadOptions {
  count?: boolean;
  columns?: string[];
  windows?: string;
  explain?: boolean;
}

/** The forms in which a selection can be printed. */
interface Answer {
  count(): Promise<number>;
  paths(): AsyncIterable<string[]>;
  json(): AsyncIterable<object[]>;
  table(columns: string[] | undefined): Promise<Table>;
}

async function patchAnswer(resolved: Resolved): Promise<Answer> {
  const { countPatches, selectJson } = await import("../../read/select.js");
  const { selectPaths } = await import("../../read/paths.js");
  return {
    count: () => countPatches(resolved),
    paths: () => selectPaths(resolved),
    json: () => selectJson(resolved),
    table: async (columns) =>
      (await import("../../read/patch-table.js")).patchTable(resolved, columns),
  };
}

async function windowAnswer(resolved: Resolved, windows: TimeWindow[]): Promise<Answer> {
  const { countWindowMatches, windowJson, windowPaths } = await import("../../read/windows.js");
  const { windowTable } = await import("../../read/patch-table.js");
  return {
    count: () => countWindowMatches(resolved, windows),
    paths: () => windowPaths(resolved, windows),
    json: () => windowJson(resolved, windows),
    table: (columns) => windowTable(resolved, windows, columns),
  };
}

async function* pathLines(groups: AsyncIterable<string[]>): AsyncIterable<string> {
  for await (const paths of groups) {
    const broken = paths.find((path) => /[\r\n]/.test(path));
    if (broken) {
      throw invalidInput(`The path ${quoted(broken)} is not one line. Use --format jsonl.`);
    }
    yield paths.map((path) => `${path}\n`).join("");
  }
}

async function printExplanation(resolved: Resolved, options: SelectOptions): Promise<void> {
  const { EXPLANATION_COLUMNS, explain } = await import("../../read/explain.js");
  const { printFacts } = await import("../facts.js");
  if (options.format === "paths") throw invalidInput("--explain gives no paths. Leave out one.");
  await printFacts(EXPLANATION_COLUMNS, await explain(resolved, options.columns), options);
}

async function printSelection(resolved: Resolved, options: SelectOptions): Promise<void> {
  const windows =
    options.windows === undefined
      ? undefined
      : await (await import("../../tables/read/windows.js")).readWindows(options.windows);
  if (options.explain) {
    const { narrowToWindows } = await import("../../read/windows.js");
    return printExplanation(windows ? narrowToWindows(resolved, windows) : resolved, options);
  }
  const answer = await (windows ? windowAnswer(resolved, windows) : patchAnswer(resolved));
  const format = chosenFormat(options);
  if (options.count) return print([`${await answer.count()}\n`], options);
  if (format === "paths") return print(pathLines(answer.paths()), options);
  if (format.startsWith("json") && !options.columns) {
    const { jsonArray, jsonLines } = await import("../../tables/write/json.js");
    return print((format === "json" ? jsonArray : jsonLines)(answer.json()), options);
  }
  const { briefColumns } = await import("../../read/patch-table.js");
  const columns = options.columns ?? (format === "table" ? briefColumns(resolved) : undefined);
  return printTable(await answer.table(columns), options);
}

export function addSelectCommand(program: Command): void {
  readingCommand(program, "select", ["paths"])
    .description("List the matching patches, in time order")
    .argument("[selectors...]", SELECTORS_HELP)
    .option("--count", "print only how many there are")
    .option("--columns <names>", "only these columns, such as source_path,time,shot", commaList)
    .option("--limit <n>", "only the first n", wholeNumber)
    .option("--windows <file>", "a CSV of start, end and id: a row for each window a patch serves")
    .option(
      "--max-samples <n>",
      "for each station, the finest product that covers the time window in n samples",
      wholeNumber,
    )
    .addOption(alsoOption())
    .addOption(new Option("--explain", "say how much of the index is read").conflicts("count"))
    .addHelpText(
      "after",
      example(
        "spoolhouse select archive 'station=ARM*' time=2024-01-01T00:03..2024-01-01T00:09",
        "spoolhouse select archive shot=3..7 --format paths",
        "spoolhouse select archive --windows events.csv -o matches.parquet",
      ),
    )
    .action((index: string, selectors: string[], options: SelectOptions) =>
      withQuery(index, selectors, options, async (query) => {
        const { resolveQuery } = await import("../../sessions/pin-query.js");
        await printSelection(await resolveQuery(query), options);
      }),
    );
}

import type { Command } from "commander";
import { invalidInput } from "../../errors.js";
import type { Resolved } from "../../read/query.js";
import { quoted } from "../../wording.js";
import { commaList, example, wholeNumber } from "../arguments.js";
import { chosenFormat, print, printTable } from "../output.js";
import { type ReadOptions, readingCommand, SELECTORS_HELP, withQuery } from "../reading.js";

interface SelectOptions extends ReadOptions {
  count?: boolean;
  columns?: string[];
}

async function* pathLines(resolved: Resolved): AsyncIterable<string> {
  const { selectPaths } = await import("../../read/paths.js");
  for await (const paths of selectPaths(resolved)) {
    const broken = paths.find((path) => /[\r\n]/.test(path));
    if (broken)
      throw invalidInput(`The path ${quoted(broken)} is not one line. Use --format jsonl.`);
    yield `${paths.join("\n")}\n`;
  }
}

async function printSelection(resolved: Resolved, options: SelectOptions): Promise<void> {
  const format = chosenFormat(options);
  const { countPatches, selectJson } = await import("../../read/select.js");
  if (options.count) return print([`${await countPatches(resolved)}\n`], options);
  if (format === "paths") return print(pathLines(resolved), options);
  if (format.startsWith("json") && !options.columns) {
    const { jsonArray, jsonLines } = await import("../../tables/write/json.js");
    return print((format === "json" ? jsonArray : jsonLines)(selectJson(resolved)), options);
  }
  const { briefColumns, patchTable } = await import("../../read/patch-table.js");
  const columns = options.columns ?? (format === "table" ? briefColumns(resolved) : undefined);
  return printTable(patchTable(resolved, columns), options);
}

export function addSelectCommand(program: Command): void {
  readingCommand(program, "select", ["paths"])
    .description("List the matching patches, in time order")
    .argument("[selectors...]", SELECTORS_HELP)
    .option("--count", "print only how many there are")
    .option("--columns <names>", "only these columns, such as source_path,time,shot", commaList)
    .option("--limit <n>", "only the first n", wholeNumber)
    .addHelpText(
      "after",
      example(
        "spoolhouse select archive 'station=ARM*' time=2024-01-01T00:03..2024-01-01T00:09",
        "spoolhouse select archive shot=3..7 --format paths",
      ),
    )
    .action((index: string, selectors: string[], options: SelectOptions) =>
      withQuery(index, selectors, options, async (query) => {
        const { resolveQuery } = await import("../../read/query.js");
        await printSelection(await resolveQuery(query), options);
      }),
    );
}

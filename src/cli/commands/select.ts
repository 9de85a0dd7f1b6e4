import { type Command, Option } from "commander";
import type { Selection } from "../../api/selection.js";
import { invalidInput } from "../../errors.js";
import { counted, quoted } from "../../wording.js";
import { commaList, example, wholeNumber } from "../arguments.js";
import { print, printTable, warn } from "../output.js";
import {
  alsoOption,
  type ReadOptions,
  readingCommand,
  SELECTORS_HELP,
  withSelection,
} from "../reading.js";
import { type WindowFlags, windowsCommand, windowsOf } from "../windows.js";

interface SelectOptions extends ReadOptions, WindowFlags {
  count?: boolean;
  columns?: string[];
  explain?: boolean;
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

const IDS_SHOWN = 10;

function onUnmatched(ids: readonly string[]): void {
  const shown = ids.slice(0, IDS_SHOWN).map(quoted).join(", ");
  warn(
    `No data in ${counted(ids.length, "window")}: ${shown}${ids.length > IDS_SHOWN ? ", …" : "."}`,
  );
}

async function printSelection(selection: Selection, options: SelectOptions): Promise<void> {
  const { columns } = options;
  const asked = { ...(await windowsOf(options)), columns, onUnmatched };
  const wantsPaths = options.format === "paths";
  if (options.explain) {
    if (wantsPaths) throw invalidInput("--explain gives no paths. Leave out one.");
    return printTable(selection.tables.explain(asked), options);
  }
  if (options.count) return print([`${await selection.count(asked)}\n`], options);
  if (wantsPaths) return print(pathLines(selection.pathBatches(asked)), options);
  return printTable(selection.tables.patches(asked), options);
}

export function addSelectCommand(program: Command): void {
  windowsCommand(
    readingCommand(program, "select", ["paths"]),
    "a row for each window that a patch serves",
  )
    .description("List the matching patches, in time order")
    .argument("[selectors...]", SELECTORS_HELP)
    .option("--count", "print only how many there are")
    .option("--columns <names>", "only these columns, such as source_path,time,shot", commaList)
    .option("--limit <n>", "only the first n", wholeNumber)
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
      withSelection(index, selectors, options, (selection) => printSelection(selection, options)),
    );
}

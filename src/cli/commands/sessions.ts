/** Commands that ask when streams were recording, and how to cut them up. */

import { extname } from "node:path";
import { type Command, InvalidArgumentError, Option } from "commander";
import { PERIODS } from "../../api/choices.js";
import type { ResultTable } from "../../api/result-table.js";
import type { Selection } from "../../api/selection.js";
import type {
  ChunkOptions,
  CoverageOptions,
  GapOptions,
  SessionOptions,
  StatusOptions,
} from "../../api/types.js";
import { counted } from "../../wording.js";
import { commaList, duration, example, wholeNumber } from "../arguments.js";
import { chosenFormat, print, printTable, warn } from "../output.js";
import {
  printsSelectionTable,
  type ReadOptions,
  readingCommand,
  SELECTORS_HELP,
  withSelection,
} from "../reading.js";
import { type WindowFlags, windowsCommand, windowsOf } from "../windows.js";

function steps(text: string): number {
  if (/^\d*\.?\d+$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Give a number of steps, such as 1.5. For a time, use --max-gap.");
}

/** `--by ''` names no attrs at all. */
const attrNames = (text: string, earlier?: string[]): string[] =>
  commaList(text, earlier).filter(Boolean);

const byOption = (): Option =>
  new Option("--by <attrs>", "tell streams apart by these attrs, not by the usual ones").argParser(
    attrNames,
  );

function streamCommand(command: Command): Command {
  return command
    .argument("[selectors...]", SELECTORS_HELP)
    .addOption(byOption())
    .option("--tolerance <steps>", "how far after the latest sample a patch joins (1.5)", steps)
    .option("--max-gap <length>", "join across gaps up to this long, such as 5s", duration);
}

const gapsTable = (
  { tables }: Selection,
  options: GapOptions & { overlaps?: boolean },
): ResultTable => (options.overlaps ? tables.overlaps(options) : tables.gaps(options));

function printCoverage(
  location: string,
  selectors: string[],
  options: CoverageOptions & ReadOptions,
): Promise<void> {
  const isSvgFile = extname(options.output ?? "").toLowerCase() === ".svg";
  const format = options.format ?? (isSvgFile ? "svg" : chosenFormat(options));
  const isDrawn = format === "svg" || (format === "table" && !options.per);
  return withSelection(location, selectors, options, async (selection) => {
    if (!isDrawn) return printTable(selection.tables.coverage(options), options);
    const drawing = await selection.drawCoverage({
      ...options,
      format: format === "svg" ? "svg" : "text",
      width: process.stdout.columns || undefined,
    });
    await print([drawing], options);
  });
}

async function printChunks(
  location: string,
  selectors: string[],
  options: ChunkOptions & WindowFlags & ReadOptions,
): Promise<void> {
  const asked = { ...options, ...(await windowsOf(options)) };
  await withSelection(location, selectors, options, ({ tables }) =>
    printTable(tables.chunk(asked), options),
  );
}

function printStatus(
  location: string,
  selectors: string[],
  options: StatusOptions & ReadOptions,
): Promise<void> {
  return withSelection(location, selectors, options, async (selection) => {
    const { statusTable } = await import("../../api/status.js");
    const rows = await selection.status(options);
    const stale = rows.filter((row) => row.stale).length;
    if (rows.length === 0 || stale > 0) process.exitCode = 1;
    await printTable(statusTable(rows), options);
    if (rows.length === 0) warn("No line of recording matches.");
    if (stale > 0)
      warn(`Silent for longer than --max-age: ${stale} of ${counted(rows.length, "line")}.`);
  });
}

const CLIP_HELP = "cut the rows to the time window, which is often quicker";

export function addSessionCommands(program: Command): void {
  streamCommand(readingCommand(program, "sessions"))
    .action(printsSelectionTable<SessionOptions>(({ tables }, options) => tables.sessions(options)))
    .description("List each stream's runs of unbroken recording")
    .option("--clip", CLIP_HELP)
    .addHelpText(
      "after",
      example(
        "spoolhouse sessions archive station=ARM1",
        "spoolhouse sessions archive session.length=1h.. --max-gap 5s",
      ),
    );

  streamCommand(readingCommand(program, "gaps"))
    .action(printsSelectionTable(gapsTable))
    .description("List each line's outages, and what changed across them")
    .option("--min <length>", "only those at least this long, such as 1m", duration)
    .option("--overlaps", "list overlaps and duplicates instead")
    .option("--clip", CLIP_HELP)
    .addHelpText("after", example("spoolhouse gaps archive time=2024-01-01..2024-02-01 --min 1m"));

  streamCommand(readingCommand(program, "coverage", ["svg"]))
    .action(printCoverage)
    .description("Show how much of the time each line was recording")
    .addOption(new Option("--per <period>", "a row for each period, in UTC").choices(PERIODS))
    .option("--bins <n>", "divide the window into n equal parts", wholeNumber)
    .addHelpText(
      "after",
      example(
        "spoolhouse coverage archive time=2024-01-01..2024-01-02",
        "spoolhouse coverage archive --per day --format csv",
        "spoolhouse coverage archive -o coverage.svg",
      ),
    );

  readingCommand(program, "status")
    .argument("[selectors...]", SELECTORS_HELP)
    .addOption(byOption())
    .option(
      "--max-age <length>",
      "exit with 1 if a line's last sample is older, such as 1m",
      duration,
    )
    .action(printStatus)
    .description("Give each line's last sample and its age")
    .addHelpText("after", example("spoolhouse status archive station=ARM* --max-age 1m"));

  windowsCommand(streamCommand(readingCommand(program, "chunk")), "a piece for each, and each line")
    .action(printChunks)
    .description("Plan pieces for processing: which samples of which files make each")
    .option("--size <size>", "such as 10m, 500ft or 2GB; with none, a piece is a session")
    .option("--dim <name>", "the dim to cut along", "time")
    .option("--overlap <size>", "how much each piece shares with the next")
    .option("--keep-partial", "keep the short piece at the end of a session")
    .addHelpText(
      "after",
      example(
        "spoolhouse chunk archive station=ARM1 --size 10m --overlap 30s --format jsonl",
        "spoolhouse chunk archive shot=3 --dim distance --size 100m",
        "spoolhouse chunk archive distance=100..900 --windows events.csv --before 5s --after 55s",
      ),
    );
}

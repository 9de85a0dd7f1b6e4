/** Commands that ask when streams were recording, and how to cut them up. */
import { extname } from "node:path";
import { type Command, InvalidArgumentError, Option } from "commander";
import type { Query } from "../../read/query.js";
import { PERIODS } from "../../sessions/bins.js";
import type { ChunkOptions } from "../../sessions/chunk.js";
import type { CoverageOptions } from "../../sessions/coverage.js";
import type { GapOptions } from "../../sessions/gaps.js";
import type { SessionOptions } from "../../sessions/sessions.js";
import type { Stream } from "../../sessions/streams.js";
import type * as Tables from "../../sessions/tables.js";
import { commaList, duration, example, wholeNumber } from "../arguments.js";
import { chosenFormat, print, printTable } from "../output.js";
import { type ReadOptions, readingCommand, SELECTORS_HELP, withQuery } from "../reading.js";

function steps(text: string): number {
  if (/^\d*\.?\d+$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Give a number of steps, such as 1.5. For a time, use --max-gap.");
}

/** `--by ''` names no attrs at all. */
const attrNames = (text: string, earlier?: string[]): string[] =>
  commaList(text, earlier).filter(Boolean);

function streamCommand<Options>(
  command: Command,
  work: (query: Query, options: Options & ReadOptions) => Promise<void>,
): Command {
  return command
    .argument("[selectors...]", SELECTORS_HELP)
    .option("--by <attrs>", "tell streams apart by these attrs, not by the usual ones", attrNames)
    .option("--tolerance <steps>", "how far after the latest sample a patch joins (1.5)", steps)
    .option("--max-gap <length>", "join across gaps up to this long, such as 5s", duration)
    .action((index: string, selectors: string[], options: Options & ReadOptions) =>
      withQuery(index, selectors, options, (query) => work(query, options)),
    );
}

async function printRows(
  columns: Extract<keyof typeof Tables, `${string}_COLUMNS`>,
  rows: Tables.StreamRow[] | AsyncIterable<Tables.StreamRow>,
  options: ReadOptions & { streams?: Stream[] },
): Promise<void> {
  const tables = await import("../../sessions/tables.js");
  const brief = chosenFormat(options) === "table";
  await printTable(
    tables.streamTable(tables[columns], rows, { streams: options.streams, brief }),
    options,
  );
}

async function printSessions(query: Query, options: SessionOptions & ReadOptions): Promise<void> {
  const { listSessions } = await import("../../sessions/sessions.js");
  await printRows("SESSION_COLUMNS", await listSessions(query, options), options);
}

async function printGaps(
  query: Query,
  options: GapOptions & ReadOptions & { overlaps?: boolean },
): Promise<void> {
  if (options.overlaps) {
    const { listOverlaps } = await import("../../sessions/overlaps.js");
    return printRows("OVERLAP_COLUMNS", await listOverlaps(query, options), options);
  }
  const { listGaps } = await import("../../sessions/gaps.js");
  await printRows("GAP_COLUMNS", await listGaps(query, options), options);
}

async function printCoverage(query: Query, options: CoverageOptions & ReadOptions): Promise<void> {
  const { coverageLanes, listCoverage } = await import("../../sessions/coverage.js");
  const lanesOf = (width: number) =>
    coverageLanes(query, options.per ? options : { ...options, bins: options.bins ?? width });
  const isSvgFile = extname(options.output ?? "").toLowerCase() === ".svg";
  const format = options.format ?? (isSvgFile ? "svg" : chosenFormat(options));
  if (format === "svg") {
    const { PLOT_WIDTH, timelineSvg } = await import("../../render/timeline-svg.js");
    return print([timelineSvg(await lanesOf(PLOT_WIDTH))], options);
  }
  if (format !== "table" || options.per) {
    return printRows("COVERAGE_COLUMNS", await listCoverage(query, options), options);
  }
  const { MARGIN, timelineText } = await import("../../render/timeline-text.js");
  const width = Math.max(1, (process.stdout.columns || 80) - MARGIN);
  await print(timelineText(await lanesOf(width)), options);
}

async function printChunks(query: Query, options: ChunkOptions & ReadOptions): Promise<void> {
  const { planChunks } = await import("../../sessions/chunk.js");
  const { streams, chunks } = await planChunks(query, options);
  await printRows("CHUNK_COLUMNS", chunks, { ...options, streams });
}

const CLIP_HELP = "read only the time window, which is quicker, and cut the rows to it";

export function addSessionCommands(program: Command): void {
  streamCommand(readingCommand(program, "sessions"), printSessions)
    .description("List each stream's runs of unbroken recording")
    .option("--clip", CLIP_HELP)
    .addHelpText(
      "after",
      example(
        "spoolhouse sessions archive station=ARM1",
        "spoolhouse sessions archive session.length=1h.. --max-gap 5s",
      ),
    );

  streamCommand(readingCommand(program, "gaps"), printGaps)
    .description("List the gaps between each stream's sessions")
    .option("--min <length>", "only those at least this long, such as 1m", duration)
    .option("--overlaps", "list overlaps and duplicates instead")
    .option("--clip", CLIP_HELP)
    .addHelpText("after", example("spoolhouse gaps archive time=2024-01-01..2024-02-01 --min 1m"));

  streamCommand(readingCommand(program, "coverage", ["svg"]), printCoverage)
    .description("Show how much of the time each stream was recording")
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

  streamCommand(readingCommand(program, "chunk"), printChunks)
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
      ),
    );
}

/** Commands that describe the index itself. */
import type { Command } from "commander";
import type { SnapshotParts } from "../../read/query.js";
import { tableOf } from "../../tables/table.js";
import { example, wholeNumber } from "../arguments.js";
import { printTable, withOutputOptions } from "../output.js";
import {
  INDEX_HELP,
  type ReadOptions,
  readingCommand,
  withCatalog,
  withQuery,
} from "../reading.js";

function onSnapshot<Options extends ReadOptions>(
  work: (filtered: SnapshotParts, options: Options) => Promise<void>,
): (index: string, options: Options) => Promise<void> {
  return (index, options) =>
    withQuery(index, [], options, async (query) => {
      const { resolveQuery } = await import("../../sessions/pin-query.js");
      await work((await resolveQuery(query)).perIndex[0]!, options);
    });
}

async function printInfo(filtered: SnapshotParts, options: ReadOptions): Promise<void> {
  const { INFO_COLUMNS, indexInfo } = await import("../../read/info.js");
  const { printFacts } = await import("../facts.js");
  const info = await indexInfo(filtered, options.includeInvalid);
  const encodings = Object.entries(info.encodings).flatMap(([type, versions]) =>
    versions.map((version) => `${type}=${version}`),
  );
  await printFacts(INFO_COLUMNS, info, options, { encodings: encodings.join(" ") || null });
}

export function addDescribeCommands(program: Command): void {
  readingCommand(program, "info")
    .description("Show the index's totals")
    .addHelpText("after", example("spoolhouse info archive --format json"))
    .action(onSnapshot(printInfo));

  readingCommand(program, "fields")
    .description("List the names that selectors can use, with their kinds, units and ranges")
    .addHelpText("after", example("spoolhouse fields archive"))
    .action(
      onSnapshot(async (filtered, options) => {
        const { FIELD_COLUMNS, listFields } = await import("../../read/fields.js");
        const fields = await listFields(filtered, options.includeInvalid);
        await printTable(tableOf(FIELD_COLUMNS, fields), options);
      }),
    );

  readingCommand(program, "failures")
    .description("List the files that could not be scanned, with the reasons")
    .option("--unknown", "also list the files of no known format")
    .addHelpText("after", example("spoolhouse failures archive"))
    .action(
      onSnapshot(async (filtered, options: ReadOptions & { unknown?: boolean }) => {
        const { FAILURE_COLUMNS, listFailures } = await import("../../read/failures.js");
        await printTable(
          tableOf(FAILURE_COLUMNS, listFailures(filtered, options.unknown)),
          options,
        );
      }),
    );

  withOutputOptions(program.command("log"))
    .description("List the commits, newest first")
    .argument("<index>", INDEX_HELP)
    .option("--as-of <when>", "start from this version, time or tag")
    .option("--limit <n>", "only the newest n", wholeNumber)
    .addHelpText("after", example("spoolhouse log archive --limit 10"))
    .action((index: string, options: ReadOptions) =>
      withCatalog(index, async (catalog) => {
        const { LOG_COLUMNS, listCommits } = await import("../../read/commits.js");
        await printTable(tableOf(LOG_COLUMNS, listCommits(catalog, options)), options);
      }),
    );
}

/** Commands that describe the index itself. */
import type { Command } from "commander";
import { example, wholeNumber } from "../arguments.js";
import { withOutputOptions } from "../output.js";
import { INDEX_HELP, printsIndexTable, readingCommand } from "../reading.js";

export function addDescribeCommands(program: Command): void {
  readingCommand(program, "info")
    .description("Show the index's totals")
    .addHelpText("after", example("spoolhouse info archive --format json"))
    .action(printsIndexTable((index, options) => index.tables.info(options)));

  readingCommand(program, "fields")
    .description("List the names that selectors can use, with their kinds, units and ranges")
    .addHelpText("after", example("spoolhouse fields archive"))
    .action(printsIndexTable((index, options) => index.tables.fields(options)));

  readingCommand(program, "failures")
    .description("List the files that could not be scanned, with the reasons")
    .option("--unknown", "also list the files of no known format")
    .addHelpText("after", example("spoolhouse failures archive"))
    .action(printsIndexTable((index, options) => index.tables.failures(options)));

  withOutputOptions(program.command("log"))
    .description("List the commits, newest first")
    .argument("<index>", INDEX_HELP)
    .option("--as-of <when>", "start from this version, time or tag")
    .option("--limit <n>", "only the newest n", wholeNumber)
    .addHelpText("after", example("spoolhouse log archive --limit 10"))
    .action(printsIndexTable((index, options) => index.tables.log(options)));
}

import type { Command } from "commander";
import type { StatsOptions } from "../../api/types.js";
import { commaList, example } from "../arguments.js";
import { alsoOption, printsSelectionTable, readingCommand, SELECTORS_HELP } from "../reading.js";

export function addStatsCommand(program: Command): void {
  readingCommand(program, "stats")
    .description("Count the matching patches, or sum up their values, by group")
    .argument("[selectors...]", SELECTORS_HELP)
    .option("--of <names>", "give count, sum, min, max and mean of these", commaList)
    .option("--by <names>", "group by these, as well as by set", commaList)
    .option("--bucket <length>", "group by hour, day, week, month, year or a length such as 10m")
    .option("--histogram <width>", "also count the values in bins of this width")
    .option("--across-sets", "do not group by set")
    .addOption(alsoOption())
    .addHelpText(
      "after",
      example("spoolhouse stats archive 'station=ARM*' --of size_bytes --by station --bucket day"),
    )
    .action(printsSelectionTable<StatsOptions>(({ tables }, options) => tables.stats(options)));
}

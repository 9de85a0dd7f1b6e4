import { Command } from "commander";
import { VERSION } from "../version.js";
import { addAccessOptions } from "./access.js";
import { addAppendCommand } from "./commands/append.js";
import { addArchiveCommands } from "./commands/archive.js";
import { addCorrectionCommands } from "./commands/corrections.js";
import { addDescribeCommands } from "./commands/describe.js";
import { addSelectCommand } from "./commands/select.js";
import { addServeCommand } from "./commands/serve.js";
import { addSessionCommands } from "./commands/sessions.js";
import { addSetCommands } from "./commands/sets.js";
import { addSqlCommand } from "./commands/sql.js";
import { addStatsCommand } from "./commands/stats.js";
import { addUpkeepCommands } from "./commands/upkeep.js";

const GROUPS: Record<string, ((program: Command) => void)[]> = {
  "Write:": [addArchiveCommands, addAppendCommand, addCorrectionCommands],
  "Ask:": [addSelectCommand, addSqlCommand, addSessionCommands, addStatsCommand, addServeCommand],
  "Describe:": [addDescribeCommands],
  "Provenance:": [addSetCommands],
  "Upkeep:": [addUpkeepCommands],
};

/** Commands import the library only when they run, so that each loads just what it needs. */
export function createProgram(): Command {
  const program = new Command("spoolhouse")
    .description("The index for archives of fibre-optic sensing (DAS) files.")
    .version(VERSION)
    .enablePositionalOptions()
    .exitOverride()
    .showHelpAfterError("(add --help for usage and an example)");
  for (const [heading, adders] of Object.entries(GROUPS)) {
    program.commandsGroup(heading);
    for (const add of adders) add(program);
  }
  addAccessOptions(program);
  return program;
}

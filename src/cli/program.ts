import { Command } from "commander";
import { VERSION } from "../version.js";
import { addArchiveCommands } from "./commands/archive.js";

/** Commands import the library only when they run, so that each loads just what it needs. */
export function createProgram(): Command {
  const program = new Command("spoolhouse")
    .description("The index for archives of fibre-optic sensing (DAS) files.")
    .version(VERSION)
    .exitOverride()
    .showHelpAfterError("(add --help for usage and an example)");
  addArchiveCommands(program);
  return program;
}

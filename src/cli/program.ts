import { Command } from "commander";
import { QUESTIONS } from "../api/questions/all.js";
import { HEADINGS, type Question } from "../api/questions/question.js";
import { VERSION } from "../version.js";
import { ARCHIVE_ACTIONS } from "./commands/archive.js";
import { GEOMETRY_ACTIONS } from "./commands/geometry.js";
import { PICTURE_ACTIONS } from "./commands/pictures.js";
import { PRODUCT_ACTIONS } from "./commands/products.js";
import { SELECT_ACTIONS } from "./commands/select.js";
import { addServeCommand } from "./commands/serve.js";
import { SESSION_ACTIONS } from "./commands/sessions.js";
import { SET_ACTIONS } from "./commands/sets.js";
import { SQL_ACTIONS } from "./commands/sql.js";
import { UPKEEP_ACTIONS } from "./commands/upkeep.js";
import { addCommand } from "./declared-command.js";

const ACTIONS = [
  ...ARCHIVE_ACTIONS,
  ...GEOMETRY_ACTIONS,
  ...SELECT_ACTIONS,
  ...SESSION_ACTIONS,
  ...SET_ACTIONS,
  ...PICTURE_ACTIONS,
  ...PRODUCT_ACTIONS,
  ...SQL_ACTIONS,
  ...UPKEEP_ACTIONS,
];

const firstWord = ({ name, command }: Question) => command?.parent?.name ?? command?.name ?? name;

/**
 * Commands import the library only when they run, so that each loads just what it needs. If `word`
 * names a command, the others are left out, since setting them up takes time.
 */
export function createProgram(word?: string): Command {
  const named = QUESTIONS.filter((question) => question.command && firstWord(question) === word);
  const questions = named.length > 0 ? named : QUESTIONS;
  const program = new Command("spoolhouse")
    .description("The index for archives of fibre-optic sensing (DAS) files.")
    .version(VERSION)
    .enablePositionalOptions()
    .exitOverride()
    .showHelpAfterError("(add --help for usage and an example)");
  for (const heading of HEADINGS) {
    program.commandsGroup(`${heading}:`);
    const listed = questions.filter(({ command }) => command?.heading === heading);
    listed.sort((a, b) => Number(!a.command!.leads) - Number(!b.command!.leads));
    for (const question of listed) addCommand(program, question, ACTIONS);
    if (heading === "Ask") addServeCommand(program);
  }
  return program;
}

/** Makes a command from a question's declaration. */
import { type Command, Option as Flag, InvalidArgumentError } from "commander";
import { TABLE_FORMATS } from "../api/choices.js";
import type { AccessOptions } from "../api/options.js";
import { INDEX, SNAPSHOT } from "../api/questions/common.js";
import { choice, text } from "../api/questions/options.js";
import {
  type CommandDeclaration,
  type Given,
  type Option,
  type Question,
  snakeCase,
} from "../api/questions/question.js";
import { messageOf } from "../errors.js";
import { type Actions, Invocation, type Narrowing, withIndex, withSelection } from "./action.js";

const SELECTORS_HELP = "such as station=ARM* time=2024-01-01..2024-01-02 shot=3..7";

/** Commander then names the option that is at fault. */
export const parser =
  <Value>(parse: (text: string, earlier: never) => Value) =>
  (text: string, earlier: unknown): Value => {
    try {
      return parse(text, earlier as never);
    } catch (error) {
      throw new InvalidArgumentError(messageOf(error));
    }
  };

export const examples = (lines: readonly string[]): string =>
  `\nExample${lines.length > 1 ? "s" : ""}:\n${lines.map((line) => `  spoolhouse ${line}`).join("\n")}`;

/** Every command takes these. Returns what they were given as. */
export function addAccessFlags(command: Command): () => AccessOptions {
  command
    .optionsGroup("On S3:")
    .option("--no-sign-request", "send no credentials, for a public bucket")
    .option("--requester-pays", "accept the charges of a requester-pays bucket");
  return () => ({
    anonymous: !command.opts().signRequest,
    requesterPays: command.opts().requesterPays,
  });
}

function flagOf(name: string, option: Option): Flag {
  const long = `--${option.flag || snakeCase(name).replaceAll("_", "-")}`;
  const spelling = [name === "output" && "-o,", long, option.placeholder].filter(Boolean);
  const flag = new Flag(spelling.join(" "), option.help).makeOptionMandatory(!!option.required);
  if (option.choices) flag.choices(option.choices);
  if (option.parse) flag.argParser(parser(option.parse));
  return flag.default(option.default);
}

function optionsOf({ on, options, result }: Question, command: CommandDeclaration) {
  const isTable = "columns" in result;
  const formats = [...TABLE_FORMATS, ...(command.formats ?? [])];
  const all: Record<string, Option> = {
    ...options,
    ...command.options,
    ...(isTable && on === "selection" && SNAPSHOT),
    ...(isTable && {
      format: choice(formats, "<format>", "by default from -o's extension, else table"),
      output: text("<file>", "write to this file"),
    }),
  };
  return Object.entries(all).filter(([, { flag }]) => flag !== false);
}

function argumentsOf(question: Question, command: CommandDeclaration): [string, Option][] {
  // A command that changes the index must be told which patches it is to change.
  const selectors = "columns" in question.result ? "[selectors...]" : "<selectors...>";
  return Object.entries<Option | undefined>({
    ...(typeof question.on === "string" && { indexLocation: INDEX }),
    ...(question.on === "selection" && { selectors: text(selectors, SELECTORS_HELP) }),
  })
    .toSpliced(1, 0, ...Object.entries(question.arguments ?? {}))
    .map(([name, argument]) => [name, command.arguments?.[name] ?? argument!]);
}

async function run(question: Question, given: Given, actions: Actions): Promise<void> {
  question.check?.(given as never);
  const action = actions.find(([other]) => other === question)?.[1];
  const act = (target?: object): Promise<void> => {
    const invocation = new Invocation(question, target, given);
    return action ? action(invocation as never) : invocation.answer();
  };
  if (typeof question.on === "function") return act();
  const create = question.command?.creates?.(given as never);
  await withIndex(given.indexLocation as string, { ...given, create }, (index) =>
    question.on === "index" ? act(index) : withSelection(index, given as unknown as Narrowing, act),
  );
}

function parentOf(program: Command, { parent }: CommandDeclaration): Command {
  if (!parent) return program;
  return (
    program.commands.find((command) => command.name() === parent.name) ??
    program
      .command(parent.name)
      .description(parent.help)
      .addHelpText("after", examples([parent.example]))
  );
}

export function addCommand(program: Command, question: Question, actions: Actions): void {
  const declared = question.command!;
  const command = parentOf(program, declared)
    .command(declared.name ?? question.name)
    .description(question.help)
    .addHelpText("after", examples(declared.examples));
  const named = argumentsOf(question, declared);
  for (const [, { placeholder, help, parse }] of named) {
    if (parse) command.argument(placeholder!, help, parser(parse));
    else command.argument(placeholder!, help);
  }
  const flags = new Map(
    optionsOf(question, declared).map(([name, option]) => [name, flagOf(name, option)]),
  );
  for (const [one, other] of declared.conflicts ?? []) {
    flags.get(one)!.conflicts(flags.get(other)!.attributeName());
  }
  for (const flag of flags.values()) command.addOption(flag);
  const access = addAccessFlags(command);
  command.action(() => {
    const given: Given = { ...access() };
    for (const [name, flag] of flags) given[name] = command.getOptionValue(flag.attributeName());
    for (const [place, [name]] of named.entries()) given[name] = command.processedArgs[place];
    return run(question, given, actions);
  });
}

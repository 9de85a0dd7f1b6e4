/** The reference pages of the commands and of Python. */
import type { Command } from "commander";
import { QUESTIONS } from "../../src/api/questions/all.js";
import type { Question } from "../../src/api/questions/question.js";
import { createProgram } from "../../src/cli/program.js";
import { type Documented, documented, documentedClass } from "./docstrings.js";
import { type Field, fieldsOf, typedDicts } from "./interfaces.js";
import { METHODS, type Method, parametersOf, returnOf } from "./python.js";

const MADE = "<!-- Made by `npm run generate` from src/api/questions. Do not edit. -->";

const code = (text: string): string => `\`${text}\``;

function table(heads: string[], rows: string[][]): string[] {
  const line = (cells: string[]) =>
    `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
  if (rows.length === 0) return [];
  return [line(heads), `|${"---|".repeat(heads.length)}`, ...rows.map(line), ""];
}

const fieldTable = (head: string, fields: Field[]): string[] =>
  table(
    [head, "Type", "Meaning"],
    fields.map(({ name, type, isOptional, comment }) => [
      code(name),
      code(type) + (isOptional ? ", if present" : ""),
      comment,
    ]),
  );

const PREFIXES: Record<string, string> = { index: "index", selection: "selection" };

const titleOf = ({ question: { on }, name }: Method): string =>
  `${PREFIXES[on as string] ?? "sh"}.${name}`;

const anchor = (title: string): string => `#${title.toLowerCase().replaceAll(".", "")}`;

function methodSection(question: Question): string[] {
  const [first, ...others] = METHODS.filter((method) => method.question === question);
  if (!first) return [];
  const { help, details, result } = question;
  const parameters = parametersOf(question);
  const positional = parameters.filter((one) => one.positional).map(({ name }) => name);
  const more = parameters.length > positional.length ? ["…"] : [];
  const usage = (method: Method): string => {
    const type = code(returnOf(method)[0].replace("results.", ""));
    const isLinked = result.shape !== "rows" && "type" in result;
    const returns = isLinked ? `[${type}](${anchor(result.type)})` : type;
    return `${code(`${method.name}(${[...positional, ...more].join(", ")})`)} returns ${returns}.`;
  };
  return [
    `### ${titleOf(first)}`,
    "",
    [`${help}.`, details, ...[first, ...others].map(usage)].filter(Boolean).join(" "),
    "",
    ...table(
      ["Parameter", "Type", "Meaning"],
      parameters.map(({ name, type, help }) => [
        code(name),
        code(type.replace(" | None", "")),
        help,
      ]),
    ),
    ...(result.shape === "rows" ? fieldTable("Column", fieldsOf(result)) : []),
    ...(result.shape === "rows" && result.more ? [result.more, ""] : []),
  ];
}

const sourceSections = (prefix: string, calls: Documented[]): string[] =>
  calls.flatMap(({ name, text }) => [`### ${prefix}${name}`, "", "```py", text, "```", ""]);

function pythonReference(): string[] {
  const sections = (isWanted: (on: Question["on"]) => boolean) =>
    QUESTIONS.filter(({ on }) => isWanted(on)).flatMap(methodSection);
  return [
    "# Python reference",
    "",
    MADE,
    "",
    "Every call, with its options and results. [Python](python.md) and the [cookbook](cookbook.md) show them in use.",
    "The TypeScript [library](library.md) takes the same options, in camel case.",
    "",
    ...table(
      ["Type", "Takes"],
      [
        ["`Location`", "A path or a URL"],
        ["`Duration`", 'Text such as `"5s"`, a number of seconds, or any timedelta'],
        ["`AsOf`", "A version, a time or a tag"],
        ["`Names`", "One name, or a list"],
        ["`Rows`", "A frame, an Arrow table, dicts, or the path of a file"],
      ],
    ),
    "## Functions",
    "",
    ...sourceSections("sh.", documented("_index.py", "functions")),
    ...sourceSections("sh.", documented("_spool/spool.py", "functions")),
    ...sections((on) => typeof on === "function"),
    "## Methods of an index",
    "",
    ...sourceSections("index.", documented("_index.py", "methods")),
    ...sections((on) => on === "index"),
    "## Methods of a selection",
    "",
    ...sourceSections("selection.", documented("_query.py", "methods")),
    ...sourceSections("selection.", documented("_selection.py", "methods")),
    ...sections((on) => on === "selection"),
    "## Shared options",
    "",
    ...sourceSections("", [
      documentedClass("_selection.py", "SessionRules"),
      documentedClass("_derive/options.py", "DeriveOptions"),
      documentedClass("_export/options.py", "ExportOptions"),
    ]),
    "## Results",
    "",
    "Each is a plain dict, but the reports of `derive` and `overview` have attributes, as in `report.made`. The types are in `spoolhouse.results`, so an editor can complete them.",
    "",
    ...[...typedDicts]
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .flatMap(([name, fields]) => [`### ${name}`, "", ...fieldTable("Key", fields)]),
  ];
}

function commandSections(command: Command, path: string[]): string[] {
  if (command.commands.length > 0) {
    return command.commands.flatMap((child) => commandSections(child, [...path, child.name()]));
  }
  const help = command.createHelp();
  const method = METHODS.find(({ question: { name, command } }) => {
    const words = command && [command.parent?.name, command.name ?? name].filter(Boolean);
    return words?.join(" ") === path.join(" ");
  });
  const link =
    method && `[${code(titleOf(method))}](python-reference.md${anchor(titleOf(method))})`;
  const options = command.options.filter(({ helpGroupHeading }) => helpGroupHeading !== "On S3:");
  return [
    `## ${path.join(" ")}`,
    "",
    code(help.commandUsage(command)),
    "",
    `${command.description()}.${link ? ` Its result has the fields of ${link}.` : ""}`,
    "",
    ...table(
      ["Argument or option", "Meaning"],
      [
        ...command.registeredArguments.map((one) => [code(one.name()), one.description]),
        ...options.map((one) => [code(one.flags), help.optionDescription(one)]),
      ],
    ),
  ];
}

const commandReference = (): string[] => [
  "# Command reference",
  "",
  MADE,
  "",
  "`spoolhouse COMMAND --help` prints the same, with examples. Every command also takes `--no-sign-request`",
  "and `--requester-pays`, for [S3](s3.md).",
  "",
  ...commandSections(createProgram(), []),
];

export const referenceFiles = (): Record<string, string> => ({
  "docs/python-reference.md": pythonReference().join("\n"),
  "docs/commands.md": commandReference().join("\n"),
});

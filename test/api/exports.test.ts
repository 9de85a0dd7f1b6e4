/** What a release exports, it exports for good: these lists may grow, and never shrink. */
import { expect, test } from "vitest";
import { createProgram } from "../../src/cli/program.js";
import * as spoolhouse from "../../src/index.js";
import { scratchFolder } from "../support/scratch.js";

const membersOf = (object) =>
  Object.getOwnPropertyNames(Object.getPrototypeOf(object))
    .filter((name) => name !== "constructor")
    .sort();

const lines = (items) => `${items.join("\n")}\n`;

test("the library's values and methods", async () => {
  const index = await spoolhouse.openIndex(scratchFolder(), { create: true });
  const values = Object.keys(spoolhouse).sort();
  await expect(
    lines([
      ...values,
      ...membersOf(index).map((name) => `Index.${name}`),
      ...membersOf(index.select()).map((name) => `Selection.${name}`),
    ]),
  ).toMatchFileSnapshot("library.txt");
});

const ON_EVERY_COMMAND = ["--no-sign-request", "--requester-pays"];

function ownFlags(command) {
  const flags = command.options.flatMap(({ short, long }) => (short ? [short, long] : long));
  expect(flags).toEqual(expect.arrayContaining(ON_EVERY_COMMAND));
  return flags.filter((flag) => !ON_EVERY_COMMAND.includes(flag));
}

test("the commands, their arguments and their options", async () => {
  const usages = (command, path) => [
    ...(command.commands.length > 0
      ? command.commands.flatMap((child) => usages(child, [...path, child.name()]))
      : [
          [
            ...path,
            ...command.registeredArguments.map(
              ({ required, variadic }) =>
                `${required ? "<argument>" : "[argument]"}${variadic ? "..." : ""}`,
            ),
            ...ownFlags(command),
          ].join(" "),
        ]),
  ];
  await expect(lines(usages(createProgram(), []).sort())).toMatchFileSnapshot("commands.txt");
});

import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { generatedFiles } from "../../scripts/generate/files.js";
import { QUESTIONS } from "../../src/api/questions/all.js";
import { askForTable } from "../../src/api/questions/ask.js";
import { wholeNumber } from "../../src/api/questions/options.js";
import { rows } from "../../src/api/questions/question.js";
import { armPatches, indexOf } from "../support/records.js";

const read = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");

test.each(Object.entries(generatedFiles()))("%s is current: npm run generate", (path, text) => {
  expect(read(path)).toBe(text);
});

/** Python has these under other names, or they serve only JavaScript and the web page. */
const NOT_IN_PYTHON = {
  index: "append close compactEvery totals select serve snapshot tables",
  selection:
    "arrowBatches availability inWindows page paths samples tables timeline toArray toArrow",
};

test("Python has every method of an index and of a selection", async () => {
  const index = await indexOf(armPatches(1));
  const python = readdirSync(new URL("../../python/src/spoolhouse", import.meta.url))
    .filter((file) => file.endsWith(".py"))
    .map((file) => read(`python/src/spoolhouse/${file}`))
    .join("\n");
  for (const [on, target] of Object.entries({ index, selection: index.select() })) {
    const missing = Object.getOwnPropertyNames(Object.getPrototypeOf(target)).filter(
      (name) =>
        name !== "constructor" &&
        !NOT_IN_PYTHON[on].split(" ").includes(name) &&
        !QUESTIONS.some((question) => question.on === on && question.name === name) &&
        !python.includes(`def ${name.replace(/[A-Z]/g, "_$&").toLowerCase()}(`),
    );
    expect(missing).toEqual([]);
  }
});

test("one declaration and one function make a table", async () => {
  const question = {
    on: "index",
    name: "squares",
    options: { upTo: wholeNumber("<n>", "the last root") },
    result: rows(undefined, { square: "int" }),
  };
  const squares = ({ upTo }) => Array.from({ length: upTo }, (_, i) => ({ square: (i + 1) ** 2 }));
  const table = await askForTable(question, { squares }, { upTo: 3 });
  expect((await table.toJson()).rows).toEqual([{ square: 1 }, { square: 4 }, { square: 9 }]);
});

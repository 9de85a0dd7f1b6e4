/** The Python at the foot of the page, run by the real package. */
import { expect, test } from "vitest";
import { Index } from "../../src/api/index.js";
import { indexOf, patch, served } from "../serve/server.js";
import { arm, observatoryIndex } from "./observatory.js";
import { button, command, count, open, printedByPython, shows } from "./page.js";

const catalog = await observatoryIndex();
await new Index(catalog).select("pump=P001").correct({ drop: ["pump"], reason: "No pump" });
const { url } = await served(catalog);

test("the Python that is shown gives the rows of each tab", async () => {
  const view = `select=station=${arm(2)}&start=2024-03-03&end=2024-03-14&max_gap=2h`;
  const page = await open(`${url}/?${view}&as_of=7&include_invalid=true`);
  await shows(count(page), "380 patches");
  await button(page, "Python").click();
  const lines: string[] = [];
  const keep = async (call: string) => {
    await shows(command(page), call);
    lines.push((await command(page).innerText()).replace(/sh\.open.*/, "print(len($&))"));
  };
  await keep(".to_pandas(");
  await page.getByLabel("Command").selectOption("gaps");
  await keep(".gaps(");
  for (const tab of ["Status", "Sets", "Corrections", "Failures"]) {
    await button(page, tab).click();
    await keep(`.${tab.toLowerCase()}(`);
  }
  const printed = await printedByPython(lines);
  expect(printed.split("\n").map(Number)).toEqual([380, 1, 1, 7, 1, 2]);
});

test("a workbook with U+FFFF in a cell is XML that a strict parser reads", async () => {
  const odd = await indexOf([patch("A", 0, 1, { attrs: { note: "a\uFFFFb" } })]);
  const page = await open((await served(odd)).url);
  const [file] = await Promise.all([page.waitForEvent("download"), button(page, "Excel").click()]);
  const texts = await printedByPython([
    "import zipfile, xml.etree.ElementTree as xml",
    `book = zipfile.ZipFile(${JSON.stringify(await file.path())})`,
    "for name in book.namelist(): print(*xml.fromstring(book.read(name)).itertext())",
  ]);
  expect(texts).toContain("a_xFFFF_b");
});

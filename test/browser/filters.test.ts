import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { indexOf, patch, served } from "../serve/server.js";
import { arm, observatoryIndex, PATCHES } from "./observatory.js";
import {
  alerts,
  button,
  chips,
  count,
  eventually,
  lanes,
  open,
  paths,
  shows,
  submit,
  texts,
} from "./page.js";

const { url } = await served(await observatoryIndex());

const choices = (page: Page) => page.locator(".values > label");

async function openField(page: Page, name: string): Promise<void> {
  await page.getByLabel("Find a field").fill(name);
  await page.locator("summary").click();
}

test("a mistyped selector keeps the view and the text, and a chip can be edited", async () => {
  const page = await open(url);
  await submit(page, "Selector", `staton=${arm(1)}`);
  await shows(page.getByLabel("Filters").getByRole("alert"), 'No patch has "staton"');
  expect(await page.getByLabel("Selector").inputValue()).toBe(`staton=${arm(1)}`);
  await shows(count(page), `${PATCHES.toLocaleString("en-US")} patches`);
  await texts(lanes(page)).toHaveLength(3);

  await submit(page, "Selector", `station=${arm(1)}`);
  await chips(page).click();
  await page.keyboard.press("End");
  await page.keyboard.press("Backspace");
  await page.keyboard.type("2\n");
  await texts(chips(page)).toEqual([`station=${arm(2)}`]);
  await shows(lanes(page), arm(2));
  await texts(alerts(page)).toEqual([]);
});

test("several selectors can be pasted at once, quoted as for a shell", async () => {
  const page = await open(url);
  await submit(
    page,
    "Selector",
    `'station=*ARM2' time=2024-03-02..2024-03-02T00:20 gauge_length=9..11 m`,
  );
  await texts(chips(page)).toHaveLength(3);
  await shows(count(page), "2 patches");
});

test("range boxes take numbers as people write them, and keep both ends", async () => {
  const page = await open(url);
  const offsets = (...values: number[]) =>
    eventually(async () => (await paths(page).allInnerTexts()).sort()).toEqual(
      values.map((value) => `shots/${value}.h5`),
    );
  await openField(page, "offset");
  await submit(page, "Least offset", "1,000");
  await offsets(1000, 1500);
  await page.getByLabel("Least offset").fill(".5");
  await submit(page, "Greatest offset", ".9");
  await offsets(0.6, 0.8);
  await page.reload();
  await submit(page, "Least offset", "0,7");
  await offsets(0.8);
});

test("ticks leave a typed selector alone, and their counts follow the window", async () => {
  const page = await open(`${url}/?select=station=*ARM[12]&start=2024-03-03&end=2024-03-04`);
  await texts(choices(page)).toEqual([`${arm(1)} 96`, `${arm(2)} 96`]);
  await page.getByRole("checkbox", { name: arm(2) }).check();
  await texts(chips(page)).toEqual(["station=*ARM[12]", `station=${arm(2)}`]);
  await shows(count(page), "96 patches");
});

test("conditions with dots are listed, and a long list can be searched", async () => {
  const page = await open(url);
  await openField(page, "condition");
  await texts(choices(page)).toEqual(["noise.traffic.train 1", "noise.wind 1"]);
  await openField(page, "pump");
  await page.getByLabel("Find a value of pump").fill("p149");
  await texts(choices(page)).toEqual(["P149 1"]);
});

test("the page number outlasts a reload, but not a change of question", async () => {
  const page = await open(`${url}/?select=station=${arm(2)}`);
  const pager = page.getByLabel("Pages");
  for (const number of [2, 3]) {
    await button(page, "Next").click();
    await shows(pager, `Page ${number}`);
  }
  await page.reload();
  await shows(paths(page).first(), "run0/0200.h5");
  await button(page, "Previous").click();
  await shows(paths(page).first(), "run0/0100.h5");
  await button(page, "Zoom in").click();
  await shows(pager, "Page 1");
  await button(page, "Show all").click();
  await shows(paths(page).first(), "run0/0000.h5");
});

test("a word that is no selector is refused, and does not join the value before it", async () => {
  const page = await open(url);
  for (const word of ["size_bytes<5000", "S2"]) {
    await submit(page, "Selector", `station!=S1 ${word}`);
    await shows(alerts(page), `"${word}" is not a selector`);
  }
  await texts(chips(page)).toEqual([]);
});

test("a value that is text in some files and a number in others has the count of its tick", async () => {
  const runs = [..."77777", { kind: "int", value: 7n }, { kind: "float", value: 7 }, "a"];
  const records = runs.map((run, i) => patch("A", i, i + 1, { attrs: { run } }));
  const page = await open((await served(await indexOf([...records, patch("A", 9, 10)]))).url);
  await openField(page, "run");
  await texts(choices(page)).toEqual(["7 7", "a 1"]);
  await page.getByRole("checkbox", { name: "7 7" }).check();
  await shows(count(page), "7 patches");
});

import { readFileSync } from "node:fs";
import { tableFromIPC } from "apache-arrow";
import { parse } from "csv-parse/sync";
import { readXlsx } from "hucre";
import { readParquet } from "parquet-wasm/node";
import { expect, test } from "vitest";
import { indexOf, patch, served } from "../serve/server.js";
import {
  button,
  count,
  details,
  eventually,
  lanes,
  open,
  paths,
  printedBy,
  shows,
  texts,
} from "./page.js";
import { MARKUP, yearIndex } from "./year.js";

const { url } = await served(await yearIndex());

const THREE_DAYS = `${url}/?select=station=ARM2&start=2024-01-02&end=2024-01-04T12:00`;
const THEIR_PATHS = ["ARM2/1.h5", "ARM2/2.h5", "ARM2/3.h5"];

test("filters come from the index's fields, and narrow every panel", async () => {
  const page = await open(url);
  await shows(count(page), "905 patches");
  await page.getByRole("checkbox", { name: "ARM2 356" }).check();
  await shows(lanes(page), "ARM2");
  await shows(count(page), "356 patches");

  await page.getByLabel("Find a field").fill("DAY");
  await texts(page.locator("summary")).toEqual(["day int"]);
  await page.locator("summary").click();
  await page.getByLabel("Least day").fill("67");
  await page.getByLabel("Greatest day").fill("79");
  await page.keyboard.press("Enter");
  await texts(paths(page)).toEqual(["ARM2/67.h5", "ARM2/68.h5", "ARM2/79.h5"]);

  await button(page, "Remove station=ARM2").click();
  await shows(count(page), "29 patches");
  await page.getByLabel("Selector").fill("station=ARM*");
  await page.keyboard.press("Enter");
  await shows(count(page), "16 patches");
});

test("Tab, Enter and Escape reach a patch's details and come back", async () => {
  const page = await open(THREE_DAYS);
  await texts(paths(page)).toEqual(THEIR_PATHS);
  const focused = () => page.evaluate(() => document.activeElement!.textContent);
  for (let tabs = 0; tabs < 60 && (await focused()) !== "ARM2/2.h5"; tabs++) {
    await page.keyboard.press("Tab");
  }
  await page.keyboard.press("Enter");
  await shows(details(page), "2024-01-03 00:00:00 to 2024-01-03 23:59:59.900 864,000 values");
  await shows(details(page), "size 2.0 KiB");
  await page.keyboard.press("Escape");
  await texts(details(page)).toEqual([]);
  expect(await focused()).toBe("ARM2/2.h5");
});

test("downloads hold the patches in view", async () => {
  const page = await open(THREE_DAYS);
  const download = async (format: string) => {
    const [file] = await Promise.all([page.waitForEvent("download"), button(page, format).click()]);
    expect(file.suggestedFilename()).toBe(
      `patches-v6.${format === "Excel" ? "xlsx" : format.toLowerCase()}`,
    );
    return readFileSync(await file.path());
  };
  const pathsIn = (ipc: Uint8Array) => [...tableFromIPC(ipc).getChild("source_path")!];
  expect(parse(await download("CSV"), { columns: true })).toMatchObject(
    THEIR_PATHS.map((source_path) => ({ source_path })),
  );
  const { sheets } = await readXlsx(await download("Excel"));
  expect(sheets[0]!.rows.flat()).toEqual(expect.arrayContaining(THEIR_PATHS));
  expect(pathsIn(await download("Arrow"))).toEqual(THEIR_PATHS);
  expect(pathsIn(readParquet(await download("Parquet")).intoIPCStream())).toEqual(THEIR_PATHS);
});

test("the as-of picker goes to a tag, a commit and the latest", async () => {
  const page = await open(url);
  const choose = async (name: string | RegExp, expected: string) => {
    await button(page, /^As of/).click();
    await button(page, name).click();
    await shows(count(page), expected);
  };
  await choose("first", "366 patches");
  await shows(lanes(page), "ARM1");
  await choose(/^v5 /, "907 patches");
  await choose("Latest", "905 patches");
});

test("the URL holds the view, and Back returns to the one before", async () => {
  const page = await open(url);
  await page.getByRole("checkbox", { name: /^ARM2/ }).check();
  await button(page, /^2024-02-01: .* 1 line$/).click();
  await button(page, "ARM2/31.h5").click();
  await shows(details(page), "day 31");
  await shows(count(page), "1 patch in this window");
  await texts(page.locator("[aria-busy=true]")).toEqual([]);
  const shown = await page.locator("body").innerText();
  await page.reload();
  await eventually(() => page.locator("body").innerText()).toBe(shown);
  await page.goBack();
  await texts(details(page)).toEqual([]);
  await page.goBack();
  await shows(count(page), "356 patches");
});

test("the command that is copied prints what the page shows", async () => {
  const select = encodeURIComponent(`station=${MARKUP}`);
  const page = await open(`${url}/?select=${select}&start=2024-01-02&end=2024-01-04&as_of=3`, {
    permissions: ["clipboard-read", "clipboard-write"],
  });
  await shows(page.locator("header"), "905 patches");
  await button(page, "Copy").click();
  await button(page, "Copied").waitFor();
  const command = await page.evaluate(() => navigator.clipboard.readText());
  const printed = (await printedBy(command)).map(({ source_path }) => source_path);
  expect(printed).toEqual([`${MARKUP}/1.h5`, `${MARKUP}/2.h5`]);
  await texts(paths(page)).toEqual(printed);
});

test("markup in a name is text wherever it shows", async () => {
  const page = await open(url);
  const images = () => page.locator("img").evaluateAll((all) => all.map((img) => img.outerHTML));
  await page.getByRole("checkbox", { name: MARKUP }).check();
  await shows(lanes(page), MARKUP);
  await button(page, `${MARKUP}/0.h5`).click();
  await shows(details(page), `station ${MARKUP}`);
  await shows(page.locator("footer code"), MARKUP);
  expect(await images()).toEqual([expect.stringContaining("icon.svg")]);
  await button(page, "Sets").click();
  await button(page, /^filtered/).click();
  await shows(details(page), MARKUP);
  expect(await images()).toHaveLength(1);
});

test("the same path in two archives has the details of each", async () => {
  const records = ["north", "south"].map((site, i) =>
    patch("A", i, i + 1, { source_path: "a.h5", base_uri: `file:///${site}`, attrs: { site } }),
  );
  const page = await open((await served(await indexOf(records))).url);
  for (const [i, site] of ["north", "south"].entries()) {
    await paths(page).nth(i).click();
    await shows(details(page), `site ${site}`);
  }
});

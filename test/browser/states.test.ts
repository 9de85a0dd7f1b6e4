import { expect, test } from "vitest";
import { writeBatch } from "../../src/write/batch.js";
import { indexOf, patch, served } from "../serve/server.js";
import {
  afterCheck,
  alerts,
  button,
  count,
  details,
  holdRequests,
  lanes,
  newPage,
  open,
  shows,
  texts,
} from "./page.js";
import { yearIndex } from "./year.js";

const catalog = await yearIndex();
const { url } = await served(catalog);

test("an empty index says what to do, and its first patches show by themselves", async () => {
  const empty = await indexOf();
  const page = await open((await served(empty)).url);
  await shows(page.locator("main"), "This index has no patches to show");
  expect(await button(page, "CSV").isDisabled()).toBe(true);
  await writeBatch(empty, { records: [patch("A", 0, 10)] });
  await afterCheck(page, () => lanes(page).count()).toBe(1);
  await shows(lanes(page), "100%");
  await shows(count(page), "1 patch");
});

test("a filter that matches nothing says so, and only while it is there", async () => {
  const page = await open(`${url}/?select=station=NONE`);
  await texts(page.locator("main .notice strong")).toEqual(["Nothing to draw", "No patches match"]);
  await holdRequests(page, /\/(patches|timeline)\?/);
  await button(page, "Remove station=NONE").click();
  await shows(count(page), "905 patches");
  await texts(page.locator("main .notice")).toEqual([
    "Loading the timeline…",
    "Loading the patches…",
  ]);
});

test("a slow panel says that it is loading, and holds up no other", async () => {
  const page = await newPage(url);
  const held = new Promise<() => void>((resolve) =>
    page.route("**/timeline?*", (route) => resolve(() => route.continue())),
  );
  await page.goto(url);
  await shows(count(page), "905 patches");
  await shows(page.getByLabel("Availability"), "Loading the timeline");
  (await held)();
  await texts(lanes(page)).toHaveLength(3);
});

test("a bad selector names its cause, and can be removed", async () => {
  const page = await open(`${url}/?select=statoin=ARM1`);
  await shows(page.getByLabel("Results").getByRole("alert"), 'No patch has "statoin"');
  await button(page, "Remove statoin=ARM1").click();
  await shows(count(page), "905 patches");
  await texts(alerts(page)).toEqual([]);
});

test("a version that is not there leads to the latest", async () => {
  const page = await open(`${url}/?as_of=99`);
  await shows(alerts(page), "There is no version 99");
  await button(page, "Show the latest version").click();
  await shows(count(page), "905 patches");
});

test("a download past the limit says why, until the question changes", async () => {
  const page = await open((await served(catalog, { maxRows: 100 })).url);
  await button(page, "CSV").click();
  await shows(alerts(page), "more than 100 rows");
  await page.getByRole("checkbox", { name: /^ARM1/ }).check();
  await texts(alerts(page)).toEqual([]);
});

test("a workbook that is refused for its last row says why", async () => {
  const short = Array.from({ length: 3000 }, (_, i) => patch("A", i, i + 1));
  const long = patch("A", 3000, 3001, { attrs: { note: "x".repeat(40_000) } });
  const page = await open((await served(await indexOf([...short, long]))).url);
  await button(page, "Excel").click();
  await shows(alerts(page), 'A value of "note" is longer than');
});

/** WCAG's relative luminance, of `rgb(r, g, b)`. */
function luminance(colour: string): number {
  const [r = 0, g = 0, b = 0] = colour.match(/\d+/g)!.map((value) => {
    const share = Number(value) / 255;
    return share <= 0.04045 ? share / 12.92 : ((share + 0.055) / 1.055) ** 2.4;
  });
  return 0.2126 * r + 0.7152 * g + 0.0722 * b;
}

test.each(["light", "dark"] as const)("%s has text that can be read", async (colorScheme) => {
  const page = await open(`${url}/?tab=sets&set=picks`, { colorScheme });
  await shows(details(page), "wrong clock");
  await texts(lanes(page)).toHaveLength(3);
  const lightOf = async (selector: string, property: "color" | "backgroundColor") => {
    const element = page.locator(selector).first();
    return luminance(await element.evaluate((el, key) => getComputedStyle(el)[key], property));
  };
  const ground = await lightOf(".card", "backgroundColor");
  expect(ground > 0.5).toBe(colorScheme === "light");
  for (const selector of [".label", ".gaps", ".muted", ".badge", "a"]) {
    const ratio = ((await lightOf(selector, "color")) + 0.05) / (ground + 0.05);
    expect(Math.max(ratio, 1 / ratio), selector).toBeGreaterThan(4.5);
  }
});

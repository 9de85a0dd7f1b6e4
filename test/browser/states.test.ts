import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { Index } from "../../src/api/index.js";
import { serve } from "../../src/serve/server.js";
import { writeBatch } from "../../src/write/batch.js";
import { indexOf, patch, served } from "../serve/server.js";
import { button, count, details, lanes, newPage, open, shows, texts } from "./page.js";
import { yearIndex } from "./year.js";

const catalog = await yearIndex();
const { url } = await served(catalog);

const alerts = (page: Page) => page.getByRole("alert");

test("an empty index says what to do, and its first commit is offered", async () => {
  const empty = await indexOf();
  const page = await open((await served(empty)).url);
  await shows(page.locator("main"), "This index has no patches yet");
  expect(await button(page, "CSV").isDisabled()).toBe(true);
  await writeBatch(empty, { records: [patch("A", 0, 10)] });
  await button(page, "Show 1 new commit").click();
  await shows(lanes(page), "100%");
  await shows(count(page), "1 patch");
});

test("a filter that matches nothing says so", async () => {
  const page = await open(`${url}/?select=station=NONE`);
  await texts(page.locator("main .notice strong")).toEqual(["Nothing to draw", "No patches match"]);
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

test("a server that has stopped is reported, and can be tried again", async () => {
  const first = await serve(new Index(catalog));
  const page = await open(first.url);
  await shows(count(page), "905 patches");
  await first.close();
  await button(page, "Sets").click();
  const results = page.getByLabel("Results");
  await shows(results.getByRole("alert"), "The server does not answer");
  await served(catalog, { port: Number(new URL(first.url).port) });
  await results.getByRole("button", { name: "Try again" }).click();
  await texts(page.locator(".node")).toHaveLength(4);
});

test("a download past the limit says why", async () => {
  const page = await open((await served(catalog, { maxRows: 100 })).url);
  await button(page, "CSV").click();
  await shows(alerts(page), "more than 100 rows");
});

test("the page asks for the token, and keeps it out of the URL", async () => {
  const page = await open((await served(catalog, { token: "s3cret" })).url);
  const give = async (token: string) => {
    await page.getByLabel("Token").fill(token);
    await page.keyboard.press("Enter");
  };
  await give("wrong");
  await shows(alerts(page), "That is not the token");
  await give("s3cret");
  await shows(count(page), "905 patches");
  expect(page.url()).not.toContain("s3cret");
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

test("a phone's screen needs no sideways scrolling", async () => {
  const page = await open(url, { viewport: { width: 390, height: 1200 } });
  await texts(lanes(page)).toHaveLength(3);
  await shows(count(page), "905 patches");
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
  expect((await page.getByRole("application").boundingBox())!.width).toBeGreaterThan(180);
});

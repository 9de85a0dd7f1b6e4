import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { served } from "../serve/server.js";
import {
  alerts,
  button,
  chosenGap,
  count,
  eventually,
  lanes,
  open,
  plot,
  pointAt,
  shows,
  submit,
  texts,
  windowText,
} from "./page.js";
import { MARKUP, yearIndex } from "./year.js";

const { url } = await served(await yearIndex());

const YEAR = "2024-01-01 00:00:00 to 2025-01-01 00:00:00 UTC";
const AROUND_SHORT_GAP = "2024-06-30 23:59:56 to 2024-07-01 00:00:02 UTC 6s";

/** Where a lane's marks of one kind start and end, as shares of the plot's width. */
const drawn = (page: Page, lane: number, kind: string) =>
  plot(page)
    .locator(`path.${kind}`)
    .nth(lane)
    .evaluate((path: SVGPathElement) => {
      const { x, width } = path.getBBox();
      return [x, x + width].map((edge) => edge / path.ownerSVGElement!.clientWidth);
    });

const near = (...shares: number[]) => shares.map((share) => expect.closeTo(share, 2));

test("a year has a lane a line, and even a gap of two seconds is drawn", async () => {
  const page = await open(url);
  await shows(windowText(page), YEAR);
  await texts(lanes(page)).toEqual([
    `${MARKUP} stopped 1 gap 50.0%`,
    "ARM1 1 gap >99.9%",
    "ARM2 1 gap 97.3%",
  ]);
  await eventually(() => drawn(page, 0, "recorded")).toEqual(near(0, 0.5));
  await eventually(() => drawn(page, 2, "missing")).toEqual(near(69 / 366, 79 / 366));
  const [left, right] = await drawn(page, 1, "gap");
  expect([left, right]).toEqual(near(182 / 366, 182 / 366));
  expect(right! - left!).toBeGreaterThan(0.003);
});

test("a gap tells its length, and a click zooms from the year to its seconds", async () => {
  const page = await open(url);
  const point = await pointAt(page, "ARM1", 182 / 366);
  await page.mouse.move(...point);
  await shows(page.locator(".readout"), "Gap of 2s: 2024-06-30 23:59:58 to 2024-07-01 00:00:00");
  await page.mouse.click(...point);
  await shows(windowText(page), AROUND_SHORT_GAP);
  await shows(chosenGap(page), "Gap 2 of 3: 2s 2024-06-30 23:59:58 to 2024-07-01 00:00:00 ARM1");
  await texts(lanes(page)).toContain("ARM1 1 gap 66.7%");
  await eventually(() => drawn(page, 1, "missing")).toEqual(near(1 / 3, 2 / 3));
  await shows(count(page), "6 patches in this window");
  expect(await page.locator(".axis text").allTextContents()).toContain("23:59:58");
});

test("the wheel zooms to seconds, a drag zooms, and Shift pans", async () => {
  const page = await open(url);
  await page.mouse.move(...(await pointAt(page, "ARM1", 0.25)));
  for (let turn = 0; turn < 11; turn++) await page.mouse.wheel(0, -400);
  // The pointer is within a pixel, which was 15 hours, of noon on 1 April.
  const anchored = /^2024-(03-31|04-0[12]) .* 7\.54s$/;
  await texts(windowText(page)).toEqual([expect.stringMatching(anchored)]);

  const dayOf = async (edge: number) =>
    (await windowText(page).innerText()).match(/\d{4}-\d\d-\d\d/g)![edge];
  const drag = async (from: number, to: number) => {
    await page.mouse.move(...(await pointAt(page, "ARM1", from)));
    await page.mouse.down();
    await page.mouse.move(...(await pointAt(page, "ARM1", to)), { steps: 3 });
    await page.mouse.up();
  };
  await page.goto(`${url}/?start=2024-05-01&end=2024-05-11`);
  await drag(0.65, 0.25);
  await eventually(() => Promise.all([0, 1].map(dayOf))).toEqual(["2024-05-03", "2024-05-07"]);
  await page.keyboard.down("Shift");
  await drag(0.75, 0.25);
  await eventually(() => Promise.all([0, 1].map(dayOf))).toEqual(["2024-05-05", "2024-05-09"]);
});

test("keys zoom, pan and step from gap to gap", async () => {
  const page = await open(url);
  const press = async (key: string, expected: string) => {
    await plot(page).press(key);
    await shows(windowText(page), expected);
  };
  await press("n", "2024-02-29 00:00:00 to 2024-03-30 00:00:00");
  await press("n", AROUND_SHORT_GAP);
  await press("p", "2024-02-29 00:00:00 to 2024-03-30 00:00:00");
  await press("-", "2024-02-14 00:00:00 to 2024-04-14 00:00:00");
  await press("ArrowRight", "2024-02-29 00:00:00 to 2024-04-29 00:00:00");
  await press("+", "2024-03-15 00:00:00 to 2024-04-14 00:00:00");
  await press("0", YEAR);
});

test("short gaps can be ignored", async () => {
  const page = await open(url);
  await submit(page, "Ignore gaps up to", "five");
  await shows(alerts(page), "five");
  await texts(lanes(page)).toHaveLength(3);
  await submit(page, "Ignore gaps up to", "5s");
  await texts(lanes(page)).toEqual([
    `${MARKUP} stopped 1 gap 50.0%`,
    "ARM1 100%",
    "ARM2 1 gap 97.3%",
  ]);
});

test("the calendar gives each day's coverage, and leads to a day by keyboard", async () => {
  const page = await open(url);
  await button(page, "2024-02-16: 100% recorded by 3 lines").press("ArrowRight");
  await page.keyboard.press("ArrowDown");
  expect(await page.locator(":focus").getAttribute("aria-label")).toBe(
    "2024-03-17: 66.7% recorded by 3 lines, 1 gap",
  );
  await page.keyboard.press("Enter");
  await shows(windowText(page), "2024-03-17 00:00:00 to 2024-03-18 00:00:00");
  await texts(lanes(page)).toContain("ARM2 1 gap 0%");
  expect(await page.locator(".day").count()).toBe(366);
  await shows(page.getByLabel("Year").locator("option"), "2024");
});

import type { Locator } from "playwright-core";
import { expect, test } from "vitest";
import { indexOf, patch, served } from "../serve/server.js";
import { arm, observatoryIndex } from "./observatory.js";
import {
  alerts,
  button,
  chosenGap,
  count,
  eventually,
  lanes,
  open,
  PHONE,
  plot,
  pointAt,
  rows,
  shows,
  texts,
  windowText,
} from "./page.js";

const { url } = await served(await observatoryIndex());

const WHOLE = "2024-03-01 00:00:00 to 2024-03-21 00:00:00";

const isCut = (locator: Locator) =>
  locator.evaluateAll((all) => all.some((each) => each.scrollWidth > each.clientWidth));

test("at 1280 px the plot keeps still in a zoom, the table has room, and Back undoes the zoom", async () => {
  const page = await open(url);
  await shows(windowText(page), WHOLE);
  await texts(rows(page)).toHaveLength(100);
  await texts(page.locator(".month > span")).toEqual(["Mar"]);
  const table = (await page.locator(".scroller").boundingBox())!;
  const lastSample = (await rows(page).nth(8).getByRole("cell").nth(2).boundingBox())!;
  expect(lastSample.x + lastSample.width).toBeLessThan(table.x + table.width);
  expect(lastSample.y + lastSample.height).toBeLessThan(table.y + table.height);

  const before = await plot(page).boundingBox();
  await page.mouse.move(...(await pointAt(page, arm(1), 0.37)));
  for (let turn = 0; turn < 3; turn++) await page.mouse.wheel(0, -37);
  await page.keyboard.press("+");
  await shows(count(page), "in this window");
  await texts(windowText(page)).toEqual([expect.stringMatching(/\.\d+ to .*\.\d+ UTC 6d /)]);
  expect(await plot(page).boundingBox()).toEqual(before);
  expect(await isCut(windowText(page))).toBe(false);
  await page.goBack();
  await shows(windowText(page), WHOLE);
});

test("a link with a bad window says that it was left out", async () => {
  const page = await open(`${url}/?start=2024-03-05&end=2024-03-02`);
  await shows(alerts(page), "its start is not before its end");
  await page.goto(`${url}/?start=5+March&end=2024-03-06`);
  await shows(alerts(page), '"5 March" is not a time');
});

test("the calendar opens on the newest data, and a year of 54 weeks has its last day", async () => {
  const start = (Date.UTC(2012, 0) - Date.UTC(2024, 0)) / 1000;
  const records = [
    patch("A", start - 9e7, start - 9e7 + 1),
    patch("A", start, start + 366 * 86_400),
  ];
  const page = await open((await served(await indexOf(records))).url);
  const [first, last] = await Promise.all(
    [/^2012-01-01/, /^2012-12-31/].map((day) => button(page, day).boundingBox()),
  );
  expect(last!.width).toBeCloseTo(first!.width, 0);
  expect(last!.width).toBeGreaterThan(10);
});

test("a phone shows whole names and large days, and a tap near a thin gap finds it", async () => {
  const page = await open(url, PHONE);
  await texts(lanes(page)).toHaveLength(3);
  await texts(rows(page)).toHaveLength(100);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
  expect(await isCut(page.locator(".label"))).toBe(false);
  const day = (await button(page, /^2024-03-06/).boundingBox())!;
  expect(Math.min(day.width, day.height)).toBeGreaterThanOrEqual(32);
  await shows(chosenGap(page), "Tap a gap");
  expect(await page.locator("body").innerText()).not.toContain("Shift");
  const [x, y] = await pointAt(page, arm(1), 300 / 480);
  await page.touchscreen.tap(x + 14, y);
  await shows(chosenGap(page), "Gap 6 of 8: 2s");
});

test("fingers that part zoom in, and fingers that close zoom out", async () => {
  const page = await open(url, PHONE);
  const [x, y] = await pointAt(page, arm(2), 0.5);
  const device = await page.context().newCDPSession(page);
  const pinch = async (...spreads: number[]) => {
    for (const [i, spread] of spreads.entries()) {
      const touchPoints = [-1, 1].map((side, id) => ({ x: x + side * spread, y, id }));
      await device.send("Input.dispatchTouchEvent", {
        type: i === 0 ? "touchStart" : "touchMove",
        touchPoints,
      });
    }
    await device.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  };
  const days = async () => {
    const [start, end] = (await windowText(page).innerText()).match(/\d{4}-\S+ \S+/g)!;
    return (Date.parse(`${end}Z`) - Date.parse(`${start}Z`)) / 86_400_000;
  };
  await pinch(30, 60, 120);
  await eventually(days).toBeCloseTo(5, 1);
  await pinch(120, 90, 60);
  await eventually(days).toBeCloseTo(10, 1);
});

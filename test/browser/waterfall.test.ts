import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { served } from "../serve/server.js";
import {
  alerts,
  button,
  command,
  eventually,
  holdRequests,
  isFirefox,
  open,
  PHONE,
  printedByPython,
  shows,
  submit,
  texts,
  windowText,
} from "./page.js";
import { recordingIndex } from "./recording.js";

const { catalog, sampleAt } = await recordingIndex();
const { url } = await served(catalog, { samples: true });

const ARRIVAL = "start=2024-01-01T04:12&end=2024-01-01T04:12:20";

const picture = (page: Page) => page.locator(".picture");
const readout = (page: Page) => page.locator(".readout");
const meaning = (page: Page) => page.getByLabel("Shown");
const isDrawn = (page: Page) => page.locator(".waterfall[aria-busy=false] .colour-bar").waitFor();

/** From shares of the picture's width, and of its height from the bottom. */
async function at(page: Page, across: number, up: number): Promise<[number, number]> {
  const { x, y, width, height } = (await picture(page).boundingBox())!;
  return [x + width * across, y + height * (1 - up)];
}

async function drag(page: Page, from: [number, number], to: [number, number]): Promise<void> {
  await page.mouse.move(...(await at(page, ...from)));
  await page.mouse.down();
  await page.mouse.move(...(await at(page, ...to)), { steps: 2 });
  await page.mouse.up();
}

/** The red, green, blue and opacity of each pixel in a row. */
const pixelsAt = (page: Page, up: number) =>
  page.locator("canvas").evaluate((canvas: HTMLCanvasElement, up) => {
    const y = Math.floor(canvas.height * (1 - up));
    const { data } = canvas.getContext("2d")!.getImageData(0, y, canvas.width, 1);
    return Array.from({ length: canvas.width }, (_, x) => [...data.slice(4 * x, 4 * x + 4)]);
  }, up);

/** Where the first pixel that passes is, as a share of the width. */
async function firstWhere(page: Page, up: number, passes: (pixel: number[]) => boolean) {
  const pixels = await pixelsAt(page, up);
  return pixels.findIndex(passes) / pixels.length;
}

const isLoud = ([red, green]: number[]) => red! > 240 && green! > 130;

const viewOf = (page: Page) => Object.fromEntries(new URL(page.url()).searchParams);

test("the earthquake stands out, and two drags lead to the samples of its first arrival", async () => {
  const page = await open(url);
  const [timeline, own] = [page.locator(".plot"), picture(page)];
  await isDrawn(page);
  const { x, width } = (await timeline.boundingBox())!;
  expect(await own.boundingBox()).toMatchObject({
    x: expect.closeTo(x, -0.3),
    width: expect.closeTo(width, 0),
  });
  for (const reach of [0.05, 0.02]) {
    const loud = await firstWhere(page, 0.02, isLoud);
    const before = await meaning(page).innerText();
    await drag(page, [loud - reach, 0.5], [loud + reach, 0.5]);
    await eventually(() => meaning(page).innerText()).not.toBe(before);
    await isDrawn(page);
  }
  await texts(meaning(page)).toEqual(["samples"]);
  const onset = await firstWhere(page, 0.003, ([red, , blue]) => red! - blue! > 40);
  await page.mouse.move(...(await at(page, onset + 0.004, 0.003)));
  await texts(readout(page)).toEqual([expect.stringMatching(/ 04:12:07\.[12]00 distance 0 m/)]);
});

test("the pointer reads the file's own sample, with its unit, place and observations", async () => {
  const page = await open(`${url}/?${ARRIVAL}&overlay=true`);
  await isDrawn(page);
  await page.mouse.move(...(await at(page, 0.5025, 0.905)));
  const value = sampleAt("2024-01-01T04:12:10", 900).toPrecision(4);
  await texts(readout(page)).toEqual([
    `${Number(value).toExponential()} 1/s 2024-01-01 04:12:10 distance 900 m ` +
      "60.73700°N 11.54055°E elevation 291 m, depth 110.5 m, zone borehole",
  ]);
  await eventually(() => page.locator(".observation").allTextContents()).toEqual(["qc.dead"]);
  await page.mouse.move(...(await at(page, 0.5, 0.655)));
  await texts(readout(page)).toEqual([expect.stringMatching(/^0 1\/s .* 650 m .* qc.dead$/)]);
  await button(page, "ARM2 strain_rate").click();
  await isDrawn(page);
  await eventually(() => page.locator(".observation").count()).toBe(0);
});

test("a coarse picture stays, stretched, until the finer has come", async () => {
  const page = await open(url);
  await isDrawn(page);
  const coarse = await meaning(page).innerText();
  const loud = await firstWhere(page, 0.02, isLoud);
  const release = await holdRequests(page, /\/waterfall\?/);
  await drag(page, [loud - 0.02, 0.5], [loud + 0.08, 0.5]);
  await eventually(() => firstWhere(page, 0.02, isLoud)).toBeCloseTo(0.2, 1);
  expect(await meaning(page).innerText()).toBe(coarse);
  release();
  await eventually(() => meaning(page).innerText()).not.toBe(coarse);
});

test("a gap is blank at its true width, and what is not summarised is marked", async () => {
  const page = await open(`${url}/?select=station=ARM2`);
  await isDrawn(page);
  const blank = (await pixelsAt(page, 0.5)).map((pixel) => pixel[3] === 0);
  const edges = [blank.indexOf(true), blank.lastIndexOf(true) + 1].map((x) => x / blank.length);
  expect(edges).toEqual([expect.closeTo(1 / 3, 2), expect.closeTo(1 / 2, 2)]);
  await page.mouse.move(...(await at(page, 0.4, 0.5)));
  await shows(readout(page), "No sample");

  const frugal = await served(catalog, { samples: true, maxSampleBytes: 3_000_000 });
  const other = await open(`${frugal.url}/?select=station=ARM2`);
  await shows(picture(other), "not yet summarised");
  await other.locator(".pending").first().hover();
  await shows(readout(other), "Not yet summarised");
});

test("the URL holds the channels, the colours and the trace, and Back undoes each", async () => {
  const page = await open(`${url}/?${ARRIVAL}`);
  await isDrawn(page);
  await drag(page, [0.25, 0.2], [0.75, 0.4]);
  await shows(windowText(page), "2024-01-01 04:12:0");
  const distance = () => viewOf(page).distance!.split("..").map(Number);
  expect(distance()).toEqual([expect.closeTo(195, -1), expect.closeTo(395, -1)]);
  await picture(page).press("ArrowUp");
  await eventually(distance).toEqual([expect.closeTo(245, -1), expect.closeTo(445, -1)]);
  await page.mouse.click(...(await at(page, 0.5, 0.275)));
  await shows(page.getByLabel("Trace", { exact: true }), "300 m × samples");
  await isDrawn(page);

  await submit(page, "Highest colour", "loud");
  await shows(alerts(page), '"loud" is not a number');
  await submit(page, "Highest colour", "1");
  await eventually(() => viewOf(page).colours_samples).toBe("-1..1");
  const isPale = async () =>
    (await pixelsAt(page, 0.5)).every(([red, , , opacity]) => red! > 230 || opacity === 0);
  await eventually(isPale).toBe(true);
  await page.reload();
  await isDrawn(page);
  expect(await isPale()).toBe(true);
  await shows(page.getByLabel("Trace", { exact: true }), "300 m");
  await page.goBack();
  await eventually(isPale).toBe(false);
});

test("the Python at the foot gives the samples in view", async () => {
  const page = await open(`${url}/?${ARRIVAL}&distance=295..405`);
  await isDrawn(page);
  await shows(command(page), ".in_units(");
  const samples = (await command(page).innerText()).replace("sh.open", "[array] = $&");
  await page.getByLabel("Command").selectOption("waterfall");
  await shows(command(page), ".plot()");
  const drawn = (await command(page).innerText()).replace(
    /sh\.open(.*)\.plot\(\)/,
    "grid = sh.open$1",
  );
  const printed = await printedByPython([
    samples,
    drawn,
    "print(*array.shape, *grid.shape, float(array[100, 0]), float(grid[100, 0]))",
  ]);
  const sample = sampleAt("2024-01-01T04:12:10", 300);
  expect(printed.split(" ").map(Number)).toEqual([200, 11, 200, 11, sample, sample]);
});

test("with no --samples the page reads none, and a chosen lane says how to", async () => {
  const page = await open((await served(catalog)).url);
  await shows(command(page), "spoolhouse select");
  await button(page, "ARM1 strain_rate").waitFor();
  expect(await picture(page).count()).toBe(0);
  await button(page, "ARM1 strain_rate").click();
  await shows(alerts(page), "--samples");
  await button(page, "Close the waterfall").click();
  await texts(alerts(page)).toEqual([]);
});

// Firefox cannot be made to act as a phone.
test.skipIf(isFirefox)("a phone has room for the picture, and a tap gives a trace", async () => {
  const page = await open(`${url}/?${ARRIVAL}`, PHONE);
  await isDrawn(page);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
  await picture(page).tap();
  await shows(page.getByLabel("Trace", { exact: true }), "0 m");
});

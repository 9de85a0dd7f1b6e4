import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { Index } from "../../src/api/index.js";
import { indexOf, served } from "../serve/server.js";
import { patch } from "../sessions/archive.js";
import { scratchFolder } from "../support/scratch.js";
import { alerts, chips, count, lanes, open, shows, submit, texts } from "./page.js";

/** Station A runs east along the equator and comes back. B runs on from where A turns. */
async function servedAround(longitude: number): Promise<string> {
  const east = (metres: number) => ((longitude + metres / 111_319.5 + 180) % 360) - 180;
  const surveys = {
    A: [`0,0,${east(-500)},out`, `500,0,${east(0)},back`, `1000,0,${east(-500)},back`],
    B: [`0,0,${east(100)},road`, `400,0,${east(500)},road`],
  };
  const distance = { max: 990, step: 10 };
  const catalog = await indexOf(
    ["A", "B"].map((station) => patch(station, 0, 10, { attrs: { station }, distance })),
  );
  for (const [station, rows] of Object.entries(surveys)) {
    const file = join(scratchFolder(), "survey.csv");
    writeFileSync(file, ["distance,latitude,longitude,zone", ...rows].join("\n"));
    await new Index(catalog).select({ station }).setGeometry(file);
  }
  return (await served(catalog)).url;
}

/** The pixel that is so many metres east of the middle. */
async function onMap(page: Page, metres: number): Promise<[number, number]> {
  const { x, y, width, height } = (await page.locator(".sheet").boundingBox())!;
  return [x + width / 2 + (metres / 1000) * (width - 28), y + height / 2];
}

test.each([11, 179.998])(
  "pointing gives each pass of the cable, at %d° east",
  async (longitude) => {
    const page = await open(await servedAround(longitude));
    await page.mouse.move(...(await onMap(page, -250)));
    await shows(page.locator(".readout"), "zone back");
    const text = await page.locator(".readout").innerText();
    const passes = [...text.matchAll(/station=A (\d+) m zone (\w+)/g)];
    expect(Object.fromEntries(passes.map(([, metres, zone]) => [zone, Number(metres)]))).toEqual({
      out: expect.closeTo(250, -1.3),
      back: expect.closeTo(750, -1.3),
    });
  },
);

test("a point and a radius add the selector, and a dragged circle replaces it", async () => {
  const page = await open(await servedAround(11));
  await page.mouse.click(...(await onMap(page, 300)));
  await submit(page, "Radius", "far");
  await shows(alerts(page), "far");
  await submit(page, "Radius", "0,1 km");
  await texts(chips(page)).toEqual([expect.stringMatching(/^geometry.near=0\/11.002\d*\/0.1km$/)]);
  await texts(lanes(page)).toEqual(["B 100%"]);

  await page.mouse.move(...(await onMap(page, -50)));
  await page.mouse.down();
  await page.mouse.move(...(await onMap(page, 200)), { steps: 3 });
  await page.mouse.up();
  await texts(chips(page)).toEqual([
    expect.stringMatching(/^geometry.near=0\/10.999\d*\/2[456]0m$/),
  ]);
  await shows(count(page), "2 patches");
});

test("a geometry's columns are among the fields", async () => {
  const page = await open(await servedAround(11));
  await page.getByLabel("Find a field").fill("zone");
  await page.locator("summary").click();
  await submit(page, "Pattern for geometry.zone", "road");
  await texts(lanes(page)).toEqual(["B 100%"]);
});

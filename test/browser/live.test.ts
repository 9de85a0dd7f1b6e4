/** An archive that is still being written, as an observatory watches it. */
import { expect, test } from "vitest";
import { writeBatch } from "../../src/write/batch.js";
import { indexOf, patch, served } from "../serve/server.js";
import { arm, observatoryIndex } from "./observatory.js";
import { afterCheck, button, chosenGap, command, lanes, open, rows, shows, texts } from "./page.js";

const DAY = 86_400;
const now = (): number => Math.floor((Date.now() - Date.UTC(2024, 0)) / 1000);

/** Files of an hour, for the two days up to `end`. */
const recording = (station: string, end: number) =>
  Array.from({ length: 48 }, (_, i) => patch(station, end - 3600 * (i + 1), end - 3600 * i));

test("an arm that has stopped says so, with its gap and its empty days, even when alone", async () => {
  const page = await open(`${(await served(await observatoryIndex())).url}/?select=station=*3`);
  await texts(lanes(page)).toEqual([`NO ${arm(3)} strain_rate stopped 3 gaps 68.8%`]);
  await button(page, "2024-03-18: 0% recorded by 1 line, 1 gap").waitFor();
});

test("healthy arms have no gap, though their files end apart and the day is not over", async () => {
  const end = now() - 60;
  const catalog = await indexOf([...recording("A", end), ...recording("B", end - 7)]);
  const page = await open((await served(catalog)).url);
  await texts(lanes(page)).toEqual([expect.stringMatching(/^A >?[\d.]+%$/), "B 100%"]);
  const today = new Date(Date.UTC(2024, 0) + (end - 8) * 1000).toISOString().slice(0, 10);
  await button(page, `${today}: 100% recorded by 2 lines`).click();
  await texts(lanes(page)).toEqual(["A 100%", "B 100%"]);
  await button(page, "Next gap").click();
  await shows(chosenGap(page), "There is no later gap");
});

test("the status follows new commits, but not in a view of the past", async () => {
  const catalog = await indexOf([patch("A", now() - DAY - 10, now() - DAY)]);
  const { url } = await served(catalog);
  const page = await open(`${url}/?tab=status`);
  await texts(rows(page)).toEqual([expect.stringMatching(/^stopped A 1d /)]);
  await writeBatch(catalog, { records: [patch("A", now() - 10, now())] });
  await afterCheck(page, () => rows(page).innerText()).toMatch(/^recording\sA\s\d+[sm]/);
  await shows(page.locator("header"), "Show 1 new commit");
  expect(await command(page).innerText()).not.toContain("--as-of");
  await page.goto(`${url}/?tab=status&as_of=1`);
  await texts(rows(page)).toEqual([expect.stringMatching(/^A 1d /)]);
});

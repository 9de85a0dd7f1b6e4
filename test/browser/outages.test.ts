import { readFileSync } from "node:fs";
import { parse } from "csv-parse/sync";
import { expect, test } from "vitest";
import { indexOf, patch, served } from "../serve/server.js";
import { arm, GAPS, observatoryIndex } from "./observatory.js";
import {
  alerts,
  button,
  chosenGap,
  command,
  count,
  eventually,
  lanes,
  open,
  printedBy,
  rows,
  shows,
  submit,
  texts,
} from "./page.js";

const { url } = await served(await observatoryIndex());

const lane = (number: number, figures: string) => `NO ${arm(number)} strain_rate ${figures}`;

test("an outage counts though the filter or the window ends inside it, or it never ends", async () => {
  const page = await open(`${url}/?select=time=2024-03-01..2024-03-08T12:00`);
  await texts(lanes(page)).toContain(lane(2, "1 gap 40.0%"));
  await button(page, "2024-03-06: 33.3% recorded by 3 lines, 2 gaps").waitFor();
  await button(page, "2024-03-08: 66.7% recorded by 3 lines, 1 gap").waitFor();
  await submit(page, "Selector", "time=2024-03-08..2024-03-09");
  await texts(lanes(page)).toEqual([lane(1, "100%"), lane(2, "1 gap 0%"), lane(3, "100%")]);
  await page.goto(url);
  await button(page, "2024-03-18: 66.7% recorded by 3 lines, 1 gap").click();
  await texts(lanes(page)).toContain(lane(3, "stopped 1 gap 0%"));
});

test("n and p stop at every gap, with its exact length, and lose no quick press", async () => {
  const page = await open(`${url}/?start=2024-03-01&end=2024-03-21`);
  await texts(lanes(page)).toHaveLength(3);
  for (const [i, [number, length, start]] of GAPS.entries()) {
    await page.keyboard.press("n");
    await shows(chosenGap(page), `Gap ${i + 1} of 8: ${length} ${start} to`);
    await shows(chosenGap(page), arm(number));
  }
  await page.keyboard.press("n");
  await shows(chosenGap(page), "There is no later gap");
  await page.keyboard.type("ppppppn");
  await shows(chosenGap(page), "Gap 3 of 8");
  await page.reload();
  await shows(chosenGap(page), "Gap 3 of 8: 7d");
});

test("a step to a gap brings its lane into view, even from past the first hundred", async () => {
  const whole = Array.from({ length: 120 }, (_, i) => patch(`S${100 + i}`, 0, 30));
  const catalog = await indexOf([...whole, patch("Z", 0, 10), patch("Z", 20, 30)]);
  const page = await open((await served(catalog)).url);
  await shows(page.getByLabel("Availability"), "These are 100 of 121 lines");
  await button(page, "Next gap").click();
  await shows(lanes(page).last(), "Z 1 gap");
  const overhang = async () => {
    const [row, box] = await Promise.all(
      [lanes(page).last(), page.locator(".timeline")].map((each) => each.boundingBox()),
    );
    return row!.y + row!.height - (box!.y + box!.height);
  };
  await eventually(overhang).toBeLessThan(1);
});

test("the commands for gaps and coverage agree with the timeline about a dead arm", async () => {
  const page = await open(url);
  const printed = async (verb: string) => {
    await page.getByLabel("Command").selectOption(verb);
    await texts(command(page)).toEqual([expect.stringMatching(`^spoolhouse ${verb} .* time=`)]);
    return printedBy(await command(page).innerText());
  };
  expect(await printed("gaps")).toHaveLength(GAPS.length);
  expect((await printed("coverage"))[2]).toMatchObject({ fraction: 0.6875 });
  await texts(lanes(page)).toContain(lane(3, "stopped 3 gaps 68.8%"));
});

test("a picked day has its own files only, in the download too", async () => {
  const page = await open(`${url}/?select=station=${arm(2)}`);
  await button(page, /^2024-03-02: /).click();
  await shows(count(page), "96 patches in this window");
  const [file] = await Promise.all([page.waitForEvent("download"), button(page, "CSV").click()]);
  expect(parse(readFileSync(await file.path()), { columns: true })).toHaveLength(96);
});

test("the status lists the lines that have stopped first", async () => {
  const now = Math.floor((Date.now() - Date.UTC(2024, 0)) / 1000);
  const records = [patch("A", now - 10, now), patch("B", now - 90_010, now - 90_000)];
  const page = await open((await served(await indexOf(records))).url);
  await button(page, "Status").click();
  await texts(rows(page)).toEqual([
    expect.stringMatching(/^stopped B 1d 1h.* [\d-]+ [\d:.]+ 1d 1h$/),
    expect.stringMatching(/^recording A /),
  ]);
  await submit(page, "Stopped if silent for", "a while");
  await shows(alerts(page), "a while");
  await submit(page, "Stopped if silent for", "2d");
  await shows(page.getByLabel("Results"), "0 of 2 lines stopped");
  await texts(command(page)).toEqual([
    expect.stringMatching(/^spoolhouse status .* --max-age 2d$/),
  ]);
});

test("a chosen gap stays chosen when a filter shortens its lane's name", async () => {
  const copy = patch("B", 0, 30, {}, 1);
  const catalog = await indexOf([patch("A", 0, 10), patch("A", 20, 30), patch("B", 0, 30), copy]);
  const page = await open((await served(catalog)).url);
  await button(page, "Next gap").click();
  await shows(chosenGap(page), "A step=100ms");
  await page.getByRole("checkbox", { name: /^A / }).check();
  await texts(lanes(page)).toHaveLength(1);
  await texts(chosenGap(page)).toEqual([expect.stringMatching(/^Gap 1 of 1: 10s .* A$/)]);
  await texts(page.locator("li[aria-current=true]")).toHaveLength(1);
});

test("lanes that are out of sight are counted, and a click brings them", async () => {
  const catalog = await indexOf(Array.from({ length: 12 }, (_, i) => patch(`S${i}`, 0, 30)));
  const page = await open((await served(catalog)).url);
  await button(page, "4 more lines ▾").click();
  await texts(button(page, /more lines?/)).toEqual([]);
});

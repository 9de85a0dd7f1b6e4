import { expect, test } from "vitest";
import { Index } from "../../src/api/index.js";
import { indexOf, patch, served } from "../serve/server.js";
import { button, details, open, paths, rows, shows, submit, texts } from "./page.js";

const catalog = await indexOf([patch("A", 60, 120), patch("B", 60, 120), patch("C", 60, 120)]);
const index = new Index(catalog);
await index.select("station=A").correct({
  shift: { time: "-18s" },
  attrs: { station: "N1", network: "NO" },
  reason: "GPS time, not UTC",
});
await index.select("station=B").correct({ withdraw: true, reason: "Cable cut" });
await index.select("station=C").correct({ drop: ["station"], reason: "A slip" });
await index.revertCorrection(3, { reason: "Wrong arm" });
const { url } = await served(catalog);

test("corrections are listed with their reasons, and a patch shows its file's own values", async () => {
  const page = await open(`${url}/?tab=corrections`);
  await shows(rows(page).nth(1), "2 Cable cut withdraw station=B 1");
  await shows(rows(page).nth(2), "3 reverted A slip");
  await button(page, "1").click();
  await texts(paths(page)).toEqual(["A/60-120-10.h5"]);
  await shows(rows(page), "00:01:41.900 corrected");
  await paths(page).click();
  await shows(details(page), "no. 1 GPS time, not UTC");
  await texts(details(page).locator("dd:has(small)")).toEqual([
    expect.stringMatching(/^2024-01-01 00:00:42 .* In the file: 2024-01-01 00:01:00 /),
    "NO In the file: nothing",
    "N1 In the file: A",
  ]);
});

test("an empty table says when its patches were withdrawn", async () => {
  const page = await open(url);
  await submit(page, "Selector", "station=B");
  await shows(page.getByLabel("Results"), "1 patch would match, but for corrections");
  await button(page, "List them").click();
  await texts(rows(page)).toHaveLength(3);
});

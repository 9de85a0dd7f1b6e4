/** Every figure on the page is of one commit, whatever happens to the index or the server. */
import { rmSync } from "node:fs";
import type { Page } from "playwright-core";
import { expect, onTestFinished, test } from "vitest";
import { Index } from "../../src/api/index.js";
import { Catalog } from "../../src/catalog/catalog.js";
import { type ServeOptions, serve } from "../../src/serve/server.js";
import { writeBatch } from "../../src/write/batch.js";
import { indexOf, patch, served } from "../serve/server.js";
import {
  afterCheck,
  alerts,
  button,
  chosenGap,
  command,
  count,
  holdRequests,
  lanes,
  open,
  rows,
  shows,
  submit,
  texts,
} from "./page.js";

const some = (station: string, length: number) =>
  Array.from({ length }, (_, i) => patch(station, i, i + 1));

const header = (page: Page) => page.locator("header");
const headerText = (page: Page) => afterCheck(page, () => header(page).innerText());

/** A server that can be stopped, and started again at the same address. */
async function restartable(catalog: Catalog, options?: ServeOptions) {
  let server = await serve(new Index(catalog), options);
  onTestFinished(() => server.close());
  const port = Number(new URL(server.url).port);
  const start = async (changed?: ServeOptions) => {
    server = await serve(new Index(catalog), { ...changed, port });
  };
  return { url: server.url, stop: () => server.close(), start };
}

test("a page that is behind says so, and never shows an old total under a new version", async () => {
  const catalog = await indexOf(some("A", 2));
  const page = await open((await served(catalog)).url);
  await shows(header(page), "2 patches As of v1, latest");
  expect(await command(page).innerText()).not.toContain("--as-of");
  await writeBatch(catalog, { records: some("B", 3) });
  await headerText(page).toContain("Show 1 new commit");
  await shows(header(page), "As of v1 ▾");
  await shows(command(page), "--as-of 1");

  const release = await holdRequests(page, /\/(totals|count|patches|timeline)\?/);
  await button(page, "Show 1 new commit").click();
  await shows(header(page), "As of v2, latest");
  await texts(rows(page)).toEqual([]);
  expect(await page.locator("body").innerText()).not.toMatch(/\d patches|100%/);
  release();
  await shows(header(page), "5 patches");
  await shows(count(page), "5 patches");
});

test("an index that is made anew replaces every figure, and the page says why", async () => {
  const catalog = await indexOf(some("A", 2));
  const page = await open((await served(catalog)).url);
  await shows(count(page), "2 patches");
  await button(page, /^As of/).click();
  await texts(page.locator(".commit")).toHaveLength(2);
  rmSync(catalog.store.location, { recursive: true });
  const anew = await Catalog.open(catalog.store.location, { create: true });
  await headerText(page).toContain("0 patches");
  await texts(page.locator(".commit")).toEqual([expect.stringMatching(/^v0 /)]);
  await writeBatch(anew, { records: some("B", 7) });
  await anew.close();
  await headerText(page).toContain("7 patches");
  await shows(alerts(page), "the index was made anew");
  await shows(count(page), "7 patches");
  await shows(lanes(page), "B 100%");
});

test("the page reports an outage of the server, keeps its view, and recovers by itself", async () => {
  const catalog = await indexOf(some("A", 2));
  const server = await restartable(catalog);
  const page = await open(server.url);
  await shows(count(page), "2 patches");
  await writeBatch(catalog, { records: some("B", 3) });
  await headerText(page).toContain("Show 1 new commit");
  await server.stop();
  await button(page, "CSV").click();
  await shows(page.locator(".warning"), "The server does not answer");
  await shows(page.getByLabel("Results").getByRole("alert"), "The server does not answer");
  await shows(header(page), "2 patches Show 1 new commit");
  await submit(page, "Selector", "station=A");
  await shows(page.getByLabel("Filters").getByRole("alert"), "The server does not answer");
  await button(page, "Next gap").click();
  await shows(chosenGap(page), "The server does not answer");
  await server.start();
  await texts(alerts(page)).toEqual([]);
  await shows(chosenGap(page), "Click a gap");
  await server.stop();
  await page.getByLabel("Include invalid sets").check();
  await shows(page.getByLabel("Availability").getByRole("alert"), "Cannot load the timeline");

  await server.start();
  await texts(alerts(page)).toEqual([]);
  await shows(header(page), "2 patches");
  await shows(count(page), "2 patches");
  await shows(command(page), catalog.store.location);
});

test("the page asks for the token, and again when it changes, and keeps it out of the URL", async () => {
  const server = await restartable(await indexOf(some("A", 2), some("B", 3)), { token: "s3cret" });
  const page = await open(`${server.url}/?select=station=B`);
  await submit(page, "Token", "wrong");
  await shows(alerts(page), "That is not the token");
  const release = await holdRequests(page, /\/snapshot\?/);
  await submit(page, "Token", "s3cret");
  await texts(alerts(page)).toEqual([]);
  release();
  await shows(count(page), "3 patches");
  expect(page.url()).not.toContain("s3cret");
  await server.stop();
  await server.start({ token: "other" });
  await afterCheck(page, () => page.getByLabel("Token").count()).toBe(1);
  await submit(page, "Token", "other");
  await shows(count(page), "3 patches");
});

test("the history takes its own labels, and refuses a bad one in place", async () => {
  const page = await open(
    (await served(await indexOf(some("A", 2), some("B", 3), some("C", 4)))).url,
  );
  const go = async (text: string) => {
    await button(page, /^As of/).click();
    await submit(page, "Version, time or tag", text);
  };
  await button(page, /^As of/).click();
  const time = await button(page, /^v2 /).locator("span").first().innerText();
  await submit(page, "Version, time or tag", time);
  await shows(header(page), "5 patches As of v2");
  await go("v1");
  await shows(header(page), "2 patches As of v1");
  await go("yesterday-ish");
  await shows(alerts(page), "yesterday-ish");
  await shows(count(page), "2 patches");
});

test("the history goes on past its first page, and vacuumed versions cannot be chosen", async () => {
  const catalog = await indexOf(some("A", 1), some("B", 1), some("C", 1));
  const index = new Index(catalog);
  await index.compact();
  await index.vacuum({ keep: "0s" });
  const page = await open((await served(catalog, { maxPageRows: 2 })).url);
  await button(page, /^As of/).click();
  await texts(page.locator(".commit")).toHaveLength(2);
  await button(page, /^Show more of the \d older commits/).click();
  await texts(page.locator(".commit")).toHaveLength(4);
  await shows(button(page, /^v3 /).and(page.locator(":disabled")), "vacuumed");
  expect(await page.locator(".commit").first().isEnabled()).toBe(true);
  await page.goto(`${page.url()}?as_of=2`);
  await shows(alerts(page), "Cannot show that version Vacuum has removed version 2");
});

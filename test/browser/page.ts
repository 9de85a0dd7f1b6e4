/**
 * Opens the page in the Chromium on PATH or, with SPOOLHOUSE_BROWSER=firefox-esr, in that Firefox.
 * Set SPOOLHOUSE_SCREENSHOTS to a folder to keep pictures.
 */
import { execFile, execFileSync } from "node:child_process";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import {
  type BrowserContextOptions,
  chromium,
  firefox,
  type Locator,
  type Page,
} from "playwright-core";
import { afterAll, expect, onTestFinished } from "vitest";
import { CLI, jsonLines } from "../support/cli.js";

const PATIENCE_MS = 40_000;

const program = process.env.SPOOLHOUSE_BROWSER ?? "chromium";
const executablePath = execFileSync("which", [program], { encoding: "utf8" }).trim();

export const isFirefox = program.includes("firefox");

// That channel drives a stock Firefox, through WebDriver BiDi. With no DNS it cannot call home.
const browser = await (isFirefox
  ? firefox.launch({
      executablePath,
      channel: "moz-firefox",
      firefoxUserPrefs: { "network.dns.disabled": true, "network.proxy.type": 0 },
    })
  : chromium.launch({ executablePath }));
afterAll(() => browser.close());

/** The test fails if the page throws, opens a dialog, breaks its policy or asks another host. */
export async function newPage(url: string, options: BrowserContextOptions = {}): Promise<Page> {
  const viewport = { width: 1280, height: 800 };
  // Not UTC, so that a time shown in the local zone would be noticed.
  const context = await browser.newContext({ viewport, timezoneId: "Asia/Kolkata", ...options });
  context.setDefaultTimeout(PATIENCE_MS);
  const page = await context.newPage();
  const faults: string[] = [];
  const isOutside = (target: URL) => target.origin !== new URL(url).origin;
  await context.route(isOutside, (route) => {
    faults.push(`Asked for ${route.request().url()}`);
    return route.abort();
  });
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("dialog", (dialog) => faults.push(`Dialog: ${dialog.message()}`));
  page.on("console", (message) => {
    if (message.text().includes("Content Security Policy")) faults.push(message.text());
  });
  onTestFinished(async ({ task }) => {
    const folder = process.env.SPOOLHOUSE_SCREENSHOTS;
    const name = `${task.name.replace(/\W+/g, "-").slice(0, 40)}.png`;
    if (folder) await page.screenshot({ path: join(folder, name) });
    await context.close();
    expect(faults).toEqual([]);
  });
  return page;
}

export async function open(url: string, options?: BrowserContextOptions): Promise<Page> {
  const page = await newPage(url, options);
  await page.goto(url);
  return page;
}

export const eventually = <T>(read: () => T) => expect.poll(read, { timeout: PATIENCE_MS });

/** The text of each match, with runs of white space as one space. */
export const texts = (locator: Locator) =>
  eventually(async () =>
    (await locator.allInnerTexts()).map((text) => text.replace(/\s+/g, " ").trim()),
  );

export const shows = (locator: Locator, expected: string) =>
  texts(locator).toEqual([expect.stringContaining(expected)]);

export const button = (page: Page, name: string | RegExp) =>
  page.getByRole("button", { name, exact: true });

export const lanes = (page: Page) => page.getByLabel("Lines").getByRole("listitem");
export const plot = (page: Page) => page.getByRole("application");
export const windowText = (page: Page) => page.getByLabel("Window", { exact: true });
export const count = (page: Page) => page.locator(".count");
export const details = (page: Page) => page.getByLabel("Details");
export const paths = (page: Page) => page.getByRole("table").getByRole("button");
export const alerts = (page: Page) => page.getByRole("alert");
export const rows = (page: Page) => page.locator("tbody > tr");
export const chosenGap = (page: Page) => page.getByLabel("Gap", { exact: true });
export const command = (page: Page) => page.locator("footer code");
export const chips = (page: Page) => page.getByRole("button", { name: /^Edit / });

export async function submit(page: Page, label: string, text: string): Promise<void> {
  await page.getByLabel(label).fill(text);
  await page.getByLabel(label).press("Enter");
}

/** The page also checks the server on a timer, but at once when its window gains the focus. */
export const afterCheck = <T>(page: Page, read: () => Promise<T>) =>
  eventually(async () => {
    await page.evaluate(() => dispatchEvent(new Event("focus")));
    return read();
  });

/** Keeps the matching requests from the server until the function that it gives is called. */
export async function holdRequests(page: Page, pattern: RegExp): Promise<() => void> {
  let release = () => {};
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  await page.route(pattern, (route) => released.then(() => route.continue()));
  return release;
}

/** The point in a lane's bar, given as a share of the plot's width. */
export async function pointAt(page: Page, lane: string, share: number): Promise<[number, number]> {
  const row = (await lanes(page).filter({ hasText: lane }).boundingBox())!;
  const { x, width } = (await plot(page).boundingBox())!;
  return [x + width * share, row.y + row.height - 12];
}

/** The rows that a command from the page gives in a real shell. */
export async function printedBy(shown: string) {
  const script = `spoolhouse() { "$NODE" "$CLI" "$@"; }; ${shown} --format jsonl`;
  const env = { ...process.env, NODE: process.execPath, CLI };
  return jsonLines((await promisify(execFile)("sh", ["-c", script], { env })).stdout);
}

const inProject = (path: string) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

/** What these lines print with the real Python package. */
export async function printedByPython(lines: string[]): Promise<string> {
  const run = promisify(execFile);
  await run("bash", [inProject("python/tests/setup.sh")]);
  const env = { ...process.env, PYTHONPATH: inProject("python/src") };
  const python = inProject(".cache/python/bin/python");
  return (await run(python, ["-c", lines.join("\n")], { env })).stdout.trim();
}

export const PHONE = { viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true };

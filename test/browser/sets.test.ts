import { expect, test } from "vitest";
import { Index } from "../../src/api/index.js";
import { deriveToy, rawFile } from "../products/toy-product.js";
import { indexOf, patch, served } from "../serve/server.js";
import { badFilesIndex, observatoryIndex } from "./observatory.js";
import { button, details, open, paths, rows, shows, submit, texts, windowText } from "./page.js";

const { url } = await served(await observatoryIndex());

test("no edge runs behind a set, and a chosen set marks all that it taints", async () => {
  const page = await open(`${url}/?tab=sets`);
  await texts(page.locator(".node")).toHaveLength(7);
  const crossed = await page.locator(".graph").evaluate((graph) => {
    const nodes = [...graph.querySelectorAll<HTMLElement>(".node")];
    return [...graph.querySelectorAll("path")].map((edge) => {
      const points = Array.from({ length: 200 }, (_, i) =>
        edge.getPointAtLength((edge.getTotalLength() * i) / 200),
      );
      return nodes.filter(({ offsetLeft: left, offsetTop: top, offsetWidth, offsetHeight }) =>
        points.some(
          ({ x, y }) =>
            x > left + 1 && x < left + offsetWidth - 1 && y > top && y < top + offsetHeight,
        ),
      ).length;
    });
  });
  expect(crossed).toEqual([0, 0, 0, 0, 0, 0]);
  await button(page, /^filtered/).click();
  await texts(page.locator(".node.tainted strong")).toEqual(["picks", "spectra", "locations"]);
});

test("invalid sets are marked, and so are their patches", async () => {
  const page = await open(`${url}/?tab=sets`);
  await texts(page.locator(".node:has(.badge)")).toEqual([
    "picks 1 patch invalid",
    "locations 0 patches invalid",
  ]);
  await button(page, /^locations/).click();
  await shows(details(page), "because of picks");
  await button(page, /^picks/).click();
  await shows(details(page), "reason wrong clock");
  await button(page, "Show its patches").click();
  await texts(rows(page)).toEqual([expect.stringMatching(/^PICKED.* invalid /)]);
});

test("an empty table names its true cause, and offers the remedy", async () => {
  const page = await open(`${url}/?select=set=picks`);
  const results = page.getByLabel("Results");
  await shows(results, "There is 1 patch in invalid sets");
  await button(page, "Remove set=picks").click();
  await submit(page, "Selector", "source_path=noise.*");
  await shows(results, "There are 2 observations");
  await button(page, "Show them").click();
  await texts(paths(page)).toHaveLength(2);
});

test("an index of files that could not be read says so, and lists them with their reasons", async () => {
  const page = await open((await served(await badFilesIndex())).url);
  await shows(page.getByLabel("Results"), "1 failed file and 1 file of no known format");
  await button(page, "List them").click();
  await texts(rows(page)).toEqual([
    "raw/cut.h5 It is cut short.",
    "notes.txt not of any known format",
  ]);
});

test("a stale set gives its cause and its input sources", async () => {
  const file = (source_path: string, size_bytes = 1) =>
    patch("A", 0, 10, { source_path, size_bytes, mtime_ns: 1n });
  const catalog = await indexOf([file("kept.h5"), file("rewritten.h5")]);
  const index = new Index(catalog);
  const sources = ["kept.h5", "rewritten.h5"].map((sourcePath) => ({ sourcePath }));
  await index.createSet({ name: "picks", sources });
  await index.createSet({ name: "locations", inputs: ["picks"] });
  await index.append([file("rewritten.h5", 2)]);
  const page = await open(`${(await served(catalog)).url}/?tab=sets&set=picks`);
  await shows(details(page), "input sources rewritten.h5 (replaced or removed since) kept.h5");
  await button(page, /^locations/).click();
  await shows(details(page), "status stale stale inputs picks");
});

test("a product shows its outdated windows, each of which leads to the timeline", async () => {
  const catalog = await indexOf(Array.from({ length: 10 }, (_, slot) => rawFile("A", slot)));
  await deriveToy(catalog);
  await new Index(catalog).append([rawFile("A", 1, 1)]);
  const outdated = (await new Index(catalog).products("toy")).filter(
    ({ status }) => status === "outdated",
  );
  const page = await open(`${(await served(catalog)).url}/?tab=sets`);
  await button(page, new RegExp(`^toy .* ${outdated.length} outdated$`)).click();
  const windows = page.getByLabel("Windows");
  await shows(windows, `${outdated.length} outdated, `);
  await shows(windows.getByRole("listitem").first(), outdated[0]!.reason!);
  const times = await windows.getByRole("button").first().innerText();
  await windows.getByRole("button").first().click();
  await shows(windowText(page), times);
});

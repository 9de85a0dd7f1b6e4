/** LibreOffice opens our workbooks. It saves them as CSV with quotes around text, and only text. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { parse } from "csv-parse/sync";
import { expect, test } from "vitest";
import { openIndex } from "../../src/index.js";
import { patch } from "../serve/server.js";
import { scratchFolder } from "../support/scratch.js";
import { run } from "./tools.js";

/** Commas, double quotes, UTF-8, from row 1, no column formats, US English, quote all text. */
const AS_CSV = "csv:Text - txt - csv (StarCalc):44,34,76,1,,1033,true,true,true";

async function opened(args: string[]) {
  const cwd = scratchFolder();
  await run("spoolhouse", [...args, "-o", "book.xlsx"], { cwd });
  const profile = `-env:UserInstallation=${pathToFileURL(join(cwd, "profile"))}`;
  await run("soffice", [profile, "--headless", "--convert-to", AS_CSV, "book.xlsx"], { cwd });
  const cast = (value: string, { quoting, header }: { quoting: boolean; header: boolean }) =>
    header || quoting ? value : value === "" ? null : { shown: value };
  return parse(readFileSync(join(cwd, "book.csv")), { columns: true, cast });
}

const TEXTS = {
  station: "00066",
  version: "2.3.21",
  formula: "=1+1",
  padded: " 1e5 ",
  markup: "<b>&amp;</b> ø 🌊",
  escape: "a_x0041_b",
  noncharacters: "a\uFFFFb\uFFFEc",
};

test("text stays text, and numbers and times are numbers and times", async () => {
  const location = scratchFolder();
  const index = await openIndex(location, { create: true });
  const attrs = {
    ...TEXTS,
    shot: { kind: "int", value: 123_456_789_012_345n },
    serial: { kind: "int", value: 9_007_199_254_740_993n },
    gain: { kind: "float", value: 0.25 },
    noise: { kind: "float", value: Number.NaN },
    ok: true,
  };
  await index.append([patch("A", 0, 60, { attrs }), patch("B", 60, 120)]);
  await index.close();
  expect(await opened(["select", location])).toMatchObject([
    {
      ...TEXTS,
      shot: { shown: "123456789012345" },
      serial: "9007199254740993",
      gain: { shown: "0.25" },
      noise: "NaN",
      ok: { shown: "TRUE" },
      time_max: { shown: "2024-01-01 00:00:59.900" },
      time_step: { shown: "0.1 s" },
    },
    { station: "B", version: null, shot: null },
  ]);
});

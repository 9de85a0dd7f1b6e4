import fc from "fast-check";
import { expect, test } from "vitest";
import { Catalog } from "../../src/catalog/catalog.js";
import { openIndex } from "../../src/index.js";
import { patchTable } from "../../src/read/patch-table.js";
import { resolveQuery } from "../../src/read/pin-query.js";
import { selectJson } from "../../src/read/select.js";
import { formatTable } from "../../src/tables/formats.js";
import { jsonArray, jsonLines } from "../../src/tables/write/json.js";
import { awkwardRecords, collect } from "../support/records.js";
import { scratchFolder } from "../support/scratch.js";
import { appended, float, int } from "./files.js";

const FORMATS = ["csv", "parquet", "arrow", "arrows", "json", "jsonl"];

/** An index of these records: what it holds, and what `select` prints in each format. */
async function selected(records) {
  const location = scratchFolder();
  const index = await openIndex(location, { create: true });
  await index.append(records);
  const resolved = await resolveQuery({ catalogs: [await Catalog.open(location)], selectors: [] });
  const print = async (format) => {
    const json = { json: jsonArray, jsonl: jsonLines }[format];
    const chunks = json?.(selectJson(resolved)) ?? formatTable(patchTable(resolved), format);
    return Buffer.concat((await collect(chunks)).map((chunk) => Buffer.from(chunk)));
  };
  return { held: await index.select().toArray(), print };
}

async function expectRoundTrip(records, formats = FORMATS) {
  const { held, print } = await selected(records);
  for (const format of formats) {
    expect(await appended(await print(format), {}, "output"), format).toEqual(held);
  }
}

test("every format of select's output appends as the same records", async () => {
  await fc.assert(
    fc.asyncProperty(awkwardRecords, (r) => expectRoundTrip(r)),
    { seed: 4, numRuns: 8, endOnFailure: true },
  );
});

const LOOKALIKES = [
  ...[
    "",
    " ",
    " a ",
    "12",
    "007",
    "1.5",
    "1,5",
    "1e3",
    "-3",
    "true",
    "NaN",
    "NaT",
    "None",
    "NA",
    "-",
  ],
  ...["2024-01-31", "01/02/2024", "Jan 5, 2024", "5s", "0 days 00:00:01", "inf", "[1]", 'a "b"'],
  ...[
    "=1+1",
    "'=1+1",
    "''",
    "'",
    "@a",
    "\t=1",
    "a\r\nb",
    "a;b",
    "\ufeffa",
    "\u00a0a",
    "source_path",
  ],
];

const NAMES = [
  ...[
    "x",
    "X",
    " x",
    "x_units",
    "x_min",
    "x_max",
    "x_step",
    "x min",
    "time",
    "time_count",
    "Time_Min",
  ],
  ...[
    "path",
    "file_format",
    "file_version",
    "Station",
    "station",
    "data_units",
    "patch_id",
    "Source Path",
  ],
  ...[
    "Unnamed: 0",
    "attr:x:int",
    "=cmd",
    "distance_units",
    "distance",
    "Dims",
    "12",
    "a,b",
    "a\nb",
  ],
];

test("CSV keeps text and names that look like something else", async () => {
  const text = fc.constantFrom(...LOOKALIKES);
  const name = fc.constantFrom(...NAMES);
  const attr = fc.oneof(
    text,
    fc.constantFrom(int(3), float(3), float(Number.NaN), float(1.234), true),
    text.map((value) => ({ kind: "unit", value })),
    text.map((units) => ({ kind: "quantity", value: 2, units })),
  );
  const coord = fc.oneof(
    text.map((label) => ({ kind: "str", min: label, max: label })),
    text.map((units) => ({ kind: "numeric", min: 0, max: 1, units })),
    fc.constantFrom({ kind: "duration", min: -1n, max: 5n }, { kind: "time", count: 0 }),
  );
  const record = fc.record({
    source_path: text.filter(Boolean),
    format_version: text,
    attrs: fc.dictionary(name, attr, { maxKeys: 4 }),
    coords: fc.dictionary(name, coord, { maxKeys: 2 }),
  });
  const records = fc.uniqueArray(record, {
    minLength: 1,
    maxLength: 4,
    selector: (r) => r.source_path,
  });
  await fc.assert(
    fc.asyncProperty(records, (batch) => expectRoundTrip(batch, ["csv"])),
    { seed: 5, numRuns: 30, endOnFailure: true },
  );
});

test("no cell of CSV output starts a formula, and negative numbers stay numbers", async () => {
  const formulas = ["=1+1", "+SUM(A1)", "-2+3", "@cmd", "\t=1", "\r=1", " =1", "＝1"];
  const records = formulas.map((text, i) => ({
    source_path: `${text}${i}`,
    attrs: { station: text, [text]: text, depth: -1.5 },
  }));
  const { parse } = await import("csv-parse/sync");
  const { print } = await selected(records);
  const cells = parse(await print("csv")).flat();
  expect(new Set(cells.filter((cell) => /^\s*[=+\-@＝]|^[\t\r]/.test(cell)))).toEqual(
    new Set(["-1.5"]),
  );
  expect(cells).toEqual(expect.arrayContaining(formulas.map((text) => `'${text}`)));
  await expectRoundTrip(records, ["csv"]);
});

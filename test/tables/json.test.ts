import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { appended, at, float, int, refusalOf } from "./files.js";

const RECORDS = ["a", "b"].map((source_path) => ({
  source_path,
  source_patch_id: "0",
  attrs: { station: "007", note: 'Ærø "}"' },
  coords: {},
}));

const [A, B] = RECORDS.map((record) => JSON.stringify(record));

test.each(
  Object.entries({
    lines: `${A}\n${B}\n`,
    "CRLF and blank lines": `\r\n${A}\r\n\r\n${B}`,
    "joined files with byte-order marks": `\ufeff${A}\n\ufeff${B}\n`,
    "UTF-16": Buffer.from(`\ufeff${A}\n${B}\n`, "utf16le"),
    "a list": JSON.stringify(RECORDS),
    "an indented list": JSON.stringify(RECORDS, null, 2),
    "indented records": RECORDS.map((record) => JSON.stringify(record, null, 2)).join("\n"),
  }),
)("reads %s", async (_, content) => {
  expect(await appended(content, {}, "records")).toEqual(RECORDS);
});

test.each([
  [
    `${A}\n\n{"source_path": "b", "attrs": {"shot": [1]}}`,
    /^records, line 3: attrs.shot: expected/,
  ],
  [`${A}\n${B.slice(0, 20)}`, /line 2: this is not valid JSON/],
  [`[\n${A},\n${B}`, /line 3: the JSON is cut short/],
  ['{"source_path": "a", "attrs": {"x": NaN}}', /not valid JSON.*Write NaN as/],
  [`${A}\n${A}`, /line 2: source_patch_id: the same source and patch as .*line 1/],
])("refuses %j", async (content, message) => {
  expect(await refusalOf(content, {}, "records")).toMatch(message);
});

const ROWS = [
  '{"path":"a\\/1.h5","serial":"12","shot":9007199254740993,"gain":1.0,"dims":["time"],"shape":[4],' +
    '"time_min":"2024-01-31 12:00:00","time_max":"2024-01-31T12:00:04.000Z","time_step":"P0DT0H0M0.001S"}',
  '{"path": "b", "serial": null, "gain": NaN, "ok": true}',
];

test.each(Object.entries({ lines: ROWS.join("\n"), "a list": `[${ROWS}]` }))(
  "reads a flat table as %s",
  async (_, content) => {
    const min = at("2024-01-31T12:00:00Z");
    expect(await appended(content, {}, "rows")).toEqual([
      {
        source_path: "a/1.h5",
        source_patch_id: "0",
        dims: ["time"],
        shape: [4],
        attrs: { serial: "12", shot: int("9007199254740993"), gain: float(1) },
        coords: { time: { kind: "time", min, max: min + 4_000_000_000n, step: 1_000_000n } },
      },
      {
        source_path: "b",
        source_patch_id: "0",
        attrs: { gain: float(Number.NaN), ok: true },
        coords: {},
      },
    ]);
  },
);

test.each([
  [`${ROWS[1]}\n\n{"path":"c","size_bytes":-1}`, /^rows, line 3: size_bytes: expected a count/],
  [`${ROWS[1]}\n{"path":"c","gain":[1]}`, /line 2: "gain": a table's cell cannot be a list/],
  [`${ROWS[1]}\n{"path":"c",`, /line 2: this is not valid JSON/],
  [
    '{"path":"a","time_min":1704067200000,"time_max":1704067201000}',
    /line 1: time_min: .*--time-unit/,
  ],
  ['{"source_path":"a","atrs":{"shot":1}}', /line 1: atrs: is not a field of a patch record/],
])("refuses the rows %j", async (content, message) => {
  expect(await refusalOf(content, {}, "rows")).toMatch(message);
});

test("reads what gzip has packed, and refuses it cut short", async () => {
  expect(await appended(gzipSync(`${A}\n${B}`), {}, "records.jsonl.gz")).toEqual(RECORDS);
  const csv = gzipSync(`[title]\npath,station,note\na,007,"Ærø ""}"""\nb,007,"Ærø ""}"""\n`);
  expect(await appended(csv, {}, "table.csv.gz")).toEqual(RECORDS);
  expect(await refusalOf(csv.subarray(0, -9), {}, "table.csv.gz")).toMatch(/as gzip.*cut short/);
});

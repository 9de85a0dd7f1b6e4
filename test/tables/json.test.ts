import { expect, test } from "vitest";
import { appended, refusalOf } from "./files.js";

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

import { expect, test } from "vitest";
import { refusalOf } from "./files.js";

const record = (attrs) => `{"source_path": "a", "attrs": ${attrs}}\n`;
const huge = "x".repeat(9 << 20);
const names = Array.from({ length: 50_001 }, (_, i) => `n${i}`);

test.each([
  ["a JSON line", record(`{"x": "${huge}"}`), /line 1: .* longer than the limit of 8.0 MiB/],
  ["a CSV line", `path,x\na,${huge}\n`, /line 2: .* longer than the limit of 8.0 MiB/],
  [
    "a quote that never closes",
    `path,x\na,"${`${"x".repeat(1023)}\n`.repeat(9 << 10)}`,
    /line 2: a " opens a cell, and none closes it within the limit of 8.0 MiB/,
  ],
  ["a text", `path,x\na,${huge.slice(0, 2 << 20)}`, /line 2: attrs.x: .* 1,048,576 characters/],
  [
    "nested lists",
    record(`{"x": ${"[".repeat(1e5)}${"]".repeat(1e5)}}`),
    /line 1: attrs.x: expected/,
  ],
  [
    "nested objects",
    record(`${'{"x":'.repeat(1e5)}1${"}".repeat(1e5)}`),
    /line 1: attrs.x: expected/,
  ],
  [
    "nesting in a cell",
    `path,dims\na,${"[".repeat(1e5)}${"]".repeat(1e5)}`,
    /line 2: dims: expected/,
  ],
  ["a name", `path,${"n".repeat(513)}\na,1`, /line 2: .* 512 characters/],
  ["columns", `path,${names}\n`, /line 1: there are more than 50,000 columns/],
  [
    "distinct names",
    record(`{${names.map((name) => `"${name}": 1`)}}`),
    /more than 50,000 distinct/,
  ],
])("refuses %s past the limit", async (_, content, message) => {
  expect(await refusalOf(content, {}, "input")).toMatch(message);
});

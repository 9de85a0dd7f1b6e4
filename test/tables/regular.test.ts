import fc from "fast-check";
import { expect, test } from "vitest";
import { encodeRecords } from "../../src/encode/parts.js";
import { RecordBlock } from "../../src/encode/records/record-block.js";
import { readCsv } from "../../src/tables/read/text/csv.js";
import { readFlatJson } from "../../src/tables/read/text/flat-json.js";
import { jsonTexts } from "../../src/tables/read/text/json.js";
import { readRecords } from "../../src/tables/read/text/records.js";
import { textOf } from "../../src/tables/read/text/text.js";
import { collect } from "../support/records.js";
import { fileOf } from "./files.js";

const ROWS = 40;

const time = (n) => `2024-02-${10 + (n % 20)} 00:00:${10 + n}`;
const ODD_TIMES = [
  "2024-02-30 00:00:00",
  "2023-02-29T00:00:00",
  "2024-02-10 24:00:00",
  "2024-02-09T00:00:00.123456789Z",
  "2024-02-09 00:00:00.1234567891",
  "2024-02-09 00:00:00.5+00",
  "2024-02-09 00:00:00+00:00",
  "2024-02-09 00:00:00+01:00",
  "1969-12-31 23:59:59.5",
  "31/01/2024",
  "01/02/2024",
  "NaT",
];
const ODD_NUMBERS = [
  ...[
    "-0",
    "-0.0",
    "1.234",
    "1.234e-05",
    "1e-05",
    "1E3",
    "12e3",
    "1e400",
    "0.1e-299",
    "1.10",
    "2.0",
  ],
  ...[
    "9007199254740993",
    "9223372036854775807",
    "9223372036854775808",
    "-1",
    "0.30000000000000004",
  ],
];
const ODD_TEXTS = ["12", "007", "NA", "é😀", "1ms", "a/b", "'=x", "true", "1,5", " a", ""];

/** By name: whether JSON quotes it, its usual value, and values that are refused or read otherwise. */
const COLUMNS = {
  source_path: [true, (n) => `a/${n >> 1}.h5`, ["total", "source_path", "s3://a:b@c/d", "a,b", ""]],
  source_patch_id: [false, (n) => `${n}`, ["0", "1.10"]],
  mtime_ns: [false, (n) => `17040672001234567${10 + n}`, ODD_NUMBERS],
  size_bytes: [false, (n) => `${n}`, ODD_NUMBERS],
  station: [true, (n) => `N${n % 4}`, ODD_TEXTS],
  label: [true, (n) => `L${n % 4}`, ODD_TEXTS],
  serial: [true, (n) => `${n}`, ODD_TEXTS],
  shot: [false, (n) => `${n}`, [...ODD_NUMBERS, "NaN"]],
  gain: [false, (n) => `${n}.25`, [...ODD_NUMBERS, "NaN", "Infinity"]],
  gain_units: [true, () => "dB", ["nan", "s"]],
  level: [false, (n) => `${n + 1}.125`, ODD_NUMBERS],
  flag: [false, (n) => `${n % 3 === 0}`, ["1"]],
  seen: [true, time, ODD_TIMES],
  time_min: [true, time, [...ODD_TIMES, "1.5s", "12"]],
  time_max: [true, (n) => `2024-03-01T00:00:${10 + n}.999`, ODD_TIMES],
  time_step: [true, (n) => `${1 + (n % 2)}ms`, ["P0DT0H0M0.001S", "00:00:00.001", "5"]],
  start_min: [false, (n) => `${n}`, ODD_NUMBERS],
  start_max: [false, (n) => `${n + 100}.5`, ODD_NUMBERS],
  "attr:epoch:time": [false, (n) => `${1_704_067_200_000 + n}`, ODD_NUMBERS],
};

const sometimes = (arbitrary, usual, weight = 4) =>
  fc.oneof({ arbitrary: fc.constant(usual), weight }, arbitrary);

const oddOnes = (values) =>
  sometimes(fc.array(fc.tuple(fc.nat(ROWS - 1), fc.constantFrom(...values)), { maxLength: 2 }), []);

function column(name) {
  const [isText, usual, odd] = COLUMNS[name];
  const isNeeded = /path|_m[ia]/.test(name);
  return fc
    .record({
      isConstant: isNeeded ? fc.constant(false) : sometimes(fc.boolean(), false, 1),
      hasGaps: isNeeded ? fc.constant(false) : sometimes(fc.boolean(), false, 1),
      oddCells: oddOnes([null, ...odd]),
    })
    .map(({ isConstant, hasGaps, oddCells }) => {
      const cells = Array.from({ length: ROWS }, (_, n) =>
        hasGaps && n % 2 === 0 ? null : usual(isConstant ? 0 : n),
      );
      for (const [row, cell] of oddCells) cells[row] = cell;
      return { name, isText, cells };
    });
}

const optional = Object.keys(COLUMNS).filter((name) => !/path|_max/.test(name));
const tables = fc.shuffledSubarray(optional, { maxLength: 6 }).chain((names) => {
  const ends = names.filter((name) => /_min/.test(name)).map((name) => name.replace("min", "max"));
  return fc.tuple(...[...names, "source_path", ...ends].map(column));
});
const options = fc.record({
  timeUnit: fc.constantFrom("ms", "ms", undefined),
  decimal: sometimes(fc.constantFrom(".", ","), undefined),
});

async function outcome(read, isLarge) {
  const warnings = [];
  let isByColumn = false;
  const { groups, locate } = read(isLarge, (message) => warnings.push(message));
  async function* watched() {
    for await (const group of groups) {
      isByColumn ||= group instanceof RecordBlock && group.columns !== undefined;
      yield group;
    }
  }
  try {
    const parts = await collect(encodeRecords(watched(), { batch: 1n, indexedNs: 0n, locate }));
    const stored = parts.map(({ bytes, summary }) => [
      Buffer.from(bytes).toString("base64"),
      summary,
    ]);
    return { isByColumn, result: { stored, warnings } };
  } catch (error) {
    expect(error).toMatchObject({ code: "invalid-input" });
    // A number that DuckDB has read is shown without quotes.
    return { isByColumn, result: { refusal: error.message.replaceAll('"', ""), warnings } };
  }
}

/** `reader` gives how to read a case's file, as a small one or as a large one. */
async function expectSameEitherWay(cases, reader) {
  const seen = { byColumn: 0, refused: 0 };
  await fc.assert(
    fc.asyncProperty(cases, async (one) => {
      const read = reader(one);
      const [small, large] = [await outcome(read, false), await outcome(read, true)];
      expect(large.result).toEqual(small.result);
      expect(small.isByColumn).toBe(false);
      if (large.result.refusal) seen.refused++;
      else if (large.isByColumn) seen.byColumn++;
    }),
    { numRuns: 100 },
  );
  expect(seen.byColumn).toBeGreaterThan(25);
  expect(seen.refused).toBeGreaterThan(5);
}

function withOddLines(lines, odd) {
  const all = [...lines];
  for (const [at, line] of odd) all.splice(at + 1, 0, line);
  return all;
}

const csvFiles = fc
  .record({
    table: tables,
    delimiter: fc.constantFrom(",", ",", ";", "\t", "|"),
    end: fc.constantFrom("\n", "\r\n"),
    quoting: sometimes(fc.constantFrom("all", "text", "text but paths"), "needed", 1),
    above: sometimes(fc.constantFrom("\ufeff", 'The "June" survey\n\n'), ""),
    oddLines: oddOnes(["", ",,", "HEADER", "a", '"a\nb"']),
    isEnded: fc.boolean(),
  })
  .map(({ table, delimiter, end, quoting, above, oddLines, isEnded }) => {
    const spelt = (cell, { name, isText }) => {
      const isQuoted =
        quoting === "all" ||
        cell?.includes(delimiter) ||
        (cell !== null &&
          isText &&
          quoting.startsWith("text") &&
          (quoting === "text" || name !== "source_path"));
      return isQuoted ? `"${cell ?? ""}"` : (cell ?? "");
    };
    const line = (cellOf) => table.map((column) => spelt(cellOf(column), column)).join(delimiter);
    const header = line(({ name }) => name);
    const rows = Array.from({ length: ROWS }, (_, n) => line(({ cells }) => cells[n]));
    const odd = oddLines.map(([at, text]) => [at, text.replace("HEADER", header)]);
    return above + withOddLines([header, ...rows], odd).join(end) + (isEnded ? end : "");
  });

test("CSV that DuckDB parses gives the parts, warnings or refusal that its rows give", () =>
  expectSameEitherWay(fc.tuple(csvFiles, options), ([text, options]) => {
    const file = { path: fileOf(text, "a[1].csv"), name: "table" };
    return (isLarge, onWarning) => readCsv(file, { ...options, onWarning }, isLarge);
  }));

const jsonStyles = {
  space: fc.constantFrom("", " "),
  end: fc.constantFrom("\n", "\r\n"),
  omitsNulls: fc.boolean(),
  escapes: fc.boolean(),
  oddLines: oddOnes(["", "{}", "{", '{"source_path":"z","new":1}', '{"source_path":"\\ud800"}']),
};

function jsonValue(cell, isText, { escapes }) {
  if (cell === null || !isText) return cell ?? "null";
  const escaped = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  const json = JSON.stringify(cell);
  return escapes ? json.replaceAll("/", "\\/").replace(/[^ -~]/g, escaped) : json;
}

function jsonObject(members, { space, omitsNulls }) {
  const kept = members.filter(([, value]) => !omitsNulls || value !== "null");
  return `{${kept.map(([key, value]) => `"${key}":${space}${value}`).join(`,${space}`)}}`;
}

const jsonFiles = (lineAt) =>
  fc.record({ table: tables, ...jsonStyles }).map(({ table, ...style }) => {
    const lines = Array.from({ length: ROWS }, (_, n) =>
      lineAt(
        table.map(({ name, isText, cells }) => [name, jsonValue(cells[n], isText, style)]),
        (members) => jsonObject(members, style),
        n,
      ),
    );
    return withOddLines(lines, style.oddLines).join(style.end);
  });

test("flat JSON Lines that DuckDB parses give what their rows give", () =>
  expectSameEitherWay(
    fc.tuple(
      jsonFiles((members, object) => object(members)),
      options,
    ),
    ([text, options]) => {
      const file = { path: fileOf(text, "rows.jsonl"), name: "table" };
      return (isLarge, onWarning) => readFlatJson(file, { ...options, onWarning }, isLarge);
    },
  ));

function recordLine(members, object, row) {
  const cells = Object.fromEntries(members);
  const asText = (value) => (value && value !== "null" ? `"${value}"` : value);
  const some = (entries) => entries.filter(([, value]) => value !== undefined);
  const typed = (kind, fields) =>
    Object.values(fields).some((value) => value && value !== "null")
      ? object(some([["kind", `"${kind}"`], ...Object.entries(fields)]))
      : undefined;
  const attrs = some([
    ...["station", "label", "serial", "level", "flag", "attr:epoch:time"].map((name) => [
      name,
      cells[name],
    ]),
    ["shot", typed("int", { value: asText(cells.shot) })],
    [
      "gain",
      typed(cells.gain_units ? "quantity" : "float", {
        value: cells.gain,
        units: cells.gain_units,
      }),
    ],
    ["seen", typed("time", { value: cells.seen })],
  ]);
  const coords = some([
    ["time", typed("time", { min: cells.time_min, max: cells.time_max, step: cells.time_step })],
    [
      "start",
      typed("numeric", {
        min: cells.start_min,
        max: cells.start_max,
        dims: cells.start_min && '["x"]',
      }),
    ],
  ]);
  return object(
    some([
      ["source_path", cells.source_path],
      ["source_patch_id", asText(cells.source_patch_id) ?? `"${row}"`],
      ["mtime_ns", asText(cells.mtime_ns)],
      ["size_bytes", cells.size_bytes],
      ["attrs", object(attrs)],
      ["coords", object(coords)],
    ]),
  );
}

test("patch records that DuckDB parses give what `JSON.parse` gives", () =>
  expectSameEitherWay(jsonFiles(recordLine), (text) => {
    const file = { path: fileOf(text, "records.jsonl"), name: "records" };
    return (isLarge) =>
      readRecords(jsonTexts(textOf(file), file.name), file.name, isLarge ? file.path : undefined);
  }));

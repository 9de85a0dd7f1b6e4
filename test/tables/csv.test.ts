import { describe, expect, test } from "vitest";
import { appended, at, float, int, refusalOf } from "./files.js";

const CLEAN = `source_path,station,time_min,time_max,time_step,shot,gain,note
a.h5,007,2024-01-15T12:00:00Z,2024-01-15T12:00:10.5Z,0.001s,1200,1.5,Ærø
b.h5,NA,2024-02-01T13:30:00Z,2024-02-01T13:30:10Z,0.001s,7,1234.25,
`;

const patch = (source_path, attrs, min, max) => ({
  source_path,
  source_patch_id: "0",
  attrs,
  coords: { time: { kind: "time", min: at(min), max: at(max), step: 1_000_000n } },
});

const RECORDS = [
  patch(
    "a.h5",
    { station: "007", shot: int(1200), gain: float(1.5), note: "Ærø" },
    "2024-01-15T12:00Z",
    "2024-01-15T12:00:10.5Z",
  ),
  patch(
    "b.h5",
    { station: "NA", shot: int(7), gain: float(1234.25) },
    "2024-02-01T13:30Z",
    "2024-02-01T13:30:10Z",
  ),
];

const semicolons = CLEAN.replaceAll(",", ";");
const dated = (spelling) => CLEAN.replace(/(\d{4})-(\d\d)-(\d\d)T([\d:.]+)Z/g, spelling);

describe("a file as people save it", () => {
  test.each(
    Object.entries({
      clean: CLEAN,
      "semicolons and decimal commas": semicolons.replace(/(?<=\d)\.(?=\d)/g, ","),
      "grouped thousands": semicolons.replace("1.5", "1,5").replace("1234.25", "1.234,25"),
      "thousands that another cell proves": semicolons
        .replace("1200", "1,200")
        .replace("1234.25", "1,234.25"),
      "thousands parted by no-break spaces": CLEAN.replace("1200", "1\u00a0200"),
      tabs: CLEAN.replaceAll(",", "\t"),
      "a byte-order mark": `\ufeff${CLEAN}`,
      "UTF-16": Buffer.from(`\ufeff${CLEAN}`, "utf16le"),
      "big-endian UTF-16": Buffer.from(`\ufeff${CLEAN}`, "utf16le").swap16(),
      CRLF: CLEAN.replaceAll("\n", "\r\n"),
      "no last line break": CLEAN.trimEnd(),
      "blank rows": CLEAN.replaceAll("\n", "\n\n,,,,,,,\n"),
      "a title": `sep=,\nThe 5" borehole, by path\n\n${CLEAN}`,
      "padded cells": CLEAN.replaceAll(",", " , "),
      "every cell quoted": CLEAN.replace(/(?<=^|,)[^,\n]*(?=[,\n])/gm, '"$&"'),
      "a repeated header": CLEAN.replace("b.h5", `${CLEAN.split("\n")[0]}\nb.h5`),
      "headings in words": CLEAN.replace(
        "source_path,station,time_min",
        "Source Path,STATION,Time Min",
      ),
      "dotted dates": dated("$3.$2.$1 $4"),
      "day-first dates, one of which proves it": dated("$3/$2/$1 $4"),
      "month-first dates, one of which proves it": dated("$2/$3/$1 $4"),
    }),
  )("%s", async (_, content) => {
    expect(await appended(content)).toEqual(RECORDS);
  });
});

const column = (name, cells, delimiter = ";") =>
  [`path${delimiter}${name}`, ...cells.map((cell, i) => `${i}${delimiter}${cell}`)].join("\n");

const valuesOf = async (cells, options = {}) =>
  (await appended(column("x", cells), options)).map(({ attrs }) => attrs.x);

test("reads dates in other spellings", async () => {
  const cells = [
    "2024/1/31 13:05",
    "31-Jan-2024 13:05:00",
    "January 31, 2024 1:05 PM",
    "20240131T130500Z",
    "Wed, 31 Jan 2024 13:05:00 GMT",
    "2024-01-31 14:05+01:00",
  ];
  const value = at("2024-01-31T13:05Z");
  expect(await valuesOf(cells)).toEqual(cells.map(() => ({ kind: "time", value })));
});

test.each([
  [
    ["007", "12"],
    ["007", "12"],
  ],
  [
    ["1", "2.5", "N/A"],
    [float(1), float(2.5), undefined],
  ],
  [
    ["9007199254740993", "NaT"],
    [int(9007199254740993n), undefined],
  ],
  [
    ['"12"', '"true"'],
    ["12", "true"],
  ],
  [
    ["TRUE", "false"],
    [true, false],
  ],
  [
    ["NA", "None"],
    ["NA", "None"],
  ],
])("a column of %j takes its kind from all its cells", async (cells, values) => {
  expect(await valuesOf(cells)).toEqual(values);
});

test("warns of a cell that turns numbers into text", async () => {
  const warnings = [];
  const onWarning = (message) => warnings.push(message);
  expect(await valuesOf(["1", "l2"], { onWarning })).toEqual(["1", "l2"]);
  expect(warnings).toEqual([
    expect.stringMatching(/line 3: "l2" makes all of the column "x" text/),
  ]);
});

test("options settle what is ambiguous", async () => {
  expect(await valuesOf(["1.234"], { decimal: "," })).toEqual([int(1234)]);
  expect(await valuesOf(["1.234"], { decimal: "." })).toEqual([float(1.234)]);
  expect(await valuesOf(["01/02/2024"], { dateOrder: "dmy" })).toEqual([
    { kind: "time", value: at("2024-02-01") },
  ]);
  const [{ coords }] = await appended("path,time_min,time_max\na,1.000000001,2", { timeUnit: "s" });
  expect(coords.time).toMatchObject({ kind: "time", min: 1_000_000_001n, max: 2_000_000_000n });
});

test("coords, quantities and stated kinds come from the names", async () => {
  const content = `path,dims,lag_time_min,lag_time_max,pulse,pulse_units,attr:Serial:str,gain_max
a,"lag_time,depth",-5s,5s,20,ns,12,3`;
  expect(await appended(content)).toEqual([
    {
      source_path: "a",
      source_patch_id: "0",
      dims: ["lag_time", "depth"],
      attrs: {
        pulse: { kind: "quantity", value: 20, units: "ns" },
        Serial: "12",
        gain_max: int(3),
      },
      coords: {
        lag_time: { kind: "duration", min: -5_000_000_000n, max: 5_000_000_000n, step: null },
      },
    },
  ]);
});

test("numbers the patches of each source, wherever they lie", async () => {
  const others = Array.from({ length: 2000 }, (_, i) => `other/${i}`);
  const records = await appended(["path", "a", ...others, "a"].join("\n"));
  const ids = records.map(({ source_patch_id }) => source_patch_id);
  expect(ids).toEqual(["0", "1", ...others.map(() => "0")]);
});

test.each([
  [column("x", ["1.234"]), /line 2: x: "1.234" is ambiguous.*--decimal/],
  [column("x", ['"1,234"'], ","), /line 2: x: "1,234" is ambiguous.*--decimal/],
  [column("x", ["01/02/2024"]), /line 2: x: "01\/02\/2024" is ambiguous.*--date-order/],
  [column("x", ["13/02/2024", "02/13/2024", "03/04/2024"]), /line 4: x: .* is ambiguous/],
  [column("x", ["2023-02-28", "2023-02-29"]), /line 3: x: expected a time/],
  [
    "path,time_min,time_max\na,45306.5,45307",
    /line 2: time_min: "45306.5" has no unit.*--time-unit/,
  ],
  [column("mtime_ns", ["1.70407E+18"]), /line 2: mtime_ns: expected whole nanoseconds/],
  [
    'Title\npath,note,size_bytes\na,"x\ny",1\n\nb,,big',
    /line 6: size_bytes: expected a whole number/,
  ],
  ["path,distance_min,distance_max\na,0,1\nb,2,1", /line 3: coords.distance: min is above max/],
  ["path,x\n,1", /line 2: source_path: is required/],
  ["path,x\na,1,5", /line 2: the row has 3 cells, but the header on line 1 has 2/],
  ["path,x,y\na,1", /line 2: the row has 2 cells/],
  ["path,x,\na,1,2", /line 2: column 3: has a value but no name/],
  ["path,x,x\na,1,2", /line 1: the columns "x" and "x" mean the same/],
  ["path,attr:x:integer\na,1", /line 1: the column "attr:x:integer" is not a key/],
  ['path,x\na,"1', /line 2: the file ends inside quotes/],
  ['path,x\r\na,"1\r\n2"\r\nb,"3\r\nc,4\r\nd,5', /line 4: the file ends inside quotes/],
  ['path,x\na,"1\nb,2\nc,"3"', /line 2: a " is out of place/],
  ["file,x\na,1", /nor CSV with a column named source_path or path/],
  [Buffer.from("path,x\na,1\nb,Ærø", "latin1"), /line 3: this is not UTF-8/],
  ["path,x\na,1\nTotal,1", /line 3: path: "Total" looks like a row of sums/],
  ["", /table.csv is empty/],
  ["PK\x03\x04", /is a workbook/],
])("refuses %j", async (content, message) => {
  expect(await refusalOf(content)).toMatch(message);
});

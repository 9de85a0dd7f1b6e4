import { tableFromArrays, tableToIPC } from "apache-arrow";
import { expect, test } from "vitest";
import { openIndex } from "../../src/index.js";
import { readWindows } from "../../src/tables/read/windows.js";
import { scratchFolder } from "../support/scratch.js";
import { at, fileOf } from "./files.js";

const WINDOW = { start: at("2024-01-31T12:00Z"), end: at("2024-02-01") };

test.each([
  ["start,end\n2024-01-31T12:00:00Z,2024-02-01", undefined],
  ["magnitude,time_max,time_min,name\n2.5,2024-02-01,2024-01-31 12:00,Ærø", "Ærø"],
  ["name,event_id,StartTime,EndTime\nBig,007,2024-01-31T13:00+01:00,2024-02-01", "007"],
  ["\ufeffEvents\r\n\r\nID;Start (UTC);End (UTC)\r\n;;\r\n1;31/01/2024 12:00;01/02/2024\r\n", "1"],
  [Buffer.from("\ufeffid\tstart\tend\n\t31.1.2024 12:00\t1 Feb 2024", "utf16le"), undefined],
])("reads %j", async (content, id) => {
  expect(await readWindows(fileOf(content))).toEqual([{ id, ...WINDOW }]);
});

test.each([
  ["id,when\n1,2024-01-01", /table.csv is not .* CSV with columns named start and end, or time/],
  ["start,length\n2024-01-01,5s", /table.csv, line 1: no column is named end/],
  ["start,time_min,end\n", /"start" and "time_min" both name the start/],
  ["start,end\n\n2024-01-01,", /table.csv, line 3: end: expected a time .* not nothing/],
  ["start,end\n1704067200,1704067210", /line 2: start: "1704067200" has no unit.*--time-unit/],
  [
    "start,end\n01/02/2024,2024-03-01",
    /line 2: start: "01\/02\/2024" is ambiguous; .* --date-order dmy/,
  ],
  ["start,end\n2024-01-02,2024-01-01", /line 2: end: the window ends before it starts/],
  ["time,origin_time\n", /"time" and "origin_time" both name the time/],
  ["id,time\na,12:00:01", /line 2: time: expected a time/],
  ["start,end\n2024-01-01,9999-12-31", /line 2: end: .* outside the years/],
])("refuses %j", async (content, message) => {
  await expect(readWindows(fileOf(content))).rejects.toThrow(message);
});

const EVENT = { id: "us7000", time: at("2024-01-31T12:00:01.25Z") };

test.each([
  [
    "USGS's CSV",
    'time,latitude,id,updated,place\n2024-01-31T12:00:01.250Z,60.1,us7000,2024-03-01T00:00:00.000Z,"4 km N of Bø, Norway"\n',
  ],
  [
    "FDSN's text",
    "#EventID|Time|Latitude|Depth/km|EventLocationName\nus7000|2024-01-31T12:00:01.25|60.1|10|Bø, Norway\n",
  ],
  ["FDSN's text with spaces", "#EventID | Time | MagType\nus7000 | 2024-01-31T12:00:01.25 | ML\n"],
  [
    "a date beside a time of day",
    "[Events]\nEvent;Date;Time (UTC)\nus7000;31.01.2024;12:00:01,25\n",
  ],
  [
    "Arrow",
    tableToIPC(tableFromArrays({ id: ["us7000"], origin_time: ["2024-01-31 12:00:01.25"] })),
  ],
])("reads the events of %s", async (_, content) => {
  expect(await readWindows(fileOf(content, "events.txt"))).toEqual([EVENT]);
});

test("options settle what a file leaves open", async () => {
  const file = fileOf("start,end\n1706702400,01/02/2024");
  expect(await readWindows(file, { timeUnit: "s", dateOrder: "dmy" })).toEqual([WINDOW]);
});

test("Parquet and Arrow keep nanoseconds", async () => {
  const index = await openIndex(scratchFolder(), { create: true });
  const [min, max] = [WINDOW.start + 1n, WINDOW.end - 1n];
  await index.append([{ source_path: "a", coords: { time: { kind: "time", min, max } } }]);
  const table = index.select().tables.patches({ columns: ["time"] });
  const path = `${scratchFolder()}/events.parquet`;
  await table.save(path, "parquet");
  expect(await readWindows(path)).toEqual([{ start: min, end: max }]);
  expect(await readWindows(await table.toArrow())).toEqual([{ start: min, end: max }]);
});

import { expect, test } from "vitest";
import { readWindows } from "../../src/tables/read/windows.js";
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
  ["id,when\n1,2024-01-01", /table.csv is not CSV with columns named start and end/],
  ["start,length\n2024-01-01,5s", /table.csv, line 1: no column is named end/],
  ["start,time_min,end\n", /"start" and "time_min" both name the start/],
  ["start,end\n\n2024-01-01,", /table.csv, line 3: end: expected a time .* not nothing/],
  ["start,end\n1704067200,1704067210", /line 2: start: expected a time/],
  [
    "start,end\n01/02/2024,2024-03-01",
    /line 2: start: "01\/02\/2024" is ambiguous; write the year/,
  ],
  ["start,end\n2024-01-02,2024-01-01", /line 2: end: the window ends before it starts/],
  ["start,end\n2024-01-01,9999-12-31", /line 2: end: .* outside the years/],
])("refuses %j", async (content, message) => {
  await expect(readWindows(fileOf(content))).rejects.toThrow(message);
});

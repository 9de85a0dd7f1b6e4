/** The four formats of fdsnws-availability. */

import { groupBy } from "../../model/group-by.js";
import type { Nanoseconds } from "../../model/record.js";
import { formatTime } from "../../model/time.js";
import type { AvailabilityRequest } from "./request.js";
import type { AvailabilityRow } from "./rows.js";

export const MEDIA_TYPES: Record<AvailabilityRequest["format"], string> = {
  text: "text/plain",
  geocsv: "text/csv",
  json: "application/json",
  request: "text/plain",
};

/** Clients read at most six decimals. */
const toMicrosecond = (time: Nanoseconds): string => `${formatTime(time).slice(0, 26)}Z`;
const toSecond = (time: Nanoseconds): string => `${formatTime(time).slice(0, 19)}Z`;

const rateText = (rate = 0): string => (Number.isInteger(rate) ? rate.toFixed(1) : String(rate));

type Column = [
  title: string,
  type: "string" | "float" | "datetime" | "integer",
  cell: (row: AvailabilityRow) => string,
];

const CODE_COLUMNS: Column[] = [
  ["Network", "string", (row) => row.source.network],
  ["Station", "string", (row) => row.source.station],
  ["Location", "string", (row) => row.source.location],
  ["Channel", "string", (row) => row.source.channel],
];

const TIME_COLUMNS: Column[] = [
  ["Earliest", "datetime", (row) => toMicrosecond(row.earliest)],
  ["Latest", "datetime", (row) => toMicrosecond(row.latest)],
];

function columnsOf({ method, merge, showsUpdated }: AvailabilityRequest): Column[] {
  const columns: (Column | false)[] = [
    ...CODE_COLUMNS,
    !merge.includes("quality") && ["Quality", "string", (row) => row.source.quality!],
    !merge.includes("samplerate") && ["SampleRate", "float", (r) => rateText(r.source.samplerate)],
    ...TIME_COLUMNS,
    showsUpdated && ["Updated", "datetime", (row) => toSecond(row.updated)],
    method === "extent" && ["TimeSpans", "integer", (row) => String(row.spans)],
    method === "extent" && ["Restriction", "string", () => "OPEN"],
  ];
  return columns.filter((column) => column !== false);
}

const LINES_AT_ONCE = 1000;

function* lines<Row>(rows: readonly Row[], line: (row: Row) => string): Iterable<string> {
  for (let from = 0; from < rows.length; from += LINES_AT_ONCE) {
    const some = rows.slice(from, from + LINES_AT_ONCE);
    yield `${some.map(line).join("\n")}\n`;
  }
}

/** Where spaces separate the fields, a blank one is `--`. */
const spacedCells = (columns: Column[], row: AvailabilityRow): string[] =>
  columns.map(([, , cell]) => cell(row) || "--");

function* text(rows: readonly AvailabilityRow[], columns: Column[]): Iterable<string> {
  const titles = columns.map(([title], i) => (i === 0 ? `#${title}` : title));
  const widths = spacedCells(columns, rows[0]!).map((cell, i) =>
    Math.max(cell.length, titles[i]!.length),
  );
  const align = (cells: string[]): string =>
    cells
      .map((cell, i) => cell.padEnd(widths[i]!))
      .join(" ")
      .trimEnd();
  yield `${align(titles)}\n`;
  yield* lines(rows, (row) => align(spacedCells(columns, row)));
}

const UNITS = { string: "unitless", integer: "unitless", float: "hertz", datetime: "ISO_8601" };

function* geocsv(rows: readonly AvailabilityRow[], columns: Column[]): Iterable<string> {
  const each = (field: (column: Column) => string): string => columns.map(field).join("|");
  yield "#dataset: GeoCSV 2.0\n#delimiter: |\n";
  yield `#field_unit: ${each(([, type]) => UNITS[type])}\n`;
  yield `#field_type: ${each(([, type]) => type)}\n${each(([title]) => title)}\n`;
  yield* lines(rows, (row) => each(([, , cell]) => cell(row)));
}

function datasource(rows: AvailabilityRow[], request: AvailabilityRequest): object {
  const { source, earliest, latest, spans } = rows[0]!;
  const newest = rows.reduce((a, b) => (b.updated > a.updated ? b : a));
  const updated = request.showsUpdated ? toSecond(newest.updated) : undefined;
  if (request.method === "query") {
    const timespans = rows.map((row) => [row.earliest, row.latest].map(toMicrosecond));
    return { ...source, updated, timespans };
  }
  const times = { earliest: toMicrosecond(earliest), latest: toMicrosecond(latest), updated };
  return { ...source, ...times, timespanCount: spans, restriction: "OPEN" };
}

function* json(rows: readonly AvailabilityRow[], request: AvailabilityRequest): Iterable<string> {
  const groups = groupBy(rows, ({ source }) => Object.values(source).join(" "));
  yield `{"created":"${new Date().toISOString().slice(0, 19)}Z","version":1.0,"datasources":[\n`;
  yield* lines(
    groups,
    (group) => JSON.stringify(datasource(group, request)) + (group === groups.at(-1) ? "" : ","),
  );
  yield "]}\n";
}

/** There must be at least one row. */
export function formatRows(
  rows: readonly AvailabilityRow[],
  request: AvailabilityRequest,
): Iterable<string> {
  if (request.format === "json") return json(rows, request);
  if (request.format === "text") return text(rows, columnsOf(request));
  if (request.format === "geocsv") return geocsv(rows, columnsOf(request));
  // These lines are the body of a POST to dataselect, whose times have no zone.
  return lines(rows, (row) => {
    const times = spacedCells(TIME_COLUMNS, row).map((time) => time.slice(0, -1));
    return [...spacedCells(CODE_COLUMNS, row), ...times].join(" ");
  });
}

/** Listing, counting and summing up the matching patches. */
import type { Explanation } from "../../read/explain.js";
import type { StatsOptions } from "../../read/stats/stats.js";
import type { WindowQuery } from "../../read/windows.js";
import { counted, quoted } from "../../wording.js";
import type { ColumnOptions } from "../options.js";
import { ALSO, checkMargins, WINDOWS } from "./common.js";
import { durationText, flag, listener, names, text, wholeNumber } from "./options.js";
import { type OptionsOf, type Question, row, rows, value } from "./question.js";

const IDS_SHOWN = 10;

function unmatchedText(ids: readonly string[]): string {
  const shown = ids.slice(0, IDS_SHOWN).map(quoted).join(", ");
  const ending = ids.length > IDS_SHOWN ? ", …" : ".";
  return `No data in ${counted(ids.length, "window")}: ${shown}${ending}`;
}

const IN_WINDOWS = {
  ...WINDOWS,
  onUnmatched: listener(
    ({ warn }) =>
      (ids: string[]) =>
        warn?.(unmatchedText(ids)),
  ),
} satisfies OptionsOf<WindowQuery>;

const LISTING = {
  columns: names("<names>", "only these columns, such as source_path, time and shot", {
    positional: true,
  }),
  ...IN_WINDOWS,
} satisfies OptionsOf<ColumnOptions & WindowQuery>;

export const patches = {
  on: "selection",
  name: "patches",
  help: "List the matching patches, in time order",
  details: "With windows, a patch has a row for each window that it serves.",
  options: LISTING,
  check: checkMargins,
  result: rows(undefined, {}, "A column for each field, attr and coord field of the patches."),
  python: { to_pandas: "frame", to_arrow: "arrow", batches: "batches" },
  route: true,
  command: {
    name: "select",
    heading: "Ask",
    formats: ["paths"],
    options: {
      count: flag("print only how many there are"),
      limit: wholeNumber("<n>", "only the first n"),
      maxSamples: wholeNumber(
        "<n>",
        "for each station, the finest product that covers the time window in n samples",
      ),
      also: ALSO,
      explain: flag("say how much of the index is read"),
    },
    conflicts: [["explain", "count"]],
    examples: [
      "select archive 'station=ARM*' time=2024-01-01T00:03..2024-01-01T00:09",
      "select archive shot=3..7 --format paths",
      "select archive --windows events.csv -o matches.parquet",
    ],
  },
} as const satisfies Question;

export const count = {
  on: "selection",
  name: "count",
  help: "Count the matching patches",
  options: IN_WINDOWS,
  check: checkMargins,
  result: value("int"),
} as const satisfies Question;

export const pathBatches = {
  on: "selection",
  name: "pathBatches",
  help: "Say where the patches' sources are, each once",
  options: IN_WINDOWS,
  check: checkMargins,
  result: value("list[str]"),
  python: "paths",
} as const satisfies Question;

export const explain = {
  on: "selection",
  name: "explain",
  help: "Run the query, and say how much of the index it read",
  options: LISTING,
  check: checkMargins,
  result: row<Explanation>("Explanation", {
    parts: "int",
    parts_kept: "int",
    row_groups: "int",
    row_groups_kept: "int",
    columns: "int",
    columns_read: "json",
    retraction_parts_read: "int",
    bytes: "int",
    bytes_fetched: "int",
    rows: "int",
  }),
} as const satisfies Question;

export const stats = {
  on: "selection",
  name: "stats",
  help: "Count the matching patches, or sum up their values, by group",
  options: {
    of: names("<names>", "give count, sum, min, max and mean of these", { positional: true }),
    by: names("<names>", "group by these, as well as by set"),
    bucket: durationText(
      "<length>",
      "group by hour, day, week, month, year or a length such as 10m",
    ),
    histogram: text("<width>", "also count the values in bins of this width", {
      python: { type: "Any" },
    }),
    acrossSets: flag("do not group by set"),
  } satisfies OptionsOf<StatsOptions>,
  result: rows(
    undefined,
    { count: "int" },
    "A column for each name grouped by. With `of`, also `name`, `units`, `sum`, `min`, `max` and `mean`.",
  ),
  route: true,
  command: {
    heading: "Ask",
    options: { also: ALSO },
    examples: ["stats archive 'station=ARM*' --of size_bytes --by station --bucket day"],
  },
} as const satisfies Question;

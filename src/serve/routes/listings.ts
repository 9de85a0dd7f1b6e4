/** The routes that give rows. Each is the command of the same name. */
import { LOG_COLUMNS } from "../../read/commits.js";
import { FIELD_COLUMNS, listFields } from "../../read/fields.js";
import { SET_COLUMNS, summariseSets } from "../../read/sets.js";
import { stats } from "../../read/stats/stats.js";
import { statsTable } from "../../read/stats/table.js";
import { listCoverage } from "../../sessions/coverage.js";
import { listGaps } from "../../sessions/gaps.js";
import { resolveQuery } from "../../sessions/pin-query.js";
import { listSessions } from "../../sessions/sessions.js";
import {
  COVERAGE_COLUMNS,
  GAP_COLUMNS,
  SESSION_COLUMNS,
  streamTable,
} from "../../sessions/tables.js";
import { type ColumnType, tableOf } from "../../tables/table.js";
import { aggregateRows } from "./aggregate-rows.js";
import type { Rows } from "./listing.js";
import { logRows } from "./log-rows.js";
import { type ParamName, SELECTING, SESSION_RULES, sessionRules } from "./parameters.js";
import { patchRows } from "./patch-rows.js";

export interface Listing {
  name: string;
  summary: string;
  takes: ParamName[];
  /** Those that every answer has. */
  columns: Partial<Record<string, ColumnType>>;
  rows: Rows;
}

const STREAM_COLUMNS = { stream: "int", start: "time", end: "time" } as const;
const TAG_COLUMNS = { name: "str", version: "int" } as const;

export const LISTINGS: Listing[] = [
  {
    name: "fields",
    summary: "The names that selectors can use, with their kinds, units and ranges",
    takes: ["as_of", "include_invalid"],
    columns: FIELD_COLUMNS,
    rows: aggregateRows(async ({ query }) => {
      const [filtered] = (await resolveQuery(query)).perIndex;
      return tableOf(FIELD_COLUMNS, await listFields(filtered!, query.includeInvalid));
    }),
  },
  {
    name: "patches",
    summary: "The matching patches, in time order",
    takes: [...SELECTING, "columns"],
    columns: {},
    rows: patchRows,
  },
  {
    name: "sessions",
    summary: "Each stream's runs of patches with no gap",
    takes: [...SELECTING, ...SESSION_RULES, "clip"],
    columns: { ...STREAM_COLUMNS, ...SESSION_COLUMNS },
    rows: aggregateRows(async ({ query, params }) => {
      const options = { ...sessionRules(params), clip: params.clip };
      return streamTable(SESSION_COLUMNS, await listSessions(query, options));
    }),
  },
  {
    name: "gaps",
    summary: "The gaps between each stream's sessions",
    takes: [...SELECTING, ...SESSION_RULES, "clip", "min"],
    columns: { ...STREAM_COLUMNS, ...GAP_COLUMNS },
    rows: aggregateRows(async ({ query, params }) => {
      const options = { ...sessionRules(params), clip: params.clip, min: params.min };
      return streamTable(GAP_COLUMNS, await listGaps(query, options));
    }),
  },
  {
    name: "coverage",
    summary: "The fraction of time that each stream recorded",
    takes: [...SELECTING, ...SESSION_RULES, "per", "bins"],
    columns: { ...STREAM_COLUMNS, ...COVERAGE_COLUMNS },
    rows: aggregateRows(async ({ query, params }) => {
      const options = { ...sessionRules(params), per: params.per, bins: params.bins };
      return streamTable(COVERAGE_COLUMNS, await listCoverage(query, options));
    }),
  },
  {
    name: "stats",
    summary: "Counts and sums of the matching patches, by group",
    takes: [...SELECTING, "of", "by", "bucket", "histogram", "across_sets"],
    columns: { count: "int" },
    rows: aggregateRows(async ({ query, params: { of, by, bucket, histogram, across_sets } }) => {
      const options = { of, by, bucket, histogram, acrossSets: across_sets };
      return statsTable(await stats(await resolveQuery(query), options), options);
    }),
  },
  {
    name: "sets",
    summary: "Every set, with its status and lineage, in order of creation",
    takes: ["as_of"],
    columns: SET_COLUMNS,
    rows: aggregateRows(async ({ service, snapshot }) =>
      tableOf(SET_COLUMNS, await summariseSets(service.catalog, { asOf: snapshot.version })),
    ),
  },
  {
    name: "tags",
    summary: "The named snapshots",
    takes: ["as_of"],
    columns: TAG_COLUMNS,
    rows: aggregateRows(async ({ snapshot }) => {
      const tags = [...snapshot.tags].map(([name, version]) => ({ name, version }));
      return tableOf(TAG_COLUMNS, tags);
    }),
  },
  {
    name: "log",
    summary: "The commits, newest first",
    takes: ["as_of"],
    columns: LOG_COLUMNS,
    rows: logRows,
  },
];

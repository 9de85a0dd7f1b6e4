import type { ColumnType } from "../tables/table.js";

type Name =
  | "info"
  | "overview"
  | "fields"
  | "failures"
  | "log"
  | "sets"
  | "corrections"
  | "sessions"
  | "gaps"
  | "coverage"
  | "status";

/** The columns that every answer of each kind has. Those about streams also have the streams' attrs. */
export async function fixedColumns(): Promise<Record<Name, Partial<Record<string, ColumnType>>>> {
  const tables = await import("./stream-table.js");
  const stream = {
    stream: "int",
    start: "time",
    end: "time",
    line_id: "int",
    acquisition_id: "str",
  } as const;
  return {
    info: (await import("../read/listings/info.js")).INFO_COLUMNS,
    overview: (await import("../read/listings/overview.js")).OVERVIEW_COLUMNS,
    fields: (await import("../read/listings/fields.js")).FIELD_COLUMNS,
    failures: (await import("../read/listings/failures.js")).FAILURE_COLUMNS,
    log: (await import("../read/listings/commits.js")).LOG_COLUMNS,
    corrections: (await import("../read/listings/corrections.js")).CORRECTION_COLUMNS,
    sets: (await import("../read/sets/sets.js")).SET_COLUMNS,
    sessions: { ...stream, ...tables.SESSION_COLUMNS },
    gaps: { ...stream, ...tables.GAP_COLUMNS },
    coverage: { ...stream, ...tables.COVERAGE_COLUMNS },
    status: { ...stream, ...tables.STATUS_COLUMNS },
  };
}

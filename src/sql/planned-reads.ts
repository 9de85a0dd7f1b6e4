/** Asks DuckDB's planner what a user's query reads of the parts, so that no more is fetched. */
import { fileURLToPath } from "node:url";
import type { DuckDBConnection } from "@duckdb/node-api";
import { allOf, anyOf, type Predicate, within } from "../engine/predicate.js";
import { RETRACTION_KEYS } from "../engine/sources.js";
import { escapeGlob, sqlText } from "../engine/sql.js";
import { TIMESTAMP_COPIES } from "../model/keys.js";

/** The members of DuckDB's plan that matter here. */
interface Filter {
  filter_type: string;
  comparison_type?: string;
  constant?: { type: { id: string }; value?: number };
  child_filters?: Filter[];
}

interface Get {
  function_data?: { files?: string[] };
  names: string[];
  column_indexes?: { index: number }[];
  table_filters?: { filters?: { key: number; value: Filter }[] };
}

/** To plan a scan of several files, DuckDB needs them to exist but opens none. So any file will do. */
const STAND_IN = fileURLToPath(import.meta.url);

/** The files to give the views while a query is planned. */
export const STAND_IN_PATHS = {
  parts: `[${sqlText(escapeGlob(STAND_IN))}, ${sqlText(escapeGlob(STAND_IN))}]`,
  retractions: "[]",
};

/** JSON rounds a time's nanoseconds, by less than this. */
const ROUNDING_NS = 2048n;

/** True for every row that the filter keeps, and perhaps for others. */
function looseRange(key: string, filter: Filter): Predicate {
  const { filter_type, child_filters = [], comparison_type = "", constant } = filter;
  if (filter_type === "CONJUNCTION_AND") {
    return allOf(child_filters.map((child) => looseRange(key, child)));
  }
  if (constant?.type.id !== "TIMESTAMP_NS" || constant.value === undefined) return true;
  const time = BigInt(constant.value);
  const min = /^COMPARE_(GREATER|EQUAL)/.test(comparison_type) ? time - ROUNDING_NS : undefined;
  const max = /^COMPARE_(LESS|EQUAL)/.test(comparison_type) ? time + ROUNDING_NS : undefined;
  return within(key, min, max);
}

function timesKeptBy({ names, table_filters }: Get): Predicate {
  return allOf(
    (table_filters?.filters ?? []).flatMap(({ key: at, value }) =>
      [...TIMESTAMP_COPIES].flatMap(([key, copy]) =>
        copy === names[at] ? looseRange(key, value) : [],
      ),
    ),
  );
}

/** Undefined unless the query is one statement that can be planned. `setUp` makes the views. */
export async function plannedReads(
  connection: DuckDBConnection,
  setUp: string,
  query: string,
): Promise<{ columns: ReadonlySet<string>; where: Predicate } | undefined> {
  const gets: Get[] = [];
  try {
    await connection.run(setUp);
    const ask = "SELECT json_serialize_plan($1::VARCHAR, optimize := true, skip_null := true)";
    const json = String((await connection.runAndReadAll(ask, [query])).value(0, 0));
    const { plans } = JSON.parse(json, (_, node) => {
      if (node?.function_data?.files?.includes(STAND_IN)) gets.push(node);
      return node;
    });
    if (plans?.length !== 1) return undefined;
  } catch {
    // If the query itself is at fault, running it says so.
    return undefined;
  }
  const read = gets.flatMap(({ names, column_indexes = [] }) =>
    column_indexes.flatMap(({ index }) => names[index] ?? []),
  );
  return { columns: new Set([...read, ...RETRACTION_KEYS]), where: anyOf(gets.map(timesKeptBy)) };
}

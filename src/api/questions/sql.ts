/** SQL on the index's views. */
import type { InitOptions } from "../../sql/init.js";
import { SNAPSHOT } from "./common.js";
import { choice, flag, text } from "./options.js";
import { type OptionsOf, type Question, rows, value } from "./question.js";

const SCRIPT = {
  dialect: choice(["duckdb", "spark"], "<name>", "the script's SQL (default: duckdb)"),
  portable: flag("name no place in the script, so that it can be published"),
};

const query = text("<query>", "DuckDB SQL; SHOW TABLES lists the views");

export const sql = {
  on: "index",
  name: "sql",
  help: "Run SQL on the index's views: patches, sessions, gaps and the rest",
  arguments: { query },
  options: SNAPSHOT,
  result: rows(undefined, {}, "The query's columns."),
  python: { sql: "frame", sql_batches: "batches" },
  command: {
    heading: "Ask",
    arguments: { query: { ...query, placeholder: "[query]" } },
    options: { init: flag("print a script that makes the views in a stock DuckDB"), ...SCRIPT },
    conflicts: [["init", "format"]],
    examples: [
      'sql archive "SELECT station, count(*) FROM patches GROUP BY ALL"',
      "sql archive --init -o views.sql && duckdb -init views.sql",
    ],
  },
} as const satisfies Question;

export const initScript = {
  on: "index",
  name: "initScript",
  help: "Give the script that makes the SQL views in your own DuckDB, or in Spark",
  options: { ...SCRIPT, ...SNAPSHOT } satisfies OptionsOf<InitOptions>,
  result: value("str"),
} as const satisfies Question;

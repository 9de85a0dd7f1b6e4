import { initScript, sql } from "../../api/questions/sql.js";
import type { InitOptions } from "../../api/types.js";
import { invalidInput } from "../../errors.js";
import type { Actions, Invocation } from "../action.js";
import { print } from "../output.js";

type SqlFlags = InitOptions & { query?: string; init?: boolean };

async function runSql(command: Invocation<unknown, SqlFlags>): Promise<void> {
  const { query, init, dialect, portable } = command.given;
  if (init && query !== undefined) throw invalidInput("Give a query or --init, not both.");
  if (init) return print([await command.ask<string>({}, initScript)], command.given);
  if (dialect) throw invalidInput("--dialect goes with --init. Queries are DuckDB's SQL.");
  if (portable) throw invalidInput("--portable goes with --init.");
  if (query !== undefined) return command.answer();
  throw invalidInput('Give a query, such as "SELECT * FROM patches LIMIT 5", or --init.');
}

export const SQL_ACTIONS: Actions = [[sql, runSql]];

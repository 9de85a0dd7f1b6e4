import { type Command, Option } from "commander";
import type { InitOptions } from "../../api/types.js";
import { invalidInput } from "../../errors.js";
import { example } from "../arguments.js";
import { print, printTable } from "../output.js";
import { type ReadOptions, readingCommand, withIndex } from "../reading.js";

type SqlCommandOptions = ReadOptions &
  Pick<InitOptions, "dialect" | "portable"> & { init?: boolean };

function checkUsage(
  query: string | undefined,
  { init, dialect, portable }: SqlCommandOptions,
): void {
  if (init && query !== undefined) throw invalidInput("Give a query or --init, not both.");
  if (!init && dialect) throw invalidInput("--dialect goes with --init. Queries are DuckDB's SQL.");
  if (!init && portable) throw invalidInput("--portable goes with --init.");
  if (!init && query === undefined) {
    throw invalidInput('Give a query, such as "SELECT * FROM patches LIMIT 5", or --init.');
  }
}

export function addSqlCommand(program: Command): void {
  readingCommand(program, "sql")
    .description("Run SQL on the index's views, or print a script that makes them elsewhere")
    .argument("[query]", "DuckDB SQL; SHOW TABLES lists the views")
    .addOption(new Option("--init", "print the script, for a stock DuckDB").conflicts("format"))
    .addOption(new Option("--dialect <name>", "the script's SQL").choices(["duckdb", "spark"]))
    .option("--portable", "name no place in the script, so that it can be published")
    .addHelpText(
      "after",
      example(
        'spoolhouse sql archive "SELECT station, count(*) FROM patches GROUP BY ALL"',
        "spoolhouse sql archive --init -o views.sql && duckdb -init views.sql",
      ),
    )
    .action((location: string, query: string | undefined, options: SqlCommandOptions) => {
      checkUsage(query, options);
      return withIndex(location, async (index) =>
        query === undefined
          ? print([await index.initScript(options)], options)
          : printTable(index.tables.sql(query, options), options),
      );
    });
}

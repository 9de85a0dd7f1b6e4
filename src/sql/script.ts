/** The script that makes the views in a stock DuckDB. See spec/sql.md. */
import { VERSION } from "../version.js";
import { DOCUMENTS, type Home, locate } from "./documents.js";
import { REPLAY_SETS, replaySnapshot } from "./replay.js";
import { definitionsIn, type ViewOptions, viewStatements } from "./views.js";

export interface ScriptOptions extends ViewOptions {
  /** By default, whichever is the latest when the script runs. */
  version?: number | undefined;
}

const HEADER = `-- Makes the views of a Spoolhouse index in DuckDB 1.5 or later. Written by Spoolhouse ${VERSION}.
--
--   SET VARIABLE spoolhouse_index = 'the folder or URL of the index';
--   .read this-file.sql
--   SELECT source_path, time_min, time_max FROM patches LIMIT 10;
--
-- Run it again to see later commits. These variables, if set first, change what it reads:
--
--   SET VARIABLE spoolhouse_as_of = 12;              -- an earlier version, or a tag
--   SET VARIABLE spoolhouse_include_invalid = true;  -- also the patches of invalid sets
--   SET VARIABLE spoolhouse_uncorrected = true;      -- the files' own values
--   SET VARIABLE spoolhouse_listing = false;         -- for a bucket that cannot be listed
--
-- It holds no credentials. For S3, first give DuckDB yours with CREATE SECRET.`;

const PORTABLE = "-- It is portable: it names no place, so spoolhouse_index must be set.";
const PLACED =
  "-- Without spoolhouse_index it reads the place where it was made, even if it is a copy.";

/**
 * A shell carries on after an error. Drop the old definitions first, so that it cannot use those of
 * an earlier script.
 */
function forget(statements: readonly string[]): string {
  const lines = statements.flatMap(definitionsIn).flatMap(({ kind, name }) => {
    if (kind === "MACRO") return [];
    return kind === "VARIABLE" ? `RESET VARIABLE ${name};` : `DROP ${kind} IF EXISTS temp.${name};`;
  });
  return `-- If anything below fails, no view is left from an earlier run.\n${[...new Set(lines)].join("\n")}`;
}

export function duckdbScript(home: Home, { version, ...options }: ScriptOptions = {}): string {
  const statements = [
    ...locate(home),
    ...DOCUMENTS,
    ...replaySnapshot(version),
    ...REPLAY_SETS,
    ...viewStatements(options),
  ];
  const note = home.location === undefined ? PORTABLE : PLACED;
  return `${HEADER}\n${note}\n\n${forget(statements)}\n\n${statements.join(";\n\n")};\n`;
}

/** The statements that make the views, given `spoolhouse_snapshot` and `spoolhouse_sets`. */

import { columnTables } from "./columns.js";
import { GEOMETRY_VIEWS } from "./features/geometry.js";
import { PRODUCT_VIEWS } from "./features/products.js";
import { FLAT } from "./flat.js";
import { NESTED } from "./nested.js";
import { NORMALISED, PATHS } from "./normalised.js";
import { PROVENANCE } from "./provenance.js";
import { rowViews } from "./rows.js";
import { SESSION_VIEWS } from "./sessions/sessions.js";
import { STREAM_SIGNATURES } from "./sessions/stream-signatures.js";
import { STREAM_VIEWS } from "./sessions/streams.js";

export interface ViewOptions {
  includeInvalid?: boolean | undefined;
  uncorrected?: boolean | undefined;
}

export const viewStatements = ({
  includeInvalid = false,
  uncorrected = false,
}: ViewOptions = {}): string[] => [
  ...columnTables(uncorrected),
  ...rowViews(includeInvalid),
  ...FLAT,
  ...NESTED,
  ...STREAM_SIGNATURES,
  ...PATHS,
  ...NORMALISED,
  ...PROVENANCE,
  ...PRODUCT_VIEWS,
  ...STREAM_VIEWS,
  ...SESSION_VIEWS,
  ...GEOMETRY_VIEWS,
];

export interface Definition {
  kind: "VIEW" | "TABLE" | "MACRO" | "VARIABLE";
  name: string;
}

/** What these statements of ours define. */
export const definitionsIn = (sql: string): Definition[] =>
  Array.from(
    sql.matchAll(/^(?:CREATE OR REPLACE TEMP|SET) (VIEW|TABLE|MACRO|VARIABLE) (\w+)/gm),
    ([, kind, name]) => ({ kind, name }) as Definition,
  );

const wordsIn = (sql: string): string[] => sql.toLowerCase().match(/\w+/g) ?? [];

/** A query with one of these words may look at views without naming them. */
const LOOKS_AROUND = /^(show|pragma\w*|information_schema|duckdb_\w+|pg_\w+|sqlite_\w+|query\w*)$/;

/** The statements that a query depends on. All, if it names nothing, so that errors can suggest. */
export function statementsFor(query: string, statements: readonly string[]): string[] {
  const mentioned = new Set(wordsIn(query));
  if ([...mentioned].some((word) => LOOKS_AROUND.test(word))) return [...statements];
  const needed: string[] = [];
  for (const statement of statements.toReversed()) {
    if (!definitionsIn(statement).some(({ name }) => mentioned.has(name))) continue;
    needed.unshift(statement);
    for (const word of wordsIn(statement.replace(/^ *--.*/gm, ""))) mentioned.add(word);
  }
  return needed.length > 0 ? needed : [...statements];
}

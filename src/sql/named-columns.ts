/** DuckDB takes half a minute to bind a view of 50,000 columns, however few a query reads. */
import type { DuckDBConnection } from "@duckdb/node-api";
import type { SchemaColumn } from "../encode/schema.js";

/** The properties of DuckDB's syntax tree that matter here. */
interface SyntaxNode {
  class?: string;
  column_names?: string[];
  table_name?: string;
  alias?: string;
  column_name_alias?: string[];
  from_table?: SyntaxNode;
}

const FLAT_VIEWS = ["patches", "observations"];
const REACH_UNNAMED_COLUMNS = ["STAR", "POSITIONAL_REFERENCE", "SUBQUERY"];

/** The names that a lone SELECT from one flat view uses. Undefined for any other query. */
function namesIn(syntaxTree: string): string[] | undefined {
  const nodes: SyntaxNode[] = [];
  const { statements } = JSON.parse(syntaxTree, (_, node) => {
    if (node && typeof node === "object") nodes.push(node);
    return node;
  });
  const { table_name = "", alias = "", column_name_alias } = statements?.[0]?.node.from_table ?? {};
  const isPlain =
    FLAT_VIEWS.includes(table_name.toLowerCase()) &&
    !column_name_alias &&
    nodes.filter((node) => node.from_table).length === 1 &&
    !nodes.some((node) => REACH_UNNAMED_COLUMNS.includes(node.class ?? ""));
  const paths = nodes.flatMap((node) => (node.column_names ? [node.column_names] : []));
  const wholeRow = [table_name.toLowerCase(), alias.toLowerCase()];
  if (!isPlain || paths.some((path) => wholeRow.includes(path.at(-1)!.toLowerCase()))) return;
  return paths.flat().map((name) => name.toLowerCase());
}

/** Says which columns the views must have. In doubt, it keeps a column. */
export async function neededColumns(
  connection: DuckDBConnection,
  query: string,
): Promise<(column: SchemaColumn) => boolean> {
  const parse = "SELECT json_serialize_sql($1::VARCHAR, skip_null := true, skip_empty := true)";
  const names = namesIn(String((await connection.runAndReadAll(parse, [query])).value(0, 0)));
  // A column is named by its key only while another column has the same plain name, so that other
  // column must be kept too.
  if (!names || names.some((name) => name.includes(":"))) return () => true;
  return ({ stored, role }) =>
    !stored.overflow ||
    role.scope === "fixed" ||
    names.some((name) => name.startsWith(role.name.toLowerCase()));
}

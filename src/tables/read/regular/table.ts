/** Reads a flat table of regular text by the column. */
import {
  constantVector,
  type RowBatch,
  type TextVector,
  type Vector,
  valueAt,
} from "../../../encode/records/rows.js";
import type { FlatGroups } from "../blocks/flat-block.js";
import { type Cell, type CellKind, contentOf, type TypedVector } from "../cells.js";
import { type InputColumn, type Row, typeOf } from "../flat-records.js";
import type { InferredSchema } from "../inferred-schema.js";
import type { Input } from "../input.js";
import type { SqlType } from "./scan.js";
import type { SurveyedColumn } from "./survey.js";

/** What differs between CSV and JSON Lines. */
export interface RegularTable {
  surveyed: readonly SurveyedColumn[];
  /** Of a cell as the file has it. Undefined if it is empty. */
  cellOf(raw: string): Cell | undefined;
  /** Of a text as DuckDB gives it. Null if it is empty. */
  contentOf(text: string): string | null;
  /** Names each column by its number. One with no type is not wanted. */
  batches(types: readonly (SqlType | undefined)[]): AsyncIterable<RowBatch>;
}

const KINDS: Partial<Record<SqlType, CellKind>> = {
  BIGINT: "int",
  DOUBLE: "float",
  TIMESTAMP_NS: "time",
};

/** The type as which the column's cells are read, if that is the same in every row. */
function wantedType({ meaning }: InputColumn, spelt: Map<InputColumn, SurveyedColumn>) {
  const type = typeOf(meaning);
  if (type || meaning.scope !== "coord") return type;
  const [, min] =
    [...spelt].find(
      ([{ meaning: other }]) =>
        other.scope === "coord" && other.name === meaning.name && other.field === "min",
    ) ?? [];
  if (min?.isOnly("time")) return meaning.field === "step" ? "duration" : "time";
  return min?.isNumbers && meaning.name !== "time" ? "float" : undefined;
}

/** DuckDB converts a column only if that gives what `readCell` would. The rest come as text. */
function sqlTypes({ columns, style }: InferredSchema, surveyed: readonly SurveyedColumn[]) {
  const spelt = new Map(columns.map((column, i) => [column, surveyed[i]!]));
  const hasPoints = (style.decimal ?? style.seenDecimal) === ".";
  return [...spelt].map(([column, cells]): SqlType | undefined => {
    if (cells.isConstant || column.meaning.scope === "ignored") return undefined;
    const wanted = wantedType(column, spelt);
    if (wanted === "time" && cells.isOnly("time")) return "TIMESTAMP_NS";
    if (wanted === "float" && hasPoints && cells.isNumbers) return "DOUBLE";
    return wanted !== "str" && wanted !== "json" && cells.isOnly("int") ? "BIGINT" : "VARCHAR";
  });
}

function withContents({ codes, dictionary }: TextVector, { contentOf }: RegularTable): Vector {
  const contents = dictionary.map(contentOf);
  if (!contents.includes(null)) return { layout: "text", codes, dictionary: contents as string[] };
  let kept = 0;
  const moved = contents.map((content) => (content === null ? -1 : kept++));
  return {
    layout: "text",
    codes: codes.map((code) => moved[code] ?? -1),
    dictionary: contents.filter((content) => content !== null),
  };
}

export async function* regularGroups(
  regular: RegularTable,
  schema: InferredSchema,
  table: FlatGroups,
): Input["groups"] {
  const types = sqlTypes(schema, regular.surveyed);
  function cellsIn({ rows, columns }: RowBatch, column: number): TypedVector | undefined {
    const [type, { sole, isConstant }] = [types[column], regular.surveyed[column]!];
    if (!type) {
      const cell = isConstant && sole ? regular.cellOf(sole) : undefined;
      if (cell === undefined) return undefined;
      return { kind: "str", vector: constantVector("text", contentOf(cell) as string, rows) };
    }
    const vector = columns.get(String(column))!;
    if (vector.layout === "text") return { kind: "str", vector: withContents(vector, regular) };
    return { kind: KINDS[type]!, vector };
  }

  for await (const batch of regular.batches(types)) {
    const used = types.flatMap((_, column) => {
      const cells = cellsIn(batch, column);
      return cells ? [{ column, cells }] : [];
    });
    const rowAt = (at: number): Row => {
      const row: Row = [];
      for (const { column, cells } of used) {
        const value = valueAt(cells.vector, at);
        if (value !== null) row.push([column, { kind: cells.kind, value }]);
      }
      return row;
    };
    const vectors = () =>
      new Map(used.map(({ column, cells }) => [schema.columns[column]!, cells]));
    yield* table.addRows({ rows: batch.rows, rowAt }, vectors);
  }
}

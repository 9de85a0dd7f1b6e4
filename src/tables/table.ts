import {
  nullVector,
  type RowBatch,
  setValue,
  type Vector,
  valueAt,
} from "../encode/records/rows.js";
import { jsonValue } from "../model/json.js";
import { layoutOf, type TypeName, type Value } from "../model/types.js";

/** `json` is text that holds a list or an object. */
export type ColumnType = Exclude<TypeName, "timestamp">;

export interface TableColumn {
  name: string;
  type: ColumnType;
  /** For a table of patches: the key of the column that it shows. */
  key?: string | undefined;
}

/** Any result that can be printed or saved. Batches are keyed by column name, and read once. */
export interface Table {
  columns: readonly TableColumn[];
  batches: AsyncIterable<RowBatch>;
}

export type ColumnTypes<Row> = { [Name in keyof Row]?: ColumnType };

const BATCH_ROWS = 2048;

function toValue(cell: unknown, type: ColumnType): Value {
  if (type === "json") return JSON.stringify(cell, (_, value) => jsonValue(value));
  return type === "int" ? BigInt(cell as number) : (cell as Value);
}

/** A table of plain objects, with these properties as its columns. */
export function tableOf<Row extends object>(
  types: ColumnTypes<Row>,
  rows: Iterable<Row> | AsyncIterable<Row>,
): Table {
  const columns = Object.entries(types).map(([name, type]) => ({ name, type: type as ColumnType }));
  const toBatch = (group: Row[]): RowBatch => {
    const vectors = columns.map(({ name, type }): [string, Vector] => {
      const vector = nullVector(layoutOf(type), group.length);
      group.forEach((row, i) => {
        const cell = row[name as keyof Row];
        if (cell != null) setValue(vector, i, toValue(cell, type));
      });
      return [name, vector];
    });
    return { rows: group.length, columns: new Map(vectors) };
  };
  async function* batches(): AsyncIterable<RowBatch> {
    let group: Row[] = [];
    for await (const row of rows) {
      if (group.push(row) < BATCH_ROWS) continue;
      yield toBatch(group);
      group = [];
    }
    if (group.length > 0) yield toBatch(group);
  }
  return { columns, batches: batches() };
}

/** Each row of the batch, as the table's columns converted by `cell`. Nulls stay null. */
export function mapCells<Cell>(
  columns: readonly TableColumn[],
  batch: RowBatch,
  cell: (value: Value, column: TableColumn) => Cell,
): (Cell | null)[][] {
  const vectors = columns.map(({ name }) => batch.columns.get(name));
  return Array.from({ length: batch.rows }, (_, row) =>
    vectors.map((vector, i) => {
      const value = valueAt(vector, row);
      return value === null ? null : cell(value, columns[i]!);
    }),
  );
}

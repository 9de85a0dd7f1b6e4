import type * as Arrow from "apache-arrow";
import { invalidInput } from "../../errors.js";
import { quoted } from "../../wording.js";
import { KEY_METADATA } from "../arrow.js";
import { cellReader, isText } from "./arrow-cells.js";
import { arrowVector, cellKeys } from "./arrow-vectors.js";
import { FlatGroups, MAX_BLOCK_COLUMNS, type TypedRows } from "./blocks/flat-block.js";
import { type InputColumn, inputColumns, type Row } from "./flat-records.js";
import type { Input, TableOptions } from "./input.js";
import { KNOWN_COORDS } from "./meanings.js";

export type ArrowInput =
  Arrow.Table | Iterable<Arrow.RecordBatch> | AsyncIterable<Arrow.RecordBatch>;

const namesOf = ({ fields }: Arrow.Schema): string[] =>
  fields.map(({ name, metadata }) => metadata.get(KEY_METADATA) ?? name);

function columnsOf(schema: Arrow.Schema, name: string): InputColumn[] {
  return inputColumns(namesOf(schema), name).map((column, i) => {
    const { meaning } = column;
    if (meaning.scope !== "coord" || meaning.kind || meaning.field !== "min") return column;
    const isLabels = isText(schema.fields[i]!.type) && !KNOWN_COORDS.includes(meaning.name);
    return isLabels ? { ...column, meaning: { ...meaning, kind: "str" } } : column;
  });
}

function usedColumns(batch: Arrow.RecordBatch, columns: readonly InputColumn[], name: string) {
  return batch.schema.fields.flatMap((field, column) => {
    const vector = batch.getChildAt(column)!;
    const data = vector.data[0]!;
    if (columns[column]!.meaning.scope === "ignored" || data.nullCount === data.length) return [];
    const read = cellReader(vector);
    // Other programs write empty text for no value.
    if (read) return { column, vector, data, read, keepsEmpty: field.metadata.has(KEY_METADATA) };
    const problem = `the column ${quoted(field.name)} has the type ${field.type}`;
    throw invalidInput(`${name}: ${problem}, which no patch can hold. Drop it, or cast it.`);
  });
}

type UsedColumn = ReturnType<typeof usedColumns>[number];

function rowOf(used: readonly UsedColumn[], at: number): Row {
  const row: Row = [];
  for (const { column, data, read, keepsEmpty } of used) {
    const cell = data.getValid(at) ? read(at) : undefined;
    if (cell && (keepsEmpty || cell.value !== "")) row.push([column, cell]);
  }
  return row;
}

function vectorsOf(used: UsedColumn[], columns: readonly InputColumn[]): TypedRows["columns"] {
  const cells = used.map(({ column, vector, keepsEmpty }) => {
    return [columns[column]!, arrowVector(vector, keepsEmpty) ?? cellKeys(vector)] as const;
  });
  return new Map(cells);
}

const BLOCK_CELLS = 1 << 20;

async function* inSmallBatches(input: ArrowInput): AsyncIterable<Arrow.RecordBatch> {
  for await (const batch of "batches" in input ? input.batches : input) {
    const most = Math.ceil(BLOCK_CELLS / Math.min(batch.numCols, MAX_BLOCK_COLUMNS));
    if (batch.numRows <= most) yield batch;
    else for (let at = 0; at < batch.numRows; at += most) yield batch.slice(at, at + most);
  }
}

/** The rows of Arrow batches with flat columns, as patch records. */
export function readArrow(
  input: ArrowInput,
  { decimal, dateOrder, timeUnit }: TableOptions = {},
  name = "the table",
): Input {
  const locate = (position: number): string => `${name}, row ${position + 1}`;

  async function* groups(): Input["groups"] {
    let first: { names: string; table: FlatGroups } | undefined;
    for await (const batch of inSmallBatches(input)) {
      const names = JSON.stringify(namesOf(batch.schema));
      const style = { decimal, seenDecimal: ".", dateOrder, timeUnit } as const;
      first ??= { names, table: new FlatGroups(columnsOf(batch.schema, name), style, locate) };
      const { table } = first;
      if (names !== first.names) {
        throw invalidInput(
          `${locate(table.position)}: this batch has other columns than the first.`,
        );
      }
      const used = usedColumns(batch, table.columns, name);
      const rows = { rows: batch.numRows, rowAt: (at: number) => rowOf(used, at) };
      yield* table.addRows(rows, () => vectorsOf(used, table.columns));
    }
    yield first?.table.flush() ?? [];
  }
  return { groups: groups(), locate, isFlat: true };
}

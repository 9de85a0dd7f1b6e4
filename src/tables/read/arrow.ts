import type * as Arrow from "apache-arrow";
import { invalidInput } from "../../errors.js";
import type { RecordInput } from "../../model/record.js";
import { quoted } from "../../wording.js";
import { KEY_METADATA } from "../arrow.js";
import { cellReader, isText } from "./arrow-cells.js";
import { arrowVector, cellKeys } from "./arrow-vectors.js";
import { flatBlock, type TypedRows } from "./flat-block.js";
import { FlatRecords, type InputColumn, inputColumns, type Row, refusal } from "./flat-records.js";
import { GROUP_CELLS, type Input, type TableOptions } from "./input.js";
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

function typedRows(rows: number, used: UsedColumn[], columns: readonly InputColumn[]): TypedRows {
  const cells = used.map(({ column, vector, keepsEmpty }) => {
    return [columns[column]!, arrowVector(vector, keepsEmpty) ?? cellKeys(vector)] as const;
  });
  return { rows, columns: new Map(cells), rowAt: (at) => rowOf(used, at) };
}

/** A wider table is mostly nulls, which only records leave out. */
const MAX_BLOCK_COLUMNS = 1000;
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
    let table: { names: string; columns: InputColumn[]; records: FlatRecords } | undefined;
    let position = 0;
    let cells = 0;
    let group: RecordInput[] = [];
    for await (const batch of inSmallBatches(input)) {
      const names = JSON.stringify(namesOf(batch.schema));
      if (!table) {
        const columns = columnsOf(batch.schema, name);
        const style = { decimal, seenDecimal: ".", dateOrder, timeUnit } as const;
        table = { names, columns, records: new FlatRecords(columns, style) };
      } else if (names !== table.names) {
        throw invalidInput(`${locate(position)}: this batch has other columns than the first.`);
      }
      const { columns, records } = table;
      const used = usedColumns(batch, columns, name);
      const block =
        columns.length <= MAX_BLOCK_COLUMNS &&
        used.length > 0 &&
        flatBlock(() => typedRows(batch.numRows, used, columns), columns, records);
      if (block) {
        yield* [group, block];
        [group, cells] = [[], 0];
        position += batch.numRows;
        continue;
      }
      for (let at = 0; at < batch.numRows; at++, position++) {
        try {
          const row = rowOf(used, at);
          group.push(records.read(row));
          cells += row.length + 1;
        } catch (error) {
          // Hand on the earlier rows first. One of them may be bad too, and the error should name
          // the first bad row.
          yield group;
          throw refusal(error, locate(position));
        }
        if (cells < GROUP_CELLS) continue;
        yield group;
        [group, cells] = [[], 0];
      }
    }
    yield group;
  }
  return { groups: groups(), locate, isFlat: true };
}

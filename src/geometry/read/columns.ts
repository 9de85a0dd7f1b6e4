/** The columns of a survey, a route or a table of taps, as a user saved them. */
import { invalidInput } from "../../errors.js";
import { ValueError } from "../../model/values.js";
import type { CellTable } from "../../tables/read/cell-table.js";
import {
  type Cell,
  type CellStyle,
  contentOf,
  kindOfText,
  readCell,
} from "../../tables/read/cells.js";
import { placeColumn } from "../../tables/read/column-names.js";
import { refusal } from "../../tables/read/flat-records.js";
import { agreed } from "../../tables/read/inferred-schema.js";
import { type DecimalMark, marksOf, provenMark } from "../../tables/read/numbers.js";
import { unitConverter } from "../../units/convert.js";
import { counted, quoted } from "../../wording.js";
import { ID_COLUMN } from "../output.js";
import { isMeasure, type Label, MAX_COLUMNS, MAX_ROWS, MEASURE_UNITS } from "../table.js";

/** Rows in the file's order, in metres and degrees. An empty cell is NaN or null. */
export interface Columns {
  /** What messages call the file. */
  name: string;
  rows: number;
  measures: Map<string, Float64Array>;
  labels: Map<string, (Label | null)[]>;
  locate(row: number): string;
}

type Cells = readonly (Cell | undefined)[];

const MAX_LABEL_LENGTH = 1000;

const textOf = (cell: Cell | undefined): string =>
  cell === undefined ? "" : String(contentOf(cell)).trim();

function kindOfCell(cell: Cell | undefined) {
  if (cell === undefined) return "missing";
  return typeof cell === "string" ? kindOfText(cell.trim()) : cell.kind;
}

function labelsOf(cells: Cells, numbers: () => Float64Array): (Label | null)[] {
  const kinds = new Set(cells.map(kindOfCell));
  kinds.delete("missing");
  const isAll = (...wanted: string[]) => [...kinds].every((kind) => wanted.includes(kind));
  if (isAll("int", "float"))
    return Array.from(numbers(), (one) => (Number.isNaN(one) ? null : one));
  if (isAll("bool")) return cells.map((cell) => readCell(cell ?? "", "bool", {}) as boolean | null);
  return cells.map((cell) => textOf(cell).toWellFormed() || null);
}

/** Some cell may prove the decimal mark. If none does, every number could be either, as `1.250` could. */
function styleOf(table: CellTable, columns: readonly Cells[], decimal?: DecimalMark): CellStyle {
  if (decimal || table.seenDecimal) return { decimal, seenDecimal: table.seenDecimal };
  const marks = new Set<DecimalMark | undefined>();
  for (const cell of columns.flat()) {
    if (typeof cell === "string" && marksOf(cell).length > 0) marks.add(provenMark(cell));
  }
  return { seenDecimal: agreed(marks, ".", ",") };
}

export async function readColumns(
  table: CellTable,
  name: string,
  decimal?: DecimalMark,
): Promise<Columns> {
  // A frame that is saved with its row numbers has a column with no name.
  const named = [...table.names.keys()].filter(
    (i) => !/^(|unnamed: \d+)$/i.test(table.names[i]!.trim()),
  );
  if (named.length > MAX_COLUMNS) {
    throw invalidInput(
      `${table.place}: a geometry may have at most ${counted(MAX_COLUMNS, "column")}.`,
    );
  }
  const cells = named.map((): (Cell | undefined)[] => []);
  const positions: number[] = [];
  for await (const { position, cellIn } of table.rows) {
    if (positions.push(position) > MAX_ROWS) {
      throw invalidInput(
        `${table.locate(position)}: past the limit of ${counted(MAX_ROWS, "row")}.`,
      );
    }
    for (const [i, column] of named.entries()) cells[i]!.push(cellIn(column));
  }
  const locate = (row: number) => table.locate(positions[row]!);
  const style = styleOf(table, cells, decimal);
  const columns: Columns = {
    name,
    rows: positions.length,
    measures: new Map(),
    labels: new Map(),
    locate,
  };
  const headings = new Map<string, string>();
  for (const [i, column] of named.entries()) {
    const heading = table.names[column]!;
    const { name: own, units } = placeColumn(heading);
    if (headings.has(own)) {
      throw invalidInput(
        `${table.place}: the columns ${quoted(headings.get(own)!)} and ${quoted(heading)} both give the ${own}. Rename one.`,
      );
    }
    headings.set(own, heading);
    const numberIn = (cell: Cell | undefined, row: number): number => {
      try {
        const value = Number(readCell(cell ?? "", "float", style) ?? Number.NaN);
        if (Math.abs(value) === Infinity) throw new ValueError("the number is not finite");
        return value;
      } catch (error) {
        if (error instanceof ValueError) error.field = heading;
        throw refusal(error, locate(row));
      }
    };
    const numbers = () => Float64Array.from(cells[i]!, numberIn);
    if (isMeasure(own)) {
      const isLength = MEASURE_UNITS[own] === "m";
      const convert = isLength && units ? unitConverter(units, "m") : (value: number) => value;
      if (!convert)
        throw invalidInput(`${table.place}: ${quoted(heading)} is not in units of length.`);
      const values = numbers().map(convert);
      if (values.some(Number.isFinite)) columns.measures.set(own, values);
      continue;
    }
    const labels = labelsOf(cells[i]!, numbers);
    const long = labels.findIndex((label) => String(label).length > MAX_LABEL_LENGTH);
    if (long >= 0) {
      throw invalidInput(
        `${locate(long)}: a label may have at most ${counted(MAX_LABEL_LENGTH, "character")}.`,
      );
    }
    if (own === "near" || own === "") {
      throw invalidInput(
        `${table.place}: a column cannot be called ${quoted(heading)}. Rename it.`,
      );
    }
    if (own !== ID_COLUMN && labels.some((label) => label !== null))
      columns.labels.set(own, labels);
  }
  if (columns.rows === 0) throw invalidInput(`${name} has no rows.`);
  return columns;
}

/** These rows, in this order. */
export function takeRows(columns: Columns, rows: readonly number[]): Columns {
  const measures = [...columns.measures].map(
    ([name, values]) => [name, Float64Array.from(rows, (row) => values[row]!)] as const,
  );
  const labels = [...columns.labels].map(
    ([name, values]) => [name, rows.map((row) => values[row]!)] as const,
  );
  return {
    name: columns.name,
    rows: rows.length,
    measures: new Map(measures),
    labels: new Map(labels),
    locate: (row) => columns.locate(rows[row]!),
  };
}

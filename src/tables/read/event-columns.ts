/** A catalogue's columns as attrs of its events, such as their magnitudes. */
import type { Attr } from "../../model/record.js";
import { readTime, ValueError } from "../../model/values.js";
import { type Cell, type CellStyle, contentOf, kindOfText, readCell } from "./cells.js";
import { agreed } from "./inferred-schema.js";
import { provenMark } from "./numbers.js";

type Column = readonly (Cell | undefined)[];

const textOf = (cell: Cell | undefined): string =>
  cell === undefined ? "" : String(contentOf(cell)).trim();

function kindOfCell(cell: Cell | undefined) {
  if (cell === undefined) return "missing";
  return typeof cell === "string" ? kindOfText(cell.trim()) : cell.kind;
}

/** Every event gets a number from a column of numbers: NaN if its cell is empty. */
function typed(cells: Column, style: CellStyle): Attr[] | undefined {
  const kinds = new Set(cells.map(kindOfCell));
  const hasMissing = kinds.delete("missing");
  const isAll = (...wanted: string[]) => [...kinds].every((kind) => wanted.includes(kind));
  const read = (cell: Cell | undefined, type: "int" | "float" | "time" | "duration" | "bool") =>
    readCell(cell ?? "", type, style);
  if (!hasMissing && isAll("int"))
    return cells.map((cell) => ({ kind: "int", value: read(cell, "int") as bigint }));
  if (isAll("int", "float")) {
    return cells.map((cell) => ({
      kind: "float",
      value: (read(cell, "float") ?? Number.NaN) as number,
    }));
  }
  return (["bool", "time", "duration"] as const)
    .filter((kind) => isAll(kind))
    .map((kind) =>
      cells.map((cell): Attr => {
        const value = read(cell, kind);
        if (value === null) return "";
        if (kind === "bool") return value as boolean;
        return { kind, value: kind === "time" ? readTime(value) : BigInt(value as bigint) };
      }),
    )[0];
}

/** For each row, its values by column name. A column that is not all of one kind is text. */
export function eventColumns(names: readonly string[], rows: readonly Column[], given: CellStyle) {
  const columns = names.map((_, column) => rows.map((row) => row[column]));
  const numbers = rows
    .flat()
    .filter((cell) => typeof cell === "string" && kindOfText(cell) === "float");
  const marks = new Set(numbers.map((cell) => provenMark(cell as string)));
  const style = { ...given, seenDecimal: agreed(marks, ".", ",") ?? given.seenDecimal };
  const values = columns.map((cells) => {
    try {
      return typed(cells, style) ?? cells.map(textOf);
    } catch (error) {
      if (error instanceof ValueError) return cells.map(textOf);
      throw error;
    }
  });
  const named = names.flatMap((name, column) =>
    name.trim() ? [[name.trim(), column] as const] : [],
  );
  return rows.map(
    (_, row): Record<string, Attr> =>
      Object.fromEntries(named.map(([name, column]) => [name, values[column]![row]!])),
  );
}

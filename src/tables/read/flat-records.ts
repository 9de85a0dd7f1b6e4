/** Turns the rows of a flat table into patch records. */

import { invalidInput } from "../../errors.js";
import { ATTR_TYPES, COORD_TYPES, FIXED_COLUMNS, type FixedKey } from "../../model/keys.js";
import { MAX_BATCH_COLUMNS } from "../../model/limits.js";
import type { AttrKind, CoordKind, RecordInput } from "../../model/record.js";
import type { TypeName } from "../../model/types.js";
import { expected, ValueError } from "../../model/values.js";
import { canonicalUnit } from "../../units/spelling.js";
import { counted, quoted } from "../../wording.js";
import { PatchNumbers } from "./blocks/patch-numbers.js";
import { type Cell, type CellStyle, contentOf, kindOf, kindOfText, readCell } from "./cells.js";
import { identityOf, isDascore, type Meaning, meaningsOf, usualKind } from "./meanings.js";

export interface InputColumn {
  name: string;
  meaning: Meaning;
  /** Ends the message for a bad cell. */
  advice?: string;
}

/** The cells of a row that are not empty, each with the number of its column. */
export type Row = [column: number, cell: Cell][];

/** Gives a `ValueError` its place. */
export function refusal(error: unknown, place: string): unknown {
  if (!(error instanceof ValueError)) return error;
  const field =
    error.field && `${/^[\w ]{1,80}$/.test(error.field) ? error.field : quoted(error.field)}: `;
  return invalidInput(`${place}: ${field}${error.message.replace(/(?<![.,])$/, ".")}`);
}

export function inputColumns(names: readonly string[], place: string): InputColumn[] {
  try {
    if (names.length > MAX_BATCH_COLUMNS) {
      throw new ValueError(`there are more than ${counted(MAX_BATCH_COLUMNS, "column")}`);
    }
    const columns = meaningsOf(names).map((meaning, i) => ({ name: names[i]!, meaning }));
    const seen = new Map<string, string>();
    for (const { name, meaning } of columns.filter(({ meaning }) => meaning.name !== undefined)) {
      const earlier = seen.get(identityOf(meaning));
      if (earlier !== undefined) {
        throw new ValueError(`the columns ${quoted(earlier)} and ${quoted(name)} mean the same`);
      }
      seen.set(identityOf(meaning), name);
    }
    if (seen.has(identityOf({ scope: "fixed", name: "source_path" }))) return columns;
    throw new ValueError("no column is named source_path or path");
  } catch (error) {
    throw refusal(error, place);
  }
}

/** Undefined if the values decide. */
export function typeOf({ scope, name, kind, field }: Meaning): TypeName | undefined {
  if (scope === "fixed") return FIXED_COLUMNS[name as FixedKey];
  if (scope === "attr") return field ? "str" : kind && ATTR_TYPES[kind];
  if (scope !== "coord") return "str";
  const varies = ["min", "max", "step"].includes(field);
  return kind || !varies ? COORD_TYPES[kind ?? "numeric"][field] : undefined;
}

type Fields = Record<string, unknown>;

const COORD_KINDS: Partial<Record<string, CoordKind>> = {
  time: "time",
  duration: "duration",
  int: "numeric",
  float: "numeric",
};

export const isSummaryRow = (path: string): boolean =>
  path.length <= 13 && /^((grand |sub)?totals?|sum|average):?$/i.test(path);

/** Owns the numbering of patches, so one reader serves one table. */
export class FlatRecords {
  readonly #columns: readonly (InputColumn & { type: TypeName | undefined })[];
  readonly style: CellStyle;
  readonly #fromDascore: boolean;
  /** For the rows that have no id of their own. */
  readonly numbers = new PatchNumbers();
  #column = 0;

  constructor(columns: readonly InputColumn[], style: CellStyle) {
    this.#columns = columns.map((column) => ({ ...column, type: typeOf(column.meaning) }));
    this.style = style;
    this.#fromDascore = isDascore(columns.map(({ name }) => name));
  }

  /** The type as which this column's cell is read in that row. */
  typeIn(row: Row, { meaning }: InputColumn): TypeName | undefined {
    const type = typeOf(meaning);
    if (type || meaning.scope !== "coord") return type;
    const cells = row.filter(([column]) => {
      const other = this.#columns[column]!.meaning;
      return other.scope === "coord" && other.name === meaning.name;
    });
    return COORD_TYPES[this.#coordKind(meaning.name, cells)][meaning.field];
  }

  /** One cell, as `read` would take it. */
  readAs(type: TypeName, { meaning }: InputColumn, cell: Cell): unknown {
    if (meaning.scope === "fixed") return this.#field(meaning.name, cell);
    return readCell(cell, type, this.style);
  }

  /** Throws a `ValueError` that names the column. A row with no id gets `id`, or the next. */
  read(row: Row, id?: string | null): RecordInput {
    try {
      const record = this.#record(row);
      if (record.source_patch_id != null) return record;
      if (isSummaryRow(record.source_path ?? "")) {
        this.#at(this.#columns.findIndex(({ meaning }) => meaning.name === "source_path"));
        throw new ValueError(`${quoted(record.source_path)} looks like a row of sums; delete it`);
      }
      record.source_patch_id =
        id !== undefined
          ? id
          : String(this.numbers.next(record.base_uri ?? "", record.source_path));
      return record;
    } catch (error) {
      const { name, advice } = this.#columns[this.#column]!;
      if (error instanceof ValueError) {
        error.field = name || `column ${this.#column + 1}`;
        if (advice) error.message += ` (${advice})`;
      }
      throw error;
    }
  }

  #record(row: Row): RecordInput {
    // With no prototype, `__proto__` is a name like any other.
    const attrs: Fields = Object.create(null);
    const coords: Fields = Object.create(null);
    const record: Fields = { attrs, coords };
    const units: Row = [];
    const coordRows = new Map<string, Row>();
    for (const entry of row) {
      const { meaning, name } = this.#at(entry[0]);
      const cell = entry[1];
      if (meaning.scope === "fixed") record[meaning.name] = this.#field(meaning.name, cell);
      else if (meaning.scope === "coord") {
        coordRows.get(meaning.name)?.push(entry) ?? coordRows.set(meaning.name, [entry]);
      } else if (meaning.scope === "unnamed") throw new ValueError("has a value but no name");
      else if (meaning.scope !== "attr") continue;
      else if (meaning.field) units.push(entry);
      else {
        const attr = this.#attr(meaning.kind, cell);
        if (attr && attrs[meaning.name]) {
          throw new ValueError(`another column also gives ${quoted(name)} a value`);
        }
        if (attr) attrs[meaning.name] = attr;
      }
    }
    for (const [column, cell] of units) this.#addUnits(attrs, column, cell);
    for (const [name, cells] of coordRows) coords[name] = this.#coord(name, cells);
    return record as unknown as RecordInput;
  }

  #at(column: number) {
    this.#column = column;
    return this.#columns[column]!;
  }

  #field(name: string, cell: Cell): unknown {
    const style = name === "mtime_ns" ? ({ ...this.style, timeUnit: "ns" } as const) : this.style;
    if (name === "mtime_ns" && /e\+?\d+$/i.test(String(contentOf(cell)))) {
      throw expected("whole nanoseconds, with every digit", contentOf(cell));
    }
    return readCell(cell, FIXED_COLUMNS[name as FixedKey], style);
  }

  /** DASCore writes a unit as a quantity: `1 m / s`. */
  #units(cell: Cell): string | null {
    const text = readCell(cell, "str", this.style) as string | null;
    return this.#fromDascore ? canonicalUnit(text ?? "") || null : text;
  }

  #attr(stated: AttrKind | undefined, cell: Cell): Fields | undefined {
    const kind = stated ?? kindOf(cell);
    if (kind === "list") throw new ValueError("an attr cannot be a list; drop the column");
    const value =
      kind === "unit" ? this.#units(cell) : readCell(cell, ATTR_TYPES[kind], this.style);
    return value === null ? undefined : { kind, value };
  }

  /** Beside a number they make a quantity, and are otherwise an attr of their own. */
  #addUnits(attrs: Fields, column: number, cell: Cell): void {
    const { meaning, name } = this.#at(column);
    const attr = attrs[meaning.name!] as { kind: AttrKind; value: unknown } | undefined;
    if (attr && ["int", "float", "quantity"].includes(attr.kind)) {
      const units = this.#units(cell);
      if (units === null) return;
      attrs[meaning.name!] = { kind: "quantity", value: Number(attr.value), units };
    } else if (!meaning.kind) attrs[name.trim()] = this.#attr("str", cell);
  }

  /** Judged row by row, as one table may hold both absolute and relative times. */
  #coordKind(name: string, cells: Row): CoordKind {
    const meaningAt = (column: number): Meaning => this.#columns[column]!.meaning;
    const stated = cells.map(([column]) => meaningAt(column).kind).find(Boolean);
    if (stated) return stated as CoordKind;
    const cellOf = (field: string) => cells.find(([i]) => meaningAt(i).field === field)?.[1];
    const min = cellOf("min") ?? "";
    const content = contentOf(min);
    const kind =
      COORD_KINDS[typeof content === "string" ? kindOfText(content.trim()) : kindOf(min)];
    if (name !== "time" || kind !== "numeric") return kind ?? usualKind(name);
    return /^(float|u?int)/.test(String(contentOf(cellOf("dtype") ?? ""))) ? "numeric" : "time";
  }

  #coord(name: string, cells: Row): Fields | undefined {
    const kind = this.#coordKind(name, cells);
    let coord: Fields | undefined;
    for (const [column, cell] of cells) {
      const { kind: stated = kind, field } = this.#at(column).meaning as Meaning & {
        scope: "coord";
      };
      if (stated !== kind || coord?.[field] !== undefined) {
        throw new ValueError(`another column also describes the coord ${quoted(name)}`);
      }
      const type = COORD_TYPES[kind][field] ?? "float";
      const value = field === "units" ? this.#units(cell) : readCell(cell, type, this.style);
      if (value === null) continue;
      coord ??= { kind };
      coord[field] = value;
    }
    // DASCore leaves out the bounds of a relative `time`, and with them its kind.
    return this.#fromDascore && coord?.min === undefined ? undefined : coord;
  }
}

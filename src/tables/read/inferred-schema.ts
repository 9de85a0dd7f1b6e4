/** Settles the kinds of a text table's columns from all their cells, whatever their order. */
import { quoted } from "../../wording.js";
import { type Cell, type CellKind, type CellStyle, contentOf, kindOfText } from "./cells.js";
import { type DateOrder, provenOrder } from "./dates.js";
import { type InputColumn, type Row, typeOf } from "./flat-records.js";
import { KNOWN_COORDS, type Meaning } from "./meanings.js";
import { type DecimalMark, provenMark } from "./numbers.js";

/** `NaN` is a float beside floats, `NaT` is nothing, and `None` on its own is text. */
type Sighting = CellKind | "NaN" | "blank" | "missing" | Grouped;

/** An int if its mark groups thousands, and else a float. */
type Grouped = `1${DecimalMark}234`;

const GROUPED = /^[+\-−]?[1-9]\d{0,2}([.,])\d{3}(?:\1\d{3})*$/;

export interface InferredSchema {
  columns: InputColumn[];
  style: CellStyle;
  /** For each column of text that is partly of another kind, a cell that made it text. */
  doubts: { line: number; message: string }[];
}

function sighting(cell: Cell): Sighting {
  if (typeof cell !== "string") return "str";
  if (cell === "NaN") return cell;
  if (/^(NaT|nan|<NA>)$/.test(cell)) return "blank";
  const kind = kindOfText(cell);
  const mark = kind === "float" && (GROUPED.exec(cell)?.[1] as DecimalMark | undefined);
  return mark ? `1${mark}234` : kind;
}

const MAX_REMEMBERED = 256;

/** What the cells of one column show. */
export class ColumnFindings {
  /** The first cell of each sort. */
  readonly seen = new Map<Sighting, { text: string; line: number }>();
  readonly proofs = new Set<DecimalMark | DateOrder | "grouping" | undefined>();
  #last: Cell | undefined;

  note(cell: Cell, line: number): void {
    if (cell === this.#last) return;
    this.#last = cell;
    const kind = sighting(cell);
    const text = contentOf(cell) as string;
    if (!this.seen.has(kind)) this.seen.set(kind, { text, line });
    if (kind === "float") this.proofs.add(provenMark(text));
    if (kind === "float" && text.includes(".") && text.includes(",")) this.proofs.add("grouping");
    if (kind === "time") this.proofs.add(provenOrder(text));
  }

  /** Notes cells as a file has them. Few labels that take turns are each looked at once. */
  listener(cellOf: (raw: string) => Cell | undefined): (raw: string, line: number) => void {
    const noted = new Set<string>();
    return (raw, line) => {
      if (noted.size < MAX_REMEMBERED && noted.size === noted.add(raw).size) return;
      const cell = cellOf(raw);
      if (cell !== undefined) this.note(cell, line);
    };
  }
}

function kindsIn({ seen }: ColumnFindings, decimal?: DecimalMark): CellKind[] {
  const kinds = [...seen.keys()].flatMap((kind): CellKind[] => {
    if (kind === "NaN" || kind === "blank" || kind === "missing") return [];
    if (kind !== "1.234" && kind !== "1,234") return [kind];
    return [decimal && !kind.includes(decimal) ? "int" : "float"];
  });
  return [...new Set(kinds)];
}

function attrKind(findings: ColumnFindings, decimal?: DecimalMark): CellKind {
  const [kind, ...others] = kindsIn(findings, decimal);
  if (!kind) return findings.seen.has("missing") ? "str" : "float";
  if (others.length === 0) return kind;
  return [kind, ...others].every((kind) => kind === "int" || kind === "float") ? "float" : "str";
}

/**
 * Whether the column holds labels, some of which look like numbers. Text among times or floats is a
 * mistake instead, and is refused later.
 */
function isLabels(findings: ColumnFindings): boolean {
  const kinds = kindsIn(findings);
  return kinds.includes("str") && kinds.every((kind) => kind === "str" || kind === "int");
}

function settle(column: InputColumn, findings: ColumnFindings, decimal?: DecimalMark): InputColumn {
  const { meaning } = column;
  if (typeOf(meaning)) return column;
  if (meaning.scope === "attr") {
    const advice = `if it is text, name the column ${quoted(`attr:${meaning.name}:str`)}`;
    return { ...column, meaning: { ...meaning, kind: attrKind(findings, decimal) }, advice };
  }
  if (meaning.scope !== "coord" || KNOWN_COORDS.includes(meaning.name)) return column;
  const isText = meaning.field !== "step" && isLabels(findings);
  return isText ? { ...column, meaning: { ...meaning, kind: "str" } } : column;
}

function doubtOf(
  { name, meaning }: InputColumn,
  findings: ColumnFindings,
): InferredSchema["doubts"] {
  const kinds = kindsIn(findings);
  if (meaning.kind !== "str" || kinds.length < 2) return [];
  const odd = findings.seen.get("str") ?? [...findings.seen.values()].at(-1)!;
  const message = `${quoted(odd.text)} makes all of the column ${quoted(name)} text.`;
  return [{ line: odd.line, message }];
}

/** The one of two spellings that a file's cells prove, unless they prove both. */
export function agreed<T extends string>(proofs: ReadonlySet<unknown>, a: T, b: T): T | undefined {
  if (proofs.has(a) === proofs.has(b)) return undefined;
  return proofs.has(a) ? a : b;
}

/** Whether the cells of such a column have any say in how the table is read. */
export const isOpen = (meaning: Meaning): boolean => !["str", "json"].includes(typeOf(meaning)!);

export const newFindings = (columns: readonly InputColumn[]) =>
  columns.map(({ meaning }) => (isOpen(meaning) ? new ColumnFindings() : undefined));

export async function findingsIn(
  columns: readonly InputColumn[],
  rows: AsyncIterable<{ row: Row; line: number }>,
): Promise<(ColumnFindings | undefined)[]> {
  const findings = newFindings(columns);
  for await (const { row, line } of rows) {
    for (const [column, cell] of row) findings[column]?.note(cell, line);
  }
  return findings;
}

export function inferSchema(
  columns: readonly InputColumn[],
  findings: readonly (ColumnFindings | undefined)[],
  stated: CellStyle,
): InferredSchema {
  const found = findings.map((one) => one ?? new ColumnFindings());
  const isText = columns.map((column, i) => settle(column, found[i]!).meaning.kind === "str");
  const proofs = new Set(found.flatMap(({ proofs }, i) => (isText[i] ? [] : [...proofs])));
  const seenDecimal = agreed(proofs, ".", ",");
  // `4,095.25` shows that `1,200` in the same file is whole.
  const decimal = stated.decimal ?? (proofs.has("grouping") ? seenDecimal : undefined);
  const settled = columns.map((column, i) => settle(column, found[i]!, decimal));
  return {
    columns: settled,
    style: {
      decimal,
      seenDecimal: stated.seenDecimal ?? seenDecimal,
      dateOrder: stated.dateOrder ?? agreed(proofs, "dmy", "mdy"),
      timeUnit: stated.timeUnit,
    },
    doubts: settled.flatMap((column, i) => doubtOf(column, found[i]!)),
  };
}

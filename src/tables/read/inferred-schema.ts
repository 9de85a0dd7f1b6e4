/** Settles the kinds of a CSV file's columns from all their cells, whatever their order. */
import { quoted } from "../../wording.js";
import { type Cell, type CellKind, type CellStyle, contentOf, kindOfText } from "./cells.js";
import { type DateOrder, provenOrder } from "./dates.js";
import { type InputColumn, type Row, typeOf } from "./flat-records.js";
import { KNOWN_COORDS } from "./meanings.js";
import { type DecimalMark, provenMark } from "./numbers.js";

/** `NaN` is a float beside floats, `NaT` is nothing, and `None` on its own is text. */
type Sighting = CellKind | "NaN" | "blank" | "missing" | Grouped;

/** An int if its mark groups thousands, and else a float. */
type Grouped = `1${DecimalMark}234`;

const GROUPED = /^[+\-−]?[1-9]\d{0,2}([.,])\d{3}(?:\1\d{3})*$/;

interface Findings {
  /** The first cell of each sort. */
  seen: Map<Sighting, { text: string; line: number }>;
  proofs: Set<DecimalMark | DateOrder | "grouping" | undefined>;
  last?: Cell;
}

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

function note(findings: Findings, cell: Cell, line: number): void {
  if (cell === findings.last) return;
  findings.last = cell;
  const kind = sighting(cell);
  const text = contentOf(cell) as string;
  if (!findings.seen.has(kind)) findings.seen.set(kind, { text, line });
  if (kind === "float") findings.proofs.add(provenMark(text));
  if (kind === "float" && text.includes(".") && text.includes(",")) findings.proofs.add("grouping");
  if (kind === "time") findings.proofs.add(provenOrder(text));
}

function kindsIn({ seen }: Findings, decimal?: DecimalMark): CellKind[] {
  const kinds = [...seen.keys()].flatMap((kind): CellKind[] => {
    if (kind === "NaN" || kind === "blank" || kind === "missing") return [];
    if (kind !== "1.234" && kind !== "1,234") return [kind];
    return [decimal && !kind.includes(decimal) ? "int" : "float"];
  });
  return [...new Set(kinds)];
}

function attrKind(findings: Findings, decimal?: DecimalMark): CellKind {
  const [kind, ...others] = kindsIn(findings, decimal);
  if (!kind) return findings.seen.has("missing") ? "str" : "float";
  if (others.length === 0) return kind;
  return [kind, ...others].every((kind) => kind === "int" || kind === "float") ? "float" : "str";
}

/**
 * Whether the column holds labels, some of which look like numbers. Text among times or floats is a
 * mistake instead, and is refused later.
 */
function isLabels(findings: Findings): boolean {
  const kinds = kindsIn(findings);
  return kinds.includes("str") && kinds.every((kind) => kind === "str" || kind === "int");
}

function settle(column: InputColumn, findings: Findings, decimal?: DecimalMark): InputColumn {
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

function doubtOf({ name, meaning }: InputColumn, findings: Findings): InferredSchema["doubts"] {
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

export async function inferSchema(
  columns: readonly InputColumn[],
  rows: AsyncIterable<{ row: Row; line: number }>,
  stated: CellStyle,
): Promise<InferredSchema> {
  const found = columns.map((): Findings => ({ seen: new Map(), proofs: new Set() }));
  const isOpen = columns.map(({ meaning }) => !["str", "json"].includes(typeOf(meaning)!));
  for await (const { row, line } of rows) {
    for (const [column, cell] of row) if (isOpen[column]) note(found[column]!, cell, line);
  }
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

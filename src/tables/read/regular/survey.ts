/**
 * Finds out whether a file is regular enough for DuckDB to parse, and how each column is spelt.
 * DuckDB accepts much that we refuse or read otherwise, and cannot tell a row's line.
 *
 * One pattern describes all the lines so far. Only a line that does not match it is taken apart,
 * which widens the pattern.
 */
import { SpoolhouseError } from "../../../errors.js";
import { LineNumbers } from "../text/line-numbers.js";
import { literal, type Spelling, type Spellings } from "./spellings.js";

/** What one column's cells have been like. A cell is as the file has it, with any quotes. */
export class SurveyedColumn {
  /** Some row has no cell. */
  hasGaps = false;
  /** The cell of every row that has one. Null if they differ. */
  sole: string | null | undefined;
  /** Undefined once a cell has none of the spellings. */
  spelt: Set<Spelling> | undefined = new Set();
  /** Is shown the first cell of each spelling, and every cell that has none. */
  onCell: ((cell: string, line: number) => void) | undefined;

  constructor(
    readonly spellings: Spellings,
    /** The pattern of all the cells that may stand here. */
    readonly anyCell: string,
  ) {}

  get isConstant(): boolean {
    return this.sole === undefined || (this.sole !== null && !this.hasGaps);
  }

  isOnly(...spellings: Spelling[]): boolean {
    return (
      !!this.spelt && [...this.spelt].every((one) => one === "null" || spellings.includes(one))
    );
  }

  get isNumbers(): boolean {
    return this.isOnly("int", "fraction", "ambiguous", "scientific");
  }

  admit(cell: string | undefined, line: number): void {
    if (cell === undefined) this.hasGaps = true;
    else {
      this.sole = this.sole === undefined || this.sole === cell ? cell : null;
      const spelling = this.spellings.of(cell);
      if (spelling) this.spelt?.add(spelling);
      else this.spelt = undefined;
      this.onCell?.(cell, line);
    }
  }

  /** Matches the cells so far. If it has a group, the column is added to `captured`. */
  pattern(captured: SurveyedColumn[]): string {
    if (this.sole === undefined) return "(?!)";
    if (this.sole !== null) return `(?:${literal(this.sole)})`;
    if (this.spelt) {
      return `(?:${[...this.spelt].map((name) => this.spellings.patterns[name]).join("|")})`;
    }
    if (this.onCell) captured.push(this);
    return `(${this.onCell ? "" : "?:"}${this.anyCell})`;
  }
}

/** The syntax of a format. */
export interface Grammar {
  readonly columns: readonly SurveyedColumn[];
  /** A line's cells. It is "none" for a line that holds no row, and undefined for an irregular one. */
  cellsOf(line: string): Map<SurveyedColumn, string> | "none" | undefined;
  /** Matches a line, with its end. */
  pattern(captured: SurveyedColumn[]): string;
}

export interface Survey {
  rows: number;
  lines: LineNumbers;
  /** The lines that hold no row. */
  emptyLines: Set<number>;
}

/** A file with more would spend longer on making patterns than they save. */
export const MAX_COLUMNS = 250;
const FREE_SURPRISES = 1000;
const ROWS_A_SURPRISE = 500;
const MAX_EMPTY_LINES = 1 << 22;
/** A block is longer only if a line is, and DuckDB has a limit for those. */
const MAX_BLOCK_BYTES = 1 << 20;

class Surveyor implements Survey {
  rows = 0;
  readonly lines = new LineNumbers();
  readonly emptyLines = new Set<number>();
  readonly #grammar: Grammar;
  #line = 1;
  #surprises = 0;
  #pattern = /(?!)/y;
  #captured: SurveyedColumn[] = [];

  constructor(grammar: Grammar) {
    this.#grammar = grammar;
  }

  /** False if some line is irregular. */
  add(text: string): boolean {
    for (let at = this.#skipMatching(text, 0); at < text.length; ) {
      const end = text.indexOf("\n", at) + 1 || text.length;
      if (!this.#learn(text.slice(at, end))) return false;
      at = this.#skipMatching(text, end);
    }
    return true;
  }

  /** Returns where the first line starts that does not match. */
  #skipMatching(text: string, from: number): number {
    const pattern = this.#pattern;
    const captured = this.#captured;
    let at = from;
    for (pattern.lastIndex = at; at < text.length; at = pattern.lastIndex) {
      const match = captured.length > 0 ? pattern.exec(text) : pattern.test(text);
      if (!match) break;
      for (let i = 0; i < captured.length; i++) {
        const cell = (match as RegExpExecArray)[i + 1];
        if (cell !== undefined) captured[i]!.onCell!(cell, this.#line);
      }
      this.rows++;
      this.lines.add(this.#line++);
    }
    return at;
  }

  #learn(line: string): boolean {
    const cells = this.#grammar.cellsOf(line);
    if (cells === "none") return this.emptyLines.add(this.#line++).size < MAX_EMPTY_LINES;
    const { columns } = this.#grammar;
    if (!cells || columns.length > MAX_COLUMNS) return false;
    if (++this.#surprises > FREE_SURPRISES + this.rows / ROWS_A_SURPRISE) return false;
    for (const column of columns) {
      if (column.sole === undefined && this.rows > 0) column.hasGaps = true;
      column.admit(cells.get(column), this.#line);
    }
    this.#captured = [];
    this.#pattern = new RegExp(this.#grammar.pattern(this.#captured), "y");
    this.rows++;
    this.lines.add(this.#line++);
    return this.#pattern.test(line);
  }
}

/** Undefined if the file is not regular, or has no rows. `blocks` hold whole lines. */
export async function survey(
  blocks: AsyncIterable<Buffer>,
  grammar: Grammar,
): Promise<Survey | undefined> {
  const surveyor = new Surveyor(grammar);
  try {
    for await (const block of blocks) {
      if (block.length > MAX_BLOCK_BYTES || !surveyor.add(block.toString())) return undefined;
    }
  } catch (error) {
    // The reader of rows meets it again, after any fault that lies earlier in the file.
    if (error instanceof SpoolhouseError) return undefined;
    throw error;
  }
  return surveyor.rows > 0 ? surveyor : undefined;
}

/** What CSV and flat JSON have in common. Both are read twice: first to settle what the columns hold. */

import { FlatGroups } from "../blocks/flat-block.js";
import type { CellStyle } from "../cells.js";
import type { InputColumn, Row } from "../flat-records.js";
import { findingsIn, type InferredSchema, inferSchema } from "../inferred-schema.js";
import { type Input, lineOf, type TableOptions } from "../input.js";
import type { RegularTable } from "../regular/table.js";
import { LineNumbers } from "./line-numbers.js";

export type Rows = AsyncIterable<{ row: Row; line: number }>;

/** A table that DuckDB can parse, or else one whose rows must each be read. */
export type TextTable =
  | { regular: RegularTable; lines: LineNumbers; schema: InferredSchema }
  | { rows(): Rows; columns: InputColumn[]; style: CellStyle };

export function readTextTable(
  open: () => Promise<TextTable>,
  name: string,
  { onWarning }: TableOptions,
): Input {
  let lines = new LineNumbers();
  const locate = (position: number): string => lineOf(name, lines.at(position));

  async function* groups(): Input["groups"] {
    const text = await open();
    const schema =
      "schema" in text
        ? text.schema
        : inferSchema(text.columns, await findingsIn(text.columns, text.rows()), text.style);
    for (const { line, message } of schema.doubts) onWarning?.(`${lineOf(name, line)}: ${message}`);
    const table = new FlatGroups(schema.columns, schema.style, locate);
    if ("regular" in text) {
      const { regularGroups } = await import("../regular/table.js");
      lines = text.lines;
      yield* regularGroups(text.regular, schema, table);
    } else {
      for await (const { row, line } of text.rows()) {
        lines.add(line);
        for (const group of table.addRow(() => row)) yield group;
      }
    }
    yield table.flush();
  }
  return { groups: groups(), locate, isFlat: true };
}

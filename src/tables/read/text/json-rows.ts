/** The rows of a flat table in JSON. */
import { invalidInput } from "../../../errors.js";
import { MAX_BATCH_COLUMNS } from "../../../model/limits.js";
import { quoted } from "../../../wording.js";
import { type Cell, kindOfText } from "../cells.js";
import { type InputColumn, type Row, typeOf } from "../flat-records.js";
import { lineOf } from "../input.js";
import { jsonTexts, parsed } from "./json.js";
import { membersOf, unquoted } from "./json-syntax.js";
import type { Rows } from "./table.js";
import { type TextFile, textOf } from "./text.js";

/** A string is text, unless it looks like a time or a duration, for which JSON has no other form. */
export function jsonCell(raw: string): Cell | undefined {
  if (raw === "null" || raw === '""') return undefined;
  if (!raw.startsWith('"')) return raw;
  const value = unquoted(raw);
  const kind = kindOfText(value);
  return kind === "time" || kind === "duration" ? value : { kind: "str", value };
}

async function* objectsIn(file: TextFile) {
  for await (const { texts, lines } of jsonTexts(textOf(file), file.name)) {
    yield texts.map((text, i) => {
      const [members, line] = [membersOf(text), lines[i]!];
      if (members) return { members, line };
      const place = lineOf(file.name, line);
      parsed(text, () => place);
      throw invalidInput(`${place}: expected a row: an object of numbers and sound text.`);
    });
  }
}

/** Every key that some row has. It stops once there are too many. */
export async function namesIn(file: TextFile): Promise<string[]> {
  const names = new Set<string>();
  for await (const objects of objectsIn(file)) {
    for (const { members } of objects) for (const [key] of members) names.add(unquoted(key));
    if (names.size > MAX_BATCH_COLUMNS) break;
  }
  return [...names];
}

export async function* jsonRows(file: TextFile, columns: readonly InputColumn[]): Rows {
  const numbers = new Map(columns.map(({ name }, i) => [name, i]));
  for await (const objects of objectsIn(file)) {
    for (const { members, line } of objects) {
      const row: Row = [];
      for (const [name, raw] of new Map(members.map(([key, raw]) => [unquoted(key), raw]))) {
        const column = numbers.get(name);
        if (column === undefined)
          throw invalidInput(`${file.name} changed while it was being read.`);
        const { meaning } = columns[column]!;
        if (meaning.scope === "ignored") continue;
        if (/^[[{]/.test(raw) && typeOf(meaning) !== "json") {
          throw invalidInput(
            `${lineOf(file.name, line)}: ${quoted(name)}: a table's cell cannot be a list or an ` +
              "object. Drop the column, or write every line as a patch record.",
          );
        }
        const cell = jsonCell(raw);
        if (cell !== undefined) row.push([column, cell]);
      }
      yield { row, line };
    }
  }
}

/** A flat table as regular JSON Lines. */
import { typeOf } from "../flat-records.js";
import { ColumnFindings, isOpen } from "../inferred-schema.js";
import { type Meaning, meaningsOf } from "../meanings.js";
import { jsonCell } from "../text/json-rows.js";
import { MAX_DEPTH, NOT_FINITE, STRING, valuePattern } from "../text/json-syntax.js";
import { lineBlocks, type TextFile, textOf } from "../text/text.js";
import { JsonGrammar } from "./json-lines.js";
import { scan } from "./scan.js";
import { NUMBERS, Spellings, TIME } from "./spellings.js";
import { type Survey, SurveyedColumn, survey } from "./survey.js";
import type { RegularTable } from "./table.js";

const SPELLINGS = new Spellings({ ...NUMBERS, time: `"${TIME}"`, null: "null" });
const NO_SPELLINGS = new Spellings({});

/** As text, DuckDB would spell other numbers in its own way. */
const TEXT = `${STRING}|${NUMBERS.int}|true|false|null`;
const SCALAR = [TEXT, ...Object.values(NUMBERS), NOT_FINITE].join("|");
const NESTED = `${TEXT}|(?=[[{])(?:${valuePattern(MAX_DEPTH, " ?")})`;

export interface FlatJson extends RegularTable, Pick<Survey, "lines"> {
  names: string[];
  findings: (ColumnFindings | undefined)[];
  /** Whether each column was allowed lists and objects. */
  mayNest: boolean[];
}

/** Keys come one at a time, and what one means can depend on the rest. */
function likelyMeaning(name: string): Meaning {
  const stem = /^(.+)[_ ]dims$/i.exec(name)?.[1];
  try {
    return meaningsOf(stem ? [name, `${stem}_min`, `${stem}_max`] : [name])[0]!;
  } catch {
    // It is refused with all the others.
    return { scope: "ignored" };
  }
}

/** Undefined if the file is not regular. */
export async function surveyFlatJson(file: TextFile): Promise<FlatJson | undefined> {
  const findings: FlatJson["findings"] = [];
  const grammar = new JsonGrammar({
    isBranch: () => false,
    newColumn([name]) {
      const meaning = likelyMeaning(name!);
      if (!isOpen(meaning)) {
        findings.push(undefined);
        return new SurveyedColumn(NO_SPELLINGS, typeOf(meaning) === "json" ? NESTED : TEXT);
      }
      const column = new SurveyedColumn(SPELLINGS, SCALAR);
      findings.push(new ColumnFindings());
      column.onCell = findings.at(-1)!.listener(jsonCell);
      return column;
    },
  });
  const found = await survey(lineBlocks(textOf(file), file.name), grammar);
  return (
    found && {
      names: grammar.paths.map(([name]) => name!),
      findings,
      mayNest: grammar.columns.map(({ anyCell }) => anyCell === NESTED),
      lines: found.lines,
      surveyed: grammar.columns,
      cellOf: jsonCell,
      contentOf: (text) => text || null,
      batches: (types) => scan(file, found, (source) => grammar.query(types, source)),
    }
  );
}

/** Patch records as regular JSON Lines. DuckDB reads only the values that differ between them. */
import { AlikeRows } from "../../../encode/alike.js";
import { RecordBlock, type RecordColumns } from "../../../encode/records/record-block.js";
import { type RowBatch, soleValue, type Vector, valueAt } from "../../../encode/records/rows.js";
import { ATTR_TYPES, attrKey, COORD_TYPES, coordKey, roleOf } from "../../../model/keys.js";
import type { AttrKind, CoordKind, RecordInput } from "../../../model/record.js";
import { widened } from "../blocks/converted.js";
import { ROWS_A_MODEL } from "../blocks/flat-block.js";
import type { Input } from "../input.js";
import { MAX_DEPTH, SCALAR, STRING, valuePattern } from "../text/json-syntax.js";
import { lineBlocks, type TextFile, textOf } from "../text/text.js";
import { JsonGrammar, type JsonLayout } from "./json-lines.js";
import { type SqlType, scan } from "./scan.js";
import { NUMBERS, Spellings, TIME } from "./spellings.js";
import { type Survey, SurveyedColumn, survey } from "./survey.js";

const SPELLINGS = new Spellings({
  ...NUMBERS,
  time: `"${TIME}"`,
  digits: `"(?:${NUMBERS.int})"`,
  string: STRING,
  null: "null",
});
/** DuckDB would drop the sign of `-0`. */
const ANY_SCALAR = `(?!-0(?![.eE]))(?:${SCALAR})`;
const ANY_VALUE = `${ANY_SCALAR}|(?=[[{])(?:${valuePattern(MAX_DEPTH, " ?")})`;

function anyCellAt([top, name, field]: readonly string[]): string {
  if (field === "kind") return STRING;
  if (name === undefined || field === "dims") return ANY_VALUE;
  // DuckDB gives null for what is absent too, and inside an attr the two differ.
  return top === "attrs" && field !== undefined ? `(?!null)${ANY_SCALAR}` : ANY_SCALAR;
}

const LAYOUT: JsonLayout = {
  isBranch: (path, value) =>
    path.length < 3 && ["attrs", "coords"].includes(path[0]!) && value.startsWith("{"),
  neededKey: (path) => (path.length === 2 ? '"kind"' : undefined),
  newColumn: (path) => new SurveyedColumn(SPELLINGS, anyCellAt(path)),
};

/** One value of the records. */
interface Leaf {
  path: string[];
  cells: SurveyedColumn;
  /** The column that holds it, if it affects nothing else in its record. */
  key: string | undefined;
  /** Undefined if it is constant. */
  type: SqlType | undefined;
}

const PLAIN_FIELDS = ["source_path", "source_patch_id", "mtime_ns", "size_bytes", "fingerprint"];

function keyOf([top, name, field]: string[], cells: SurveyedColumn, kind: string | undefined) {
  if (name === undefined) return PLAIN_FIELDS.find((key) => key === top);
  if (top === "coords") {
    const fields = kind && Object.hasOwn(COORD_TYPES, kind) && COORD_TYPES[kind as CoordKind];
    const isKnown = fields && field !== "dims" && Object.hasOwn(fields, field ?? "");
    return isKnown ? coordKey(name, kind as CoordKind, field as never) : undefined;
  }
  if (field === undefined) {
    if (cells.isOnly("string", "time", "digits")) return attrKey(name, "str");
    return cells.isNumbers ? attrKey(name, cells.isOnly("int") ? "int" : "float") : undefined;
  }
  const isKnown = field === "value" && kind && Object.hasOwn(ATTR_TYPES, kind);
  return isKnown ? attrKey(name, kind as AttrKind) : undefined;
}

/** A record may give a bigint for a time or for digits, so DuckDB can convert those. */
function sqlType(cells: SurveyedColumn, key: string | undefined): SqlType | undefined {
  if (cells.isConstant) return undefined;
  const wanted = key === "mtime_ns" ? "int" : key && roleOf(key).type;
  if (cells.isNumbers) return "DOUBLE";
  if (wanted === "time" && cells.isOnly("time")) return "TIMESTAMP_NS";
  if ((wanted === "int" || wanted === "duration") && cells.isOnly("digits")) return "BIGINT";
  return cells.isOnly("string", "time", "digits") ? "VARCHAR" : "JSON";
}

function leavesOf({ columns, paths }: JsonGrammar): Leaf[] {
  const at = new Map(paths.map((path, i) => [JSON.stringify(path), columns[i]!]));
  return paths.map((path, i) => {
    const cells = columns[i]!;
    const kind = at.get(JSON.stringify([path[0], path[1], "kind"]))?.sole;
    const key = keyOf(path, cells, kind ? JSON.parse(kind) : undefined);
    return { path, cells, key, type: sqlType(cells, key) };
  });
}

function recordAt(leaves: readonly Leaf[], constants: unknown[], vectors: Vector[], row: number) {
  // With no prototype, `__proto__` is a name like any other.
  const record = Object.create(null);
  leaves.forEach(({ path, type }, i) => {
    const value = type ? valueAt(vectors[i], row) : constants[i];
    if (value === null) return;
    let holder = record;
    for (let depth = 0; depth < path.length - 1; depth++) {
      holder = holder[path[depth]!] ??= Object.create(null);
    }
    holder[path.at(-1)!] = type === "JSON" ? JSON.parse(value as string) : value;
  });
  return record as RecordInput;
}

/** The values as their column stores them, if it takes every one in the same way. */
function stored({ path, key, type }: Leaf, vector: Vector): Vector | undefined {
  if (!key || type === "JSON") return undefined;
  const wanted = key === "mtime_ns" ? "int" : roleOf(key).type;
  if (vector.layout === "text") return wanted === "str" ? vector : undefined;
  if (vector.layout !== "float") return vector;
  const { values, valid } = vector;
  if (wanted === "int" || wanted === "duration") {
    const isExact = values.every((value) => Number.isSafeInteger(value) && !Object.is(value, -0));
    return isExact ? { layout: "int64", values: widened(values), valid } : undefined;
  }
  // A bare number is an int if it is whole.
  const hasInts =
    path.length === 2 && values.some((value, row) => Number.isInteger(value) && valid?.[row] !== 0);
  return wanted === "float" && !hasInts ? vector : undefined;
}

function blockOf(leaves: readonly Leaf[], constants: unknown[], { rows, columns }: RowBatch) {
  const given = leaves.map((_, i) => columns.get(String(i))!);
  const record = (row: number): RecordInput => recordAt(leaves, constants, given, row);
  function findColumns(): RecordColumns | undefined {
    const alike = new AlikeRows(rows);
    const vectors = new Map<string, Vector>();
    for (const [i, leaf] of leaves.entries()) {
      if (!leaf.type || soleValue(given[i]!) !== undefined) continue;
      const vector = stored(leaf, given[i]!);
      if (vector) {
        alike.splitByPresence(vector);
        vectors.set(leaf.key!, vector);
      } else alike.splitByValue(given[i]!);
      if (alike.firsts.length * ROWS_A_MODEL > rows) return undefined;
    }
    return { alike, vectors, models: alike.firsts.map(record) };
  }
  return new RecordBlock(function* () {
    for (let row = 0; row < rows; row++) yield record(row);
  }, findColumns());
}

/** Undefined if the file is not regular. */
export async function surveyRecords(
  file: TextFile,
): Promise<(Pick<Input, "groups"> & Pick<Survey, "lines">) | undefined> {
  const grammar = new JsonGrammar(LAYOUT);
  const found = await survey(lineBlocks(textOf(file), file.name), grammar);
  if (!found) return undefined;
  const leaves = leavesOf(grammar);
  const constants = leaves.map(({ cells, type }) => (type ? null : JSON.parse(cells.sole!)));
  const types = leaves.map(({ type }) => type);
  async function* groups(): Input["groups"] {
    for await (const batch of scan(file, found!, (source) => grammar.query(types, source))) {
      yield blockOf(leaves, constants, batch);
    }
  }
  return { groups: groups(), lines: found.lines };
}

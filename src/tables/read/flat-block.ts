/**
 * Reads a typed table column by column. Most cells go into a record unchanged, and do not affect
 * how the rest of their row is read. So of the rows that differ only in such cells, just one is
 * read as a record.
 */
import { AlikeRows } from "../../encode/alike.js";
import { RecordBlock } from "../../encode/records/record-block.js";
import { soleValue, textVector, type Vector, valueAt } from "../../encode/records/rows.js";
import { ATTR_TYPES, attrKey, COORD_TYPES, coordKey } from "../../model/keys.js";
import type { AttrKind, RecordInput } from "../../model/record.js";
import { ValueError } from "../../model/values.js";
import type { TypedVector } from "./arrow-vectors.js";
import type { CellKind } from "./cells.js";
import { type FlatRecords, type InputColumn, type Row, SUMMARY_ROW } from "./flat-records.js";

/** Some rows of a table. Columns that are ignored or empty are left out. */
export interface TypedRows {
  rows: number;
  /** A column that has no vector gives a key, which is equal only for equal cells. */
  columns: Map<InputColumn, TypedVector | ((row: number) => unknown)>;
  rowAt(row: number): Row;
}

const PLAIN_FIELDS: Record<string, readonly CellKind[]> = {
  source_path: ["str"],
  source_patch_id: ["str"],
  mtime_ns: ["time", "int"],
  size_bytes: ["int"],
  fingerprint: ["str"],
};

/** Whether cells of this kind are stored as they are, whatever their values. */
function isPlain({ meaning }: InputColumn, kind: CellKind, all: readonly InputColumn[]): boolean {
  if (meaning.scope === "fixed") return PLAIN_FIELDS[meaning.name]?.includes(kind) ?? false;
  if (meaning.scope === "attr") {
    // Units make a float of an int, and may be an attr of their own, which takes another's place.
    const hasRival = all.some(
      (other) =>
        other.meaning.scope === "attr" &&
        other.meaning.field &&
        (other.name.trim() === meaning.name ||
          (other.meaning.name === meaning.name && kind === "int")),
    );
    const stated = meaning.kind ?? kind;
    return !meaning.field && !hasRival && stated !== "unit" && ATTR_TYPES[stated] === kind;
  }
  if (meaning.scope !== "coord" || ["dtype", "dims", "units"].includes(meaning.field)) return false;
  if (meaning.kind) return COORD_TYPES[meaning.kind][meaning.field] === kind;
  if (meaning.field === "min" || meaning.field === "max" || meaning.field === "step") {
    return kind === "time" || kind === "duration" || kind === "float";
  }
  return COORD_TYPES.numeric[meaning.field] === kind;
}

/** The key under which a record holds the cell of a plain column, if it holds it unchanged. */
function keyIn(record: RecordInput, { meaning }: InputColumn, kind: CellKind): string | undefined {
  if (meaning.scope === "attr") {
    const attr = record.attrs![meaning.name] as { kind: AttrKind } | undefined;
    return attr && attrKey(meaning.name, attr.kind);
  }
  if (meaning.scope !== "coord") return meaning.name;
  const coord = record.coords![meaning.name];
  const isUnchanged = coord && COORD_TYPES[coord.kind][meaning.field] === kind;
  return isUnchanged ? coordKey(meaning.name, coord.kind, meaning.field) : undefined;
}

/**
 * If there are fewer rows than this for each one that is read as a record, it is as quick to read
 * them all.
 */
const ROWS_A_MODEL = 4;

function findColumns(typed: TypedRows, all: readonly InputColumn[], records: FlatRecords) {
  const alike = new AlikeRows(typed.rows);
  const plain: [InputColumn, TypedVector][] = [];
  for (const [column, cells] of typed.columns) {
    if (typeof cells === "function") alike.splitBy(cells);
    else if (soleValue(cells.vector) === undefined && isPlain(column, cells.kind, all)) {
      alike.splitByPresence(cells.vector);
      plain.push([column, cells]);
    } else alike.splitByValue(cells.vector);
    if (alike.firsts.length * ROWS_A_MODEL > typed.rows) return undefined;
  }
  const models = alike.firsts.map((row) => records.read(typed.rowAt(row), null));
  const vectors = new Map<string, Vector>();
  for (const [column, { kind, vector }] of plain) {
    const holders = models.filter((_, group) => valueAt(vector, alike.firsts[group]!) !== null);
    const [key, ...others] = new Set(holders.map((model) => keyIn(model, column, kind)));
    if (key === undefined || others.length > 0 || vectors.has(key)) return undefined;
    vectors.set(key, vector);
  }
  return { alike, models, vectors, rowAt: typed.rowAt };
}

type Columns = NonNullable<ReturnType<typeof findColumns>>;

/** Numbers the rows that have no id. False, with none numbered, if one of them is to be refused. */
function addIds({ alike, models, vectors }: Columns, records: FlatRecords): boolean {
  if (models.every((model) => model.source_patch_id != null)) return true;
  const { groups, firsts } = alike;
  const reader = (key: "source_path" | "source_patch_id") => {
    const vector = vectors.get(key);
    return (row: number) => (valueAt(vector, row) ?? models[groups[row]!]![key]) as string;
  };
  const [pathAt, idAt] = [reader("source_path"), reader("source_patch_id")];
  if (groups.some((_, row) => idAt(row) == null && SUMMARY_ROW.test(pathAt(row)))) return false;
  const ids = textVector(
    groups.length,
    (row) => idAt(row) ?? records.nextId(models[groups[row]!]!.base_uri ?? "", pathAt(row)),
  );
  models.forEach((model, group) => {
    model.source_patch_id = valueAt(ids, firsts[group]!) as string;
  });
  vectors.set("source_patch_id", ids);
  return true;
}

/** Undefined if the rows are too varied, or one is bad, so that each must be read. */
export function flatBlock(
  readCells: () => TypedRows,
  all: readonly InputColumn[],
  records: FlatRecords,
): RecordBlock | undefined {
  let columns: Columns | undefined;
  try {
    columns = findColumns(readCells(), all, records);
  } catch (error) {
    if (!(error instanceof ValueError)) throw error;
  }
  if (!columns || !addIds(columns, records)) return undefined;
  const { alike, vectors, rowAt } = columns;
  const ids = vectors.get("source_patch_id");
  function* each(): Iterable<RecordInput> {
    for (let row = 0; row < alike.groups.length; row++) {
      yield records.read(rowAt(row), valueAt(ids, row) as string | null);
    }
  }
  return new RecordBlock(each, columns);
}

/**
 * Reads a typed table column by column. Most cells go into a record unchanged, and do not affect
 * how the rest of their row is read. So of the rows that differ only in such cells, just one is
 * read as a record.
 */
import { AlikeRows } from "../../../encode/alike.js";
import { RecordBlock } from "../../../encode/records/record-block.js";
import {
  constantVector,
  presence,
  rowRange,
  soleValue,
  textsOf,
  textVector,
  type Vector,
  valueAt,
} from "../../../encode/records/rows.js";
import { ATTR_TYPES, attrKey, COORD_TYPES, coordKey } from "../../../model/keys.js";
import type { AttrKind, RecordInput } from "../../../model/record.js";
import { ValueError } from "../../../model/values.js";
import type { CellKind, CellStyle, TypedVector } from "../cells.js";
import { FlatRecords, type InputColumn, isSummaryRow, type Row, refusal } from "../flat-records.js";
import { GROUP_CELLS, type Input } from "../input.js";
import { converted } from "./converted.js";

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
export const ROWS_A_MODEL = 4;

/** The cells as they are stored, if they affect nothing else in their rows. */
function plainCells(
  column: InputColumn,
  given: TypedVector,
  typed: TypedRows,
  all: readonly InputColumn[],
  records: FlatRecords,
): TypedVector | undefined {
  if (isPlain(column, given.kind, all)) return given;
  const isPresent = presence(given.vector);
  const first = isPresent ? rowRange(0, typed.rows).find(isPresent)! : 0;
  const kind = records.typeIn(typed.rowAt(first), column) as CellKind | undefined;
  return kind && isPlain(column, kind, all) ? converted(given, kind, column, records) : undefined;
}

function findColumns(typed: TypedRows, all: readonly InputColumn[], records: FlatRecords) {
  if (typed.columns.size === 0) return undefined;
  const alike = new AlikeRows(typed.rows);
  const plain: [InputColumn, TypedVector][] = [];
  for (const [column, given] of typed.columns) {
    if (typeof given === "function") alike.splitBy(given);
    else if (soleValue(given.vector) === undefined) {
      const cells = plainCells(column, given, typed, all, records);
      if (cells) {
        for (const { vector } of new Set([given, cells])) alike.splitByPresence(vector);
        plain.push([column, cells]);
      } else alike.splitByValue(given.vector);
    }
    if (alike.firsts.length * ROWS_A_MODEL > typed.rows) return undefined;
  }
  const models = alike.firsts.map((row) => records.read(typed.rowAt(row), null));
  const vectors = new Map<string, Vector>();
  for (const [column, { kind, vector }] of plain) {
    const holders = models.filter((_, group) => valueAt(vector, alike.firsts[group]!) !== null);
    if (holders.length === 0) continue;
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
  const [given, paths] = [vectors.get("source_patch_id"), vectors.get("source_path")];
  const modelAt = (row: number): RecordInput => models[groups[row]!]!;
  const hasIds = models.some((model) => model.source_patch_id != null);
  const every = rowRange(0, groups.length);
  const rows = hasIds ? every.filter((row) => modelAt(row).source_patch_id == null) : every;
  if (models.some((model) => model.source_path == null)) return false;
  const pathAt = paths ? textsOf(paths, "") : (row: number) => modelAt(row).source_path;
  if (rows.some((row) => isSummaryRow(pathAt(row)))) return false;
  const numbers = records.numbers.nextOfEach(rows, (row) => modelAt(row).base_uri ?? "", pathAt);
  let next = 0;
  const idAt = (row: number) => (valueAt(given, row) ?? modelAt(row).source_patch_id) as string;
  const ids =
    numbers.every((number) => number === 0) && !hasIds
      ? constantVector("text", "0", groups.length)
      : textVector(groups.length, (row) => idAt(row) ?? String(numbers[next++]));
  models.forEach((model, group) => {
    model.source_patch_id = valueAt(ids, firsts[group]!) as string;
  });
  vectors.set("source_patch_id", ids);
  return true;
}

/** Undefined if the rows are too varied, or one is bad, so that each must be read. */
function flatBlock(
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
  const areDistinct = !all.some(({ meaning }) => meaning.name === "source_patch_id");
  return new RecordBlock(each, { ...columns, areDistinct });
}

/** A wider table is mostly nulls, which only records leave out. */
export const MAX_BLOCK_COLUMNS = 1000;

/** Turns the rows of one table into groups of records, by the column where it can. */
export class FlatGroups {
  /** How many rows have been taken. */
  position = 0;
  readonly #records: FlatRecords;
  #group: RecordInput[] = [];
  #cells = 0;

  constructor(
    readonly columns: readonly InputColumn[],
    style: CellStyle,
    readonly locate: Input["locate"],
  ) {
    this.#records = new FlatRecords(columns, style);
  }

  *addRow(readRow: () => Row): Iterable<RecordInput[]> {
    try {
      const row = readRow();
      this.#group.push(this.#records.read(row));
      this.#cells += row.length + 1;
    } catch (error) {
      // Hand on the earlier rows first. One of them may be bad too, and the error should name the
      // first bad row.
      yield this.flush();
      throw refusal(error, this.locate(this.position));
    }
    this.position++;
    if (this.#cells >= GROUP_CELLS) yield this.flush();
  }

  *addRows(
    { rows, rowAt }: Omit<TypedRows, "columns">,
    readColumns: () => TypedRows["columns"],
  ): Iterable<RecordBlock | RecordInput[]> {
    const block =
      this.columns.length <= MAX_BLOCK_COLUMNS &&
      flatBlock(() => ({ rows, rowAt, columns: readColumns() }), this.columns, this.#records);
    if (!block) {
      for (let at = 0; at < rows; at++) yield* this.addRow(() => rowAt(at));
      return;
    }
    yield* [this.flush(), block];
    this.position += rows;
  }

  /** The records that have not yet been handed on. */
  flush(): RecordInput[] {
    const group = this.#group;
    [this.#group, this.#cells] = [[], 0];
    return group;
  }
}

/** Checks a part's rows against all that readers take on trust from the log. */

import { isDamage } from "../../catalog/log/document.js";
import { OvertakenByVacuum } from "../../catalog/retention.js";
import { expandOverflow } from "../../encode/overflow.js";
import { pathsOverlap } from "../../encode/paths.js";
import { type RowBatch, type Vector, valueAt } from "../../encode/records/rows.js";
import { boundsOf, type SchemaColumn, schemaOf } from "../../encode/schema.js";
import type { PartEntry } from "../../encode/summary.js";
import { queryBatches, queryRows } from "../../engine/duckdb.js";
import { columnSql, decodedSql } from "../../engine/expressions.js";
import { relationSql } from "../../engine/relation.js";
import { readParquetSql, SQL } from "../../engine/sql.js";
import { messageOf } from "../../errors.js";
import { checkFitsDims, readArrayAddress } from "../../model/array-address.js";
import { isFingerprint } from "../../model/fingerprint.js";
import { SORT_KEYS, TIME_MIN_KEY, TIMESTAMP_COPIES } from "../../model/keys.js";
import { compareValues } from "../../model/text-order.js";
import type { Value } from "../../model/types.js";
import { ValueError } from "../../model/values.js";
import type { Store } from "../../store/store.js";
import { counted, quoted } from "../../wording.js";

type SortKey = (Value | null)[];

/** The first way in which the rows differ from the log's summary of them, if they do. */
export async function faultInRows(store: Store, part: PartEntry): Promise<string | undefined> {
  const own = [...schemaOf(part)].filter(([, { stored }]) => !stored.overflow);
  const columns = own.map(([key]) => key);
  const sql = relationSql(store, { parts: [part], retractions: [] }, { columns });
  try {
    return (
      (await faultInBatches(part, queryBatches(store, sql))) ??
      (await faultInTimestampCopies(store, part))
    );
  } catch (error) {
    if (error instanceof OvertakenByVacuum) return "is missing";
    const isMalformed = error instanceof SyntaxError || /Binder Error/.test(messageOf(error));
    if (isDamage(error) || isMalformed) return "is not Parquet with the columns that the log lists";
    throw error;
  }
}

/** Readers filter on a time's own column, and take its value from the copy. */
async function faultInTimestampCopies(store: Store, part: PartEntry): Promise<string | undefined> {
  const schema = schemaOf(part);
  const differs = [...TIMESTAMP_COPIES.keys()].flatMap((key) => {
    const column = schema.get(key);
    return column ? `${decodedSql(column)} IS DISTINCT FROM ${columnSql(schema, key)}` : [];
  });
  if (differs.length === 0) return undefined;
  const from = readParquetSql({ store, parts: [part] });
  const rows = await queryRows(
    store,
    SQL`SELECT 1 FROM ${from} WHERE ${differs.join(" OR ")} LIMIT 1`,
  );
  return rows.length > 0 ? "has a time_min or time_max that is not its coord's" : undefined;
}

async function faultInBatches(part: PartEntry, batches: AsyncIterable<RowBatch>) {
  const schema = schemaOf(part);
  const counts = new Map<string, number>();
  let rows = 0;
  let previous: SortKey | undefined;
  for await (const batch of batches) {
    const sorting = SORT_KEYS.map((key) => batch.columns.get(key));
    for (let row = 0; row < batch.rows; row++) {
      const current = sorting.map((vector) => valueAt(vector, row));
      if (previous && isAfter(previous, current)) return `is out of order at row ${rows + row + 1}`;
      previous = current;
    }
    const fault =
      faultInAddresses(batch) ?? faultInFingerprints(batch) ?? faultInSetRanges(part, batch);
    if (fault) return fault;
    rows += batch.rows;
    for (const [key, vector] of columnsOf(batch)) {
      const column = schema.get(key);
      if (!column) return `holds a column ${quoted(key)} that the log does not list`;
      const fault = faultInValues(part, column, vector);
      if (fault) return fault;
      counts.set(key, (counts.get(key) ?? 0) + countPresent(vector));
    }
  }
  if (rows !== part.rows) return `holds ${counted(rows, "row")}, not ${part.rows}`;
  for (const [key, { position }] of schema) {
    const count = counts.get(key) ?? 0;
    if (key === "overflow" || count === part.counts[position]) continue;
    return `holds ${counted(count, "value")} of ${quoted(key)}, not ${part.counts[position]}`;
  }
  return undefined;
}

function faultInAddresses({ rows, columns }: RowBatch): string | undefined {
  if (!columns.has("array_address")) return undefined;
  const vectors = ["array_address", "dims", "shape"].map((key) => columns.get(key));
  let checked: (Value | null)[] = [];
  for (let row = 0; row < rows; row++) {
    const texts = vectors.map((vector) => valueAt(vector, row));
    if (texts[0] === null || texts.every((text, at) => text === checked[at])) continue;
    checked = texts;
    try {
      const [address, dims, shape] = texts.map((text) => JSON.parse(text as string));
      checkFitsDims(readArrayAddress(address), dims, shape);
    } catch (error) {
      if (!(error instanceof ValueError || error instanceof SyntaxError)) throw error;
      return `holds an array_address that is not valid: ${quoted(String(texts[0]))}`;
    }
  }
  return undefined;
}

function faultInSetRanges(
  { setRanges }: PartEntry,
  { rows, columns }: RowBatch,
): string | undefined {
  const vectors = ["set", "base_uri", "source_path"].map((key) => columns.get(key));
  for (let row = 0; setRanges && row < rows; row++) {
    const [set, baseUri, path] = vectors.map(
      (vector) => valueAt(vector, row) ?? undefined,
    ) as string[];
    const range = setRanges.find(
      (each) =>
        each.baseUri === baseUri && pathsOverlap([[each.first, each.last]], [[path!, path!]]),
    );
    if (!range || range.set !== set)
      return `holds ${quoted(path!)} in another set than the log says`;
  }
  return undefined;
}

function faultInFingerprints({ columns }: RowBatch): string | undefined {
  const vector = columns.get("fingerprint");
  const invalid =
    vector?.layout === "text" && vector.dictionary.find((text) => !isFingerprint(text));
  return invalid ? `holds a fingerprint that is not valid: ${quoted(invalid)}` : undefined;
}

function* columnsOf(batch: RowBatch): Iterable<[string, Vector]> {
  for (const expanded of expandOverflow(batch)) yield* expanded.columns;
}

function isAfter(a: SortKey, b: SortKey): boolean {
  const at = a.findIndex((value, i) => value !== b[i]);
  if (at < 0) return false;
  const [first, second] = [a[at], b[at]];
  if (first != null && second != null) return compareValues(first, second) > 0;
  return (SORT_KEYS[at] === TIME_MIN_KEY ? first : second) === null;
}

function faultInValues(part: PartEntry, column: SchemaColumn, vector: Vector) {
  const { key } = column.role;
  const values = vector.layout === "text" ? vector.dictionary : extremes(vector);
  const bounds = boundsOf(part, column);
  const isOutside = (value: Value) =>
    bounds && (compareValues(value, bounds[0]) < 0 || compareValues(value, bounds[1]) > 0);
  if (values.some(isOutside)) return `holds a value of ${quoted(key)} outside the log's bounds`;
  if (vector.layout === "float" && part.min[column.position] === part.max[column.position]) {
    const isOther = (value: number, row: number) =>
      bounds && vector.valid?.[row] !== 0 && !Object.is(value, bounds[0]);
    if (vector.values.some(isOther))
      return `holds more values of ${quoted(key)} than the log's one`;
  }
  if (vector.layout !== "text") return undefined;

  const listed = column.stored.units && new Set(column.stored.units);
  const isUnlisted = (text: string) =>
    key === "source_path" ? !pathsOverlap(part.paths, [[text, text]]) : listed && !listed.has(text);
  const unlisted = vector.dictionary.find(isUnlisted);
  if (unlisted === undefined) return undefined;
  return `holds ${quoted(unlisted)} in ${quoted(key)}, which the log does not list`;
}

/** The least and greatest value, nulls and NaN aside. */
function extremes(vector: Exclude<Vector, { layout: "text" }>): Value[] {
  const { values, valid } = vector;
  let low = -1;
  let high = -1;
  for (let row = 0; row < values.length; row++) {
    const value = values[row]!;
    if (valid?.[row] === 0 || Number.isNaN(value)) continue;
    if (low < 0 || value < values[low]!) low = row;
    if (high < 0 || value > values[high]!) high = row;
  }
  return low < 0 ? [] : [valueAt(vector, low)!, valueAt(vector, high)!];
}

function countPresent(vector: Vector): number {
  if (vector.layout === "text") return vector.codes.filter((code) => code >= 0).length;
  return vector.valid?.reduce((sum, isValid) => sum + isValid, 0) ?? vector.values.length;
}

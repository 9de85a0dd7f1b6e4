/** Parts as a document lists them: each distinct list of columns once, and the parts by position. */
import type { PartColumn, PartEntry } from "../encode/summary.js";
import { remainingSchema, runSummarySchema } from "./features/run-summaries.js";
import { setRangesSchema } from "./features/sets.js";
import { type Format, isFormat1 } from "./format.js";
import { PART_KEY } from "./layout.js";
import { damaged } from "./log/document.js";
import {
  fields,
  flag,
  isWhole,
  listOf,
  optional,
  plainListOf,
  text,
  textThat,
  type ValueOf,
  whole,
} from "./log/json-schema.js";

const isText = (value: unknown) => typeof value === "string";
const isBound = (value: unknown) => value === null || isText(value);
const isRange = (value: unknown): value is [string, string] =>
  Array.isArray(value) && value.length === 2 && value.every(isText);

const columnSchema = fields({
  name: text,
  type: text,
  distinctValues: optional(plainListOf(isText)),
  /** Format 1's name for `distinctValues`. */
  units: optional(plainListOf(isText)),
  overflow: optional(flag),
});

export const columnListsSchema = listOf(fields({ columns: listOf(columnSchema) }));

export const partsSchema = listOf(
  fields({
    file: textThat((file) => PART_KEY.test(file)),
    bytes: whole,
    sha256: text,
    tail: optional(fields({ bytes: whole, sha256: text })),
    rows: whole,
    schema: whole,
    counts: plainListOf(isWhole),
    min: plainListOf(isBound),
    max: plainListOf(isBound),
    paths: plainListOf(isRange),
    full: optional(flag),
    runSummary: optional(runSummarySchema),
    setRanges: optional(setRangesSchema),
    remaining: optional(remainingSchema),
  }),
);

type Columns = readonly PartColumn[];
type ColumnLists = ValueOf<typeof columnListsSchema>;
type ListedParts = ValueOf<typeof partsSchema>;

/** A document's value, with whole entries in the fields that list parts. */
export type WithEntries<T, Lists extends keyof T> = Omit<T, Lists | "schemas"> &
  Record<Lists, readonly PartEntry[]>;

const identify = (columns: Columns) =>
  JSON.stringify(columns.map(({ name, type, units, overflow }) => [name, type, units, overflow]));

/** Lists each distinct list of columns once in `schemas`, for the parts that `pack` is given. */
export function partPacker(format: Format) {
  const schemas: ColumnLists[number][] = [];
  const positions = new Map<Columns | string, number>();
  // Vacuum may write a checkpoint of a version from before the upgrade.
  const asStored = ({ units, ...column }: PartColumn) =>
    isFormat1(format) ? { ...column, units } : { ...column, distinctValues: units };
  function position(columns: Columns): number {
    if (!positions.has(columns)) {
      const identity = identify(columns);
      if (!positions.has(identity)) {
        positions.set(identity, schemas.push({ columns: columns.map(asStored) }) - 1);
      }
      positions.set(columns, positions.get(identity)!);
    }
    return positions.get(columns)!;
  }
  const pack = (parts: readonly PartEntry[]): ListedParts =>
    parts.map((part) => ({ ...part, schema: position(part.columns) }));
  return { schemas, pack };
}

/**
 * The lists of columns seen so far. Equal lists share one array, since readers cache their work by
 * that array.
 */
export type KnownSchemas = Map<string, Columns>;

export function partUnpacker(schemas: ColumnLists, known: KnownSchemas, path: string) {
  const shared = schemas.map((schema) => {
    const columns = schema.columns.map(({ distinctValues, ...column }) =>
      distinctValues ? { ...column, units: distinctValues } : column,
    );
    const identity = identify(columns);
    if (!known.has(identity)) known.set(identity, columns);
    return known.get(identity);
  });
  return (parts: ListedParts): PartEntry[] =>
    parts.map(({ schema, ...part }) => {
      const columns = shared[schema];
      const lists = [part.counts, part.min, part.max];
      if (!columns || lists.some(({ length }) => length !== columns.length)) {
        throw damaged(path, `does not describe the columns of ${part.file}`);
      }
      return { ...part, columns };
    });
}

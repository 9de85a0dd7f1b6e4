/** What commits, checkpoints and ledgers share as JSON. See spec/log.md. */
import { createHash } from "node:crypto";
import type { PartColumn, PartEntry } from "../encode/summary.js";
import { SpoolhouseError } from "../errors.js";
import { PART_KEY } from "./layout.js";
import {
  fields,
  listOf,
  matching,
  nullable,
  optional,
  type Shape,
  type Shaped,
  text,
  whole,
} from "./shape.js";

export const WHAT_IS_THIS = "spoolhouse-index";
export const FORMAT_VERSION = 1;
export const HEADER = { what_is_this: WHAT_IS_THIS, format_version: FORMAT_VERSION };

/** Of a commit, or of a digest once inflated. */
export const MAX_DOCUMENT_BYTES = 256 * 2 ** 20;

export const sha256 = (data: Uint8Array | string) =>
  createHash("sha256").update(data).digest("hex");

export function damaged(path: string, fault: string): SpoolhouseError {
  return new SpoolhouseError(
    "damaged",
    `${path} ${fault}. Restore it from a backup, or build a new index; ` +
      "`spoolhouse verify` lists all damage.",
  );
}

export const isDamage = (error: unknown) =>
  error instanceof SpoolhouseError && error.code === "damaged";

const hasHeader = fields({ what_is_this: text, format_version: whole, version: whole });

export function parseDocument<T>(bytes: Buffer, path: string, version: number, shape: Shape<T>): T {
  let json: unknown;
  try {
    json = JSON.parse(bytes.toString());
  } catch {
    throw damaged(path, "is not valid JSON");
  }
  if (!hasHeader(json) || json.what_is_this !== WHAT_IS_THIS) {
    throw damaged(path, "was not written for a Spoolhouse index");
  }
  if (json.format_version > FORMAT_VERSION) {
    throw new SpoolhouseError(
      "unsupported",
      `${path} is in index format ${json.format_version}, which is newer than this release reads ` +
        `(${FORMAT_VERSION}). Upgrade Spoolhouse.`,
    );
  }
  if (json.version !== version) throw damaged(path, `holds version ${json.version}`);
  if (!shape(json)) throw damaged(path, "has a missing or malformed field");
  return json;
}

export const schemasShape = listOf(
  fields({
    columns: listOf(
      fields({
        name: text,
        type: text,
        units: optional(listOf(text)),
        overflow: optional((value): value is true => value === true),
      }),
    ),
  }),
);

export const partsShape = listOf(
  fields({
    file: matching(PART_KEY),
    bytes: whole,
    sha256: text,
    rows: whole,
    schema: whole,
    counts: listOf(whole),
    min: listOf(nullable(text)),
    max: listOf(nullable(text)),
    paths: listOf((value): value is [string, string] => listOf(text)(value) && value.length === 2),
  }),
);

type Columns = readonly PartColumn[];
type PartsJson = Shaped<typeof partsShape>;

const identify = (columns: Columns) =>
  JSON.stringify(columns.map(({ name, type, units, overflow }) => [name, type, units, overflow]));

/** Lists each distinct list of columns once in `schemas`, for the parts that `pack` is given. */
export function partPacker() {
  const schemas: { columns: Columns }[] = [];
  const positions = new Map<Columns | string, number>();
  function position(columns: Columns): number {
    if (!positions.has(columns)) {
      const identity = identify(columns);
      if (!positions.has(identity)) positions.set(identity, schemas.push({ columns }) - 1);
      positions.set(columns, positions.get(identity)!);
    }
    return positions.get(columns)!;
  }
  const pack = (parts: readonly PartEntry[]): PartsJson =>
    parts.map(({ columns, ...part }) => ({ ...part, schema: position(columns) }));
  return { schemas, pack };
}

/** The lists of columns seen so far. Equal lists are one array, since readers memoise on it. */
export type KnownSchemas = Map<string, Columns>;

export function partUnpacker(schemas: { columns: Columns }[], known: KnownSchemas, path: string) {
  const shared = schemas.map(({ columns }) => {
    const identity = identify(columns);
    if (!known.has(identity)) known.set(identity, columns);
    return known.get(identity);
  });
  return (parts: PartsJson): PartEntry[] =>
    parts.map(({ file, bytes, sha256, rows, schema, counts, min, max, paths }) => {
      const columns = shared[schema];
      if (!columns || [counts, min, max].some(({ length }) => length !== columns.length)) {
        throw damaged(path, `does not describe the columns of ${file}`);
      }
      return { file, bytes, sha256, rows, columns, counts, min, max, paths };
    });
}

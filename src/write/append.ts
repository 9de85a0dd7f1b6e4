import type { Catalog, OpenCatalog } from "../catalog/catalog.js";
import { checkName } from "../catalog/names.js";
import { encodeRecords } from "../encode/parts.js";
import { RecordBlock } from "../encode/records/record-block.js";
import { SpoolhouseError } from "../errors.js";
import type { ArrowInput } from "../tables/read/arrow.js";
import { withFile } from "../tables/read/file.js";
import type { Input, TableOptions } from "../tables/read/input.js";
import { peek } from "../tables/read/peek.js";
import { type Batch, type BatchResult, writeBatch } from "./batch.js";

export type AppendOptions = Pick<Batch, "id" | "set" | "corrected" | "encodings" | "onProgress"> &
  TableOptions;

function appendInput(
  catalog: Catalog,
  { groups, locate, isFlat }: Input,
  { id, set, corrected, encodings, onProgress, onWarning }: AppendOptions,
): Promise<BatchResult> {
  return writeBatch(catalog, {
    records: groups,
    isFlat,
    locate,
    id,
    set,
    corrected,
    encodings,
    onProgress,
    onWarning,
  });
}

/** Appends an Arrow table, or its batches, with flat columns. */
export async function appendTable(
  catalog: Catalog,
  table: ArrowInput,
  options: AppendOptions = {},
): Promise<BatchResult> {
  const { readArrow } = await import("../tables/read/arrow.js");
  return appendInput(catalog, readArrow(table, options), options);
}

/** Appends a JSON Lines, JSON, CSV, Parquet or Arrow file. */
export function appendFile(
  catalog: Catalog,
  path: string,
  options: AppendOptions = {},
): Promise<BatchResult> {
  return withFile(path, options, (input) => appendInput(catalog, input, options));
}

/** The same, but a location with no index gets one. */
export function appendFileAt(
  location: string,
  path: string,
  options: AppendOptions,
  openCatalog: OpenCatalog,
): Promise<BatchResult> {
  return withFile(path, options, (input) => appendAt(location, input, options, openCatalog));
}

const REHEARSED_GROUPS = 16;

/** Columns come in far larger groups than records do. */
const isEnough = (head: unknown[]): boolean =>
  head.length === REHEARSED_GROUPS ||
  head.some((group) => group instanceof RecordBlock && group.columns);

/** Encodes the start of the batch without storing it, to throw any error that it has. */
async function rehearse(input: Input, { id, encodings }: AppendOptions): Promise<Input> {
  if (id !== undefined) checkName("an id", id);
  const { head, all } = await peek(input.groups, isEnough);
  const { locate } = input;
  for await (const _ of encodeRecords(head, { batch: 1n, indexedNs: 0n, encodings, locate }));
  return { groups: all, locate };
}

/**
 * A new index cannot safely be taken back, as another writer may be using it, so it is created only
 * once the batch is seen to start well.
 */
async function appendAt(
  location: string,
  input: Input,
  options: AppendOptions,
  openCatalog: OpenCatalog,
): Promise<BatchResult> {
  const existing = await openCatalog(location).catch((error) => {
    const isAbsent = error instanceof SpoolhouseError && error.code === "not-an-index";
    // A set was named, and a new index would not have it, so do not create one.
    if (!isAbsent || options.set !== undefined) throw error;
  });
  const checked = existing ? input : await rehearse(input, options);
  const catalog = existing ?? (await openCatalog(location, { create: true }));
  try {
    return await appendInput(catalog, checked, options);
  } finally {
    catalog.close();
  }
}

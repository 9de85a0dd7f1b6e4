import { Catalog } from "../catalog/catalog.js";
import { checkName } from "../catalog/names.js";
import { type Batch, type BatchResult, writeBatch } from "../catalog/writer.js";
import { encodeRecords } from "../encode/parts.js";
import { SpoolhouseError } from "../errors.js";
import type { Input } from "./read/input.js";
import { peek } from "./read/peek.js";

export type AppendOptions = Pick<Batch, "id" | "set" | "encodings" | "onProgress">;

export function appendInput(
  catalog: Catalog,
  { groups, locate }: Input,
  { id, set, encodings, onProgress }: AppendOptions = {},
): Promise<BatchResult> {
  return writeBatch(catalog, { records: groups, locate, id, set, encodings, onProgress });
}

const REHEARSED_GROUPS = 16;

/** Throws what the start of the batch would. */
async function rehearse(input: Input, { id, encodings }: AppendOptions): Promise<Input> {
  if (id !== undefined) checkName("an id", id);
  const { head, all } = await peek(input.groups, ({ length }) => length === REHEARSED_GROUPS);
  const { locate } = input;
  for await (const _ of encodeRecords(head, { batch: 1n, indexedNs: 0n, encodings, locate }));
  return { groups: all, locate };
}

/**
 * Appends to the index at `location`, creating it if need be. An index cannot safely be taken back,
 * as another writer may be using it, so it is created only once the batch is seen to start well.
 */
export async function appendAt(
  location: string,
  input: Input,
  options: AppendOptions,
): Promise<BatchResult> {
  const existing = await Catalog.open(location).catch((error) => {
    const isAbsent = error instanceof SpoolhouseError && error.code === "not-an-index";
    // A new index would not have the set.
    if (!isAbsent || options.set !== undefined) throw error;
  });
  const checked = existing ? input : await rehearse(input, options);
  const catalog = existing ?? (await Catalog.open(location, { create: true }));
  try {
    return await appendInput(catalog, checked, options);
  } finally {
    catalog.close();
  }
}

/** Small indexes to work on, and plain ways to see what they hold. */
import { Catalog } from "../../src/catalog/catalog.js";
import { storedRecords } from "../../src/encode/records/records-from-rows.js";
import { sortedBatches } from "../../src/engine/sorted.js";
import type { PatchRecord, RecordInput, StoredRecord } from "../../src/model/record.js";
import { NS_PER_SECOND } from "../../src/model/time.js";
import { resolveQuery } from "../../src/read/pin-query.js";
import type { Query } from "../../src/read/query.js";
import { selectRecords } from "../../src/read/select.js";
import { toSelectors } from "../../src/read/selectors/typed.js";
import { sessionFilters } from "../../src/sessions/filters.js";
import type { Store } from "../../src/store/store.js";
import { type Batch, writeBatch } from "../../src/write/batch.js";
import { scratchLocation } from "../support/stores.js";

export const newIndex = (location = scratchLocation()) => Catalog.open(location, { create: true });

/** A ten-second patch that starts `second` seconds after 1970. */
export function patchAt(second: number, more: Partial<RecordInput> = {}): RecordInput {
  const min = BigInt(second) * NS_PER_SECOND;
  const time = { kind: "time", min, max: min + 9n * NS_PER_SECOND, step: NS_PER_SECOND } as const;
  return { source_path: `das_${String(second).padStart(6, "0")}.h5`, coords: { time }, ...more };
}

export const patchesAt = (first: number, count: number, step = 10) =>
  Array.from({ length: count }, (_, i) => patchAt(first + i * step));

export const append = (catalog: Catalog, records: Batch["records"], more: Batch = {}) =>
  writeBatch(catalog, { records, ...more });

export const queryOf = (catalog: Catalog, selectors: string[] = [], more: Partial<Query> = {}) => ({
  catalogs: [catalog],
  sessionFilters,
  selectors: toSelectors(selectors),
  ...more,
});

export async function select(...args: Parameters<typeof queryOf>): Promise<PatchRecord[]> {
  const records: PatchRecord[] = [];
  for await (const some of selectRecords(await resolveQuery(queryOf(...args))))
    records.push(...some);
  return records;
}

export const selectPaths = async (...args: Parameters<typeof queryOf>) =>
  (await select(...args)).map((record) => record.source_path);

/** Every live row, including those that no reader is shown. */
export async function everyRow(catalog: Catalog, asOf?: number): Promise<StoredRecord[]> {
  const records: StoredRecord[] = [];
  for await (const batch of sortedBatches(catalog.store, await catalog.snapshot(asOf))) {
    records.push(...storedRecords(batch));
  }
  return records;
}

export const partFiles = async (catalog: Catalog) =>
  (await catalog.snapshot()).parts.map((part) => part.file);

export async function keysIn(store: Store): Promise<string[]> {
  const keys: string[] = [];
  for await (const { key } of store.list("")) keys.push(key);
  return keys;
}

/** Puts other bytes in an object's place. */
export async function spoil(store: Store, key: string, change: (bytes: Buffer) => Uint8Array) {
  const bytes = Buffer.from((await store.get(key))!);
  await store.delete([key]);
  await store.create(key, change(bytes));
}

export const truncate = (bytes: Buffer) => bytes.subarray(0, bytes.length >> 1);

export const flipBit = (bytes: Buffer) => bytes.map((byte, at) => (at === 40 ? byte ^ 1 : byte));

/** The same index, through a store that calls `before` ahead of each write. */
export function interfering(catalog: Catalog, before: (key: string) => unknown): Promise<Catalog> {
  const { store } = catalog;
  const wrapped: Store = {
    location: store.location,
    get: store.get.bind(store),
    list: store.list.bind(store),
    delete: store.delete.bind(store),
    has: (key) => store.has(key),
    getRange: store.getRange?.bind(store),
    close() {},
    async create(key, bytes) {
      await before(key);
      return store.create(key, bytes);
    },
  };
  return Catalog.open(wrapped, { runtime: { ...catalog.runtime, sleep: async () => {} } });
}

/** A patch as a plan holds it: a row of a batch, which becomes a record only if that is asked for. */

import type { GeometryRecord } from "../catalog/features/geometries.js";
import { DraftBuilder, densify } from "../encode/draft.js";
import { RecordWriter } from "../encode/records/record-writer.js";
import { patchRecords } from "../encode/records/records-from-rows.js";
import { type RowBatch, rowRange, soleValue, takeBatch, valueAt } from "../encode/records/rows.js";
import { coordKey } from "../model/keys.js";
import type { PatchRecord } from "../model/record.js";
import type { Value } from "../model/types.js";
import type { PlaceCoords } from "./places/channels.js";
import type { Ranges } from "./ranges.js";
import type { CoordValues } from "./samples.js";

/** Chooses columns by their keys. Records are kept for each such function, so make it only once. */
export type KeyFilter = (key: string) => boolean;

const ATTR_KEYS: KeyFilter = (key) => key.startsWith("attr:") || key.startsWith("path:");

/** It stands for all the columns of a geometry's coords, which no batch holds. */
const PLACE_KEY = coordKey("geometry", "numeric", "hash");

/** A record of these columns for each row. Neighbours that are equal share one object. */
function sharedRecords(batch: RowBatch, isWanted: KeyFilter): PatchRecord[] {
  const columns = new Map([...batch.columns].filter(([key]) => isWanted(key)));
  const varying = [...columns.values()].filter((vector) => soleValue(vector) === undefined);
  const firsts: number[] = [];
  const groups = new Int32Array(batch.rows);
  for (let row = 0; row < batch.rows; row++) {
    const isNew =
      row === 0 || varying.some((vector) => valueAt(vector, row) !== valueAt(vector, row - 1));
    if (isNew) firsts.push(row);
    groups[row] = firsts.length - 1;
  }
  const records = patchRecords(takeBatch({ rows: batch.rows, columns }, Int32Array.from(firsts)));
  return Array.from(groups, (group) => records[group]!);
}

/** Whole records are made so many at a time, since a plan often needs only one of a batch. */
const BLOCK_ROWS = 64;

interface Rows {
  batch: RowBatch;
  pathOf(patch: Patch): string;
  records: Map<KeyFilter, PatchRecord[]>;
  blocks: PatchRecord[][];
}

export class Patch {
  readonly #rows: Rows;
  readonly row: number;
  /** The values of uneven coords, by name, once they have been read from the file. */
  coordValues: Map<string, CoordValues> | undefined;
  /** The boxes of its samples that are read as NaN. Undefined unless the selection masks. */
  mask: readonly Ranges[] | undefined;
  /** The geometry that it has, and the coords that this adds to its records. */
  geometry: { record?: GeometryRecord; coords: PlaceCoords | undefined } | undefined;

  constructor(rows: Rows, row: number) {
    this.#rows = rows;
    this.row = row;
  }

  get batch(): RowBatch {
    return this.#rows.batch;
  }

  /** Another object for the same patch. */
  copy(): Patch {
    const { coordValues, mask, geometry } = this;
    return Object.assign(new Patch(this.#rows, this.row), { coordValues, mask, geometry });
  }

  /** A patch for each row of its batch. */
  batchMates(): Patch[] {
    return Array.from({ length: this.batch.rows }, (_, row) => new Patch(this.#rows, row));
  }

  value(key: string): Value | null {
    return valueAt(this.#rows.batch.columns.get(key), this.row);
  }

  /** A record of only some columns. It may be shared with other patches, so it must not be changed. */
  partialRecord(isWanted: KeyFilter): PatchRecord {
    const { batch, records } = this.#rows;
    if (!records.has(isWanted)) records.set(isWanted, sharedRecords(batch, isWanted));
    const record = records.get(isWanted)![this.row]!;
    const added = this.geometry?.coords;
    return added && isWanted(PLACE_KEY) ? added.addTo(record) : record;
  }

  get record(): PatchRecord {
    const { batch, blocks } = this.#rows;
    const block = Math.floor(this.row / BLOCK_ROWS);
    const from = block * BLOCK_ROWS;
    blocks[block] ??= patchRecords(
      takeBatch(batch, rowRange(from, Math.min(from + BLOCK_ROWS, batch.rows))),
    );
    const record = blocks[block][this.row - from]!;
    return this.geometry?.coords?.addTo(record) ?? record;
  }

  /** Whether this coord comes from its geometry. */
  isPlaceCoord(name: string): boolean {
    const key = this.geometry?.coords?.key;
    return key !== undefined && this.record.coords[name]?.hash === key;
  }

  get attrs(): PatchRecord["attrs"] {
    return this.partialRecord(ATTR_KEYS).attrs;
  }

  get sourcePath(): string {
    return this.value("source_path") as string;
  }

  /** Where its source can be opened. */
  get path(): string {
    return this.#rows.pathOf(this);
  }
}

export function patchesIn(batch: RowBatch, pathOf: Rows["pathOf"]): Patch[] {
  const rows: Rows = { batch, pathOf, records: new Map(), blocks: [] };
  return Array.from({ length: batch.rows }, (_, row) => new Patch(rows, row));
}

/** Checks the records, and puts them in columns as an index would. */
export function batchOf(records: readonly PatchRecord[]): RowBatch {
  const draft = new DraftBuilder(records.length);
  const writer = new RecordWriter(draft, { batch: 0n, indexedNs: 0n, stored: true });
  for (const record of records) writer.add(record);
  const rows = records.length;
  const columns = [...draft.take().columns].map(([key, own]) => [key, densify(own, rows)] as const);
  return { rows, columns: new Map(columns) };
}

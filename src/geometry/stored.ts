/** The objects that hold a geometry: its table, as Parquet, and any document that it came from. */
import { parquetRead } from "hyparquet";
import { LRUCache } from "lru-cache";
import type { GeometryDefinition, GeometryObject } from "../catalog/features/geometries.js";
import { damaged, sha256 } from "../catalog/log/document.js";
import { messageOf } from "../errors.js";
import { explained } from "../store/read-failures.js";
import type { Store } from "../store/store.js";
import { Cable } from "./cable.js";
import {
  type GeometryTable,
  isMeasure,
  knownRows,
  type Label,
  labelType,
  MAX_COLUMNS,
  MAX_ROWS,
} from "./table.js";

export const MAX_OBJECT_BYTES = 256 * 2 ** 20;

const PARQUET_TYPES = { string: "STRING", number: "DOUBLE", boolean: "BOOLEAN" } as const;

export async function encodeTable({ along, at, measures, labels }: GeometryTable) {
  const { parquetWriteBuffer } = await import("hyparquet-writer");
  // Plain columns with no nulls are read with one copy.
  const numbers = [[along, at] as const, ...measures].map(([name, values]) => {
    const nullable = values.some(Number.isNaN);
    const data = nullable ? Array.from(values, (one) => (Number.isNaN(one) ? null : one)) : values;
    return {
      name,
      data,
      nullable,
      type: "DOUBLE",
      encoding: "PLAIN",
      codec: "UNCOMPRESSED",
    } as const;
  });
  const others = [...labels].map(([name, data]) => ({
    name,
    data,
    type: PARQUET_TYPES[labelType(data)],
  }));
  const columnData = [...numbers, ...others];
  return new Uint8Array(
    parquetWriteBuffer({ columnData, rowGroupSize: MAX_ROWS, pageSize: MAX_OBJECT_BYTES }),
  );
}

// These two are loops, since a command runs them only once, before a callback could be optimised.

function areFinite(values: Float64Array): boolean {
  let sum = 0;
  for (let row = 0; row < values.length; row++) sum += values[row]! * 0;
  return values.length > 0 && sum === 0;
}

function rise(values: Float64Array): boolean {
  let row = 1;
  while (row < values.length && values[row]! > values[row - 1]!) row++;
  return row === values.length && Number.isFinite(values[0]);
}

/** Throws a plain error that says what is wrong with it. */
export async function decodeTable(bytes: Uint8Array, definition: GeometryDefinition) {
  const { along, rows, columns } = definition;
  if (rows < 1 || rows > MAX_ROWS || columns.length > MAX_COLUMNS) throw new Error("it is too big");
  const names = [along, ...columns];
  const read = new Map(names.map((name) => [name, [] as ArrayLike<Label | null>[]]));
  await parquetRead({
    file: new Uint8Array(bytes).buffer,
    columns: names,
    onChunk: ({ columnName, columnData }) => read.get(columnName)!.push(columnData as Label[]),
  });
  const cellsOf = (name: string): ArrayLike<Label | null> => {
    const pages = read.get(name)!;
    const cells = pages.length === 1 ? pages[0]! : pages.flatMap((page) => Array.from(page));
    if (cells.length === rows) return cells;
    throw new Error(`its column ${name} has ${cells.length} rows, not ${rows}`);
  };
  function numbersOf(name: string): Float64Array {
    const cells = cellsOf(name);
    const values =
      cells instanceof Float64Array ? cells : Float64Array.from(cells, (one) => Number(one ?? NaN));
    if (areFinite(values.subarray(...knownRows(values)))) return values;
    throw new Error(`its column ${name} has holes`);
  }
  const at = numbersOf(along);
  if (!rise(at)) throw new Error("its rows are not in order");
  const labels = columns.filter((name) => !isMeasure(name));
  return {
    along,
    at,
    measures: new Map(columns.filter(isMeasure).map((name) => [name, numbersOf(name)])),
    labels: new Map(labels.map((name) => [name, Array.from(cellsOf(name), (one) => one ?? null)])),
  };
}

export async function readObject(store: Store, object: GeometryObject): Promise<Uint8Array> {
  const bytes = await store.get(object.file, { maxBytes: MAX_OBJECT_BYTES });
  if (bytes && sha256(bytes) === object.sha256) return bytes;
  const fault = bytes ? "does not match its checksum" : "is missing";
  throw await explained(damaged(`${store.location}/${object.file}`, fault), [store]);
}

async function readTable(store: Store, definition: GeometryDefinition) {
  const bytes = await readObject(store, definition.table);
  return decodeTable(bytes, definition).catch((error): GeometryTable => {
    const path = `${store.location}/${definition.table.file}`;
    throw damaged(path, `is not a geometry's table: ${messageOf(error)}`);
  });
}

const CELLS_KEPT = 20_000_000;

/** By the checksum of the table, which never changes, and the columns that were read. */
const kept = new LRUCache<string, Promise<Cable>>({ maxSize: CELLS_KEPT });

/** With `only`, the cable may lack the other columns. */
export function loadCable(
  store: Store,
  definition: GeometryDefinition,
  only?: readonly string[],
): Promise<Cable> {
  const { table, rows } = definition;
  const columns = definition.columns.filter((name) => only?.includes(name) ?? true);
  const keyOf = (names: readonly string[]) => `${table.sha256} ${names}`;
  const key = keyOf(columns);
  const known = kept.get(keyOf(definition.columns)) ?? kept.get(key);
  if (known) return known;
  const loading = readTable(store, { ...definition, columns }).then((read) => new Cable(read));
  kept.set(key, loading, { size: 1000 + rows * (columns.length + 1) });
  loading.catch(() => kept.delete(key));
  return loading;
}

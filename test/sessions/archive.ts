/** Small indexes of made-up recordings. Times are given in seconds from the start of 2024. */
import { Catalog } from "../../src/catalog/catalog.js";
import type { RecordInput } from "../../src/model/record.js";
import { formatTime, parseTime } from "../../src/model/time.js";
import type { Chunk } from "../../src/plans/chunk.js";
import { listChunks } from "../../src/plans/chunk.js";
import type { ChunkOptions } from "../../src/plans/options.js";
import { resolveQuery } from "../../src/read/pin-query.js";
import type { Query } from "../../src/read/query.js";
import { selectRecords } from "../../src/read/select.js";
import { type Selectors, toSelectors } from "../../src/read/selectors/typed.js";
import { sessionFilters } from "../../src/sessions/filters.js";
import { writeBatch } from "../../src/write/batch.js";
import { scratchFolder } from "../support/scratch.js";

export const ns = (seconds: number): bigint => BigInt(Math.round(seconds * 1e9));
export const at = (seconds: number): bigint => parseTime("2024-01-01")! + ns(seconds);
export const seconds = (time: bigint | number): number => Number(BigInt(time) - at(0)) / 1e9;
export const during = (from: number, to: number): string =>
  `time=${formatTime(at(from))}..${formatTime(at(to))}`;

export const spans = (rows: readonly { start: bigint | number; end: bigint | number }[]) =>
  rows.map(({ start, end }) => [seconds(start), seconds(end)]);

type Coords = NonNullable<RecordInput["coords"]>;

export const DISTANCE: Coords[string] = {
  kind: "numeric",
  dims: ["distance"],
  units: "m",
  count: 100,
  min: 0,
  max: 99,
  step: 1,
};

export interface Recording extends Partial<RecordInput> {
  rate?: number;
  time?: Partial<Coords[string]>;
  distance?: Partial<Coords[string]>;
}

/** A patch of `length` seconds, by default at 1 kHz. */
export function patch(
  path: string,
  start: number,
  length: number,
  more: Recording = {},
): RecordInput {
  const { rate = 1000, time, distance, attrs, coords, ...fields } = more;
  const count = Math.round(length * rate);
  const extent = { min: at(start), max: at(start) + ns((count - 1) / rate), step: ns(1 / rate) };
  return {
    source_path: path,
    dims: ["time", "distance"],
    attrs: { station: "A", ...attrs },
    coords: {
      time: { kind: "time", dims: ["time"], count, ...extent, ...time },
      distance: { ...DISTANCE, ...distance },
      ...coords,
    },
    ...fields,
  };
}

/** Two seconds in relative time. */
export const shot = (path: string, more: Recording = {}): RecordInput =>
  patch(path, 0, 2, { time: { kind: "duration", min: 0n, max: ns(1.999) }, ...more });

/** One sample, with no step. */
export const reading = (path: string, start: number): RecordInput =>
  patch(path, start, 0.001, { time: { step: null } });

export function asking(catalog: Catalog) {
  const ask = (...selectors: Selectors[]): Query => ({
    catalogs: [catalog],
    sessionFilters,
    selectors: toSelectors(selectors),
  });
  return Object.assign(ask, { catalog, location: catalog.store.location });
}

/** Writes each batch as a commit, and gives a function that makes queries of the index. */
export async function indexOf(...batches: RecordInput[][]) {
  const catalog = await Catalog.open(scratchFolder(), { create: true });
  for (const records of batches) await writeBatch(catalog, { records });
  return asking(catalog);
}

export async function pathsOf(query: Query): Promise<string[]> {
  const paths: string[] = [];
  for await (const records of selectRecords(await resolveQuery(query))) {
    paths.push(...records.map((record) => record.source_path));
  }
  return paths.sort();
}

export async function chunksOf(query: Query, options?: ChunkOptions): Promise<Chunk[]> {
  const chunks: Chunk[] = [];
  for await (const chunk of (await listChunks(query, options)).chunks) chunks.push(chunk);
  return chunks;
}

/** Each piece's members as `path[from:to]`. */
export const membersOf = (chunks: readonly Chunk[]): string[] =>
  chunks.map(({ members }) =>
    members.map(({ source_path, from, to }) => `${source_path}[${from}:${to}]`).join(" "),
  );

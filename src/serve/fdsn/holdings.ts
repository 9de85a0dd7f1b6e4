/** Reads what the index holds in some windows, as spans by code and sample rate. */
import { coordKey, TIME_MAX_KEY, TIME_MIN_KEY } from "../../encode/keys.js";
import { type RowBatch, valueAt } from "../../encode/rows.js";
import { allOf, anyOf, within } from "../../engine/condition.js";
import { mergedBatches } from "../../engine/sorted.js";
import { type Query, resolveQuery } from "../../read/query.js";
import type { Sized } from "../cache.js";
import { tooManyRows } from "../refusals.js";
import { CODE_KEYS, type Codes, codesOf, type PatchCodes } from "./codes.js";
import type { Window } from "./request.js";
import { addSpan, CONTIGUOUS, type Track } from "./spans.js";

export interface Holding extends PatchCodes, Track {
  /** In hertz; 0 for lone samples. */
  rate: number;
}

const STEP_KEY = coordKey("time", "time", "step");
const COUNT_KEY = coordKey("time", "time", "count");
const TIME_KEYS = [TIME_MIN_KEY, TIME_MAX_KEY, STEP_KEY, COUNT_KEY, "indexed_ns"];

/** Clocks jitter, so rates this close are one rate. */
export const isSameRate = (a: number, b: number): boolean => Math.abs(a - b) <= 1e-4 * a;

/** A step is rounded to the nanosecond, so the ends tell the rate of 30 kHz better. */
function periodOf(length: bigint, step: bigint | null, count: bigint | null): number {
  if (length > 0n && count !== null && count > 1n) return Number(length) / Number(count - 1n);
  return Math.abs(Number(step));
}

interface Tally {
  /** By the values that decide the codes. */
  holdings: Map<string, Holding[]>;
  spans: number;
  stations: number;
}

function addBatch(tally: Tally, { rows, columns }: RowBatch, defaults: Codes): void {
  const codeVectors = CODE_KEYS.flatMap((key, i) => (columns.has(key) ? [{ key, i }] : []));
  const timeVectors = TIME_KEYS.map((key) => columns.get(key));
  for (let row = 0; row < rows; row++) {
    const cell = (key: string) => valueAt(columns.get(key), row);
    let id = "";
    for (const { key, i } of codeVectors) {
      const value = cell(key);
      if (value !== null) id += `\0${i}=${value}`;
    }
    const times = timeVectors.map((vector) => valueAt(vector, row));
    const [earliest, latest, step, count, updated] = times as bigint[];
    const period = periodOf(latest! - earliest!, step ?? null, count ?? null);
    const rate = period === 0 ? 0 : 1e9 / period;
    const alike = tally.holdings.get(id) ?? [];
    let holding = alike.find((known) => isSameRate(known.rate, rate));
    if (!holding) {
      const codes = codesOf(cell, defaults);
      holding = { ...codes, rate: Number(rate.toPrecision(6)), spans: [], open: [] };
      tally.holdings.set(id, [...alike, holding]);
      tally.stations += codes.stations.length;
    }
    const before = holding.spans.length;
    const span = { earliest: earliest!, latest: latest!, updated: updated ?? 0n };
    addSpan(holding, { ...span, period: BigInt(Math.round(period)) }, CONTIGUOUS);
    tally.spans += holding.spans.length - before;
  }
}

export async function readHoldings(
  query: Query,
  windows: readonly Window[],
  { defaults, maxRows }: { defaults: Codes; maxRows: number },
): Promise<Sized<Holding[]>> {
  const [scan] = (await resolveQuery(query)).scans;
  const inWindows = windows.map(({ start, end }) =>
    allOf([within(TIME_MAX_KEY, start), within(TIME_MIN_KEY, undefined, end)]),
  );
  const where = allOf([scan!.where, anyOf(inWindows)]);
  const tally: Tally = { holdings: new Map(), spans: 0, stations: 0 };
  const columns = [...TIME_KEYS, ...CODE_KEYS];
  for await (const batch of mergedBatches([{ ...scan!, where }], { columns })) {
    addBatch(tally, batch, defaults);
    if (tally.spans > maxRows || tally.stations > maxRows) throw tooManyRows(maxRows);
  }
  const holdings = [...tally.holdings.values()].flat();
  return {
    value: holdings,
    bytes: 500 * holdings.length + 160 * tally.spans + 40 * tally.stations,
  };
}

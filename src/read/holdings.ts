/** Reads what the index holds in some windows, as spans by code and sample rate. */

import { type RowBatch, type Vector, valueAt } from "../encode/rows.js";
import { distinctSchemas } from "../encode/schema.js";
import { allOf, anyOf, within } from "../engine/predicate.js";
import { mergedBatches } from "../engine/sorted.js";
import { invalidInput } from "../errors.js";
import type { ClosedSpan } from "../model/interval.js";
import { coordKey, TIME_MAX_KEY, TIME_MIN_KEY } from "../model/keys.js";
import { RowLimitError } from "../model/row-limit.js";
import {
  addSpan,
  CONTIGUOUS,
  isSameRate,
  type JoinedSpans,
  type SampleSpan,
} from "../model/sample-spans.js";
import {
  CODE_KEYS,
  type Codes,
  codesOf,
  DEFAULT_CODES,
  type PatchCodes,
  parseCodes,
} from "../model/seed-codes.js";
import { TIME_MAX, TIME_MIN } from "../model/time.js";
import type { Value } from "../model/types.js";
import type { Resolved } from "./query.js";

export interface AvailabilityOptions {
  /** Reads only the patches that meet these. Their spans are not cut to them. */
  windows?: readonly ClosedSpan[] | undefined;
  /** `NET.STA.LOC.CHA`: the codes of patches that lack their own. */
  defaultCodes?: string | undefined;
  /** It fails as soon as there are more spans, or more stations. */
  maxRows?: number | undefined;
}

/** The unbroken spans of samples that have the same codes and rate. */
export interface Holding extends PatchCodes {
  /** In hertz; 0 for lone samples. */
  rate: number;
  spans: SampleSpan[];
}

const ALL_TIME = { start: TIME_MIN, end: TIME_MAX };
const STEP_KEY = coordKey("time", "time", "step");
const COUNT_KEY = coordKey("time", "time", "count");
const TIME_KEYS = [TIME_MIN_KEY, TIME_MAX_KEY, STEP_KEY, COUNT_KEY, "indexed_ns"];

/** A step is rounded to the nanosecond, so the ends tell the rate of 30 kHz better. */
function periodOf({ earliest, latest }: SampleSpan, step: number, count: number): number {
  return latest > earliest && count > 1 ? Number(latest - earliest) / (count - 1) : Math.abs(step);
}

/** A tree by the values that decide the codes, which is quicker than making a key for each row. */
interface Branch {
  next: Map<Value | null, Branch>;
  holdings: (Holding & JoinedSpans)[];
}

const newBranch = (): Branch => ({ next: new Map(), holdings: [] });

function branchFor(root: Branch, vectors: readonly (Vector | undefined)[], row: number): Branch {
  let branch = root;
  for (const vector of vectors) {
    const value = valueAt(vector, row);
    branch = branch.next.get(value) ?? branch.next.set(value, newBranch()).get(value)!;
  }
  return branch;
}

interface Gathered {
  codeKeys: string[];
  root: Branch;
  holdings: (Holding & JoinedSpans)[];
  spans: number;
  stations: number;
}

function addBatch(gathered: Gathered, { rows, columns }: RowBatch, defaults: Codes): void {
  const codeVectors = gathered.codeKeys.map((key) => columns.get(key));
  const [firsts, lasts, steps, counts, updates] = TIME_KEYS.map((key) => columns.get(key));
  for (let row = 0; row < rows; row++) {
    const at = (vector: Vector | undefined): bigint => (valueAt(vector, row) as bigint) ?? 0n;
    const span = { earliest: at(firsts), latest: at(lasts), period: 0, updated: at(updates) };
    span.period = periodOf(span, Number(at(steps)), Number(at(counts)));
    const rate = span.period === 0 ? 0 : 1e9 / span.period;
    const { holdings } = branchFor(gathered.root, codeVectors, row);
    let holding = holdings.find((known) => isSameRate(known.rate, rate));
    if (!holding) {
      const codes = codesOf((key) => valueAt(columns.get(key), row), defaults);
      holding = { ...codes, rate: Number(rate.toPrecision(6)), spans: [], open: [] };
      holdings.push(holding);
      gathered.holdings.push(holding);
      gathered.stations += codes.stations.length;
    }
    const before = holding.spans.length;
    addSpan(holding, span, CONTIGUOUS);
    gathered.spans += holding.spans.length - before;
  }
}

export async function readHoldings(
  { perIndex, limit }: Resolved,
  {
    windows = [ALL_TIME],
    defaultCodes = DEFAULT_CODES,
    maxRows = Infinity,
  }: AvailabilityOptions = {},
): Promise<Holding[]> {
  if (limit !== undefined) throw invalidInput("Availability cannot be read with a limit.");
  const defaults = parseCodes(defaultCodes);
  const inWindows = windows.map(({ start, end }) =>
    allOf([within(TIME_MAX_KEY, start), within(TIME_MIN_KEY, undefined, end)]),
  );
  const narrowed = perIndex.map((filtered) => ({
    ...filtered,
    where: allOf([filtered.where, anyOf(inWindows)]),
  }));
  const schemas = distinctSchemas(perIndex.flatMap(({ parts }) => parts));
  const codeKeys = CODE_KEYS.filter((key) => schemas.some((schema) => schema.has(key)));
  const gathered: Gathered = { codeKeys, root: newBranch(), holdings: [], spans: 0, stations: 0 };
  const columns = [...TIME_KEYS, ...codeKeys];
  for await (const batch of mergedBatches(narrowed, { columns })) {
    addBatch(gathered, batch, defaults);
    if (gathered.spans > maxRows || gathered.stations > maxRows) throw new RowLimitError(maxRows);
  }
  return gathered.holdings.map(({ open: _, ...holding }) => holding);
}

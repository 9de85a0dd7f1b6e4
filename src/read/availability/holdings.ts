/** Reads what the index holds in some windows, as spans by code and sample rate. */

import { type Vector, valueAt } from "../../encode/records/rows.js";
import { TIME_COUNT_KEY, TIME_STEP_KEY } from "../../encode/runs/run-summary.js";
import { distinctSchemas } from "../../encode/schema.js";
import { matchingGroups } from "../../engine/matching-groups.js";
import { allOf, anyOf, within } from "../../engine/predicate.js";
import { type FilteredParts, mergedBatches } from "../../engine/sorted.js";
import { sqlName } from "../../engine/sql.js";
import { splitBySummaries } from "../../engine/summaries.js";
import { invalidInput } from "../../errors.js";
import { RowLimitError } from "../../model/answers/row-limit.js";
import { periodOf } from "../../model/fdsn/sample-spans.js";
import { CODE_KEYS, DEFAULT_CODES, parseCodes } from "../../model/fdsn/seed-codes.js";
import type { ClosedSpan } from "../../model/interval.js";
import { TIME_MAX_KEY, TIME_MIN_KEY } from "../../model/keys.js";
import { compareValues } from "../../model/text-order.js";
import { TIME_MAX, TIME_MIN } from "../../model/time.js";
import type { Resolved } from "../query.js";
import { type CodedRun, type Holding, HoldingGatherer } from "./holding-gatherer.js";

export type { Holding };

export interface AvailabilityOptions {
  /** Reads only the patches that meet these. Their spans are not trimmed to them. */
  windows?: readonly ClosedSpan[] | undefined;
  /** `NET.STA.LOC.CHA`: the codes of patches that lack their own. */
  defaultCodes?: string | undefined;
  /** Reading fails as soon as there are more spans, or more stations, than this. */
  maxRows?: number | undefined;
}

const ALL_TIME = { start: TIME_MIN, end: TIME_MAX };
const TIME_KEYS = [TIME_MIN_KEY, TIME_MAX_KEY, TIME_STEP_KEY, TIME_COUNT_KEY, "indexed_ns"];

const nameOf = ({ spans: _, ...codes }: Holding): string => JSON.stringify(codes);

const inOrder = (a: Holding, b: Holding): number =>
  compareValues(a.spans[0]!.earliest, b.spans[0]!.earliest) || compareValues(nameOf(a), nameOf(b));

/** Runs from the log, in order of their starts, and the parts that must be read for the rest. */
interface Sources {
  runs: CodedRun[];
  unsummarised: FilteredParts[];
}

async function sourcesOf(perIndex: readonly FilteredParts[], keys: string[]): Promise<Sources> {
  const { groups, unsummarised } = splitBySummaries(perIndex, { keys });
  const runs = (await matchingGroups(groups, keys, keys.map(sqlName))).flatMap(
    ({ groups, batch, row }) => {
      const codes = keys.map((key) => valueAt(batch.columns.get(key), row));
      return groups.flatMap(({ part, runs }) => runs().map((run) => ({ part, run, codes })));
    },
  );
  return {
    runs: runs.sort((a, b) => compareValues(a.run.first.min, b.run.first.min)),
    unsummarised,
  };
}

/** It stops early once the gatherer holds more than `maxRows`. */
async function gather(
  gatherer: HoldingGatherer,
  { runs, unsummarised }: Sources,
  codeKeys: readonly string[],
  maxRows: number,
): Promise<void> {
  let next = 0;
  const addRunsUpTo = (start: bigint): void => {
    while (next < runs.length && runs[next]!.run.first.min <= start) gatherer.addRun(runs[next++]!);
  };
  const batches = mergedBatches(unsummarised, { columns: [...TIME_KEYS, ...codeKeys] });
  for await (const { rows, columns } of batches) {
    const codeVectors = codeKeys.map((key) => columns.get(key));
    const [firsts, lasts, steps, counts, updates] = TIME_KEYS.map((key) => columns.get(key));
    for (let row = 0; row < rows; row++) {
      const at = (vector: Vector | undefined): bigint => (valueAt(vector, row) as bigint) ?? 0n;
      const [earliest, latest] = [at(firsts), at(lasts)];
      const period = periodOf(Number(latest - earliest), Number(at(steps)), Number(at(counts)));
      addRunsUpTo(earliest);
      const codes = codeVectors.map((vector) => valueAt(vector, row));
      gatherer.addPatch(codes, { earliest, latest, period, updated: at(updates) });
    }
    if (gatherer.size > maxRows) return;
  }
  addRunsUpTo(TIME_MAX);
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
  const sources = await sourcesOf(narrowed, codeKeys);
  for (;;) {
    const gatherer = new HoldingGatherer(codeKeys, defaults);
    await gather(gatherer, sources, codeKeys, maxRows);
    const { contested, holdings, size } = gatherer;
    if (contested.size === 0) {
      if (size > maxRows) throw new RowLimitError(maxRows);
      return holdings.sort(inOrder);
    }
    sources.runs = sources.runs.filter(({ part }) => !contested.has(part));
    for (const [i, filtered] of sources.unsummarised.entries()) {
      const more = narrowed[i]!.parts.filter((part) => contested.has(part));
      filtered.parts = [...filtered.parts, ...more];
    }
  }
}

/** Folds patches, and the runs that the log has of whole parts, into runs in one pass in time order. */
import { type RowBatch, valueAt } from "../../encode/records/rows.js";
import { paceOf, type SummaryRun } from "../../encode/runs/run-summary.js";
import { queryBatches } from "../../engine/duckdb.js";
import { allOf, type Predicate } from "../../engine/predicate.js";
import { timeSlices } from "../../engine/slices.js";
import { SQL, sqlName } from "../../engine/sql.js";
import { earlier, later, meets, type Window } from "../../model/interval.js";
import { INT64_MAX } from "../../model/time.js";
import { DEFAULT_TOLERANCE, type SessionRules, toleranceOf } from "../rules.js";
import { extentSql } from "../streams/axis.js";
import {
  type FoundStream,
  type FoundStreams,
  inStreams,
  narrowed,
  patchesSql,
  storesOf,
} from "../streams/find-streams.js";
import { acquisitionSql } from "../streams/grouping-columns.js";
import { signatureSql } from "../streams/logged-signatures.js";
import { acquisitionOf, neverJoins, type Stream } from "../streams/streams.js";
import { type Acquisitions, type Run, RunList } from "./run-list.js";
import {
  type MaxJoinGap,
  maxJoinGapOf,
  type OpensSession,
  sessionBreaks,
  withJitter,
} from "./session-break.js";
import { runsInOrder, splitParts } from "./summarised.js";

const SLICE_ROWS = 500_000;

async function* extentsInOrder(found: FoundStreams): AsyncIterable<RowBatch> {
  const { first, last, step } = extentSql(found.axis);
  // Text is slow to sort and to fetch, so ids are read only where they vary.
  const keys = found.streams.some(({ hasRestarts }) => hasRestarts) ? found.acquisitionKeys : [];
  const more = keys.length > 0 ? `, ${acquisitionSql(keys)} AS acquisition` : "";
  const parts = found.perIndex.flatMap((filtered) => filtered.parts);
  const slices =
    found.axis.kind === "time" ? timeSlices(parts, SLICE_ROWS) : [{ parts, where: true }];
  for (const slice of slices) {
    if (slice.parts.length === 0) continue;
    const inSlice = new Set(slice.parts);
    const perIndex = found.perIndex.map((filtered) => ({
      ...filtered,
      parts: filtered.parts.filter((part) => inSlice.has(part)),
      where: allOf([filtered.where, slice.where]),
    }));
    yield* queryBatches(
      storesOf(perIndex),
      SQL`SELECT ${signatureSql(found, sqlName)} AS hash, ${first} AS first,
        ${last} AS last, ${step} AS step${more}
      FROM (${patchesSql({ ...found, perIndex }, keys)}) ORDER BY first, last`,
    );
  }
}

interface StreamState {
  stream: Stream;
  joins: boolean;
  opens: OpensSession;
  /** Shared by all its runs, unless the stream has restarts. */
  acquisitions: Acquisitions | undefined;
  run?: Run;
  place: number;
  /** The latest sample of the patches not yet in the run's `end`, and the step that they share. */
  last: bigint;
  step: bigint;
  /** The first and last sample of the run's patch that starts last. */
  lastPatchMin: bigint;
  lastPatchMax: bigint;
  /** The first sample of the patch whose id is the run's last. */
  lastIdAt: bigint;
}

const onlyAcquisition = (id: string | null): Acquisitions => ({ first: id, last: id, only: id });

/** Sums of bigints are slow, so they wait until the step changes or the run ends. */
function settle({ run, stream, last, step }: StreamState, maxJoinGap: MaxJoinGap): void {
  run!.end = later(run!.end, last + step);
  run!.joinsUntil = later(
    run!.joinsUntil,
    earlier(last + withJitter(maxJoinGap, stream)(step), INT64_MAX),
  );
}

/** Runs bridge no gap, or a stream would seem to record beside one that only fills its gap. */
export const touchingGap = (rules: SessionRules): MaxJoinGap =>
  maxJoinGapOf({ tolerance: Math.min(toleranceOf(rules), DEFAULT_TOLERANCE) });

function statesByHash(found: FoundStreams, rules: SessionRules): Map<bigint, StreamState> {
  const touching = touchingGap(rules);
  const states = new Map<bigint, StreamState>();
  for (const { stream, hashes, hasRestarts } of found.streams) {
    const state = {
      stream,
      joins: !neverJoins(stream, found.axis),
      opens: sessionBreaks(withJitter(touching, stream)),
      acquisitions: hasRestarts ? undefined : onlyAcquisition(acquisitionOf(stream)),
      place: 0,
      last: 0n,
      step: 0n,
      lastPatchMin: 0n,
      lastPatchMax: 0n,
      lastIdAt: 0n,
    };
    for (const hash of hashes) states.set(hash, state);
  }
  return states;
}

const isBefore = (a: string | null, b: string | null): boolean =>
  b !== null && (a === null || a < b);

/**
 * Among patches that start together, the least id counts as the first, so that the result does not
 * depend on their order.
 */
function noteAcquisition(state: StreamState, start: bigint, id: string | null): void {
  const { acquisitions: ids, start: runStart } = state.run!;
  if (id !== ids.only) ids.only = null;
  if (start === runStart && isBefore(id, ids.first)) ids.first = id;
  if (start > state.lastIdAt || (start === state.lastIdAt && isBefore(ids.last, id))) {
    ids.last = id;
    state.lastIdAt = start;
  }
}

function notePatch(state: StreamState, min: bigint, max: bigint): void {
  if (min < state.lastPatchMin) return;
  state.lastPatchMin = min;
  state.lastPatchMax = max;
}

export interface FoldScope {
  /** A run's `patches` counts only those that meet this. */
  counted?: Window | undefined;
  /** Picks the patches of `found.streams`, if those are only some of the streams. */
  ownPatches?: Predicate;
}

export async function foldRuns(
  found: FoundStreams,
  rules: SessionRules,
  { counted, ownPatches = true }: FoldScope = {},
): Promise<RunList> {
  const maxJoinGap = maxJoinGapOf(rules);
  const states = statesByHash(found, rules);
  const runs = new RunList();
  if (states.size === 0) return runs;
  const close = (state: StreamState): void => {
    if (!state.run) return;
    settle(state, maxJoinGap);
    state.run.lastPatchLength = state.lastPatchMax - state.lastPatchMin + state.step;
    runs.set(state.place, state.run);
  };
  /** `step` is that of the last sample, and `id` that of the first. */
  function add(state: StreamState, start: bigint, last: bigint, step: bigint, id: string | null) {
    if (state.opens(start, last, step) || !state.run || !state.joins) {
      close(state);
      const { stream, acquisitions = onlyAcquisition(id) } = state;
      const empty = { end: start, joinsUntil: start, patches: 0, lastPatchLength: 0n };
      state.run = { stream, start, ...empty, acquisitions };
      state.lastPatchMin = start;
      state.place = runs.push(state.run);
      state.last = last;
      state.lastIdAt = start;
    } else if (step !== state.step) {
      settle(state, maxJoinGap);
      state.last = last;
    } else if (last > state.last) state.last = last;
    state.step = step;
    notePatch(state, start, last);
    if (!state.acquisitions) noteAcquisition(state, start, id);
    return state.run;
  }
  function addSummarised(state: StreamState, { first, last, ...own }: SummaryRun): void {
    const run = add(state, first.min, last.max, paceOf(last), first.acquisition);
    run.patches += own.patches;
    notePatch(state, last.min, last.max);
    if (state.acquisitions) return;
    noteAcquisition(state, last.min, last.acquisition);
    if (own.hasRestarts) run.acquisitions.only = null;
  }

  const { groups, unsummarised } = splitParts(found, rules, counted);
  const waiting = (await runsInOrder(groups, found)).filter(({ hash }) => states.has(hash));
  let next = 0;
  function addSummarisedUpTo(start: bigint, last: bigint): void {
    for (; next < waiting.length; next++) {
      const { hash, run } = waiting[next]!;
      if (run.first.min > start || (run.first.min === start && run.first.max > last)) return;
      addSummarised(states.get(hash)!, run);
    }
  }
  const perIndex = narrowed(unsummarised, ownPatches);
  for await (const { rows, columns } of extentsInOrder({ ...found, perIndex })) {
    const [hashes, firsts, lasts, steps] = [...columns.values()].map(
      (vector) => (vector as { values: BigInt64Array }).values,
    );
    const ids = columns.get("acquisition");
    for (let row = 0; row < rows; row++) {
      const state = states.get(hashes![row]!)!;
      const start = firsts![row]!;
      const last = lasts![row]!;
      const step = steps![row]!;
      addSummarisedUpTo(start, last);
      const id = state.acquisitions ? null : (valueAt(ids, row) as string | null);
      const run = add(state, start, last, step, id);
      if (!counted || meets({ start, end: last + step }, counted)) run.patches++;
    }
  }
  addSummarisedUpTo(INT64_MAX, INT64_MAX);
  for (const state of new Set(states.values())) close(state);
  return runs;
}

/** Gives the runs of some of the streams, in order of first sample. */
export type RunsOf = (streams: FoundStream[]) => Promise<Iterable<Run>>;

export const runReader =
  (found: FoundStreams, rules: SessionRules): RunsOf =>
  (streams) =>
    foldRuns({ ...found, streams }, rules, { ownPatches: inStreams(found, streams) });

/** Folds patches into runs, in one pass in time order. */
import { type RowBatch, valueAt } from "../encode/rows.js";
import { queryBatches } from "../engine/duckdb.js";
import { allOf } from "../engine/predicate.js";
import { planSlices } from "../engine/slices.js";
import { sqlName } from "../engine/sql.js";
import { earlier, later, meets, type Window } from "../model/interval.js";
import { INT64_MAX } from "../model/time.js";
import { extentSql } from "./axis.js";
import { type FoundStreams, patchesSql, storesOf } from "./find-streams.js";
import { acquisitionSql, signatureHashSql } from "./grouping-columns.js";
import { DEFAULT_TOLERANCE, type SessionRules, toleranceOf } from "./rules.js";
import { type Acquisitions, type Run, RunList } from "./run-list.js";
import {
  type MaxJoinGap,
  maxJoinGapOf,
  type OpensSession,
  sessionBreaks,
} from "./session-break.js";
import { acquisitionOf, neverJoins, type Stream } from "./streams.js";

const SLICE_ROWS = 500_000;

async function* extentsInOrder(found: FoundStreams): AsyncIterable<RowBatch> {
  const { first, last, step } = extentSql(found.axis);
  // Text is slow to sort and to fetch, so ids are read only where they vary.
  const keys = found.streams.some(({ hasRestarts }) => hasRestarts) ? found.acquisitionKeys : [];
  const more = keys.length > 0 ? `, ${acquisitionSql(keys)} AS acquisition` : "";
  const parts =
    found.streams.length > 0 ? found.perIndex.flatMap((filtered) => filtered.parts) : [];
  const slices =
    found.axis.kind === "time" ? planSlices(parts, SLICE_ROWS) : [{ parts, where: true }];
  for (const slice of slices.filter(({ parts }) => parts.length > 0)) {
    const inSlice = new Set(slice.parts);
    const perIndex = found.perIndex.map((filtered) => ({
      ...filtered,
      parts: filtered.parts.filter((part) => inSlice.has(part)),
      where: allOf([filtered.where, slice.where]),
    }));
    yield* queryBatches(
      storesOf(perIndex),
      `SELECT ${signatureHashSql(found.grouping, sqlName)} AS hash, ${first} AS first,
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
}

const onlyAcquisition = (id: string | null): Acquisitions => ({ first: id, last: id, only: id });

/** Sums of bigints are slow, so they wait until the step changes or the run ends. */
function settle({ run, last, step }: StreamState, maxJoinGap: MaxJoinGap): void {
  run!.end = later(run!.end, last + step);
  run!.joinsUntil = later(run!.joinsUntil, earlier(last + maxJoinGap(step), INT64_MAX));
}

function statesByHash(found: FoundStreams, rules: SessionRules): Map<bigint, StreamState> {
  // Runs bridge no gap, or a stream would seem to record beside one that only fills its gap.
  const touching = maxJoinGapOf({ tolerance: Math.min(toleranceOf(rules), DEFAULT_TOLERANCE) });
  const states = new Map<bigint, StreamState>();
  for (const { stream, hashes, hasRestarts } of found.streams) {
    const state = {
      stream,
      joins: !neverJoins(stream, found.axis),
      opens: sessionBreaks(touching),
      acquisitions: hasRestarts ? undefined : onlyAcquisition(acquisitionOf(stream)),
      place: 0,
      last: 0n,
      step: 0n,
    };
    for (const hash of hashes) states.set(hash, state);
  }
  return states;
}

/** A run's `patches` counts only those that meet `counted`. */
export async function foldRuns(
  found: FoundStreams,
  rules: SessionRules,
  counted?: Window,
): Promise<RunList> {
  const maxJoinGap = maxJoinGapOf(rules);
  const states = statesByHash(found, rules);
  const runs = new RunList();
  const close = (state: StreamState): void => {
    if (!state.run) return;
    settle(state, maxJoinGap);
    runs.set(state.place, state.run);
  };
  for await (const { rows, columns } of extentsInOrder(found)) {
    const [hashes, firsts, lasts, steps] = [...columns.values()].map(
      (vector) => (vector as { values: BigInt64Array }).values,
    );
    const ids = columns.get("acquisition");
    for (let row = 0; row < rows; row++) {
      const state = states.get(hashes![row]!)!;
      const start = firsts![row]!;
      const last = lasts![row]!;
      const step = steps![row]!;
      const id = state.acquisitions ? null : (valueAt(ids, row) as string | null);
      if (state.opens(start, last, step) || !state.run || !state.joins) {
        close(state);
        const { stream, acquisitions = onlyAcquisition(id) } = state;
        state.run = { stream, start, end: start, joinsUntil: start, patches: 0, acquisitions };
        state.place = runs.push(state.run);
        state.last = last;
      } else if (step !== state.step) {
        settle(state, maxJoinGap);
        state.last = last;
      } else if (last > state.last) state.last = last;
      state.step = step;
      const { run } = state;
      if (!state.acquisitions && id !== run.acquisitions.last) {
        run.acquisitions.last = id;
        run.acquisitions.only = null;
      }
      if (!counted || meets({ start, end: last + step }, counted)) run.patches++;
    }
  }
  for (const state of new Set(states.values())) close(state);
  return runs;
}

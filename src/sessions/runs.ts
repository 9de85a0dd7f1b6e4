/** Folds patches into sessions, in one pass in time order. Only one session of each stream is held. */
import type { RowBatch } from "../encode/rows.js";
import { queryBatches } from "../engine/duckdb.js";
import { allOf } from "../engine/predicate.js";
import { planSlices } from "../engine/slices.js";
import { sqlName } from "../engine/sql.js";
import { meets, type Span, type Window } from "../model/interval.js";
import { extentSql } from "./axis.js";
import { type FoundStreams, patchesSql, storesOf } from "./find-streams.js";
import { signatureHashSql } from "./grouping-columns.js";
import { type MaxJoinGap, type OpensSession, sessionBreaks } from "./session-break.js";
import { neverJoins, type Stream } from "./streams.js";

/** A run of one stream's patches with no gap in it. */
export interface Session extends Span {
  stream: Stream;
  length: bigint;
  patches: number;
  /** Null if the stream has no session on that side. */
  gap_before: bigint | null;
  gap_after: bigint | null;
}

const SLICE_ROWS = 500_000;

async function* extentsInOrder(found: FoundStreams): AsyncIterable<RowBatch> {
  const { first, last, step } = extentSql(found.axis);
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
        ${last} AS last, ${step} AS step
      FROM (${patchesSql({ ...found, perIndex })}) ORDER BY first, last`,
    );
  }
}

interface StreamState {
  stream: Stream;
  joins: boolean;
  opens: OpensSession;
  open?: Session;
}

function close(session: Session, gapAfter: bigint | null): Session {
  session.length = session.end - session.start;
  session.gap_after = gapAfter;
  return session;
}

/** Each stream's sessions come in order. `patches` counts only those that meet `counted`. */
export async function* foldSessions(
  found: FoundStreams,
  maxJoinGap: MaxJoinGap,
  counted?: Window,
): AsyncIterable<Session[]> {
  const states = new Map<bigint, StreamState>();
  for (const { stream, hashes } of found.streams) {
    const joins = !neverJoins(stream, found.axis);
    const state = { stream, joins, opens: sessionBreaks(maxJoinGap) };
    for (const hash of hashes) states.set(hash, state);
  }
  for await (const { rows, columns } of extentsInOrder(found)) {
    const [hashes, firsts, lasts, steps] = [...columns.values()].map(
      (vector) => (vector as { values: BigInt64Array }).values,
    );
    const closed: Session[] = [];
    for (let row = 0; row < rows; row++) {
      const state = states.get(hashes![row]!)!;
      const start = firsts![row]!;
      const last = lasts![row]!;
      const step = steps![row]!;
      const end = last + step;
      if (state.opens(start, last, step) || !state.open || !state.joins) {
        const { stream, open } = state;
        const gap = open && state.joins ? start - open.end : null;
        if (open) closed.push(close(open, gap));
        state.open = {
          stream,
          start,
          end,
          length: 0n,
          patches: 0,
          gap_before: gap,
          gap_after: null,
        };
      }
      if (end > state.open.end) state.open.end = end;
      if (!counted || meets({ start, end }, counted)) state.open.patches++;
    }
    yield closed;
  }
  yield [...new Set(states.values())].flatMap(({ open }) => (open ? [close(open, null)] : []));
}

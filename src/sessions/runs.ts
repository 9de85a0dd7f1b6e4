/** Folds patches into sessions, in one pass in time order that holds one open session a stream. */
import type { RowBatch } from "../encode/rows.js";
import { queryBatches } from "../engine/duckdb.js";
import { allOf } from "../engine/predicate.js";
import { planSlices } from "../engine/slices.js";
import { sqlName } from "../engine/sql.js";
import { extentSql, type Span } from "./axis.js";
import { variantSql } from "./grouping-columns.js";
import type { Reach } from "./join-gap.js";
import { neverJoins, type Stream } from "./streams.js";
import { patchesSql, type Survey, storesOf } from "./survey.js";
import { meets, type Window } from "./window.js";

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

async function* extentsInOrder(survey: Survey): AsyncIterable<RowBatch> {
  const { first, last, step } = extentSql(survey.axis);
  const parts =
    survey.streams.length > 0 ? survey.perIndex.flatMap((filtered) => filtered.parts) : [];
  const slices =
    survey.axis.kind === "time" ? planSlices(parts, SLICE_ROWS) : [{ parts, where: true }];
  for (const slice of slices.filter(({ parts }) => parts.length > 0)) {
    const inSlice = new Set(slice.parts);
    const perIndex = survey.perIndex.map((filtered) => ({
      ...filtered,
      parts: filtered.parts.filter((part) => inSlice.has(part)),
      where: allOf([filtered.where, slice.where]),
    }));
    yield* queryBatches(
      storesOf(perIndex),
      `SELECT ${variantSql(survey.traits, sqlName)} AS variant, ${first} AS first,
        ${last} AS last, ${step} AS step
      FROM (${patchesSql({ ...survey, perIndex })}) ORDER BY first, last`,
    );
  }
}

/** The state of one stream. */
interface Track {
  stream: Stream;
  joins: boolean;
  open?: Session;
  /** The latest start that continues the open session. */
  deadline: bigint;
  /** The last step seen, and its reach, which is slow to work out. */
  step: bigint;
  reach: bigint;
}

function close(session: Session, gapAfter: bigint | null): Session {
  session.length = session.end - session.start;
  session.gap_after = gapAfter;
  return session;
}

/** Each stream's sessions come in order. `patches` counts only those that meet `counted`. */
export async function* foldSessions(
  survey: Survey,
  reach: Reach,
  counted?: Window,
): AsyncIterable<Session[]> {
  const tracks = new Map<bigint, Track>();
  for (const { stream, variants } of survey.streams) {
    const joins = !neverJoins(stream, survey.axis);
    const track = { stream, joins, deadline: 0n, step: 0n, reach: reach(0n) };
    for (const variant of variants) tracks.set(variant, track);
  }
  for await (const { rows, columns } of extentsInOrder(survey)) {
    const [variants, firsts, lasts, steps] = [...columns.values()].map(
      (vector) => (vector as { values: BigInt64Array }).values,
    );
    const closed: Session[] = [];
    for (let row = 0; row < rows; row++) {
      const track = tracks.get(variants![row]!)!;
      const start = firsts![row]!;
      const last = lasts![row]!;
      const step = steps![row]!;
      if (step !== track.step) Object.assign(track, { step, reach: reach(step) });
      const end = last + step;
      const deadline = last + track.reach;
      if (!track.open || !track.joins || start > track.deadline) {
        const { stream, open } = track;
        const gap = open && track.joins ? start - open.end : null;
        if (open) closed.push(close(open, gap));
        track.open = {
          stream,
          start,
          end,
          length: 0n,
          patches: 0,
          gap_before: gap,
          gap_after: null,
        };
        track.deadline = deadline;
      }
      if (end > track.open.end) track.open.end = end;
      if (deadline > track.deadline) track.deadline = deadline;
      if (!counted || meets({ start, end }, counted)) track.open.patches++;
    }
    yield closed;
  }
  yield [...new Set(tracks.values())].flatMap(({ open }) => (open ? [close(open, null)] : []));
}

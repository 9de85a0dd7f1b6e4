/** Joins runs into sessions, and the sessions of each line into stretches with no gap. */
import { later, type Span } from "../../model/interval.js";
import type { Acquisitions, Run } from "../runs/run-list.js";
import type { Stream } from "../streams/streams.js";

/** Consecutive patches of one stream, with no gap between them. */
export interface Session extends Span {
  stream: Stream;
  length: bigint;
  patches: number;
  /** 0 where only the settings changed. Null if the line has nothing on that side. */
  gap_before: bigint | null;
  gap_after: bigint | null;
  /** Null unless all its patches have the same one. */
  acquisition_id: string | null;
}

/** How a line was recording at one end of a stretch. */
export interface Edge {
  stream: Stream;
  acquisition: string | null;
}

/** A time in which a line was recording throughout, though its settings may have changed. */
export interface Stretch extends Span {
  line: number;
  first: Edge;
  last: Edge;
  sessions: Session[];
}

interface OpenSession {
  session: Session;
  /** Of its latest run. */
  lastStart: bigint;
  joinsUntil: bigint;
}

interface OpenStretch {
  stretch: Stretch;
  gapBefore: bigint | null;
  joinsUntil: bigint;
  /** The sessions that a later run may still join. */
  joinable: OpenSession[];
}

const edge = (stream: Stream, acquisitions: Acquisitions, side: "first" | "last"): Edge => ({
  stream,
  acquisition: acquisitions[side],
});

function begin(run: Run, gapBefore: bigint | null): OpenStretch {
  const { stream, start, end, joinsUntil, acquisitions } = run;
  const first = edge(stream, acquisitions, "first");
  const stretch = { line: stream.line, start, end, first, last: first, sessions: [] };
  return { stretch, gapBefore, joinsUntil, joinable: [] };
}

function extend(open: OpenStretch, run: Run): void {
  const { stretch } = open;
  const { stream, start, end, joinsUntil, patches, acquisitions } = run;
  // A session ends when another stream starts in its pause. Runs that start together come in no
  // particular order, so none of them ends the session of another.
  const latestStart = open.joinable.at(-1)?.lastStart;
  if (open.joinable.length > 1 && start !== latestStart) {
    open.joinable = open.joinable.filter(({ lastStart }) => lastStart === latestStart);
  }
  const at = open.joinable.findIndex(({ session }) => session.stream === stream);
  const own = at < 0 ? undefined : open.joinable.splice(at, 1)[0];
  if (own && start <= own.joinsUntil) {
    const { session } = own;
    session.end = later(session.end, end);
    session.patches += patches;
    if (session.acquisition_id !== acquisitions.only) session.acquisition_id = null;
    open.joinable.push({
      session,
      lastStart: start,
      joinsUntil: later(own.joinsUntil, joinsUntil),
    });
  } else {
    stretch.sessions.push({
      stream,
      start,
      end,
      length: 0n,
      patches,
      gap_before: 0n,
      gap_after: 0n,
      acquisition_id: acquisitions.only,
    });
    open.joinable.push({ session: stretch.sessions.at(-1)!, lastStart: start, joinsUntil });
  }
  if (end >= stretch.end) [stretch.end, stretch.last] = [end, edge(stream, acquisitions, "last")];
  open.joinsUntil = later(open.joinsUntil, joinsUntil);
}

function close({ stretch, gapBefore }: OpenStretch, gapAfter: bigint | null): Stretch {
  for (const session of stretch.sessions) {
    session.length = session.end - session.start;
    if (session.start === stretch.start) session.gap_before = gapBefore;
    if (session.end === stretch.end) session.gap_after = gapAfter;
  }
  return stretch;
}

/**
 * Each line's stretches come in order. A patch in relative time has no date, so it is a stretch by
 * itself.
 */
export function* stretchesOf(runs: Iterable<Run>): Iterable<Stretch> {
  const byLine = new Map<number, OpenStretch>();
  for (const run of runs) {
    const isDated = run.stream.kind === "time";
    let open = byLine.get(run.stream.line);
    if (!open || !isDated || run.start > open.joinsUntil) {
      const gap = open && isDated ? run.start - open.stretch.end : null;
      if (open) yield close(open, gap);
      open = begin(run, gap);
      byLine.set(run.stream.line, open);
    }
    extend(open, run);
  }
  for (const open of byLine.values()) yield close(open, null);
}

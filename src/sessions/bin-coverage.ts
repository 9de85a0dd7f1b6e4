/** Sums sessions into bins. */
import { earlier, later, type Span } from "./axis.js";
import type { Session } from "./runs.js";
import type { Stream } from "./streams.js";
import { meets, type Window } from "./window.js";

/** How much of one span of time a stream's sessions fill. */
export interface Coverage extends Span {
  stream: Stream;
  recorded: bigint;
  /** From 0 to 1, and 1 only if nothing at all is missing. */
  fraction: number;
  /** Those in the span. It shows lone readings, which have no length. */
  sessions: number;
}

export function fractionOf(recorded: bigint, { start, end }: Span): number {
  if (recorded === end - start) return 1;
  return Math.min(Number(recorded) / Number(end - start), 1 - Number.EPSILON);
}

/** Adds a session to the bins from `from` on, and returns the last that it reached. */
function addTo(bins: Coverage[], from: number, session: Span): number {
  let at = from;
  while (at + 1 < bins.length && bins[at]!.end <= session.start) at++;
  for (; ; at++) {
    const bin = bins[at]!;
    bin.recorded += earlier(session.end, bin.end) - later(session.start, bin.start);
    bin.sessions++;
    if (at + 1 === bins.length || bin.end >= session.end) return at;
  }
}

/** One list of bins for each stream that has a session in the window, in the streams' order. */
export async function tally(
  { sessions, window }: { sessions: AsyncIterable<Session[]>; window: Window },
  edgesOf: (stream: Stream) => readonly bigint[],
): Promise<Coverage[][]> {
  const lanes: { bins: Coverage[]; at: number }[] = [];
  const emptyBins = (stream: Stream, edges = edgesOf(stream)): Coverage[] =>
    edges.slice(1).map((end, i) => {
      return { stream, start: edges[i]!, end, recorded: 0n, fraction: 0, sessions: 0 };
    });
  for await (const group of sessions) {
    for (const session of group.filter((session) => meets(session, window))) {
      lanes[session.stream.id] ??= { bins: emptyBins(session.stream), at: 0 };
      const lane = lanes[session.stream.id]!;
      lane.at = addTo(lane.bins, lane.at, session);
    }
  }
  return lanes.flatMap(({ bins }) => {
    for (const bin of bins) bin.fraction = fractionOf(bin.recorded, bin);
    return [bins];
  });
}

/** Sums sessions into bins. */

import { meets, type Span, type Window } from "../model/interval.js";
import { countBefore, fractionOf, packSpans, type Recorded, recordedIn } from "./recorded.js";
import type { Session } from "./runs.js";
import type { Stream } from "./streams.js";

/** How much of one span of time a stream's sessions fill. */
export interface Coverage extends Span {
  stream: Stream;
  recorded: bigint;
  /** From 0 to 1, and 1 only if nothing at all is missing. */
  fraction: number;
  /** Those in the span. It shows lone readings, which have no length. */
  sessions: number;
}

/** A session that is an instant counts in the bin that starts with it, or else in the last. */
function sessionsIn({ starts, ends }: Recorded, { start, end }: Span, isLast: boolean): number {
  let first = countBefore(ends, start);
  if (ends[first] === start && starts[first] !== start) first++;
  return countBefore(starts, isLast ? end + 1n : end) - first;
}

/** One list of bins for each stream that has a session in the window, in the streams' order. */
export async function binCoverage(
  { sessions, window }: { sessions: AsyncIterable<Session[]>; window: Window },
  edgesOf: (stream: Stream) => readonly bigint[],
): Promise<Coverage[][]> {
  const perStream: Session[][] = [];
  for await (const group of sessions) {
    for (const session of group.filter((session) => meets(session, window))) {
      perStream[session.stream.id] ??= [];
      perStream[session.stream.id]!.push(session);
    }
  }
  return perStream.flatMap((own) => {
    const [{ stream }, packed] = [own[0]!, packSpans(own)];
    const edges = edgesOf(stream);
    const bins = edges.slice(1).map((end, i) => {
      const bin = { start: edges[i]!, end };
      const recorded = recordedIn(packed, bin);
      const sessions = sessionsIn(packed, bin, i === edges.length - 2);
      return { stream, ...bin, recorded, fraction: fractionOf(recorded, bin), sessions };
    });
    return [bins];
  });
}

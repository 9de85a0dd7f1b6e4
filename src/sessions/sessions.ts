import { clipped, meets, type Span, type Window } from "../model/interval.js";
import { isSessionField } from "../read/pin-query.js";
import type { Query } from "../read/query.js";
import { byLine, checkRows, pinWhole } from "./answer.js";
import { readLines } from "./lines/read-lines.js";
import { type Session, stretchesOf } from "./lines/stretches.js";
import type { SessionRules } from "./rules.js";
import { compileSessionSelectors, holdsFor } from "./session-fields.js";
import { ABSOLUTE_TIME, RELATIVE_TIME } from "./streams/axis.js";

export interface SessionOptions extends SessionRules {
  /** Read only the time window, which is quicker, and trim the rows to it. */
  clip?: boolean | undefined;
}

/** A gap is known only if all of it lies in the window. */
function trimmedTo(window: Window, session: Session): Session {
  const { start, end } = clipped(session, window);
  const known = (gap: bigint | null, span: Span): bigint | null => {
    const inside = clipped(span, window);
    return inside.start === span.start && inside.end === span.end ? gap : null;
  };
  const { gap_before: before, gap_after: after } = session;
  return {
    ...session,
    start,
    end,
    length: end - start,
    gap_before: known(before, { start: session.start - (before ?? 0n), end: session.start }),
    gap_after: known(after, { start: session.end, end: session.end + (after ?? 0n) }),
  };
}

/** By line, then in order. A time window and `session.` selectors choose among whole sessions. */
export async function listSessions(query: Query, options: SessionOptions = {}): Promise<Session[]> {
  const pinned = await pinWhole(query);
  const isOnSessions = (selector: Query["selectors"][number]) =>
    isSessionField(selector, pinned.names);
  const condition = await compileSessionSelectors(query.selectors.filter(isOnSessions));
  const others = query.selectors.filter((selector) => !isOnSessions(selector));
  const groups: Session[][] = [];
  for (const axis of [ABSOLUTE_TIME, RELATIVE_TIME]) {
    const clip = options.clip ? "recording" : undefined;
    const { window, runs } = await readLines(pinned, others, { ...options, axis, clip });
    const rows: Session[] = [];
    for (const { sessions } of stretchesOf(runs)) {
      for (const whole of sessions.filter((session) => meets(session, window))) {
        const session = options.clip ? trimmedTo(window, whole) : whole;
        if (holdsFor(condition, session)) rows.push(session);
      }
      checkRows(rows.length, "Select less, or bridge short gaps with --max-gap.");
    }
    groups.push(rows);
  }
  return byLine(...groups);
}

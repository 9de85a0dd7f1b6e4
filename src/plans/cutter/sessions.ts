/** Each session as one piece, in instalments, since a session may have millions of members. */

import type { SessionRules } from "../../sessions/rules.js";
import { maxJoinGapOf } from "../../sessions/runs/session-break.js";
import { distanceTo } from "../../sessions/streams/axis.js";
import { stampJitter } from "../../sessions/streams/stamps.js";
import { neverJoins, type Stream } from "../../sessions/streams/streams.js";
import { evenAxis, stampedAxis } from "../describe.js";
import type { EvenAxis, Member } from "../piece.js";
import type { TrimmedStreams } from "../streams/trimmed.js";
import { Grid, gridSpacing } from "./grid.js";
import { firstOf, lastOf, memberOf, type Stretch, stretchFinder } from "./stretches.js";

/** The next members of a piece. Only its last instalment has `end`. */
export interface Instalment {
  members: Member[];
  end?: { stream: Stream; rows: number; grid: EvenAxis | undefined };
}

class OpenSession {
  readonly first: Stretch;
  readonly #grid: Grid | undefined;
  #members: Member[] = [];
  #rows = 0;
  #latest: Stretch;
  /** Its stamps jitter, and nothing else lies between its stretches. */
  #isSeamless: boolean;
  readonly #jitter: bigint;

  constructor(first: Stretch, fill: boolean) {
    this.first = first;
    this.#latest = first;
    const { stream } = first.of;
    this.#jitter = stream.kind === "time" && stream.step ? stampJitter(stream) : 0n;
    this.#isSeamless = this.#jitter > 0n;
    this.#grid = fill ? new Grid(firstOf(first) as bigint, gridSpacing(first.of)) : undefined;
  }

  add(stretch: Stretch): void {
    if (this.#grid) this.#members.push(...this.#grid.place(stretch));
    else this.#members.push(memberOf(stretch, "time", this.#rows));
    this.#rows += stretch.to - stretch.from;
    if (this.#isSeamless && stretch !== this.first) {
      const miss = distanceTo(lastOf(this.#latest), firstOf(stretch)) - stretch.of.samples.spacing;
      this.#isSeamless = stretch.of !== this.#latest.of && Math.abs(miss) <= this.#jitter;
    }
    this.#latest = stretch;
  }

  #stampedAxis(): EvenAxis | undefined {
    const { of, from, to } = this.first;
    if (!this.#isSeamless) return undefined;
    const opening = evenAxis(of.samples, of.stream.step, from, to);
    return stampedAxis(opening, lastOf(this.#latest), this.#rows, this.#jitter);
  }

  take(): Instalment {
    return { members: this.#members.splice(0) };
  }

  finish(): Instalment {
    const grid = this.#grid?.axis ?? this.#stampedAxis();
    const end = { stream: this.first.of.stream, rows: grid?.count ?? this.#rows, grid };
    return { ...this.take(), end };
  }
}

/** With `fill`, all the sessions of a stream are one piece. */
export async function* cutSessions(
  found: TrimmedStreams,
  options: SessionRules & { fill?: boolean | undefined },
): AsyncIterable<Instalment[]> {
  const stretchesOf = stretchFinder(found.axis, maxJoinGapOf(options));
  const { fill = false } = options;
  const continues = ({ of, session }: Stretch, { first }: OpenSession): boolean => {
    // Descending times would rise from one patch to the next, so such patches are not joined.
    if (of.stream !== first.of.stream || of.samples.descends) return false;
    return session === first.session || (fill && !neverJoins(of.stream, found.axis));
  };
  let open: OpenSession | undefined;
  for await (const patches of found.patches(fill ? "streams" : "sessions")) {
    const instalments: Instalment[] = [];
    for (const stretch of patches.flatMap(stretchesOf)) {
      if (!open || !continues(stretch, open)) {
        if (open) instalments.push(open.finish());
        open = new OpenSession(stretch, fill);
      }
      open.add(stretch);
    }
    yield open ? [...instalments, open.take()] : instalments;
  }
  if (open) yield [open.finish()];
}

/** Cuts the windows of a catalogue out of every line, in one pass over the patches. */
import { invalidInput } from "../../errors.js";
import { groupBy } from "../../model/group-by.js";
import { unionOf } from "../../model/interval.js";
import type { NamedWindow } from "../../model/time-window.js";
import { describe } from "../../model/values.js";
import { type SessionRules, STEP_SLACK } from "../../sessions/rules.js";
import { maxJoinGapOf } from "../../sessions/runs/session-break.js";
import { quoted } from "../../wording.js";
import { inGroups, type WindowPiece } from "../piece.js";
import type { TrimmedStreams } from "../streams/trimmed.js";
import { longestStep, spanNeeded, WindowCutter, type WindowShape } from "./by-window.js";
import { stretchFinder } from "./stretches.js";

export function checkWindows(windows: readonly NamedWindow[], { samples }: WindowShape): void {
  if (samples !== undefined && !(Number.isSafeInteger(samples) && samples > 0)) {
    throw invalidInput(`samples is a whole number from 1, not ${describe(samples)}.`);
  }
  const instant = samples === undefined && windows.find(({ start, end }) => start === end);
  if (!instant) return;
  throw invalidInput(
    `Window ${quoted(instant.id)} has no length. Say how much to take around it, as in --before 5s --after 55s.`,
  );
}

/** By line, then by window. The windows are in order of their start. */
export async function* cutWindows(
  found: TrimmedStreams,
  windows: readonly NamedWindow[],
  options: WindowShape & SessionRules,
): AsyncIterable<WindowPiece[]> {
  const stretchesOf = stretchFinder(found.axis, maxJoinGapOf(options));
  const step = longestStep(found.streams);
  // A sample just before a window's start may count as lying on it.
  const slack = BigInt(Math.ceil(step * STEP_SLACK));
  const spans = windows
    .map((window) => spanNeeded(window, options, step))
    .map(({ start, end }) => ({ start: start - slack, end }));
  const lines = new Map(
    groupBy(found.streams, ({ line }) => String(line)).map((streams) => [
      streams[0]!.line,
      new WindowCutter(windows, streams, options),
    ]),
  );
  function* finishLinesBefore(next: number): Iterable<WindowPiece> {
    for (const [line, cutter] of lines) {
      if (line === next) return;
      lines.delete(line);
      yield* cutter.finish();
    }
  }
  for await (const patches of found.patches("time", unionOf(spans))) {
    const pieces = function* (): Iterable<WindowPiece> {
      for (const stretch of patches.flatMap(stretchesOf)) {
        const { line } = stretch.of.stream;
        yield* finishLinesBefore(line);
        yield* lines.get(line)!.add(stretch);
      }
    };
    yield* inGroups(pieces());
  }
  yield* inGroups(finishLinesBefore(Infinity));
}

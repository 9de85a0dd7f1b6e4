/** For answers that name patches: puts streams into lines, and a line's patches in time order. */

import type { SessionRules } from "../rules.js";
import type { Run } from "../runs/run-list.js";
import { type RunsOf, runReader } from "../runs/runs.js";
import type { FoundStreams, Turn } from "../streams/find-streams.js";
import { groupIntoLines, type Line, sharedProducts } from "./lines.js";
import type { TimedStream } from "./read-lines.js";

type Found = Pick<FoundStreams, "axis" | "streams" | "turns">;

async function linesOf(found: Found, rules: SessionRules, runsOf: RunsOf) {
  const streams = found.streams as TimedStream[];
  const products = sharedProducts(streams, rules.by);
  const runs = await runsOf(products.flat());
  return { lines: groupIntoLines(streams, products, runs), runs };
}

/** Groups the streams found, and reads runs only for the products that have several. */
export const findLines = (
  found: FoundStreams,
  rules: SessionRules,
): Promise<{ lines: Line<TimedStream>[]; runs: Iterable<Run> }> =>
  linesOf(found, rules, runReader(found, rules));

export const inLineOrder = (found: FoundStreams, rules: SessionRules): Promise<FoundStreams> =>
  orderByLine(found, rules, runReader(found, rules));

/** Only streams in absolute time form lines. Along any other axis, each is a line of its own. */
export async function orderByLine<F extends Found>(
  found: F,
  rules: SessionRules,
  runsOf: RunsOf,
): Promise<F> {
  if (found.axis.kind !== "time") return found;
  const { lines, runs } = await linesOf(found, rules, runsOf);
  const turns = lines.map((): Turn[] => []);
  for (const { stream, start } of runs) {
    const own = turns[stream.line]!;
    if (own.at(-1)?.stream !== stream) own.push({ stream, start });
  }
  const streams = lines.flatMap(({ extents }) => extents);
  const all = turns.flatMap((own, line) => (own.length > 0 ? own : lines[line]!.extents));
  return { ...found, streams, ...(all.length > streams.length && { turns: all }) };
}

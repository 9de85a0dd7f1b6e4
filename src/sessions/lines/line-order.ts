/** For answers that name patches: puts streams into lines, and a line's patches in time order. */

import type { SessionRules } from "../rules.js";
import type { Run } from "../runs/run-list.js";
import { foldRuns } from "../runs/runs.js";
import { type FoundStreams, inStreams, type Turn } from "../streams/find-streams.js";
import { groupIntoLines, type Line, sharedProducts } from "./lines.js";
import { type TimedStream, timedStreams } from "./read-lines.js";

/** Groups the streams found, and reads runs only for the products that have several. */
export async function findLines(
  found: FoundStreams,
  rules: SessionRules,
): Promise<{ lines: Line<TimedStream>[]; runs: Iterable<Run> }> {
  const products = sharedProducts(timedStreams(found), rules.by);
  const streams = products.flat();
  const ownPatches = inStreams(found, streams);
  const runs = await foldRuns({ ...found, streams }, rules, { ownPatches });
  return { lines: groupIntoLines(timedStreams(found), products, runs), runs };
}

/** Only streams in absolute time form lines. Along any other axis, each is a line of its own. */
export async function inLineOrder(found: FoundStreams, rules: SessionRules): Promise<FoundStreams> {
  if (found.axis.kind !== "time") return found;
  const { lines, runs } = await findLines(found, rules);
  const turns = lines.map((): Turn[] => []);
  for (const { stream, start } of runs) {
    const own = turns[stream.line]!;
    if (own.at(-1)?.stream !== stream) own.push({ stream, start });
  }
  const streams = lines.flatMap(({ members }) => members);
  const all = turns.flatMap((own, line) => (own.length > 0 ? own : lines[line]!.members));
  return { ...found, streams, ...(all.length > streams.length && { turns: all }) };
}

/** Puts a few patches into streams and lines with no query, by the rules that an index applies. */
import { earlier, later, type Position } from "../../model/interval.js";
import type { PatchRecord } from "../../model/record.js";
import { ACQUISITION_ATTR } from "../../model/stream-attrs.js";
import { taggedJson } from "../../model/tagged-json.js";
import { compareValues } from "../../model/text-order.js";
import { INT64_MAX } from "../../model/time.js";
import { joinAcrossSets } from "../../sessions/lines/across-sets.js";
import { orderByLine } from "../../sessions/lines/line-order.js";
import type { SessionRules } from "../../sessions/rules.js";
import type { Run } from "../../sessions/runs/run-list.js";
import { touchingGap } from "../../sessions/runs/runs.js";
import { maxJoinGapOf, sessionBreaks, withJitter } from "../../sessions/runs/session-break.js";
import type { Axis } from "../../sessions/streams/axis.js";
import {
  type FoundSignature,
  type FoundStream,
  streamsBySet,
  type Turn,
} from "../../sessions/streams/find-streams.js";
import type { PatchOrder } from "../../sessions/streams/patches.js";
import { attrValue, type Signature, signatureOf } from "../../sessions/streams/streams.js";
import type { Patch } from "../patch.js";
import { type Grouped, type StreamPatch, streamsAndEnds } from "./grouped.js";

export interface Ungrouped {
  patch: Patch;
  /** Its dims and coords, and only those attrs and fields that tell streams apart. */
  grouping: PatchRecord;
  /** Along the axis, with the step that sessions go by. */
  first: Position;
  last: Position;
  step: Position;
}

interface Placed extends Omit<Ungrouped, "grouping"> {
  /** Its signature's number. */
  hash: bigint;
}

export function signatureAlong(record: PatchRecord, axis: Axis): Signature {
  // A coord that runs along the axis, such as a temperature log, differs in every patch.
  const across = Object.entries(record.coords)
    .filter(([name, { dims }]) => name === axis.name || !dims?.includes(axis.name))
    .map(([name, { dims, dtype, hash, is_monotonic, units, ...grid }]) => {
      return [name, grid.kind === "numeric" && units ? { ...grid, units } : grid];
    });
  return signatureOf({ ...record, coords: Object.fromEntries(across) }, axis);
}

type Ends = Pick<Ungrouped, "first" | "last">;

export const byFirstThenLongest = (a: Ends, b: Ends): number =>
  compareValues(a.first, b.first) || compareValues(b.last, a.last);

function findSignatures(patches: readonly Ungrouped[], axis: Axis) {
  const inOrder = patches.toSorted(byFirstThenLongest);
  const byText = new Map<string, FoundSignature>();
  const byRecord = new Map<PatchRecord, FoundSignature>();
  const placed = inOrder.map(({ patch, grouping, first: start, last, step }): Placed => {
    const end = (last as number) + (step as number);
    const id = patch.attrs[ACQUISITION_ATTR];
    const acquisition = id === undefined ? null : String(attrValue(id));
    if (!byRecord.has(grouping)) {
      const signature = signatureAlong(grouping, axis);
      const [text, hash] = [taggedJson(signature), BigInt(byText.size)];
      if (!byText.has(text)) {
        byText.set(text, { signature, hash, start, last, end, acquisition, varies: false });
      }
      byRecord.set(grouping, byText.get(text)!);
    }
    const found = byRecord.get(grouping)!;
    found.last = later(found.last, last);
    found.end = later<Position>(found.end, end);
    found.varies ||= found.acquisition !== acquisition;
    return { patch, first: start, last, step, hash: found.hash };
  });
  return { placed, signatures: [...byText.values()] };
}

const byHash = (streams: readonly FoundStream[]) =>
  new Map(streams.flatMap(({ hashes, stream }) => hashes.map((hash) => [hash, stream] as const)));

const NO_ACQUISITIONS = { first: null, last: null, only: null };

function runsAmong(placed: readonly Placed[], streams: FoundStream[], rules: SessionRules): Run[] {
  const [streamOf, maxJoinGap] = [byHash(streams), maxJoinGapOf(rules)];
  const breaks = new Map(
    streams.map(({ stream }) => [stream, sessionBreaks(withJitter(touchingGap(rules), stream))]),
  );
  const latest = new Map<Run["stream"], Run>();
  const runs: Run[] = [];
  for (const patch of placed) {
    const stream = streamOf.get(patch.hash);
    if (!stream) continue;
    const [start, last, step] = [patch.first, patch.last, patch.step] as [bigint, bigint, bigint];
    if (breaks.get(stream)!(start, last, step)) {
      const empty = { start, end: start, joinsUntil: start, patches: 0, lastPatchLength: 0n };
      runs.push({ stream, ...empty, acquisitions: NO_ACQUISITIONS });
      latest.set(stream, runs.at(-1)!);
    }
    const run = latest.get(stream)!;
    run.end = later(run.end, last + step);
    run.joinsUntil = later(
      run.joinsUntil,
      earlier(last + withJitter(maxJoinGap, stream)(step), INT64_MAX),
    );
    run.patches++;
    run.lastPatchLength = last + step - start;
  }
  return runs;
}

/** Patches that start and end together stay in the order given. `setNames` are oldest first. */
export async function groupInMemory(
  patches: readonly Ungrouped[],
  options: SessionRules & { axis: Axis; setNames(): Promise<string[]> },
): Promise<Omit<Grouped, "lengthsOfBytes">> {
  const { axis, by, setNames } = options;
  const { placed, signatures } = findSignatures(patches, axis);
  const runsOf = async (streams: FoundStream[]) => runsAmong(placed, streams, options);
  let found = streamsBySet(signatures);
  if (axis.kind === "time" && by === undefined)
    found = await joinAcrossSets(found, runsOf, setNames);
  const unordered: { axis: Axis; streams: FoundStream[]; turns?: Turn[] } = {
    axis,
    streams: found,
  };
  const { streams, turns } = await orderByLine(unordered, options, runsOf);
  const streamOf = byHash(streams);
  async function* inOrder(order: PatchOrder): AsyncIterable<StreamPatch[]> {
    const ranked = placed.map(({ patch, hash, first }) => {
      const stream = streamOf.get(hash)!;
      const isOwn = (turn: Turn): boolean => turn.stream === stream && turn.start <= first;
      const turn = order === "sessions" ? turns?.findLastIndex(isOwn) : undefined;
      return { patch, stream, rank: order === "time" ? stream.line : (turn ?? stream.id) };
    });
    yield ranked.sort((a, b) => a.rank - b.rank);
  }
  return { axis, ...streamsAndEnds(streams), patches: inOrder };
}

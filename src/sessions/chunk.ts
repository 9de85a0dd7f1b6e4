import type { FilteredParts } from "../engine/sorted.js";
import { invalidInput } from "../errors.js";
import type { Position } from "../model/interval.js";
import { describe } from "../model/values.js";
import type { Query } from "../read/query.js";
import { resolveName } from "../read/selectors/names.js";
import type { Selector } from "../read/selectors/selector.js";
import { counted, quoted } from "../wording.js";
import { pinWhole } from "./answer.js";
import { lengthsOfBytes } from "./bytes.js";
import { type FoundStreams, findStreams } from "./find-streams.js";
import { storedRoles } from "./grouping-columns.js";
import { placedPatches } from "./patches.js";
import { addPatch, type Chunk, type Cut, type Cutting, finish } from "./pieces.js";
import { type SessionRules, STEP_SLACK } from "./rules.js";
import {
  type MaxJoinGap,
  maxJoinGapOf,
  type OpensSession,
  sessionBreaks,
} from "./session-break.js";
import { bytesIn, lengthAlong, type Size } from "./sizes.js";
import { neverJoins, type Stream } from "./streams.js";
import { windowOn } from "./window.js";

export interface ChunkOptions extends SessionRules {
  /** By default `time`. */
  dim?: string | undefined;
  /** With none, each session is one piece. */
  size?: Size | undefined;
  overlap?: Size | undefined;
  /** Keep the short piece at the end of a session. */
  keepPartial?: boolean | undefined;
}

export interface ChunkPlan {
  streams: Stream[];
  /** By stream, then in order. It is worked out as it is read, and can be read once. */
  chunks: AsyncIterable<Chunk>;
}

interface Asked extends ChunkOptions {
  dim: string;
  perIndex: readonly FilteredParts[];
  selectors: readonly Selector[];
}

/** The pieces that share a sample are all held at once. */
const MAX_DEPTH = 10_000;

/** How to cut each stream; null for one that the selectors' ranges rule out. */
async function cutsFor(found: FoundStreams, asked: Asked): Promise<(Cut | null)[]> {
  const { dim, keepPartial = false, selectors } = asked;
  const inBytes = (bytesIn(asked.size) ?? bytesIn(asked.overlap)) !== undefined;
  const ofBytes = inBytes ? await lengthsOfBytes(found, asked.perIndex) : [];
  const cuts: (Cut | null)[] = [];
  for (const [i, { stream }] of found.streams.entries()) {
    const lengthOf = (size: Size): number | Promise<number> => {
      const bytes = bytesIn(size);
      return bytes === undefined ? lengthAlong(dim, stream, size) : ofBytes[i]!(bytes);
    };
    const size = asked.size === undefined ? undefined : await lengthOf(asked.size);
    const overlap = await lengthOf(asked.overlap ?? "0");
    const least = Math.abs(Number(stream.step)) * (1 - STEP_SLACK);
    if (size !== undefined && !(size - overlap > least && overlap >= 0 && size < Infinity)) {
      const less = overlap ? `, less an overlap of ${describe(asked.overlap)},` : "";
      throw invalidInput(
        `A size of ${describe(asked.size)}${less} is not even one sample along ${quoted(dim)}. ` +
          "Give a larger size, or select only streams that are sampled more finely.",
      );
    }
    if (size !== undefined && size > (size - overlap) * MAX_DEPTH) {
      throw invalidInput(
        `A sample may be in at most ${counted(MAX_DEPTH, "piece")}. Overlap less.`,
      );
    }
    const window = await windowOn<Position>(found.axis, selectors, stream.units);
    cuts.push(window && { dim, window, size, overlap, keepPartial });
  }
  return cuts;
}

async function* cutStreams(
  found: FoundStreams,
  cuts: readonly (Cut | null)[],
  maxJoinGap: MaxJoinGap,
): AsyncIterable<Chunk> {
  const byStream = new Map(found.streams.map(({ stream }, i) => [stream, cuts[i]]));
  let session: (Cutting & { stream: Stream; opens: OpensSession }) | undefined;
  for await (const patches of placedPatches(found)) {
    for (const patch of patches) {
      const { stream, first, last, step } = patch;
      const cut = byStream.get(stream);
      if (!cut) continue;
      const opens: OpensSession =
        session?.stream === stream ? session.opens : sessionBreaks(maxJoinGap);
      if (opens(first, last, step) || !session || neverJoins(stream, found.axis)) {
        if (session) yield* finish(session);
        session = { cut, open: new Map(), stream, opens };
      }
      for (const piece of addPatch(session, patch)) yield piece;
    }
  }
  if (session) yield* finish(session);
}

export async function planChunks(query: Query, options: ChunkOptions = {}): Promise<ChunkPlan> {
  const { dim = "time", by } = options;
  if (options.size === undefined && options.overlap !== undefined) {
    throw invalidInput("An overlap needs a size.");
  }
  const maxJoinGap = maxJoinGapOf(options);
  const { names, filter } = await pinWhole(query);
  const kinds = resolveName(names, `coord.${dim}`).flatMap(({ role }) =>
    role.scope === "coord" && role.name === dim && role.kind !== "str" ? [role.kind] : [],
  );
  if (kinds.length === 0) {
    throw invalidInput(`Cannot cut along ${quoted(dim)}: it is not a coord of times or numbers.`);
  }
  const perIndex = await filter(query.selectors, options);
  // Where patches have an attr of the dim's name, the bare name is no range to cut to.
  const isAttr = storedRoles(perIndex.flatMap(({ parts }) => parts)).some(
    ({ scope, name }) => scope !== "coord" && name === dim && dim !== "time",
  );
  const selectors = query.selectors.filter(({ name }) => !isAttr || name !== dim);
  const streams: Stream[] = [];
  const plans: AsyncIterable<Chunk>[] = [];
  for (const kind of kinds) {
    const found = await findStreams(perIndex, { axis: { name: dim, kind }, names, by });
    if (kind === "numeric" && found.streams.length > 0 && options.maxGap !== undefined) {
      throw invalidInput(`--max-gap is a length of time. Along ${quoted(dim)}, use --tolerance.`);
    }
    const cuts = await cutsFor(found, { ...options, dim, perIndex, selectors });
    for (const { stream } of found.streams) stream.id = streams.push(stream) - 1;
    plans.push(cutStreams(found, cuts, maxJoinGap));
  }
  async function* chunks(): AsyncIterable<Chunk> {
    for (const plan of plans) yield* plan;
  }
  return { streams, chunks: chunks() };
}

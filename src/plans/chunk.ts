import { invalidInput } from "../errors.js";
import type { Query } from "../read/query.js";
import { resolveName } from "../read/selectors/names.js";
import { pinWhole } from "../sessions/answer.js";
import { findStreams } from "../sessions/lines/across-sets.js";
import { inLineOrder } from "../sessions/lines/line-order.js";
import type { SessionRules } from "../sessions/rules.js";
import {
  type MaxJoinGap,
  maxJoinGapOf,
  type OpensSession,
  sessionBreaks,
} from "../sessions/runs/session-break.js";
import type { FoundStreams } from "../sessions/streams/find-streams.js";
import { placedPatches } from "../sessions/streams/patches.js";
import { neverJoins, type Stream } from "../sessions/streams/streams.js";
import { quoted } from "../wording.js";
import { cutsFor, type PieceOptions } from "./cuts.js";
import { addPatch, type Chunk, type Cut, type Cutting, finish } from "./pieces.js";

export interface ChunkOptions extends SessionRules, PieceOptions {
  /** By default `time`. */
  dim?: string | undefined;
}

export interface ChunkPlan<Piece extends Chunk = Chunk> {
  streams: Stream[];
  /** By line, then in order. It is worked out as it is read, and can be read once. */
  chunks: AsyncIterable<Piece>;
}

async function* cutStreams(
  found: FoundStreams,
  cuts: ReadonlyMap<Stream, Cut>,
  maxJoinGap: MaxJoinGap,
): AsyncIterable<Chunk> {
  let session: (Cutting & { stream: Stream; opens: OpensSession }) | undefined;
  for await (const patches of placedPatches(found)) {
    for (const patch of patches) {
      const { stream, first, last, step } = patch;
      const cut = cuts.get(stream);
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
  const { dim = "time" } = options;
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
  const streams: Stream[] = [];
  const plans: AsyncIterable<Chunk>[] = [];
  for (const kind of kinds) {
    const axis = { name: dim, kind };
    const found = await inLineOrder(
      await findStreams(perIndex, { ...options, axis, names }),
      options,
    );
    if (kind === "numeric" && found.streams.length > 0 && options.maxGap !== undefined) {
      throw invalidInput(`--max-gap is a length of time. Along ${quoted(dim)}, use --tolerance.`);
    }
    const cuts = await cutsFor(found, { ...options, perIndex, selectors: query.selectors });
    const firstLine = (streams.at(-1)?.line ?? -1) + 1;
    for (const { stream } of found.streams) {
      stream.id = streams.push(stream) - 1;
      stream.line += firstLine;
    }
    plans.push(cutStreams(found, cuts, maxJoinGap));
  }
  async function* chunks(): AsyncIterable<Chunk> {
    for (const plan of plans) yield* plan;
  }
  return { streams, chunks: chunks() };
}

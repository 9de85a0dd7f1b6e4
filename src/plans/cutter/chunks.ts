/** Cuts streams into pieces: by size, or one for each session. */
import { invalidInput } from "../../errors.js";
import { describe } from "../../model/values.js";
import { STEP_SLACK } from "../../sessions/rules.js";
import { maxJoinGapOf } from "../../sessions/runs/session-break.js";
import type { Stream } from "../../sessions/streams/streams.js";
import { counted, quoted } from "../../wording.js";
import type { ChunkOptions } from "../options.js";
import { inGroups, type StreamPiece } from "../piece.js";
import { bytesIn, lengthOfSize, type Size } from "../sizes.js";
import type { TrimmedStreams } from "../streams/trimmed.js";
import { SessionCutter, type Sizing } from "./by-size.js";
import { stretchFinder } from "./stretches.js";

/** The pieces that share a sample are all held at once. */
const MAX_DEPTH = 10_000;

export function checkChunkOptions(options: ChunkOptions): void {
  maxJoinGapOf(options);
  if (options.size !== undefined) return;
  if (options.overlap !== undefined) throw invalidInput("An overlap needs a size.");
  if (options.align) throw invalidInput("Only pieces with a size can be aligned.");
}

function checkSize({ step }: Stream, { dim, size, overlap }: Sizing, asked: ChunkOptions): void {
  if (size === undefined) return;
  const least = Math.abs(Number(step)) * (1 - STEP_SLACK);
  if (!(size - overlap > least && overlap >= 0 && size < Infinity)) {
    const less = overlap ? `, less an overlap of ${describe(asked.overlap)},` : "";
    throw invalidInput(
      `A size of ${describe(asked.size)}${less} is not even one sample along ${quoted(dim)}. ` +
        "Give a larger size, or select only streams that are sampled more finely.",
    );
  }
  if (size > (size - overlap) * MAX_DEPTH) {
    throw invalidInput(`A sample may be in at most ${counted(MAX_DEPTH, "piece")}. Overlap less.`);
  }
}

async function sizingsOf(found: TrimmedStreams, asked: ChunkOptions) {
  const { keepPartial = false, align = false } = asked;
  const { name: dim, kind } = found.axis;
  if (kind === "numeric" && found.streams.length > 0 && asked.maxGap !== undefined) {
    throw invalidInput(`--max-gap is a length of time. Along ${quoted(dim)}, use --tolerance.`);
  }
  const inBytes = (bytesIn(asked.size) ?? bytesIn(asked.overlap)) !== undefined;
  if (inBytes && align) throw invalidInput("To align pieces, give a length and not bytes.");
  const ofBytes = inBytes ? await found.lengthsOfBytes() : [];
  const sizingOf = (stream: Stream): Sizing => {
    const lengthOf = (size: Size): number => {
      const bytes = bytesIn(size);
      if (bytes === undefined) return lengthOfSize(dim, stream, size);
      return ofBytes[stream.id]!(bytes / found.sharesKept.get(stream)!);
    };
    const size = asked.size === undefined ? undefined : lengthOf(asked.size);
    const sizing = { dim, size, overlap: lengthOf(asked.overlap ?? "0"), keepPartial, align };
    checkSize(stream, sizing, asked);
    return sizing;
  };
  // A geometry makes streams of its own as the patches are read.
  const known = new Map(found.streams.map((stream) => [stream, sizingOf(stream)]));
  return (stream: Stream) => known.get(stream) ?? known.set(stream, sizingOf(stream)).get(stream)!;
}

/** Checks the sizes at once, and then cuts as the pieces are taken. */
export async function cutChunks(
  found: TrimmedStreams,
  options: ChunkOptions,
): Promise<AsyncIterable<StreamPiece[]>> {
  const sizingOf = await sizingsOf(found, options);
  const stretchesOf = stretchFinder(found.axis, maxJoinGapOf(options));
  async function* groups(): AsyncIterable<StreamPiece[]> {
    let cutter: SessionCutter | undefined;
    let session: number | undefined;
    for await (const patches of found.patches("sessions")) {
      const pieces = function* (): Iterable<StreamPiece> {
        for (const stretch of patches.flatMap(stretchesOf)) {
          if (stretch.session !== session) {
            if (cutter) yield* cutter.finish();
            cutter = new SessionCutter(sizingOf(stretch.of.stream), stretch);
            session = stretch.session;
          }
          yield* cutter!.add(stretch);
        }
      };
      yield* inGroups(pieces());
    }
    if (cutter) yield* inGroups(cutter.finish());
  }
  return groups();
}

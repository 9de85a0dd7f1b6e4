/** Reads what a plan describes. */
import pMap, { pMapIterable } from "p-map";
import { sizeOf } from "../model/samples/samples.js";
import { describePiece, memberLength } from "../plans/describe.js";
import { maskOf } from "../plans/masks/boxes.js";
import type { Piece, WindowPiece } from "../plans/piece.js";
import type { SampleReader } from "../samples/reader.js";
import { joinCoords } from "./join-coords.js";
import { joinSamples } from "./join-samples.js";
import type { LabelledArray } from "./labelled-array.js";

export interface PieceReading {
  /** For the rows of a filled piece that no member covers. */
  fill?: number | undefined;
  signal?: AbortSignal | undefined;
}

/** Small pieces are read together, so that a file of many channels is opened only once for them. */
const BATCH_SAMPLES = 2 ** 21;
/** From a disk, more would only outlive the young generation, and cost full garbage collections. */
const BATCHES_AHEAD = { local: 1, remote: 4 };
const COORDS_AT_ONCE = 8;

/** One array for each piece, which must have a member. */
export async function readPieces(
  reader: SampleReader,
  pieces: readonly Piece[],
  { fill, signal }: PieceReading = {},
): Promise<LabelledArray[]> {
  const requests = pieces.flatMap(({ members }) => members);
  const found = await reader.readAll(requests, signal);
  const samplesOf = new Map(requests.map((member, at) => [member, found[at]!]));
  async function arrayOf(piece: Piece & Partial<WindowPiece>): Promise<LabelledArray> {
    const description = describePiece(piece);
    const { dims, attrs } = description;
    const blocks = piece.members.map((member) => ({
      samples: { ...samplesOf.get(member)!, shape: dims.map((dim) => memberLength(member, dim)!) },
      start: dims.map((dim) => member.at[dim] ?? 0),
      factor: (member.patch.value("factor") as number | null) ?? undefined,
      mask: maskOf(member)?.map((box) => dims.map((dim) => box[dim])),
    }));
    const { window, partial } = piece;
    const coords = await joinCoords(reader, piece, description, signal);
    return {
      dims,
      ...joinSamples(blocks, description.shape as number[], fill),
      coords,
      attrs: { ...attrs },
      ...(window !== undefined && { window }),
      ...(partial !== undefined && { partial }),
    };
  }
  return pMap(pieces, arrayOf, { concurrency: COORDS_AT_ONCE });
}

/** Leaves out the pieces that have no samples. */
async function* batchesOf(groups: AsyncIterable<Piece[]>): AsyncIterable<Piece[]> {
  for await (const group of groups) {
    let [batch, size] = [[] as Piece[], 0];
    for (const piece of group) {
      let own = 0;
      for (const member of piece.members) {
        own += sizeOf(
          (member.patch.record.dims ?? []).map((dim) => memberLength(member, dim) ?? 1),
        );
      }
      if (own === 0) continue;
      batch.push(piece);
      size += own;
      if (size < BATCH_SAMPLES) continue;
      yield batch;
      [batch, size] = [[], 0];
    }
    if (batch.length > 0) yield batch;
  }
}

/** An array for each piece that has samples, in order. The next is read while one is in use. */
export async function* streamPieces(
  reader: SampleReader,
  groups: AsyncIterable<Piece[]>,
  options: PieceReading & { isRemote?: boolean } = {},
): AsyncIterable<LabelledArray> {
  const ahead = options.isRemote ? BATCHES_AHEAD.remote : BATCHES_AHEAD.local;
  const read = (batch: Piece[]) => readPieces(reader, batch, options);
  const limits = { concurrency: ahead, backpressure: ahead };
  for await (const arrays of pMapIterable(batchesOf(groups), read, limits)) yield* arrays;
}

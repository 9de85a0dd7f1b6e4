/** A plan as `chunk` shows it: plain data, with indices into the files' own arrays. */
import type { ArrayAddress } from "../model/array-address.js";
import type { Position, Span } from "../model/interval.js";
import { arrayOf } from "../model/runs.js";
import { ACQUISITION_ATTR } from "../model/stream-attrs.js";
import type { Query } from "../read/query.js";
import { attrValue, type Stream } from "../sessions/streams/streams.js";
import type { ChunkOptions, WindowChunkOptions } from "./options.js";
import type { Member, StreamPiece } from "./piece.js";
import { planPieces } from "./plan.js";
import type { IndexRange } from "./ranges.js";

/** `from` and `to` count along the dim that is cut. */
export interface ChunkMember extends IndexRange {
  base_uri?: string;
  source_path: string;
  source_patch_id: string;
  /** The array that holds the samples, if the patch is only one run of it. */
  array_id?: string;
  /** For each other dim of which the piece has only a part: its range, or a list if it has several. */
  ranges?: Record<string, IndexRange | IndexRange[]>;
  /** Where the array lies in the source, if the index knows. */
  array_address?: ArrayAddress;
}

export interface Chunk extends Span<Position> {
  stream: Stream;
  samples: number;
  /** The session ended before the piece did or, if it is aligned, began after it. */
  partial: boolean;
  /** In rising order of the coord. */
  members: ChunkMember[];
  /** Null unless all its members have the same one. */
  acquisition_id: string | null;
}

/** The samples that one stream has in one window. It may hold a gap, or nothing. */
export interface WindowChunk extends Chunk {
  start: bigint;
  end: bigint;
  /** The window's id. */
  window: string;
  /** How much of the window the samples fill: 1 unless the piece is partial. */
  fraction: number;
}

function chunkMember({ patch, ranges }: Member, dim: string): ChunkMember {
  const [base, id, address] = ["base_uri", "source_patch_id", "array_address"].map(
    (key) => patch.value(key) as string | null,
  );
  const { arrayId, rows } = arrayOf(id!);
  const time = rows && (ranges.time ?? [{ from: 0, to: rows.to - rows.from }]);
  const { [dim]: along, ...others } = time
    ? {
        ...ranges,
        time: time.map(({ from, to }) => ({ from: from + rows.from, to: to + rows.from })),
      }
    : ranges;
  const shown = Object.entries(others).map(([name, all]) => [name, all.length > 1 ? all : all[0]]);
  return {
    ...(base && { base_uri: base }),
    source_path: patch.sourcePath,
    source_patch_id: id!,
    ...along![0]!,
    ...(rows && { array_id: arrayId }),
    ...(shown.length > 0 && { ranges: Object.fromEntries(shown) }),
    ...(address && { array_address: JSON.parse(address) }),
  };
}

function chunkOf({ dim, members, ...piece }: StreamPiece): Chunk {
  const ids = members.map(({ patch }) => patch.attrs[ACQUISITION_ATTR]);
  const [id, ...more] = new Set(
    ids.map((own) => (own === undefined ? null : String(attrValue(own)))),
  );
  return {
    ...piece,
    members: members.map((member) => chunkMember(member, dim)),
    acquisition_id: more.length > 0 ? null : (id ?? null),
  };
}

export async function listChunks(
  query: Query,
  options: ChunkOptions & Partial<WindowChunkOptions> = {},
): Promise<{ streams: readonly Stream[]; chunks: AsyncIterable<Chunk> }> {
  const { streams, pieces } = await planPieces(query, { ...options, locationsOnly: true });
  async function* chunks(): AsyncIterable<Chunk> {
    for await (const group of pieces) for (const piece of group) yield chunkOf(piece);
  }
  return { streams, chunks: chunks() };
}

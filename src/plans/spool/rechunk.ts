/** Cuts or merges pieces that are already planned. Each counts as a patch with the piece's own attrs. */
import { invalidInput } from "../../errors.js";
import type { Position } from "../../model/interval.js";
import type { PatchRecord } from "../../model/record.js";
import { STREAM_ATTRS } from "../../model/stream-attrs.js";
import type { Axis, AxisKind } from "../../sessions/streams/axis.js";
import type { Stream } from "../../sessions/streams/streams.js";
import { quoted } from "../../wording.js";
import { checkChunkOptions, cutChunks } from "../cutter/chunks.js";
import type { Trimmed } from "../cutter/stretches.js";
import { describePiece, slabsAlong } from "../describe.js";
import type { ChunkOptions } from "../options.js";
import type { Patch } from "../patch.js";
import type { Conflict, Member, Piece } from "../piece.js";
import { cannotCut, evenSamples, unevenSamples } from "../samples.js";
import { extentReader, sessionStep } from "../streams/extents.js";
import { groupInMemory, type Ungrouped } from "../streams/in-memory.js";
import { inFileOrder, type Trimmer } from "../trims.js";

export interface SpoolChunkOptions extends ChunkOptions {
  dim: string;
  snap: boolean;
  conflict: Conflict;
}

/** The members of a piece that lie at one place along the dim. The first one's patch stands for all. */
interface Slab extends Ungrouped, Omit<Trimmed, "stream"> {
  piece: Piece;
  members: Member[];
  /** How many values the piece has for each sample along the dim. */
  width: number;
}

async function slabsOf(piece: Piece, axis: Axis, by: readonly string[], trimmer: Trimmer) {
  const { dims, shape, attrs, coords } = describePiece(piece);
  const dim = axis.name;
  if (coords[dim]?.min === undefined || shape.includes(0)) return [];
  const named = <T>(all: Record<string, T>) =>
    Object.fromEntries(Object.entries(all).filter(([name]) => by.includes(name)));
  const { attrs: _, coords: __, ...fields } = piece.members[0]!.patch.record;
  const width = shape.reduce<number>(
    (all, length, i) => (dims[i] === dim ? all : all * length!),
    1,
  );
  const slabs: Slab[] = [];
  for (const members of slabsAlong(piece.members, dim)) {
    const patch = members[0]!.patch.copy();
    const refuse = (reason: string): never => cannotCut(patch.sourcePath, dim, reason);
    if (!dims.includes(dim)) refuse("that is a coord of the patch but not a dim");
    const whole = extentReader(axis)(patch);
    const samples =
      evenSamples(whole) ?? unevenSamples(whole, await trimmer.values(patch, dim), refuse);
    const kept = inFileOrder(samples, members[0]!.ranges[dim] ?? [{ from: 0, to: samples.count }]);
    // Channels that are to be joined have different places.
    const across = Object.entries(coords).filter(
      ([name, coord]) => !(patch.isPlaceCoord(name) && coord.dims?.includes(dim)),
    );
    const own = { ...Object.fromEntries(across), [dim]: patch.record.coords[dim]! };
    slabs.push({
      ...{ patch, piece, members, width, samples, kept, others: {} },
      grouping: { ...named(fields), dims, attrs: named(attrs), coords: own } as PatchRecord,
      first: samples.at(kept[0]!.from),
      last: samples.at(kept.at(-1)!.to - 1),
      step: sessionStep(whole),
      joinedUntil: coords[dim].max as Position,
    });
  }
  return slabs;
}

/** By the file's size for each of its values. */
function lengthOfBytes({ patch, width, step }: Slab, bytes: number): number {
  const { size_bytes: size, shape } = patch.record;
  if (size && shape && step) {
    const values = shape.reduce((a, b) => a * b, 1);
    return Math.floor((bytes * values) / (size * width) + 1e-6) * Number(step);
  }
  throw invalidInput(
    `The index lacks the size in bytes, or the step, of ${quoted(patch.sourcePath)}. Give the size as a length.`,
  );
}

export interface Rechunking {
  trimmer: Trimmer;
  /** The attrs, beyond the usual ones, that tell streams apart by default: those from paths. */
  pathAttrs: readonly string[];
}

async function* alongAxis(
  pieces: readonly Piece[],
  axis: Axis,
  options: SpoolChunkOptions,
  how: Rechunking,
) {
  const dim = axis.name;
  const by = options.by?.map((name) => name.replace(/^attr\./, ""));
  const names = ["condition", ...(by ?? [...STREAM_ATTRS, "set", ...how.pathAttrs])];
  const slabs = new Map<Patch, Slab>();
  for (const piece of pieces) {
    for (const slab of await slabsOf(piece, axis, names, how.trimmer)) slabs.set(slab.patch, slab);
  }
  const grouped = await groupInMemory([...slabs.values()], {
    ...options,
    axis,
    setNames: async () => [],
  });
  const inOrder: (Slab & Trimmed)[] = [];
  for await (const group of grouped.patches("sessions")) {
    for (const { patch, stream } of group) inOrder.push({ ...slabs.get(patch)!, stream });
  }
  const ofBytes = (stream: Stream) => (bytes: number) =>
    lengthOfBytes(inOrder.find((slab) => slab.stream === stream)!, bytes);
  const found = {
    ...grouped,
    sharesKept: new Map(grouped.streams.map((stream) => [stream, 1])),
    lengthsOfBytes: async () => grouped.streams.map(ofBytes),
    async *patches() {
      yield inOrder;
    },
  };
  for await (const group of await cutChunks(found, options)) {
    yield group.map(({ members }): Piece => {
      const { snapped = [], addedDims, conflict = "raise" } = slabs.get(members[0]!.patch)!.piece;
      return {
        members: members.flatMap(({ patch, ranges, at }) =>
          slabs.get(patch)!.members.map((member) => ({
            patch: member.patch,
            ranges: { ...member.ranges, ...ranges },
            at: { ...member.at, ...at },
          })),
        ),
        snapped: [...snapped.filter((other) => other !== dim), ...(options.snap ? [dim] : [])],
        addedDims,
        // What an earlier step has settled is no conflict now.
        conflict: options.conflict === "raise" ? conflict : options.conflict,
      };
    });
  }
}

export async function* rechunk(
  pieces: readonly Piece[],
  options: SpoolChunkOptions,
  how: Rechunking,
): AsyncIterable<Piece[]> {
  checkChunkOptions(options);
  for (const kind of ["time", "duration", "numeric"] as AxisKind[]) {
    const own = pieces.filter(
      ({ members }) => members[0]!.patch.record.coords[options.dim]?.kind === kind,
    );
    if (own.length > 0) yield* alongAxis(own, { name: options.dim, kind }, options, how);
  }
}

/** Plans whose members hold all that it takes to read their samples, with no index at hand. */
import { allOf, oneOf, type Predicate, within } from "../../engine/predicate.js";
import type { Position, Window } from "../../model/interval.js";
import { earlier, later } from "../../model/interval.js";
import type { PatchRecord } from "../../model/record.js";
import { arrayOf, type RunRows } from "../../model/runs.js";
import { archiveRootOf, usablePath } from "../../read/paths.js";
import type { Resolved } from "../../read/query.js";
import { selectRecords } from "../../read/select.js";
import type { Selector } from "../../read/selectors/selector.js";
import { axisKey } from "../../sessions/streams/axis.js";
import { withoutAttrSelectors } from "../cuts.js";
import type { Member } from "../members.js";
import type { Chunk } from "../pieces.js";
import { type IndexRange, trimOf } from "../trims.js";

export interface SpoolMember {
  /** The whole patch, before any trimming. */
  record: PatchRecord;
  /** As it can be opened. */
  path: string;
  array_id: string;
  /** Where the patch lies in its array, if it is only one run of it. */
  run?: RunRows | undefined;
  /** Indices among the patch's own samples. A dim that is not here is whole. */
  ranges: Record<string, IndexRange>;
  /** Ranges of values whose indices only the file knows. */
  bounds: Record<string, Window<Position>>;
}

/** Members rise along the dim that is cut. */
export type SpoolPiece = SpoolMember[];

export type MemberOf = (record: PatchRecord) => Promise<SpoolMember>;

/** Makes members of the query's patches, trimmed by the ranges in its selectors. */
export function memberMaker(
  { perIndex }: Pick<Resolved, "perIndex">,
  selectors: readonly Selector[],
): MemberOf {
  const root = archiveRootOf(perIndex[0]!);
  const trimming = withoutAttrSelectors(selectors, perIndex);
  return async (record) => {
    const { arrayId, rows } = arrayOf(record.source_patch_id);
    const { ranges, bounds } = await trimOf(record, trimming);
    const path = usablePath(root, record);
    return { record, path, array_id: arrayId, run: rows, ranges, bounds };
  };
}

const identityOf = ({ base_uri, source_path, source_patch_id }: Member | PatchRecord): string =>
  JSON.stringify([base_uri, source_path, source_patch_id]);

/** Spares the parts that lie at other times, since paths alone seldom rule one out. */
function nearChunks(chunks: readonly Chunk[], name: string): Predicate {
  if (chunks.some(({ stream }) => stream.kind !== "time")) return true;
  const step = (chunk: Chunk) => BigInt(Math.abs(Number(chunk.stream.step)));
  const start = chunks.map((chunk) => (chunk.start as bigint) - step(chunk));
  const end = chunks.map((chunk) => (chunk.end as bigint) + step(chunk));
  const axis = { name, kind: "time" } as const;
  return allOf([
    within(
      axisKey(axis, "max"),
      start.reduce((a, b) => earlier(a, b)),
    ),
    within(
      axisKey(axis, "min"),
      undefined,
      end.reduce((a, b) => later(a, b)),
    ),
  ]);
}

/** The planner's range, in the patch's own indices, less what later selectors trim. */
function narrowed(member: SpoolMember, dim: string, planned: IndexRange): SpoolMember | undefined {
  const first = dim === "time" ? (member.run?.from ?? 0) : 0;
  const kept = member.ranges[dim];
  const from = Math.max(planned.from - first, kept?.from ?? 0);
  const to = Math.min(planned.to - first, kept?.to ?? Infinity);
  const ranges = { ...member.ranges, [dim]: { from, to } };
  return Object.values(ranges).every(({ from, to }) => from < to)
    ? { ...member, ranges }
    : undefined;
}

/** Looks up the chunks' patches. One that the query does not match is left out of its piece. */
export async function piecesOfChunks(
  resolved: Resolved,
  memberOf: MemberOf,
  { chunks, dim }: { chunks: readonly Chunk[]; dim: string },
): Promise<SpoolPiece[]> {
  const paths = new Set(chunks.flatMap(({ members }) => members.map((one) => one.source_path)));
  const wanted = allOf([oneOf("source_path", [...paths]), nearChunks(chunks, dim)]);
  const perIndex = resolved.perIndex.map((one) => ({ ...one, where: allOf([one.where, wanted]) }));
  const found = new Map<string, SpoolMember>();
  for await (const records of selectRecords({ ...resolved, perIndex })) {
    for (const record of records) found.set(identityOf(record), await memberOf(record));
  }
  return chunks.map(({ members }) =>
    members.flatMap((planned) => {
      const member = found.get(identityOf(planned));
      return (member && narrowed(member, dim, planned)) ?? [];
    }),
  );
}

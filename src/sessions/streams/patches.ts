/** The patches themselves, for answers that name files. */
import { type RowBatch, valueAt } from "../../encode/records/rows.js";
import { queryBatches } from "../../engine/duckdb.js";
import { SQL, sqlName } from "../../engine/sql.js";
import type { Position } from "../../model/interval.js";
import { STEP_SLACK } from "../rules.js";
import { axisKey, distanceTo, extentSql } from "./axis.js";
import { type FoundStreams, patchesSql, storesOf, type Turn } from "./find-streams.js";
import { acquisitionSql, signatureHashSql } from "./grouping-columns.js";
import type { Stream } from "./streams.js";

/** A patch as it lies along the axis. */
export interface Placed<P extends Position = Position> {
  stream: Stream;
  base_uri: string | null;
  source_path: string;
  source_patch_id: string;
  first: P;
  last: P;
  /** As `extentSql` gives it. */
  step: P;
  count: number | null;
  acquisition_id: string | null;
  /** As JSON. */
  array_address: string | null;
}

const IDENTITY = ["base_uri", "source_path", "source_patch_id"];

function toPlaced<P extends Position>(
  found: FoundStreams,
  { rows, columns }: RowBatch,
): Placed<P>[] {
  const vectors = [...columns.values()];
  return Array.from({ length: rows }, (_, row) => {
    const [
      id,
      first,
      last,
      step,
      count,
      shape,
      base_uri,
      source_path,
      source_patch_id,
      acquisition_id,
      array_address,
    ] = vectors.map((vector) => valueAt(vector, row));
    const { stream } = found.streams[Number(id)]!;
    const size = count ?? JSON.parse(String(shape))?.[stream.dims?.indexOf(found.axis.name) ?? -1];
    const extent = { first, last, step, count: size === undefined ? null : Number(size) };
    return {
      stream,
      base_uri,
      source_path,
      source_patch_id,
      acquisition_id,
      array_address,
      ...extent,
    } as Placed<P>;
  });
}

/** Gives each patch the number of its turn. */
const turnJoinSql = (turns: readonly Turn[], first: string): string =>
  `ASOF JOIN (SELECT unnest(range(${turns.length})) AS turn,
      unnest([${turns.map(({ stream }) => stream.id)}]::BIGINT[]) AS turn_stream,
      unnest([${turns.map(({ start }) => start)}]::BIGINT[]) AS turn_start)
    ON stream = turn_stream AND ${first} >= turn_start`;

/**
 * Line by line. In the order of `sessions`, each session comes whole before the next. In that of
 * `time`, streams mingle where they overlap. Of patches that start together, the longest is first.
 */
export async function* placedPatches<P extends Position>(
  found: FoundStreams,
  order: "sessions" | "time" = "sessions",
): AsyncIterable<Placed<P>[]> {
  const { axis, streams, grouping } = found;
  if (streams.length === 0) return;
  const { first, last, step } = extentSql(axis);
  const allHashes = streams.flatMap(({ hashes }) => hashes);
  const ids = streams.flatMap(({ hashes }, id) => hashes.map(() => id));
  const lines = ids.map((id) => streams[id]!.stream.line);
  const turns = order === "sessions" && found.turns;
  const sql = SQL`SELECT stream, ${first} AS first, ${last} AS last, ${step} AS step,
      ${sqlName(axisKey(axis, "count"))}, shape, ${IDENTITY.join(", ")},
      ${acquisitionSql(found.acquisitionKeys)} AS acquisition_id, array_address
    FROM (${patchesSql(found, ["shape", "array_address", ...IDENTITY, ...found.acquisitionKeys])})
    JOIN (SELECT unnest([${allHashes}]::BIGINT[]) AS hash, unnest([${ids}]::BIGINT[]) AS stream,
        unnest([${lines}]::BIGINT[]) AS line)
      ON hash = ${signatureHashSql(grouping, sqlName)}
    ${turns ? turnJoinSql(turns, first) : ""}
    ORDER BY ${order === "time" ? "line" : turns ? "turn" : "stream"}, first, last DESC, base_uri NULLS FIRST, source_path, source_patch_id`;
  for await (const batch of queryBatches(storesOf(found.perIndex), sql))
    yield toPlaced(found, batch);
}

export const coincide = (a: Position, b: Position, step: Position): boolean =>
  Math.abs(distanceTo(a, b)) <= Number(step) * STEP_SLACK;

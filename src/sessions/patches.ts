/** The patches themselves, for answers that name files. */
import { type RowBatch, valueAt } from "../encode/rows.js";
import { queryBatches } from "../engine/duckdb.js";
import { sqlName } from "../engine/sql.js";
import { axisKey, distanceTo, extentSql, type Position } from "./axis.js";
import { variantSql } from "./grouping-columns.js";
import { STEP_SLACK } from "./rules.js";
import type { Stream } from "./streams.js";
import { patchesSql, type Survey, storesOf } from "./survey.js";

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
}

const IDENTITY = ["base_uri", "source_path", "source_patch_id"];

function toPlaced<P extends Position>(survey: Survey, { rows, columns }: RowBatch): Placed<P>[] {
  const vectors = [...columns.values()];
  return Array.from({ length: rows }, (_, row) => {
    const [id, first, last, step, count, shape, base_uri, source_path, source_patch_id] =
      vectors.map((vector) => valueAt(vector, row));
    const { stream } = survey.streams[Number(id)]!;
    const size = count ?? JSON.parse(String(shape))?.[stream.dims?.indexOf(survey.axis.name) ?? -1];
    const extent = { first, last, step, count: size === undefined ? null : Number(size) };
    return { stream, base_uri, source_path, source_patch_id, ...extent } as Placed<P>;
  });
}

/** By stream, then by first sample, the longest first. */
export async function* placedPatches<P extends Position>(
  survey: Survey,
): AsyncIterable<Placed<P>[]> {
  const { axis, streams, traits } = survey;
  if (streams.length === 0) return;
  const { first, last, step } = extentSql(axis);
  const numbers = streams.flatMap(({ variants }) => variants);
  const ids = streams.flatMap(({ variants }, id) => variants.map(() => id));
  const sql = `SELECT stream, ${first} AS first, ${last} AS last, ${step} AS step,
      ${sqlName(axisKey(axis, "count"))}, shape, ${IDENTITY.join(", ")}
    FROM (${patchesSql(survey, ["shape", ...IDENTITY])})
    JOIN (SELECT unnest([${numbers}]::BIGINT[]) AS variant, unnest([${ids}]::BIGINT[]) AS stream)
      ON variant = ${variantSql(traits, sqlName)}
    ORDER BY stream, first, last DESC, base_uri NULLS FIRST, source_path, source_patch_id`;
  for await (const batch of queryBatches(storesOf(survey.perIndex), sql))
    yield toPlaced(survey, batch);
}

export const coincide = (a: Position, b: Position, step: Position): boolean =>
  Math.abs(distanceTo(a, b)) <= Number(step) * STEP_SLACK;

/** The patches themselves, stream by stream, for answers that name files. */
import type { RowBatch } from "../../encode/records/rows.js";
import { queryBatches } from "../../engine/duckdb.js";
import { relationSql, unionAll } from "../../engine/relation.js";
import { SQL, type Sql, sqlName } from "../../engine/sql.js";
import { extentSql } from "./axis.js";
import { type FoundStreams, patchesSql, storesOf, type Turn } from "./find-streams.js";
import { signatureSql } from "./logged-signatures.js";

/**
 * Patches always come line by line. By `sessions`, each session comes whole before the next, and by
 * `streams` each stream does. By `time`, a line's streams mingle where they overlap.
 */
export type PatchOrder = "sessions" | "streams" | "time";

export const IDENTITY_KEYS = ["base_uri", "source_path", "source_patch_id"];

/** Gives each patch the number of its turn. */
const turnJoinSql = (turns: readonly Turn[], first: string): string =>
  `ASOF JOIN (SELECT unnest(range(${turns.length})) AS turn,
      unnest([${turns.map(({ stream }) => stream.id)}]::BIGINT[]) AS turn_stream,
      unnest([${turns.map(({ start }) => start)}]::BIGINT[]) AS turn_start)
    ON stream = turn_stream AND ${first} >= turn_start`;

/** Adds the column `overflow` by a join, since one query cannot both select it and take values out of it. */
function withOverflow({ perIndex }: FoundStreams, patches: Sql): Sql {
  const columns = [...IDENTITY_KEYS, "overflow"];
  const rare = unionAll(
    perIndex.map((one) => relationSql(one.store, one, { columns, where: one.where })),
  );
  const same = IDENTITY_KEYS.map((key) => `own.${key} IS NOT DISTINCT FROM rare.${key}`);
  return SQL`SELECT own.*, rare.overflow FROM (${patches}) own JOIN (${rare}) rare ON ${same.join(" AND ")}`;
}

/**
 * Batches of these keys, with `stream`, the position of each row's stream in `found`, and the values
 * of any SQL in `computed`. Of patches that start together, the longest is first.
 */
export async function* patchBatches(
  found: FoundStreams,
  wanted: { order: PatchOrder; keys: readonly string[]; computed?: Record<string, string> },
): AsyncIterable<RowBatch> {
  const { axis, streams } = found;
  const { order, keys, computed = {} } = wanted;
  if (streams.length === 0) return;
  const { first, last } = extentSql(axis);
  const allHashes = streams.flatMap(({ hashes }) => hashes);
  const ids = streams.flatMap(({ hashes }, id) => hashes.map(() => id));
  const lines = ids.map((id) => streams[id]!.stream.line);
  const turns = order === "sessions" && found.turns;
  const patches = patchesSql(found, [
    ...IDENTITY_KEYS,
    ...found.acquisitionKeys,
    ...keys.filter((key) => key !== "overflow"),
  ]);
  const columns = Object.entries(computed).map(([name, sql]) => `${sql} AS ${sqlName(name)}`);
  const sql = SQL`SELECT ${["stream", ...keys.map(sqlName), ...columns].join(", ")}
    FROM (${keys.includes("overflow") ? withOverflow(found, patches) : patches})
    JOIN (SELECT unnest([${allHashes.join()}]::BIGINT[]) AS hash, unnest([${ids.join()}]::BIGINT[]) AS stream,
        unnest([${lines.join()}]::BIGINT[]) AS line)
      ON hash = ${signatureSql(found, sqlName)}
    ${turns ? turnJoinSql(turns, first) : ""}
    ORDER BY ${order === "time" ? "line" : turns ? "turn" : "stream"}, ${first}, ${last} DESC,
      base_uri NULLS FIRST, source_path, source_patch_id`;
  yield* queryBatches(storesOf(found.perIndex), sql);
}

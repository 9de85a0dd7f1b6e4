/** The rule of `sessions/lines/across-sets.ts` again, in SQL. */
import { SIDE_BY_SIDE } from "./lines.js";

/** The pairs of streams in one family that run side by side, or of which one continues the other. */
const PAIRS = `set_pairs AS MATERIALIZED (
  WITH streams AS (SELECT * REPLACE (family AS product) FROM set_streams), runs AS (FROM set_runs),
  ${SIDE_BY_SIDE},
  ranked AS (
    SELECT n, stream, family, coalesce(rank, 0) AS rank FROM measured_streams JOIN extents USING (n)
    JOIN (SELECT stream, family, "set" FROM set_streams WHERE leads) USING (stream)
    LEFT JOIN (SELECT "set".name AS "set", row_number() OVER (ORDER BY created.version) AS rank FROM spoolhouse_sets)
      USING ("set")),
  touching AS (
    SELECT DISTINCT least(a.n, b.n) AS low, greatest(a.n, b.n) AS high
    FROM (SELECT own.n, start_ns, other.n AS other
      FROM runs JOIN ranked own USING (stream) JOIN ranked other ON own.family = other.family AND own.n <> other.n) a
    ASOF JOIN (SELECT n, start_ns, max(joins_until) OVER (PARTITION BY n ORDER BY start_ns) AS joins_until
      FROM runs JOIN ranked USING (stream)) b ON a.other = b.n AND a.start_ns >= b.start_ns
    WHERE a.start_ns <= b.joins_until)
  SELECT a.family, a.stream AS one, b.stream AS other, is_beside, row_number() OVER (
    PARTITION BY a.family, is_beside ORDER BY least(a.rank, b.rank), greatest(a.rank, b.rank)) AS turn
  FROM (SELECT low, high, true AS is_beside FROM beside
    UNION ALL SELECT low, high, false FROM touching ANTI JOIN beside USING (low, high))
  JOIN ranked a ON a.n = low JOIN ranked b ON b.n = high)`;

/** Each round joins the groups of one pair in each family, unless they have streams side by side. */
const ROUNDS = `set_rounds(family, turn, groups) AS (
  SELECT family, 0::BIGINT, list(DISTINCT [stream]) FROM set_streams
  SEMI JOIN (FROM set_pairs WHERE NOT is_beside) USING (family) GROUP BY family
  UNION ALL
  SELECT family, turn, if(len([p FOR p IN coalesce(apart, []) IF list_has_all(together, p)]) > 0, groups,
    list_append([g FOR g IN groups IF NOT list_has_any(g, together)], together))
  FROM (SELECT r.family, p.turn, groups, flatten([g FOR g IN groups IF list_has_any(g, [one, other])]) AS together
    FROM set_rounds r JOIN set_pairs p ON p.family = r.family AND p.turn = r.turn + 1 AND NOT is_beside)
  LEFT JOIN (SELECT family, list([one, other]) AS apart FROM set_pairs WHERE is_beside GROUP BY family) USING (family))`;

const JOINED = `set_joins AS MATERIALIZED (
  SELECT stream, coalesce(list_min(together), stream) AS joined, coalesce(len(together) > 1, false) AS is_mixed
  FROM (SELECT DISTINCT stream FROM set_streams) LEFT JOIN (
    SELECT together, unnest(together) AS stream
    FROM (SELECT unnest(groups) AS together FROM (SELECT arg_max(groups, turn) AS groups FROM set_rounds GROUP BY family))
  ) USING (stream)),
streams AS MATERIALIZED (
  SELECT s.* REPLACE (joined AS stream, if(is_mixed, NULL, "set") AS "set",
    if(is_mixed, [spoolhouse_setting('set', NULL::VARCHAR)] || settings[2:], settings) AS settings,
    row_number() OVER (PARTITION BY joined ORDER BY NOT leads, first_ns, s.stream) = 1 AS leads)
  FROM set_streams s JOIN set_joins USING (stream))`;

/**
 * Common table expressions that make `streams` and `set_joins(stream, joined)` from `set_streams`
 * and `set_runs`, in which each set has streams of its own.
 */
export const ACROSS_SETS_SQL = [PAIRS, ROUNDS, JOINED].join(",\n");

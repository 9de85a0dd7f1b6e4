/** The rules of `sessions/side-by-side.ts` and `sessions/lines.ts` again, in SQL. */
import {
  MAX_SIDE_BY_SIDE,
  RESTART_OVERLAP_NS,
  RESTART_OVERLAP_STEPS,
} from "../../sessions/rules.js";

const restartSlack = (a: string, b: string): string =>
  `greatest(${RESTART_OVERLAP_NS}, ${RESTART_OVERLAP_STEPS} * greatest(${a}.pace, ${b}.pace)::HUGEINT)`;

/** `n` numbers the streams in the order in which they are given lines. */
export const SIDE_BY_SIDE = `extents AS MATERIALIZED (
  SELECT *, row_number() OVER (ORDER BY start_ns, pace, end_ns, stream) AS n
  FROM (SELECT stream, min(start_ns) AS start_ns, max(end_ns) AS end_ns, bool_or(end_ns > start_ns) AS has_length
    FROM runs GROUP BY stream)
  JOIN (SELECT stream, product, settings, coalesce(abs(step), 0) AS pace,
    count(*) OVER (PARTITION BY product) > 1 AS is_shared FROM streams WHERE leads) USING (stream)),
-- Lone readings never overlap, so their stream counts as recording from its first to its last.
busy AS MATERIALIZED (
  SELECT n, hash(product) AS product, r.start_ns, greatest(if(has_length, r.end_ns, e.end_ns), r.start_ns + 1) AS end_ns
  FROM runs r JOIN extents e USING (stream) WHERE is_shared AND (has_length OR r.start_ns = e.start_ns)),
crowded AS MATERIALIZED (
  SELECT DISTINCT product FROM (
    SELECT product, sum(change) OVER (PARTITION BY product ORDER BY moment) AS at_once
    FROM (SELECT product, unnest([start_ns, end_ns]) AS moment, unnest([1, -1]) AS change FROM busy))
  WHERE at_once > ${MAX_SIDE_BY_SIDE}),
measured_streams AS MATERIALIZED (
  SELECT n, product, settings, pace, start_ns, end_ns, recorded
  FROM (SELECT n, product, sum(end_ns - start_ns) AS recorded FROM busy ANTI JOIN crowded USING (product) GROUP BY ALL)
  JOIN (SELECT * EXCLUDE (product) FROM extents) USING (n)),
shared_time AS (
  SELECT least(a.n, b.n) AS low, greatest(a.n, b.n) AS high,
    sum(least(a.end_ns, b.end_ns) - a.start_ns) AS total, max(least(a.end_ns, b.end_ns) - a.start_ns) AS longest
  FROM (SELECT r.*, m.n AS other FROM busy r JOIN measured_streams m
    ON m.product = r.product AND m.n <> r.n AND r.start_ns BETWEEN m.start_ns AND m.end_ns) a
  ASOF JOIN busy b ON a.other = b.n AND a.start_ns >= b.start_ns
  WHERE b.end_ns > a.start_ns AND (b.start_ns < a.start_ns OR b.n < a.n) GROUP BY ALL),
beside AS MATERIALIZED (
  SELECT a.product, low, high, b.start_ns - a.start_ns <= ${restartSlack("a", "b")} AS start_together
  FROM shared_time JOIN measured_streams a ON a.n = low JOIN measured_streams b ON b.n = high
  WHERE longest > ${restartSlack("a", "b")} OR 2 * total >= least(a.recorded, b.recorded))`;

/** Each round gives one stream of each product its line. A line is named by a stream's `n`. */
const MATCHING = `neighbours AS MATERIALIZED (
  SELECT n, list(other) AS others
  FROM (SELECT unnest([low, high]) AS n, unnest([high, low]) AS other FROM beside) GROUP BY n),
contenders AS MATERIALIZED (
  SELECT earliest, n, settings, pace, coalesce(others, []) AS others
  FROM (SELECT low AS earliest, high AS n FROM beside WHERE start_together UNION ALL SELECT n, n FROM measured_streams)
  JOIN measured_streams USING (n) LEFT JOIN neighbours USING (n)),
rounds(product, waiting, growing, n, line) AS (
  SELECT product, list(n ORDER BY n), []::STRUCT(line BIGINT, head BIGINT, barred BIGINT[])[], NULL::BIGINT, NULL::BIGINT
  FROM measured_streams SEMI JOIN beside USING (product) GROUP BY product
  UNION ALL
  SELECT r.product, list_filter(waiting, lambda w: w <> c.n),
    list_append(list_filter(growing, lambda g: g.line IS DISTINCT FROM choice.line), {
      line: coalesce(choice.line, c.n), head: c.n,
      barred: list_intersect(waiting, coalesce(choice.barred, []) || c.others)}),
    c.n, coalesce(choice.line, c.n)
  FROM (SELECT product, waiting, growing, unnest(list_append(growing, NULL)) AS choice FROM rounds) r
  JOIN contenders c ON c.earliest = waiting[1] LEFT JOIN measured_streams head ON head.n = choice.head
  WHERE list_contains(waiting, c.n) AND if(choice IS NULL, c.n = c.earliest, NOT list_contains(choice.barred, c.n))
  QUALIFY row_number() OVER (PARTITION BY r.product ORDER BY choice IS NULL,
    len(spoolhouse_changed(head.settings, c.settings)),
    greatest(head.pace, c.pace, 1) / greatest(least(head.pace, c.pace), 1), head.end_ns DESC, c.n, choice.line) = 1),
-- A product with no streams side by side is one line, and needs no rounds.
lines AS (
  SELECT stream, dense_rank() OVER (ORDER BY first_stream) - 1 AS line_id FROM (
    SELECT stream, min(stream) OVER (PARTITION BY m.product, if(m.n IS NULL, e.n, r.line)) AS first_stream
    FROM extents e LEFT JOIN measured_streams m ON m.n = e.n LEFT JOIN rounds r ON r.n = e.n))`;

/** Common table expressions that make `lines(stream, line_id)` from `streams` and `runs`. */
export const LINES_SQL = `${SIDE_BY_SIDE},\n${MATCHING}`;

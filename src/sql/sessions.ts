/** The rules of `streams.ts` and `runs.ts` again, as views that a stock DuckDB shell can make. */

import { sqlText } from "../engine/sql.js";
import { PROMOTED_ATTRS } from "../model/record.js";
import {
  DEFAULT_TOLERANCE,
  LONE_VALUE_SLACK,
  SLOW_STEP_NS,
  SLOW_STEP_SLACK,
  STEP_SLACK,
  STREAM_ATTRS,
} from "../sessions/rules.js";

const STREAM_COLUMNS = `stream, ${PROMOTED_ATTRS.join(", ")}, "set", attrs, dims, step`;

/** What decides the stream of each signature. `exact` must be equal within a stream, and `measures` close. */
const GROUPING = `
CREATE OR REPLACE TEMP VIEW spoolhouse_grouping AS
SELECT *, hash(exact, measures) AS exact_group FROM (
  SELECT ${PROMOTED_ATTRS.join(", ")}, "set", dims, own AS attrs, nullif(time_step_ns, 0) AS step,
    signature, time_min_ns AS first_ns,
    to_json(("set", dims, sign(coalesce(time_step_ns, 0)),
      list_transform(own, lambda a: [a.name, a.units,
        CASE a.kind WHEN 'int' THEN 'float' WHEN 'unit' THEN 'str' ELSE a.kind END,
        CASE a.kind WHEN 'float' THEN regexp_replace(a.text, '[.]0$', '') ELSE a.text END]),
      list_transform(others, lambda c: (c.name, c.kind, c.count, c.min_str, c.max_str,
        CASE c.kind WHEN 'numeric' THEN c.units END, coalesce(c.step_ns, c.step_num, 0) < 0,
        coalesce(c.min_ns, c.min_num) IS NULL))))::VARCHAR AS exact,
    [{ns: coalesce(abs(time_step_ns), 0), num: 0::DOUBLE, slack: coalesce(abs(time_step_ns), 0) *
      if(abs(time_step_ns) >= ${SLOW_STEP_NS}, ${SLOW_STEP_SLACK}, ${STEP_SLACK})::DOUBLE}] ||
    flatten(list_transform(others, lambda c: [
      {ns: coalesce(c.min_ns, 0), num: coalesce(c.min_num, 0), slack: spoolhouse_slack(c)},
      {ns: coalesce(c.max_ns, 0), num: coalesce(c.max_num, 0), slack: spoolhouse_slack(c)}
    ])) AS measures
  FROM (
    SELECT *,
      list_filter(attrs, lambda a: a.name IN (${STREAM_ATTRS.map(sqlText).join(", ")})
        OR list_contains(path_names, a.name)) AS own,
      list_filter(coords, lambda c: c.name <> 'time'
        AND NOT coalesce(list_contains(c.dims, 'time'), false)) AS others
    FROM spoolhouse_signatures));`;

const SLACK = `
CREATE OR REPLACE TEMP MACRO spoolhouse_slack(c) AS coalesce(nullif(${STEP_SLACK} * if(c.count > 1,
  coalesce(c.max_ns - c.min_ns, c.max_num - c.min_num) / (c.count - 1),
  abs(coalesce(c.step_ns, c.step_num))), 0), ${LONE_VALUE_SLACK})::DOUBLE;`;

const STREAMS = `
CREATE OR REPLACE TEMP VIEW spoolhouse_streams AS
WITH exact_groups AS (
  SELECT exact_group, min(first_ns) AS first_ns, list(signature) AS signatures,
    any_value(COLUMNS(* EXCLUDE (exact_group, first_ns, signature)))
  FROM spoolhouse_grouping GROUP BY exact_group),
links AS (
  SELECT *, coalesce(ns::HUGEINT - lag(ns) OVER w + (num - lag(num) OVER w) > lag(slack) OVER w,
    true) AS breaks
  FROM (SELECT exact_group, exact, generate_subscripts(measures, 1) AS field,
    unnest(measures, recursive := true) FROM exact_groups)
  WINDOW w AS (PARTITION BY exact, field ORDER BY ns, num, slack, exact_group)),
chains AS (
  SELECT exact_group, list(chain ORDER BY field) AS chains
  FROM (SELECT exact_group, field, count_if(breaks) OVER (PARTITION BY exact, field
    ORDER BY ns, num, slack, exact_group) AS chain FROM links)
  GROUP BY exact_group)
SELECT signatures, dense_rank() OVER (ORDER BY ${PROMOTED_ATTRS.join(", ")}, exact, chains) - 1 AS stream,
  ${PROMOTED_ATTRS.join(", ")}, "set", dims,
  map_from_entries(list_transform(attrs, lambda a: (a.name, concat_ws(' ', a.text, a.units)))) AS attrs,
  step, row_number() OVER (PARTITION BY exact, chains ORDER BY first_ns, exact_group) = 1 AS leads
FROM exact_groups JOIN chains USING (exact_group);`;

const SESSIONS = `
CREATE OR REPLACE TEMP VIEW sessions AS
WITH streams AS MATERIALIZED (FROM spoolhouse_streams),
timed AS (
  SELECT signature, time_min_ns AS first_ns, time_max_ns AS last_ns, coalesce(nullif(abs(time_step_ns), 0),
    CASE WHEN time_count > 1 THEN (time_max_ns - time_min_ns) // (time_count - 1) END, 0) AS pace
  FROM spoolhouse_timed_rows),
starts AS (
  SELECT stream, first_ns, last_ns + pace AS end_ns, coalesce(first_ns > max(last_ns + greatest(
      floor(pace * coalesce(getvariable('spoolhouse_tolerance')::DOUBLE, ${DEFAULT_TOLERANCE}))::BIGINT,
      pace + coalesce(epoch_ns(getvariable('spoolhouse_max_gap')::INTERVAL), 0)))
    OVER (PARTITION BY stream ORDER BY first_ns ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING),
    true) AS opens
  FROM timed JOIN (SELECT stream, unnest(signatures) AS signature FROM streams) USING (signature)),
runs AS (
  SELECT stream, min(first_ns) AS start_ns, max(end_ns) AS end_ns, count(*) AS patches
  FROM (SELECT *, count_if(opens) OVER (PARTITION BY stream ORDER BY first_ns) AS run FROM starts)
  GROUP BY stream, run)
SELECT ${STREAM_COLUMNS}, make_timestamp_ns(start_ns) AS start, make_timestamp_ns(end_ns) AS "end",
  end_ns - start_ns AS length, patches,
  start_ns - lag(end_ns) OVER w AS gap_before, lead(start_ns) OVER w - end_ns AS gap_after
FROM runs JOIN (FROM streams WHERE leads) USING (stream)
WINDOW w AS (PARTITION BY stream ORDER BY start_ns)
ORDER BY stream, start_ns;`;

const GAPS = `
CREATE OR REPLACE TEMP VIEW gaps AS
SELECT ${STREAM_COLUMNS}, s."end" AS start,
  make_timestamp_ns(epoch_ns(s."end") + gap_after) AS "end", gap_after AS length
FROM sessions s WHERE gap_after IS NOT NULL;`;

/** Creates `sessions` and `gaps` over the views of `stream-signatures.ts`. */
export const sessionViewsSql = (): string => [SLACK, GROUPING, STREAMS, SESSIONS, GAPS].join("\n");

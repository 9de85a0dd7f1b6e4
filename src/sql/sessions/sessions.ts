/** The rules of `sessions/runs.ts` and `sessions/stretches.ts` again, as views that a stock DuckDB shell can make. */

import { PROMOTED_ATTRS } from "../../model/record.js";
import { ACQUISITION_ATTR, STAMP_INTERVAL_ATTR } from "../../model/stream-attrs.js";
import { DEFAULT_TOLERANCE } from "../../sessions/rules.js";
import { ACROSS_SETS_SQL } from "./across-sets.js";
import { LINES_SQL } from "./lines.js";

const TOLERANCE = `coalesce(getvariable('spoolhouse_tolerance')::DOUBLE, ${DEFAULT_TOLERANCE})`;
const MAX_GAP = "coalesce(epoch_ns(getvariable('spoolhouse_max_gap')::INTERVAL), 0)";
const EARLIER_ROWS = "ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING";

/** The value that all the rows of a group have, or else null. */
const shared = (column: string): string =>
  `CASE WHEN count(${column}) = count(*) AND min(${column}) = max(${column}) THEN min(${column}) END`;

/** Gathers the rows of `from`, which are patches or shorter runs, into the runs of each stream. */
const runsOf = (from: string): string => `
  SELECT stream, min(start_ns) AS start_ns, max(last_ns) AS last_ns, max(end_ns) AS end_ns,
    sum(patches)::BIGINT AS patches, max(touches_until) AS touches_until, max(joins_until) AS joins_until,
    arg_min_null(first_id, start_ns) AS first_id, arg_max_null(last_id, last_start) AS last_id,
    max(last_start) AS last_start, ${shared("only_id")} AS only_id
  FROM (SELECT *, count_if(opens) OVER (PARTITION BY stream ORDER BY start_ns) AS run FROM (
    SELECT *, coalesce(start_ns > max(touches_until) OVER (PARTITION BY stream ORDER BY start_ns ${EARLIER_ROWS}),
      true) AS opens FROM ${from}))
  GROUP BY stream, run`;

const RUNS = `timed AS (
  SELECT stream, time_min_ns AS start_ns, time_min_ns AS last_start, time_max_ns AS last_ns, coalesce(nullif(abs(time_step_ns), 0),
      CASE WHEN time_count > 1 THEN (time_max_ns - time_min_ns) // (time_count - 1) END, 0) AS pace,
    last_ns + pace AS end_ns, 1 AS patches, acquisition AS first_id, acquisition AS last_id, acquisition AS only_id,
    last_ns + greatest(pace + jitter, floor(pace * least(${TOLERANCE}, ${DEFAULT_TOLERANCE}))::BIGINT) AS touches_until,
    last_ns + greatest(floor(pace * ${TOLERANCE})::BIGINT, pace + ${MAX_GAP}, pace + jitter) AS joins_until
  FROM spoolhouse_timed_rows JOIN (SELECT stream, unnest(signatures) AS signature,
    greatest(TRY_CAST(attrs['${STAMP_INTERVAL_ATTR}'] AS BIGINT) // 2, 0) AS jitter FROM set_streams) USING (signature)),
set_runs AS MATERIALIZED (${runsOf("timed")}),
${ACROSS_SETS_SQL},
runs AS MATERIALIZED (${runsOf("(SELECT * REPLACE (joined AS stream) FROM set_runs JOIN set_joins USING (stream))")})`;

/** A stretch is a time in which a line has no gap. A turn is one stream's runs, with no other starting between them. */
const LINE_SESSIONS = `CREATE OR REPLACE TEMP VIEW spoolhouse_sessions AS
WITH RECURSIVE set_streams AS MATERIALIZED (FROM spoolhouse_streams),
${RUNS},
${LINES_SQL},
breaks AS (
  SELECT *, row_number() OVER by_start AS place, dense_rank() OVER (PARTITION BY line_id ORDER BY start_ns) AS moment,
    coalesce(start_ns > max(joins_until) OVER (by_start ${EARLIER_ROWS}), true) AS opens_stretch
  FROM runs JOIN lines USING (stream) WINDOW by_start AS (PARTITION BY line_id ORDER BY start_ns, end_ns, stream)),
turns AS (
  SELECT *, count_if(opens_turn) OVER (PARTITION BY stream ORDER BY place) AS turn,
    count_if(opens_stretch) OVER (PARTITION BY line_id ORDER BY place) AS stretch
  FROM (SELECT *, coalesce(moment > 1 + lag(moment) OVER (PARTITION BY stream ORDER BY place), true) AS opens_turn
    FROM breaks)),
joined AS (
  SELECT line_id, stretch, stream, min(place) AS place, min(start_ns) AS start_ns, max(last_ns) AS last_ns,
    max(end_ns) AS end_ns, sum(patches)::BIGINT AS patches, arg_min_null(first_id, place) AS first_id,
    arg_max_null(last_id, place) AS last_id, ${shared("only_id")} AS only_id
  FROM (SELECT *, count_if(opens) OVER (PARTITION BY stream ORDER BY place) AS session FROM (
    SELECT *, coalesce(start_ns > max(joins_until) OVER (PARTITION BY stream, turn ORDER BY place ${EARLIER_ROWS}),
      true) AS opens FROM turns))
  GROUP BY line_id, stretch, stream, session),
stretches AS (
  SELECT line_id, stretch, min(start_ns) AS stretch_start, max(end_ns) AS stretch_end,
    min(start_ns) - lag(max(end_ns)) OVER w AS gap_before, lead(min(start_ns)) OVER w - max(end_ns) AS gap_after
  FROM joined GROUP BY line_id, stretch WINDOW w AS (PARTITION BY line_id ORDER BY stretch))
SELECT * REPLACE (if(start_ns = stretch_start, gap_before, 0) AS gap_before,
  if(end_ns = stretch_end, gap_after, 0) AS gap_after)
FROM joined JOIN stretches USING (line_id, stretch)
JOIN (SELECT * EXCLUDE (signatures, family, first_ns) FROM streams WHERE leads) USING (stream)`;

/** A stream's columns, then a view's own, then the line. `only_id` is the row's acquisition id. */
const columns = (own: string): string =>
  `stream, ${PROMOTED_ATTRS.join(", ")}, "set",
  if(only_id IS NULL, attrs, map_concat(attrs, MAP {'${ACQUISITION_ATTR}': only_id})) AS attrs, dims, step,
  ${own}, line_id, only_id AS ${ACQUISITION_ATTR}`;

const span = (start: string, end: string): string =>
  `make_timestamp_ns(${start}) AS start, make_timestamp_ns(${end}) AS "end"`;

const SESSIONS = `CREATE OR REPLACE TEMP VIEW sessions AS
SELECT ${columns(`${span("start_ns", "end_ns")}, end_ns - start_ns AS length, patches, gap_before, gap_after`)}
FROM spoolhouse_sessions ORDER BY line_id, place`;

const GAPS = `CREATE OR REPLACE TEMP VIEW gaps AS
WITH ends AS (
  SELECT *, first({settings: settings, id: first_id}) OVER (PARTITION BY line_id, stretch ORDER BY place) AS opening
  FROM spoolhouse_sessions
  QUALIFY row_number() OVER (PARTITION BY line_id, stretch ORDER BY end_ns DESC, place DESC) = 1),
sides AS (
  SELECT *, lead(opening) OVER (PARTITION BY line_id ORDER BY stretch) AS following, gap_after IS NULL AS "open",
    coalesce(end_ns + gap_after, epoch_ns(getvariable('spoolhouse_until')::TIMESTAMP_NS)) AS until_ns
  FROM ends),
compared AS (
  SELECT * REPLACE (CASE WHEN "open" OR last_id = following.id THEN last_id END AS only_id),
    CASE WHEN NOT "open" THEN if(settings = following.settings, [], spoolhouse_changed(settings, following.settings))
      || if(last_id IS DISTINCT FROM following.id, ['${ACQUISITION_ATTR}'], []) END AS names
  FROM sides WHERE until_ns > end_ns)
SELECT ${columns(`${span("end_ns", "until_ns")}, until_ns - end_ns AS length,
  nullif(array_to_string(list_sort(names), ','), '') AS changed, "open"`)}
FROM compared ORDER BY line_id, stretch`;

const STATUS = `CREATE OR REPLACE TEMP VIEW line_status AS
WITH latest AS (
  SELECT * REPLACE (min(start_ns) OVER whole AS start_ns, max(end_ns) OVER whole AS end_ns,
    if(count(only_id) OVER own = count(*) OVER own AND min(only_id) OVER own = max(only_id) OVER own,
      only_id, NULL) AS only_id)
  FROM spoolhouse_sessions WINDOW whole AS (PARTITION BY line_id), own AS (PARTITION BY stream)
  QUALIFY row_number() OVER (PARTITION BY line_id ORDER BY last_ns DESC, place DESC) = 1)
SELECT ${columns(`${span("start_ns", "end_ns")}, make_timestamp_ns(last_ns) AS last_sample,
  epoch_ns(now()) - last_ns AS age`)}
FROM latest ORDER BY line_id`;

/** Creates `sessions`, `gaps` and `line_status` over `spoolhouse_streams`. */
export const SESSION_VIEWS = [LINE_SESSIONS, SESSIONS, GAPS, STATUS];

/** The rules of `sessions/streams.ts` and `sessions/settings.ts` again, as views that a stock DuckDB shell can make. */

import { sqlText } from "../../engine/sql.js";
import { PROMOTED_ATTRS } from "../../model/record.js";
import { STREAM_ATTRS } from "../../model/stream-attrs.js";
import {
  LONE_VALUE_SLACK,
  PRODUCT_ATTRS,
  SLOW_STEP_NS,
  SLOW_STEP_SLACK,
  STEP_SLACK,
} from "../../sessions/rules.js";
import { RELABELLED } from "./relabelled.js";

/** What decides the stream of each signature. `exact` must be equal within a stream, and `measures` close. */
const GROUPING = `CREATE OR REPLACE TEMP VIEW spoolhouse_grouping AS
SELECT *, hash(exact, measures, "set") AS exact_group FROM (
  SELECT ${PROMOTED_ATTRS.join(", ")}, "set", dims, own AS attrs, nullif(time_step_ns, 0) AS step,
    signature, time_min_ns AS first_ns,
    to_json((dims, sign(coalesce(time_step_ns, 0)),
      list_transform(own, lambda a: spoolhouse_attr_identity(a)),
      list_transform(others, lambda c: spoolhouse_coord_identity(c))))::VARCHAR AS exact,
    to_json((list_sort(dims),
      [spoolhouse_attr_identity(a) FOR a IN own IF a.name IN (${PRODUCT_ATTRS.map(sqlText).join(", ")})],
      [[c.name, c.min_str] FOR c IN others IF c.min_str = c.max_str]))::VARCHAR AS product,
    [spoolhouse_setting('set', "set"), spoolhouse_setting('dims', dims),
      spoolhouse_setting('step', sign(coalesce(time_step_ns, 0)),
        ns := coalesce(abs(time_step_ns), 0), slack := step_slack)] ||
    [spoolhouse_setting(a.name, spoolhouse_attr_identity(a)) FOR a IN own] ||
    flatten(list_transform(others, lambda c: [
      spoolhouse_setting(c.name, ('min', spoolhouse_coord_identity(c)),
        ns := coalesce(c.min_ns, 0), num := coalesce(c.min_num, 0), slack := spoolhouse_slack(c)),
      spoolhouse_setting(c.name, ('max', spoolhouse_coord_identity(c)),
        ns := coalesce(c.max_ns, 0), num := coalesce(c.max_num, 0), slack := spoolhouse_slack(c))
    ])) AS settings,
    [{ns: coalesce(abs(time_step_ns), 0), num: 0::DOUBLE, slack: step_slack}] ||
    flatten(list_transform(others, lambda c: [
      {ns: coalesce(c.min_ns, 0), num: coalesce(c.min_num, 0), slack: spoolhouse_slack(c)},
      {ns: coalesce(c.max_ns, 0), num: coalesce(c.max_num, 0), slack: spoolhouse_slack(c)}
    ])) AS measures
  FROM (
    SELECT *, coalesce(abs(time_step_ns), 0) *
        if(abs(time_step_ns) >= ${SLOW_STEP_NS}, ${SLOW_STEP_SLACK}, ${STEP_SLACK})::DOUBLE AS step_slack,
      list_filter(attrs, lambda a: a.name IN (${STREAM_ATTRS.map(sqlText).join(", ")})
        OR list_contains(path_names, a.name)) AS own,
      list_filter(coords, lambda c: c.name <> 'time'
        AND NOT coalesce(list_contains(c.dims, 'time'), false)) AS others
    FROM spoolhouse_relabelled))`;

const SLACK = `CREATE OR REPLACE TEMP MACRO spoolhouse_slack(c) AS coalesce(nullif(${STEP_SLACK} * if(c.count > 1,
  coalesce(c.max_ns - c.min_ns, c.max_num - c.min_num) / (c.count - 1),
  abs(coalesce(c.step_ns, c.step_num))), 0), ${LONE_VALUE_SLACK})::DOUBLE`;

const IDENTITIES = [
  `CREATE OR REPLACE TEMP MACRO spoolhouse_attr_identity(a) AS [a.name, a.units,
  CASE a.kind WHEN 'int' THEN 'float' WHEN 'unit' THEN 'str' ELSE a.kind END,
  CASE a.kind WHEN 'float' THEN regexp_replace(a.text, '[.]0$', '') ELSE a.text END]`,

  `CREATE OR REPLACE TEMP MACRO spoolhouse_coord_identity(c) AS (c.name, c.kind, c.count, c.min_str, c.max_str,
  CASE c.kind WHEN 'numeric' THEN c.units END, coalesce(c.step_ns, c.step_num, 0) < 0,
  coalesce(c.min_ns, c.min_num) IS NULL)`,
];

const SETTINGS = [
  `CREATE OR REPLACE TEMP MACRO spoolhouse_setting(label, identity, ns := 0, num := 0, slack := 0) AS
  {name: label, exact: to_json([identity])::VARCHAR, ns: ns::HUGEINT, num: num::DOUBLE, slack: slack::DOUBLE}`,

  `-- The names of the settings in one list that have no like in the other.
CREATE OR REPLACE TEMP MACRO spoolhouse_unmatched(these, those) AS
  [x.name FOR x IN these IF len([y FOR y IN those IF x.name = y.name AND x.exact = y.exact
    AND ((x.ns = y.ns AND x.num = y.num)
      OR abs(x.ns - y.ns + (x.num - y.num)) <= if((x.ns, x.num) <= (y.ns, y.num), x.slack, y.slack))]) = 0]`,

  `CREATE OR REPLACE TEMP MACRO spoolhouse_changed(these, those) AS
  list_distinct(spoolhouse_unmatched(these, those) || spoolhouse_unmatched(those, these))`,
];

const STREAMS = `CREATE OR REPLACE TEMP VIEW spoolhouse_streams AS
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
SELECT signatures, dense_rank() OVER (ORDER BY ${PROMOTED_ATTRS.join(", ")}, exact, chains, "set") - 1 AS stream,
  hash(exact, chains) AS family, first_ns,
  ${PROMOTED_ATTRS.join(", ")}, "set", dims,
  map_from_entries(list_transform(attrs, lambda a: (a.name, concat_ws(' ', a.text, a.units)))) AS attrs,
  step, product, settings, row_number() OVER (PARTITION BY exact, chains, "set" ORDER BY first_ns, exact_group) = 1 AS leads
FROM exact_groups JOIN chains USING (exact_group)`;

/** Creates `spoolhouse_streams`, in which each set has streams of its own, over the views of `stream-signatures.ts`. */
export const STREAM_VIEWS = [SLACK, ...IDENTITIES, ...SETTINGS, RELABELLED, GROUPING, STREAMS];

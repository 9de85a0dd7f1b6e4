/** SQL that finds commits and summaries where nothing can be listed, as catalog/unlisted.ts does. */
import { SEGMENT_LENGTH } from "../catalog/log/segments.js";
import { SEARCH_WIDTH } from "../catalog/log/unlisted.js";

/** SQL has no loop that can read files. These rounds reach a thousand million commits. */
const SEARCH_ROUNDS = 24;

/** The value of one of two queries. The other is never bound, so it touches no file. */
export const listedOrNot = (listed: string, unlisted: string): string =>
  `(FROM query(if(getvariable('spoolhouse_can_list'),\n  $$${listed}$$,\n  $$${unlisted}$$)))`;

export const FIND_EXISTING = `-- Asked for names alone, read_text passes over a remote file that does not exist.
CREATE OR REPLACE TEMP MACRO spoolhouse_existing(paths) AS TABLE
SELECT filename FROM read_text(paths)`;

/** A query for the list of those `candidates` that have a checkpoint, or a ledger. */
export const existingSummariesSql = (folder: string, candidates: string): string =>
  `SELECT coalesce(list(999999999999 - spoolhouse_number(filename)), []) FROM spoolhouse_existing(
    list_transform(list_distinct(list_filter(${candidates}, lambda v: v > 0) || [0]),
      lambda v: spoolhouse_file(spoolhouse_summary_key('${folder}', v))))`;

const STATE = "getvariable('spoolhouse_search')";

/** Sets `spoolhouse_searched_version`, unless the log can be listed. */
export const SEARCH_LOG = [
  `-- One round of the search for the last commit. It is over when the stride is 0.
CREATE OR REPLACE TEMP MACRO spoolhouse_search_round(known, stride, was_rising) AS TABLE
SELECT {version: coalesce(highest, known), is_rising: is_rising, stride: CASE
  WHEN highest IS NULL AND stride = 1 THEN 0
  WHEN is_rising THEN least(stride * ${SEARCH_WIDTH}, 1::BIGINT << 36)
  ELSE greatest(stride // ${SEARCH_WIDTH}, 1) END}
FROM (
  -- A history stands for all the commits of its segment.
  SELECT max(least(spoolhouse_number(filename) + if(filename ~ '.*[.]gz([?][^/]*)?', ${SEGMENT_LENGTH - 1}, 0),
      known + ${SEARCH_WIDTH} * stride)) AS highest,
    highest IS NOT DISTINCT FROM known + ${SEARCH_WIDTH} * stride AND (was_rising OR stride = 1) AS is_rising
  FROM spoolhouse_existing(list_distinct(flatten(list_transform(range(1, ${SEARCH_WIDTH + 1}), lambda i: [
    spoolhouse_file(spoolhouse_commit_key(known + i * stride)),
    spoolhouse_file(spoolhouse_segment_key('history', known + i * stride))])))))`,

  `CREATE OR REPLACE TEMP MACRO spoolhouse_search_step() AS if(${STATE}.stride = 0, $$SELECT ${STATE}$$,
  $$FROM spoolhouse_search_round(${STATE}.version, ${STATE}.stride, ${STATE}.is_rising)$$)`,

  "SET VARIABLE spoolhouse_search = {version: 0::BIGINT, is_rising: true, stride: (NOT getvariable('spoolhouse_can_list'))::BIGINT}",

  Array(SEARCH_ROUNDS)
    .fill("SET VARIABLE spoolhouse_search = (FROM query(spoolhouse_search_step()))")
    .join(";\n"),

  `SET VARIABLE spoolhouse_searched_version = if(${STATE}.stride = 0, ${STATE}.version,
  error('The end of the log cannot be found. The server must answer 404 for a file that does not exist.'))`,
];

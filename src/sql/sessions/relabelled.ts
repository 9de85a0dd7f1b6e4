/** The rule of `sessions/streams/relabelled.ts` again. See "Rescans" in spec/log.md. */

import { sqlText } from "../../engine/sql.js";
import { PROMOTED_ATTRS } from "../../model/record.js";
import { STREAM_ATTRS } from "../../model/stream-attrs.js";

const replaced = [...PROMOTED_ATTRS, "attrs"].map(
  (name) => `if(older IS NULL, own.${name}, other.${name}) AS ${name}`,
);

/** Makes `spoolhouse_relabelled`: the signatures, where those of newer rows have the attrs of the older rows beside them. */
export const RELABELLED = `CREATE OR REPLACE TEMP VIEW spoolhouse_relabelled AS
WITH own AS MATERIALIZED (FROM spoolhouse_signatures),
relabellings AS (
  SELECT unnest(relabellings) AS changes FROM (
    FROM (SELECT unnest(entries, max_depth := 2), generate_subscripts(entries, 1) AS position
      FROM (SELECT getvariable('spoolhouse_snapshot').rescans AS entries))
    QUALIFY position = max(position) OVER (PARTITION BY archive))),
labelled AS MATERIALIZED (
  SELECT signature, list_sort([[a.name, regexp_replace(a.text, '[.]0$', '')] FOR a IN attrs
    IF a.name IN (${STREAM_ATTRS.map(sqlText).join(", ")}) OR list_contains(path_names, a.name)]) AS labels
  FROM own WHERE EXISTS (FROM relabellings)),
undone AS (
  SELECT signature, labels, list_sort([l FOR l IN labels IF NOT list_contains([c.name FOR c IN applied], l[1])]
    || [[c.name, regexp_replace(c.older[2], '[.]0$', '')] FOR c IN applied IF c.older IS NOT NULL]) AS older_labels
  FROM (SELECT *, [c FOR c IN changes IF regexp_replace(c.newer[2], '[.]0$', '')
      IS NOT DISTINCT FROM [l[2] FOR l IN labels IF l[1] = c.name][1]] AS applied
    FROM labelled, relabellings)),
pairs AS (
  SELECT undone.signature, min(labelled.signature) AS older
  FROM undone JOIN labelled ON labelled.labels = older_labels AND undone.labels <> older_labels GROUP BY ALL)
SELECT own.* REPLACE (${replaced.join(", ")})
FROM own LEFT JOIN pairs USING (signature) LEFT JOIN own AS other ON other.signature = older`;

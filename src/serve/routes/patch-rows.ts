/** A page of patches starts after the sort key of the last one, so depth costs nothing. */

import { patchRecords } from "../../encode/records-from-rows.js";
import { type RowBatch, rowRange, takeBatch, valueAt } from "../../encode/rows.js";
import { schemaOf } from "../../encode/schema.js";
import { allOf, not, type Predicate, present, within } from "../../engine/predicate.js";
import { type FilteredParts, mergedBatches } from "../../engine/sorted.js";
import { sqlText } from "../../engine/sql.js";
import { jsonRecord } from "../../model/json.js";
import { SORT_KEYS, TIME_MIN_KEY } from "../../model/keys.js";
import { TIME_MAX, TIME_MIN } from "../../model/time.js";
import { chooseColumns, keysFor, patchTable } from "../../read/patch-table.js";
import { countPatches, selectJson } from "../../read/select.js";
import { resolveQuery } from "../../sessions/pin-query.js";
import { flatten } from "../../tables/flatten.js";
import { formatTable } from "../../tables/formats.js";
import { jsonLines } from "../../tables/write/json.js";
import { tooManyRows } from "../refusals.js";
import { badCursor } from "./cursor.js";
import { type Page, pageOf, type Rows } from "./listing.js";
import type { Question } from "./question.js";

type SortKey = [time: string | null, baseUri: string | null, path: string, id: string];

function sortKeyOf(after: unknown): SortKey {
  const [time, baseUri, path, id] = Array.isArray(after) ? after : [];
  const isText = (value: unknown): boolean => typeof value === "string" && value.isWellFormed();
  const isTime = isText(time) && /^-?\d{1,19}$/.test(time) && time >= TIME_MIN && time <= TIME_MAX;
  const isSound = (time === null || isTime) && [baseUri ?? "", path, id].every(isText);
  if (!isSound) throw badCursor();
  return [time, baseUri, path, id];
}

/** Among patches of the same time. A null `base_uri` sorts first. */
function laterIdentity([, baseUri, path, id]: SortKey, column: (key: string) => string): string {
  const base = column("base_uri");
  const own = `${base} IS NOT NULL, coalesce(${base}, ''), ${column("source_path")}`;
  const given = [baseUri ?? "", path, id].map(sqlText);
  return `(${own}, ${column("source_patch_id")}) > (${baseUri !== null}, ${given.join(", ")})`;
}

/** Patches with a time, then those with none: apart, so that each scan prunes parts. */
function scansAfter(filtered: FilteredParts, key: SortKey): FilteredParts[] {
  const narrowed = (parts: FilteredParts["parts"], ...terms: Predicate[]): FilteredParts => ({
    ...filtered,
    parts,
    where: allOf([filtered.where, ...terms]),
  });
  const withUntimed = filtered.parts.filter((part) => {
    const times = schemaOf(part).get(TIME_MIN_KEY);
    return !times || part.counts[times.position]! < part.rows;
  });
  const untimed = not(present(TIME_MIN_KEY));
  const [time] = key;
  if (time === null) {
    return [narrowed(withUntimed, untimed, { op: "sql", sql: (c) => laterIdentity(key, c) })];
  }
  const isLater: Predicate = {
    op: "sql",
    sql: (column) => `${column(TIME_MIN_KEY)} > ${time} OR ${laterIdentity(key, column)}`,
  };
  return [
    narrowed(filtered.parts, within(TIME_MIN_KEY, BigInt(time)), isLater),
    narrowed(withUntimed, untimed),
  ];
}

/** Reads one row more than it keeps, to learn whether there is another page. */
async function readPage(
  perIndex: readonly FilteredParts[],
  size: number,
  columns: string[] | undefined,
) {
  const batches: RowBatch[] = [];
  let wanted = size;
  for (const filtered of perIndex) {
    for await (const batch of mergedBatches([filtered], { columns, limit: wanted + 1 })) {
      if (batch.rows > wanted) {
        if (wanted > 0) batches.push(takeBatch(batch, rowRange(0, wanted)));
        const last = batches.at(-1)!;
        const key = SORT_KEYS.map((key) => valueAt(last.columns.get(key), last.rows - 1));
        return { batches, after: key.map((value) => (value === null ? null : String(value))) };
      }
      if (batch.rows > 0) batches.push(batch);
      wanted -= batch.rows;
    }
  }
  return { batches, after: undefined };
}

async function patchPage({ query, params }: Question, size: number, from: unknown): Promise<Page> {
  const resolved = await resolveQuery(query);
  const perIndex =
    from === undefined ? resolved.perIndex : scansAfter(resolved.perIndex[0]!, sortKeyOf(from));
  const columns = params.columns && chooseColumns(resolved, params.columns);
  const keys = columns && [...new Set([...keysFor(columns), ...SORT_KEYS])];
  const { batches, after } = await readPage(perIndex, size, keys);
  if (!columns) return { rows: batches.flatMap(patchRecords).map(jsonRecord), after };
  async function* flat(): AsyncIterable<RowBatch> {
    for (const batch of batches) yield flatten(columns!, batch);
  }
  return pageOf({ columns, batches: flat() }, after);
}

export const patchRows: Rows = {
  page: (question, size, after) =>
    question.service.queries.run(question.signal, () => patchPage(question, size, after)),

  download: ({ service, query, params, signal }, format, limit) =>
    service.queries.run(signal, async () => {
      const { maxRows } = service.limits;
      const resolved = await resolveQuery({ ...query, limit: Math.min(limit, maxRows + 1) });
      if ((await countPatches(resolved)) > maxRows) throw tooManyRows(maxRows);
      if (format === "jsonl" && !params.columns) return jsonLines(selectJson(resolved));
      return formatTable(patchTable(resolved, params.columns), format);
    }),
};

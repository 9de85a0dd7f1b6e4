import { type RowBatch, valueAt } from "../encode/records/rows.js";
import { groupBy } from "../model/group-by.js";
import { queryBatches } from "./duckdb.js";
import { SQL } from "./sql.js";
import { identityOf, matchingValuesSql, type SummarisedGroup } from "./summaries.js";

/** Groups with the same values. The columns that were selected for them are in `batch`, at `row`. */
export interface MatchingGroups {
  groups: SummarisedGroup[];
  batch: RowBatch;
  row: number;
}

/** The groups whose patches match the query. Each of `select` is SQL on `keys`. */
export async function matchingGroups(
  groups: readonly SummarisedGroup[],
  keys: readonly string[],
  select: readonly string[],
): Promise<MatchingGroups[]> {
  if (groups.length === 0) return [];
  const alike = groupBy(groups, identityOf);
  const rows = alike.map(([group], place) => ({
    where: group!.where,
    values: { ...group!.values, place: String(place) },
  }));
  const sql = SQL`SELECT ${["place", ...select].join(", ")} FROM (${matchingValuesSql(rows, keys, { place: "BIGINT" })})`;
  const matching: MatchingGroups[] = [];
  for await (const batch of queryBatches([], sql, true)) {
    for (let row = 0; row < batch.rows; row++) {
      const place = Number(valueAt(batch.columns.get("place"), row));
      matching.push({ groups: alike[place]!, batch, row });
    }
  }
  return matching;
}

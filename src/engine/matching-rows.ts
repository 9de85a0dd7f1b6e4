/** Tests rows that are in memory against a predicate, as DuckDB would test them in a part. */
import { allRows, hasRows, noRows, type RowMask, rowsThat, without } from "../encode/masks.js";
import { type RowBatch, soleValue, valueAt } from "../encode/records/rows.js";
import type { Value } from "../model/types.js";
import { queryRows } from "./duckdb.js";
import { type Predicate, passesTest, type Test } from "./predicate.js";
import { SQL, sqlText } from "./sql.js";

/** DuckDB itself judges the values, so that a pattern means here just what it does in a query. */
async function passingSql(test: Test & { op: "sql" }, values: Value[]): Promise<Set<Value>> {
  const type = typeof values[0] === "number" ? "DOUBLE" : "VARCHAR";
  const texts = sqlText(JSON.stringify(values.map(String)));
  const [row] = await queryRows<{ verdicts: string }>(
    [],
    SQL`SELECT array_to_string(list_transform(from_json(${texts}, '["VARCHAR"]'),
       lambda item: if(${test.sql(() => `item::${type}`)}, '1', '0')), '') AS verdicts`,
  );
  return new Set(values.filter((_, at) => row!.verdicts[at] === "1"));
}

async function judgeOf(test: Test, values: () => Value[]): Promise<(value: Value) => boolean> {
  if (test.op !== "sql") return passesTest(test);
  const passing = await passingSql(test, values());
  return (value) => passing.has(value);
}

async function passingRows(test: Test, batch: RowBatch, among: RowMask): Promise<RowMask> {
  const vector = batch.columns.get(test.key!);
  const sole = vector ? soleValue(vector) : null;
  if (sole === null) return noRows(batch.rows);
  if (sole !== undefined)
    return (await judgeOf(test, () => [sole]))(sole) ? among : noRows(batch.rows);
  const passes = await judgeOf(test, () => {
    const distinct = new Set<Value | null>();
    for (let row = 0; row < batch.rows; row++) if (among[row]) distinct.add(valueAt(vector, row));
    return [...distinct].filter((value) => value !== null);
  });
  return rowsThat(among, (row) => {
    const value = valueAt(vector, row);
    return value !== null && passes(value);
  });
}

/** Those of the rows `among` that match. Each SQL test must be of one key, as a selector's are. */
export async function matchingRows(
  predicate: Predicate,
  batch: RowBatch,
  among: RowMask = allRows(batch.rows),
): Promise<RowMask> {
  if (predicate === true || !hasRows(among)) return among;
  if (predicate === false) return noRows(batch.rows);
  if (predicate.op === "not") {
    return without(among, await matchingRows(predicate.term, batch, among));
  }
  if (!("terms" in predicate)) return passingRows(predicate, batch, among);
  let undecided = among;
  for (const term of predicate.terms) {
    const matched = await matchingRows(term, batch, undecided);
    undecided = predicate.op === "and" ? matched : without(undecided, matched);
  }
  return predicate.op === "and" ? undecided : without(among, undecided);
}

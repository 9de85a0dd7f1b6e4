/** Tells signatures apart from the log's summaries alone, which saves starting DuckDB. */
import { sqlName } from "../../engine/sql.js";
import { cellsOf, matchingValuesSql, type ValuesRow } from "../../engine/summaries.js";
import {
  type Column,
  type GroupingColumn,
  groupingKeys,
  signatureHashSql,
} from "./grouping-columns.js";

/** A query that reads rows after all looks up each row's signature in a list of this length. */
const MAX_ROWS = 128;

/** The signatures of some summarised groups. Their numbers stand in for DuckDB's hashes. */
export class LoggedSignatures {
  readonly #grouping: readonly GroupingColumn[];
  readonly #rows: readonly ValuesRow[];
  readonly #numbers = new Map<string, bigint>();

  private constructor(grouping: readonly GroupingColumn[], rows: readonly ValuesRow[]) {
    this.#grouping = grouping;
    this.#rows = rows;
    for (const identity of rows.map((row) => this.#identityOf(row))) {
      if (!this.#numbers.has(identity)) this.#numbers.set(identity, BigInt(this.#numbers.size));
    }
  }

  /** Undefined if there are too many, or only DuckDB can tell which of them match the query. */
  static of(grouping: readonly GroupingColumn[], rows: readonly ValuesRow[]) {
    const isDecided = rows.length <= MAX_ROWS && rows.every(allMatch);
    return isDecided ? new LoggedSignatures(grouping, rows) : undefined;
  }

  #identityOf(row: ValuesRow): string {
    const values = this.#grouping.map(({ value }) => value(cellsOf(row)));
    return JSON.stringify(values.map((value) => (value === null ? null : String(value))));
  }

  numberOf(row: ValuesRow): bigint | undefined {
    return this.#numbers.get(this.#identityOf(row));
  }

  /** `numberOf` for a row of a part. */
  sql(column: Column): string {
    const keys = groupingKeys(this.#grouping);
    const rows = this.#rows.map((row) => ({
      where: row.where,
      values: {
        ...Object.fromEntries(keys.map((key) => [key, row.values[key]!])),
        number: String(this.numberOf(row)),
      },
    }));
    const known = `SELECT ${signatureHashSql(this.#grouping, sqlName)} AS known, min(number) AS number
      FROM (${matchingValuesSql(rows, keys, { number: "BIGINT" }) as string}) GROUP BY known`;
    return `(SELECT map(list(known), list(number)) FROM (${known}))[${signatureHashSql(this.#grouping, column)}]`;
  }
}

/** Whether all the group's patches match the query, whatever its values. */
export const allMatch = ({ where }: ValuesRow): boolean => where === "true";

export interface Signatures {
  grouping: GroupingColumn[];
  /** Set if the log alone gave the signatures. */
  logged?: LoggedSignatures | undefined;
}

/** What `FoundStream.hashes` holds for a row's signature. */
export const signatureSql = ({ grouping, logged }: Signatures, column: Column): string =>
  logged?.sql(column) ?? signatureHashSql(grouping, column);

/** Most of an archive's columns have one value in a part. The log has it, so they need no reading. */

import { type RowBatch, repeated } from "../encode/records/rows.js";
import { boundsOf, schemaOf } from "../encode/schema.js";
import type { PartSummary } from "../encode/summary.js";
import type { Value } from "../model/types.js";

/** By key. Null for a column that no part has. */
export type Constants = ReadonlyMap<string, Value | null>;

function constantIn(part: PartSummary, key: string): Value | null | undefined {
  const column = schemaOf(part).get(key);
  if (!column) return null;
  const at = column.position;
  const isConstant = part.counts[at] === part.rows && part.min[at] === part.max[at];
  return isConstant ? boundsOf(part, column)?.[0] : undefined;
}

/** Of these keys, those that are the same in every row of the parts. */
export function constantsIn(parts: readonly PartSummary[], keys: readonly string[]): Constants {
  const constants = new Map<string, Value | null>();
  for (const key of keys) {
    const value = constantIn(parts[0]!, key);
    if (value !== undefined && parts.every((part) => Object.is(constantIn(part, key), value))) {
      constants.set(key, value);
    }
  }
  return constants;
}

/** Adds the constants to each batch that it is given. Batches of one length share their vectors. */
export function constantFiller(constants: Constants): (batch: RowBatch) => RowBatch {
  let shared: RowBatch | undefined;
  return ({ rows, columns }) => {
    if (shared?.rows !== rows) {
      shared = { rows, columns: new Map() };
      for (const [key, value] of constants) {
        if (value !== null) shared.columns.set(key, repeated(key, value, rows));
      }
    }
    return { rows, columns: new Map([...columns, ...shared.columns]) };
  };
}

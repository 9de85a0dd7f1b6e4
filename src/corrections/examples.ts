/** Shows what an edit does to a few patches. */
import type { RowMask } from "../encode/masks.js";
import { patchRecords } from "../encode/records/records-from-rows.js";
import { type RowBatch, takeBatch, valueAt } from "../encode/records/rows.js";
import type { PatchRecord } from "../model/record.js";

/** Null stands for a patch that is withdrawn. */
export interface BeforeAndAfter {
  before: PatchRecord | null;
  after: PatchRecord | null;
}

const EXAMPLES = 3;

function recordAt(batch: RowBatch, row: number): PatchRecord | null {
  if (valueAt(batch.columns.get("source_status"), row) !== null) return null;
  return patchRecords(takeBatch(batch, Int32Array.of(row)))[0]!;
}

/** Adds changed rows to the examples, until there are enough. */
export function addExamples(
  examples: BeforeAndAfter[],
  { before, after, changed }: { before: RowBatch; after: RowBatch; changed: RowMask },
): void {
  for (let row = changed.indexOf(1); row >= 0; row = changed.indexOf(1, row + 1)) {
    if (examples.length === EXAMPLES) return;
    const example = { before: recordAt(before, row), after: recordAt(after, row) };
    if (example.before ?? example.after) examples.push(example);
  }
}

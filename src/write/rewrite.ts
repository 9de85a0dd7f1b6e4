import { encodingsToKeep } from "../compaction/compact/encodings.js";
import { checkBytes } from "../compaction/verify/checksums.js";
import { encodeRows } from "../encode/parts.js";
import type { RowBatch } from "../encode/records/rows.js";
import type { EncodedPart, PartEntry } from "../encode/summary.js";
import { sortedBatches } from "../engine/sorted.js";
import type { Store } from "../store/store.js";

/** Changes or drops some rows. It returns the same batch if it has nothing to change. */
export type RowEdit = (batch: RowBatch) => RowBatch | Promise<RowBatch>;

/**
 * Encodes a part's live rows again after an edit. Undefined if the edit changes nothing. The rows
 * keep their `batch`, as in a compaction, so retractions and sets that name them still do.
 */
export async function rewritePart(
  store: Store,
  part: PartEntry,
  edit: RowEdit,
  retractions: readonly PartEntry[] = [],
): Promise<EncodedPart[] | undefined> {
  const batches: RowBatch[] = [];
  let isChanged = false;
  for await (const batch of sortedBatches(store, { parts: [part], retractions })) {
    const edited = await edit(batch);
    isChanged ||= edited !== batch;
    batches.push(edited);
  }
  // Even if nothing changed, since damage may have hidden a row from the edit.
  await checkBytes(store, [part, ...retractions]);
  if (!isChanged) return undefined;
  const parts: EncodedPart[] = [];
  for await (const encoded of encodeRows(batches, { encodings: encodingsToKeep([part]) })) {
    parts.push(encoded);
  }
  return parts;
}

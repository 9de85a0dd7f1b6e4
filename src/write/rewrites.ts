/** Replaces parts by edited copies, in a commit that may take several attempts. */

import pMap from "p-map";
import type { Catalog } from "../catalog/catalog.js";
import { isCutOff, type Snapshot } from "../catalog/snapshot.js";
import { keepingWorker } from "../encode/parts.js";
import { overlapping } from "../encode/paths.js";
import type { RowBatch } from "../encode/records/rows.js";
import type { PartEntry } from "../encode/summary.js";
import { rewritePart } from "./rewrite.js";

/** A batch after an edit, and how many of its rows that changed. */
export interface Edited {
  batch: RowBatch;
  changedRows: number;
}

export interface Rewriting {
  /** Those that may hold a row to change. */
  parts: readonly PartEntry[];
  /** All that the edit depends on. While it stays the same, no part is rewritten twice. */
  conditions: string;
  edit(batch: RowBatch, part: PartEntry): Edited | Promise<Edited>;
  onProgress?: ((partsDone: number, parts: number) => void) | undefined;
}

export interface Rewritten {
  removed: PartEntry[];
  added: PartEntry[];
  changedRows: number;
}

/** One is read while the other is encoded. */
const PARTS_AT_ONCE = 2;

async function rewriteOne(
  catalog: Catalog,
  snapshot: Snapshot,
  part: PartEntry,
  { edit }: Rewriting,
) {
  const done: Rewritten = { removed: [], added: [], changedRows: 0 };
  const counting = async (rows: RowBatch) => {
    const { batch, changedRows } = await edit(rows, part);
    done.changedRows += changedRows;
    return changedRows > 0 ? batch : rows;
  };
  const retractions = overlapping(snapshot.retractions, [part]);
  const encoded = await rewritePart(catalog.store, part, counting, retractions);
  if (encoded) done.removed.push(part);
  for (const each of encoded ?? []) done.added.push(await catalog.storePart(each));
  return done;
}

/** Makes a function that rewrites parts for each attempt, reading only those that are new to it. */
export function partRewriter(catalog: Catalog) {
  const done = new Map<string, Rewritten>();
  let doneFor: string | undefined;
  return async (snapshot: Snapshot, rewriting: Rewriting): Promise<Rewritten> => {
    const { parts, conditions, onProgress } = rewriting;
    if (conditions !== doneFor) done.clear();
    doneFor = conditions;
    let finished = 0;
    const rewrite = async (part: PartEntry) => {
      let result = done.get(part.file);
      if (!result || result.added.some(({ file }) => isCutOff(file, snapshot))) {
        result = await rewriteOne(catalog, snapshot, part, rewriting);
        // A failure of the other part may have ended this attempt, and another have begun.
        if (doneFor === conditions) done.set(part.file, result);
      }
      onProgress?.(++finished, parts.length);
      return result;
    };
    const all = await keepingWorker(() => pMap(parts, rewrite, { concurrency: PARTS_AT_ONCE }));
    return {
      removed: all.flatMap(({ removed }) => removed),
      added: all.flatMap(({ added }) => added),
      changedRows: all.reduce((sum, { changedRows }) => sum + changedRows, 0),
    };
  };
}

/** The fields of the commit that publishes a rewrite. */
export const publishing = ({ removed, added, changedRows }: Rewritten) => ({
  counts: { patches: changedRows, replaced: changedRows, removed: 0 },
  removeParts: removed.map(({ file }) => file),
  addParts: added,
});

import { rm } from "node:fs/promises";
import { type Index, openIndex } from "../api/index.js";
import { type SpoolOptions, SpoolPlan } from "../api/spool-plan.js";
import type { PatchRecord } from "../api/types.js";
import { removeAtExit, temporaryPath } from "../host/temporary.js";

/**
 * Selects among, or cuts, pieces that are no longer a selection, such as a slice of a spool. They
 * get an index of their own for a moment, so that the same rules apply.
 */
export async function* planAfresh(
  records: PatchRecord[],
  options: SpoolOptions,
): AsyncIterable<unknown> {
  const folder = temporaryPath();
  const forget = removeAtExit(folder);
  let index: Index | undefined;
  try {
    index = await openIndex(folder, { create: true });
    for (const name of new Set(records.map(({ set }) => set))) {
      if (name !== undefined) await index.createSet({ name });
    }
    await index.append(records);
    yield* new SpoolPlan(index.select(), options).pieces();
  } finally {
    await index?.close();
    await rm(folder, { recursive: true, force: true });
    forget();
  }
}

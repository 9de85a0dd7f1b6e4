import type { AsOf } from "./as-of.js";
import { resolveAsOf } from "./as-of.js";
import type { Catalog } from "./catalog.js";
import { countDown } from "./checkpoints/log-summary.js";
import type { CommitRecord } from "./commit.js";
import { readRecords } from "./log/log.js";

/** Newest first. Vacuum keeps a record of every commit, so this reaches back to version 0. */
export async function* history(
  catalog: Catalog,
  { asOf, limit = Number.POSITIVE_INFINITY }: { asOf?: AsOf; limit?: number } = {},
): AsyncIterable<CommitRecord> {
  const latest = await catalog.snapshot();
  const last = await resolveAsOf(catalog.log, latest, asOf ?? latest.version);
  yield* readRecords(catalog.log, countDown(last, Math.max(0, last - limit + 1)));
}

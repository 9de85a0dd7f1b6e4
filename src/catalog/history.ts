import type { AsOf } from "./as-of.js";
import { resolveAsOf } from "./as-of.js";
import type { Catalog } from "./catalog.js";
import type { Commit } from "./commit.js";
import { readCommits, versionRange } from "./log.js";

/** Commits, newest first. Vacuum deletes none, so the history reaches back to version 0. */
export async function* history(
  catalog: Catalog,
  { asOf, limit = Number.POSITIVE_INFINITY }: { asOf?: AsOf; limit?: number } = {},
): AsyncIterable<Commit> {
  const latest = await catalog.snapshot();
  const last = await resolveAsOf(catalog.log, latest, asOf ?? latest.version);
  yield* readCommits(catalog.log, versionRange(Math.max(0, last - limit + 1), last).reverse());
}

/** Quicker ways to what `Index.snapshot` and `Selection.page` give, for a server with many clients. */
import type { AsOf } from "../catalog/as-of.js";
import { PartCache } from "../engine/part-cache.js";
import { type PageOptions, patchPageAsJson } from "../read/page.js";
import { type SnapshotInfo, snapshotInfo } from "../read/snapshot-info.js";
import { resolveQuery } from "../sessions/pin-query.js";
import type { Index } from "./index.js";
import { Selection } from "./selection.js";

export { PartCache };

export interface PinnedSnapshot {
  snapshot: SnapshotInfo;
  /** All its patches. Their queries do not read the log again. */
  patches: Selection;
}

export async function pinSnapshot(index: Index, asOf?: AsOf): Promise<PinnedSnapshot> {
  const query = Selection.queryOf(index.select());
  const snapshot = await query.catalogs[0]!.snapshot(asOf);
  const patches = new Selection({ ...query, asOf: snapshot.version, snapshot });
  return { snapshot: snapshotInfo(snapshot), patches };
}

export async function pageAsJson(selection: Selection, options: PageOptions, cache: PartCache) {
  return patchPageAsJson(await resolveQuery(Selection.queryOf(selection)), options, cache);
}

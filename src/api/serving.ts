/** Quicker ways to what `Index.snapshot` and `Selection.page` give, for a server with many clients. */
import type { AsOf } from "../catalog/as-of.js";
import type { PartCache } from "../engine/part-cache.js";
import { type SnapshotInfo, snapshotInfo } from "../read/listings/snapshot-info.js";
import type { PageOptions } from "../read/page.js";
import { resolveQuery } from "../read/pin-query.js";
import type { Index } from "./index.js";
import { Selection } from "./selection.js";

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

/** Keeps in memory the parts in which time windows are asked for most. */
export class PatchCache {
  readonly #maxBytes: number;
  #parts: Promise<PartCache> | undefined;

  constructor(maxBytes: number) {
    this.#maxBytes = maxBytes;
  }

  /** As `selection.page`, with the rows as JSON text. */
  async pageAsJson(selection: Selection, options: PageOptions) {
    this.#parts ??= import("../engine/part-cache.js").then(
      ({ PartCache }) => new PartCache(this.#maxBytes),
    );
    const { patchPageAsJson } = await import("../read/page.js");
    const resolved = await resolveQuery(Selection.queryOf(selection));
    return patchPageAsJson(resolved, options, await this.#parts);
  }
}

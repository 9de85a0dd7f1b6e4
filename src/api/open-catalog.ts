import { Catalog, type OpenCatalog } from "../catalog/catalog.js";
import type { Commit } from "../catalog/commit.js";
import type { AccessOptions } from "../store/store.js";

const hasCurrentScript = new WeakSet<Catalog>();

async function refreshScript(catalog: Catalog): Promise<void> {
  hasCurrentScript.add(catalog);
  await (await import("../sql/kept-script.js")).keepScript(catalog);
}

/** The script needs writing only once, unless the index is made again. */
async function afterCommit(catalog: Catalog, { operation }: Commit): Promise<void> {
  // On a full disk, vacuum may have deleted the script to make room. It writes the script again
  // itself.
  if (operation === "vacuum") return;
  if (operation === "create" || !hasCurrentScript.has(catalog)) await refreshScript(catalog);
}

/** Opens a catalog whose commits keep the index's `init.sql`, of which the log knows nothing. */
export const openCatalog: OpenCatalog = (location, options) =>
  Catalog.open(location, { ...options, afterCommit });

export const openingWith =
  ({ anonymous, requesterPays }: AccessOptions = {}): OpenCatalog =>
  (location, options) =>
    openCatalog(location, { ...options, anonymous, requesterPays });

/**
 * Refreshes the script on opening, so that an `update` with nothing to commit also replaces an
 * outdated one.
 */
export const openingForUpdate =
  (access?: AccessOptions): OpenCatalog =>
  async (location, options) => {
    const catalog = await openingWith(access)(location, options);
    // Ignore a failure. If there is something to commit, the commit will report that the index
    // cannot be written.
    if (!hasCurrentScript.has(catalog)) await refreshScript(catalog).catch(() => {});
    return catalog;
  };

import { Catalog, type OpenCatalog } from "../catalog/catalog.js";
import type { Commit } from "../catalog/commit.js";
import type { AccessOptions } from "../store/store.js";

const hasCurrentScript = new WeakSet<Catalog>();

async function refreshScript(catalog: Catalog): Promise<void> {
  hasCurrentScript.add(catalog);
  await (await import("../sql/kept-script.js")).keepScript(catalog);
}

/** Once is enough, until an upgrade gives the index an id or another index is made in its place. */
async function afterCommit(catalog: Catalog, { operation }: Commit): Promise<void> {
  // Vacuum may have borrowed the script's room on a full disk, and will put it back itself.
  if (operation === "vacuum") return;
  const isNew = operation === "create" || operation === "upgrade";
  if (isNew || !hasCurrentScript.has(catalog)) await refreshScript(catalog);
}

/** Opens a catalog whose commits keep the index's `init.sql`, of which the log knows nothing. */
export const openCatalog: OpenCatalog = (location, options) =>
  Catalog.open(location, { ...options, afterCommit });

export const openingWith =
  ({ anonymous, requesterPays }: AccessOptions = {}): OpenCatalog =>
  (location, options) =>
    openCatalog(location, { ...options, anonymous, requesterPays });

/** `update` is what users run after a move, when it may well have nothing to commit. */
export const openingForUpdate =
  (access?: AccessOptions): OpenCatalog =>
  async (location, options) => {
    const catalog = await openingWith(access)(location, options);
    // If the index cannot be written, a commit will say so, and without one it does not matter.
    if (!hasCurrentScript.has(catalog)) await refreshScript(catalog).catch(() => {});
    return catalog;
  };

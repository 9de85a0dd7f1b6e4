import { Catalog, type OpenCatalog } from "../catalog/catalog.js";
import type { Commit } from "../catalog/commit.js";

/** A script from before an upgrade would refuse the new format. */
async function afterCommit(catalog: Catalog, { operation }: Commit): Promise<void> {
  if (operation !== "create" && operation !== "upgrade") return;
  await (await import("../sql/kept-script.js")).keepScript(catalog);
}

/** Opens a catalog whose commits keep the index's `init.sql`, of which the log knows nothing. */
export const openCatalog: OpenCatalog = (location, options) =>
  Catalog.open(location, { ...options, afterCommit });

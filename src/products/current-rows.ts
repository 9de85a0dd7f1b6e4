/** Tells a product's current results from its outdated ones, for readers that must show no outdated value. */
import type { Catalog } from "../catalog/catalog.js";
import { productsOf } from "../catalog/features/products.js";
import type { Snapshot } from "../catalog/snapshot.js";
import type { PartEntry } from "../encode/summary.js";
import { allOf, anyOf, not, oneOf, type Predicate, prune } from "../engine/predicate.js";
import { rowsOfProduct } from "./stored-windows.js";
import { type OutdatedCache, outdatedWindows } from "./survey.js";

/** Holds for every row of these parts that is not of an outdated window. */
export async function currentRows(
  catalog: Catalog,
  snapshot: Snapshot,
  parts: readonly PartEntry[],
): Promise<Predicate> {
  const cache: OutdatedCache = new Map();
  const outdated: Predicate[] = [];
  for (const product of productsOf(snapshot)) {
    const own = rowsOfProduct(product.name);
    if (prune(parts, own).length === 0) continue;
    const ids = (await outdatedWindows(catalog, snapshot, product, cache)).map(({ id }) => id);
    outdated.push(allOf([own, oneOf("window_id", ids)]));
  }
  return not(anyOf(outdated));
}

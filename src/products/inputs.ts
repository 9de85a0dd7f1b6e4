/** The patches that a product is made from. */

import type { Catalog } from "../catalog/catalog.js";
import { geometriesInForce } from "../catalog/features/geometries.js";
import { holdsProduct, type Product, productsOf } from "../catalog/features/products.js";
import type { Snapshot } from "../catalog/snapshot.js";
import { schemaOf } from "../encode/schema.js";
import type { PartEntry } from "../encode/summary.js";
import { queryRows } from "../engine/duckdb.js";
import { allOf, present, prune } from "../engine/predicate.js";
import { SQL } from "../engine/sql.js";
import { resolveQuery } from "../read/pin-query.js";
import { selectableIn } from "../read/places/stretches.js";
import type { Query } from "../read/query.js";
import { filteredSql } from "../read/select.js";
import { everyReading, namesIn, PLACE_PREFIX } from "../read/selectors/names.js";
import { parseSelector } from "../read/selectors/parse.js";
import { sessionFilters } from "../sessions/filters.js";

export type PinnedQuery = Query & { snapshot: Snapshot };

/** The product, and every product that is made from it. */
export function offspringOf(snapshot: Snapshot, name: string): Set<string> {
  const offspring = new Set([name]);
  // A set's iterator goes on to the items that are added.
  for (const parent of offspring) {
    for (const other of productsOf(snapshot))
      if (other.inputs.includes(parent)) offspring.add(other.name);
  }
  return offspring;
}

/** The snapshot without a product's offspring, so that it never feeds on itself. */
export function withoutOffspring(snapshot: Snapshot, name: string): Snapshot {
  const offspring = offspringOf(snapshot, name);
  const isOffspring = (part: PartEntry) =>
    holdsProduct(part) &&
    schemaOf(part)
      .get("set")
      ?.stored.units?.some((set) => offspring.has(set));
  const parts = snapshot.parts.filter((part) => !isOffspring(part));
  return { ...snapshot, parts, outline: snapshot.outline ?? snapshot };
}

export function inputQuery(catalog: Catalog, whole: Snapshot, product: Product): PinnedQuery {
  const snapshot = withoutOffspring(whole, product.name);
  const selectors = product.recipe.selectors.map(parseSelector);
  const { units, masking, ignoresGeometry } = product.recipe;
  const names = namesIn(snapshot.parts);
  // Once the last patch with some attr has gone, a selector on it would be taken for a typing mistake.
  const places = geometriesInForce(snapshot)
    .flatMap(selectableIn)
    .map((name) => PLACE_PREFIX + name);
  return selectors.every(
    ({ name }) => everyReading(names, name).length > 0 || places.includes(name),
  )
    ? { catalogs: [catalog], sessionFilters, selectors, snapshot, units, masking, ignoresGeometry }
    : { catalogs: [catalog], sessionFilters, selectors: [], snapshot: { ...snapshot, parts: [] } };
}

/** The sets of the matching patches. */
export async function inputSets(query: PinnedQuery): Promise<string[]> {
  const filtered = (await resolveQuery(query)).perIndex[0]!;
  const where = allOf([filtered.where, present("set")]);
  if (prune(filtered.parts, where).length === 0) return [];
  const rows = await queryRows<{ set: string }>(
    filtered.store,
    SQL`SELECT DISTINCT "set" FROM (${filteredSql({ ...filtered, where }, ["set"])}) ORDER BY ALL`,
  );
  return rows.map(({ set }) => set);
}

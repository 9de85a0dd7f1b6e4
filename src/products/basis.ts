/** Tells from one snapshot alone that nothing a product depends on has changed since it was checked. */
import type { Catalog } from "../catalog/catalog.js";
import { countGeometryChanges } from "../catalog/features/geometries.js";
import type { Product } from "../catalog/features/products.js";
import { outlineOf, type Snapshot } from "../catalog/snapshot.js";
import { relevantRows } from "../engine/relation.js";
import { resolveQuery } from "../read/pin-query.js";
import { maskingQuery } from "../read/query.js";
import { digestOf } from "./digests.js";
import { inputQuery } from "./inputs.js";
import { rowsOfProduct } from "./stored-windows.js";

/** It differs between two snapshots if a change of geometry between them may bear on the product. */
export const geometryStateFor = ({ recipe }: Product, snapshot: Snapshot): number =>
  recipe.ignoresGeometry && !recipe.selectors.some((selector) => selector.includes("geometry."))
    ? 0
    : countGeometryChanges(snapshot);

/** A digest of the objects that may hold the product's inputs, masks or own rows. */
export async function basisOf(
  catalog: Catalog,
  snapshot: Snapshot,
  product: Product,
): Promise<string> {
  const outline = outlineOf(snapshot);
  const input = inputQuery(catalog, outline, product);
  const queries = [
    input,
    ...(input.masking ? [{ ...maskingQuery(input), snapshot: input.snapshot }] : []),
  ];
  const found = await Promise.all(
    queries.map(async (query) => (await resolveQuery(query)).perIndex[0]!),
  );
  const relevant = [
    ...found.map((rows) => relevantRows(rows, rows.where)),
    relevantRows(outline, rowsOfProduct(product.name)),
  ];
  const files = relevant.flatMap(({ parts, retractions }) =>
    [...parts, ...retractions].map(({ file }) => file),
  );
  return digestOf(
    JSON.stringify([
      files.sort(),
      [...outline.invalidSets].sort(),
      geometryStateFor(product, outline),
    ]),
  );
}

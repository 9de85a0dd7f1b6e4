/** Where a level of an overview does not say what the index now holds. */
import { LRUCache } from "lru-cache";
import type { Catalog } from "../../catalog/catalog.js";
import type { Product } from "../../catalog/features/products.js";
import type { Snapshot } from "../../catalog/snapshot.js";
import { meets, type Span } from "../../model/interval.js";
import type { LineCodes } from "../../products/stored-windows.js";
import { type Survey, survey } from "../../products/survey.js";

/** With no codes, it is of every line. */
export type Unsettled = Span & { codes?: LineCodes };

interface Surveyed {
  blocks: Span[][];
  /** By block, once it has been judged. */
  found: (Unsettled[] | undefined)[];
}

/** After a change to years of data, a picture cannot wait to learn just which windows it has outdated. */
const BLOCKS_JUDGED = 2;

/** By the commit's id and the product's name. */
const surveysOf = new WeakMap<Catalog, LRUCache<string, Surveyed>>();

/** The windows that are not current, or not known to be. The level before is the caller's to ask about. */
export async function unsettledWindows(
  catalog: Catalog,
  snapshot: Snapshot,
  product: Product,
  finer: Product | undefined,
  window: Span,
): Promise<Unsettled[]> {
  const cache = new Map(finer && [[finer.name, Promise.resolve([])]]);
  let surveying: Promise<Survey> | undefined;
  const surveyed = () => (surveying ??= survey(catalog, snapshot, product, { cache }));
  const surveys = surveysOf.get(catalog) ?? new LRUCache({ max: 64 });
  surveysOf.set(catalog, surveys);
  const key = `${snapshot.id} ${product.name}`;
  const known = surveys.get(key) ?? { blocks: (await surveyed()).blocks, found: [] };
  surveys.set(key, known);

  const unsettled: Unsettled[][] = [];
  let judged = 0;
  for (const [at, block] of [...known.blocks.entries()].reverse()) {
    if (!block.some((span) => meets(span, window))) continue;
    if (!known.found[at] && judged++ < BLOCKS_JUDGED) {
      known.found[at] = (await (await surveyed()).judgeBlock(block))
        .filter(({ status }) => status !== "current")
        .map(({ start, end, codes }) => ({ start, end, codes }));
    }
    unsettled.push(known.found[at] ?? block);
  }
  return unsettled.flat();
}

/** The levels of an overview, each of which is a derived product. See spec/overview.md. */
import { type Product, productsOf } from "../catalog/features/products.js";
import type { Snapshot } from "../catalog/snapshot.js";
import { parseDuration } from "../model/time.js";

export interface Level {
  /** Its step, as people write it. */
  label: string;
  step: bigint;
  /** The length of its windows. Each is a whole number of those of the level before. */
  every: bigint;
}

/** A picture reads at most ten bins for each column, and a year of the coarsest is seven files. */
export const LEVELS: readonly Level[] = [
  ["1s", "10m"],
  ["10s", "1h"],
  ["1m", "6h"],
  ["10m", "2d"],
  ["1h", "10d"],
  ["6h", "60d"],
].map(([label, every]) => ({
  label: label!,
  step: parseDuration(label!)!,
  every: parseDuration(every!)!,
}));

export const FIRST_LEVEL = LEVELS[0]!;

/** The finest level whose bins each get a sample, if samples are so far apart. A clock may run a little slow. */
export const levelHolding = (spacingNs: number): Level =>
  LEVELS.find(({ step }) => Number(step) >= spacingNs * 0.99) ?? LEVELS.at(-1)!;

/** The `function` in the recipes, by which a reader knows the products of an overview. */
export const FUNCTIONS = {
  first: "spoolhouse.overview",
  coarser: "spoolhouse.overview.coarser",
  quality: "spoolhouse.overview.qc",
};

/** Of the functions. A new one makes every overview again, and readers pass over those of any other. */
export const OVERVIEW_VERSION = "1";

/** The first level has the overview's own name. */
export const nameOfLevel = (overview: string, level: Level): string =>
  level === FIRST_LEVEL ? overview : `${overview}.${level.label}`;

/** Each valid overview's levels, from the first, as far as they have been started. */
export function overviewsIn(snapshot: Snapshot): Product[][] {
  const valid = productsOf(snapshot).filter(
    ({ name, recipe }) => recipe.version === OVERVIEW_VERSION && !snapshot.invalidSets.has(name),
  );
  return valid
    .filter(({ recipe }) => recipe.function === FUNCTIONS.first)
    .map((first) => {
      const levels = [first];
      for (const level of LEVELS.slice(1)) {
        const product = valid.find(({ name }) => name === nameOfLevel(first.name, level));
        if (product?.recipe.function !== FUNCTIONS.coarser) break;
        levels.push(product);
      }
      return levels;
    });
}

/** Turns the options of `derive` into a recipe, and puts that in the log. */
import type { Catalog } from "../catalog/catalog.js";
import type { Change } from "../catalog/commit.js";
import { geometriesInForce } from "../catalog/features/geometries.js";
import { type Product, productNamed, type Recipe } from "../catalog/features/products.js";
import { checkName } from "../catalog/names.js";
import { archiveHolding } from "../catalog/product-files.js";
import type { Snapshot } from "../catalog/snapshot.js";
import { invalidInput } from "../errors.js";
import { NS_PER_MS, NS_PER_SECOND } from "../model/time.js";
import { describe } from "../model/values.js";
import { archiveRootOf } from "../read/paths.js";
import { resolveQuery } from "../read/pin-query.js";
import { checkPlaceSelectors, placeTargets } from "../read/places/stretches.js";
import type { Query } from "../read/query.js";
import { isPlaceField, namesIn, resolveName } from "../read/selectors/names.js";
import { spellSelector } from "../read/selectors/spell.js";
import { type Duration, nanoseconds, type SessionRules, toleranceOf } from "../sessions/rules.js";
import { openStore } from "../store/open.js";
import { isHttpUrl } from "../store/store.js";
import { quoted } from "../wording.js";
import { checkNote, checkValidSet } from "../write/sets.js";
import { canonicalJson, recipeDigest } from "./digests.js";
import { inputQuery, inputSets } from "./inputs.js";
import { checkRowwise } from "./rowwise.js";

export interface RecipeOptions extends SessionRules {
  /** The length of a window. Windows are its multiples since 1970, in UTC. */
  every: Duration;
  /** The function gets this much more on each side. A result along time is trimmed back. */
  pad?: Duration | undefined;
  /** How long after its end a window waits for the line to record past it; by default `every`. */
  wait?: Duration | undefined;
  /** Gives the function the whole window as one even array, with this value in the gaps. */
  fill?: number | undefined;
  /** A window that has less than this share of its samples is skipped. */
  minFraction?: number | undefined;
  /** A folder or `s3://` prefix for the results; by default `products` in the index. */
  out?: string | undefined;
  /** Plain JSON values, which the function is given. */
  parameters?: Record<string, unknown> | undefined;
  /** Of the function. A new one redoes every window. */
  version?: string | undefined;
  /** What to do if the function's source has changed and `version` has not. By default, refuse. */
  onCodeChange?: "redo" | "keep" | undefined;
}

/** The function, as far as the index knows it. */
export interface FunctionFacts {
  name: string;
  /** Of its source, if a change in that should be noticed. */
  codeHash?: string | undefined;
  /** It uses no coords from a geometry, so a new one does not make its results outdated. */
  ignoresGeometry?: boolean | undefined;
}

/** It is the name of a folder too. */
const PRODUCT_NAME = /^[\p{L}\p{N}_][\p{L}\p{N}_.-]{0,99}$/u;
const LONGEST_WINDOW_NS = 3660n * 86_400n * NS_PER_SECOND;

export function spelledSelectors({ selectors }: Query, snapshot: Snapshot): string[] {
  const names = namesIn(snapshot.parts);
  return selectors.map((selector) => {
    const isOnPlace = isPlaceField(selector, names);
    if (isOnPlace) checkPlaceSelectors([selector], geometriesInForce(snapshot));
    const targets = isOnPlace ? placeTargets(selector) : resolveName(names, selector.name);
    const text = spellSelector(selector, targets, 0n);
    if (text === spellSelector(selector, targets, 1n)) return text;
    throw invalidInput(
      `${selector.name} is selected relative to now, so every pass would redo the whole product. ` +
        "Give a fixed time, or none: only what is new is made anyway.",
    );
  });
}

function windowLength(what: string, given: Duration | undefined, least = 0n): bigint {
  const length = nanoseconds(what, given);
  if (length >= least && length <= LONGEST_WINDOW_NS) return length;
  throw invalidInput(
    `${what} must be from ${least ? "1ms" : 0} to ten years, not ${describe(given)}.`,
  );
}

function parametersJson(parameters: unknown = {}): string {
  let json: string | undefined;
  try {
    json = canonicalJson(parameters);
  } catch {}
  if (!json?.startsWith("{"))
    throw invalidInput("The parameters must be plain JSON values, by name.");
  checkNote("The parameters", json);
  return json;
}

function recipeOf(selectors: string[], facts: FunctionFacts, options: RecipeOptions): Recipe {
  const { every, pad, wait = every, fill, minFraction = 0, version, by, tolerance } = options;
  if (every === undefined)
    throw invalidInput("Give the length of a window as `every`, such as 1h.");
  if (!(typeof minFraction === "number" && minFraction >= 0 && minFraction <= 1)) {
    throw invalidInput(`The least fraction is from 0 to 1, not ${describe(minFraction)}.`);
  }
  if (fill !== undefined && typeof fill !== "number") {
    throw invalidInput(`The fill is a number, such as NaN or 0, not ${describe(fill)}.`);
  }
  if (version !== undefined) checkName("a version", version);
  toleranceOf(options);
  return {
    selectors,
    everyNs: windowLength("every", every, NS_PER_MS),
    padNs: windowLength("pad", pad),
    waitNs: nanoseconds("wait", wait),
    fill,
    minFraction,
    by,
    tolerance,
    maxGapNs: nanoseconds("The maximum gap", options.maxGap),
    ...(facts.ignoresGeometry && { ignoresGeometry: true }),
    function: facts.name,
    version,
    parameters: parametersJson(options.parameters),
    codeHash: facts.codeHash,
    edition: 0,
  };
}

/** A folder in the archive that holds the index is kept as a path from there, so the two can be moved. */
async function folderOf(query: Query, snapshot: Snapshot, out: string | undefined) {
  const index = query.catalogs[0]!.store.location;
  if (out !== undefined && isHttpUrl(out)) {
    throw invalidInput(
      "Results cannot be saved to a web server. Give a folder or s3://bucket/prefix.",
    );
  }
  const store = await openStore(out ?? `${index}/products`);
  store.close();
  const archive = archiveHolding(index);
  const filtered = (await resolveQuery({ ...query, selectors: [], snapshot })).perIndex[0]!;
  const isInside =
    archive === archiveRootOf(filtered) && `${store.location}/`.startsWith(`${archive}/`);
  return isInside ? store.location.slice(archive!.length + 1) : store.location;
}

function withEdition(known: Product, asked: Recipe, { onCodeChange }: RecipeOptions): Recipe {
  const recipe = { ...asked, edition: known.recipe.edition };
  const isOnlyCode =
    recipe.codeHash !== known.recipe.codeHash &&
    recipeDigest(recipe) === recipeDigest(known.recipe);
  if (!isOnlyCode || onCodeChange === "keep") return recipe;
  if (onCodeChange === "redo") return { ...recipe, edition: recipe.edition + 1 };
  throw invalidInput(
    `The source of the function that makes ${quoted(known.name)} has changed, but its version has not. ` +
      'To redo every window, give a new version, or on_code_change="redo". ' +
      'If the results would be the same, give on_code_change="keep". (In TypeScript: onCodeChange.)',
  );
}

export const productChange = (product: Product): Change => ({
  operation: "derive",
  featureChanges: { products: product },
});

/** Makes the product what the options ask for, with a commit if it is not so already. A dry run commits nothing. */
export async function adoptRecipe(
  query: Query,
  name: string,
  facts: FunctionFacts,
  options: RecipeOptions & { dryRun?: boolean | undefined },
): Promise<{ product: Product; snapshot: Snapshot }> {
  checkRowwise(query, "A product is derived");
  if (query.asOf !== undefined || query.includeInvalid) {
    throw invalidInput("A product is derived from the valid patches of the latest snapshot.");
  }
  if (typeof name !== "string" || !PRODUCT_NAME.test(name)) {
    throw invalidInput(
      `${describe(name)} cannot be a product's name: use up to 100 letters, digits, "_", "-" and ".".`,
    );
  }
  if (![undefined, "redo", "keep"].includes(options.onCodeChange)) {
    throw invalidInput(
      `On a change of code, "redo" or "keep", not ${describe(options.onCodeChange)}.`,
    );
  }
  const catalog: Catalog = query.catalogs[0]!;
  let product: Product | undefined;

  async function plan(snapshot: Snapshot): Promise<Change | undefined> {
    const asked = {
      ...recipeOf(spelledSelectors(query, snapshot), facts, options),
      units: query.units,
      masking: query.masking,
    };
    const folder = await folderOf(query, snapshot, options.out);
    const known = productNamed(snapshot, name);
    if (snapshot.invalidSets.has(name)) checkValidSet((await catalog.ledger(snapshot)).sets, name);
    if (known) {
      const recipe = withEdition(known, asked, options);
      const folders = [...known.folders.filter((other) => other !== folder), folder];
      const isSame = recipeDigest(recipe) === recipeDigest(known.recipe);
      product = { ...known, recipe, folders, checked: isSame ? known.checked : undefined };
      const isKnown = canonicalJson(product) === canonicalJson(known);
      return isKnown ? undefined : productChange(product);
    }
    if ((await catalog.ledger(snapshot)).sets.has(name)) {
      throw invalidInput(
        `The set ${quoted(name)} exists, and is not a product. Choose another name.`,
      );
    }
    const draft = { name, recipe: asked, folders: [folder], inputs: [] };
    const inputs = await inputSets(inputQuery(catalog, await catalog.withParts(snapshot), draft));
    product = { ...draft, inputs };
    const { function: analyser, version, parameters } = asked;
    const set = { name, inputs, sources: [] };
    return {
      ...productChange(product),
      createSets: [
        { ...set, analyser: { name: analyser, version, parameters: JSON.parse(parameters) } },
      ],
    };
  }

  if (!options.dryRun) return { snapshot: await catalog.commitToOutline(plan), product: product! };
  const snapshot = await catalog.outline();
  await plan(snapshot);
  return { snapshot, product: product! };
}

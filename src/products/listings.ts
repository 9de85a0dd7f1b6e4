/** The status of products and of their windows, for people. */
import { closest } from "fastest-levenshtein";
import type { AsOf } from "../catalog/as-of.js";
import type { Catalog } from "../catalog/catalog.js";
import { type Product, productNamed, productsOf } from "../catalog/features/products.js";
import type { Snapshot } from "../catalog/snapshot.js";
import { invalidInput } from "../errors.js";
import { byStart } from "../model/interval.js";
import type { Nanoseconds } from "../model/record.js";
import { compareText } from "../model/text-order.js";
import { quoted } from "../wording.js";
import { countStored, type ProductRows, readWindows } from "./stored-windows.js";
import { type OutdatedCache, outdatedWindows, survey } from "./survey.js";
import { judgeSettled, type Verdict, type WindowStatus } from "./verdicts.js";

export type StatusCounts = Record<WindowStatus, number>;

/** A product's recipe, and how many of its windows have each status. */
export interface ProductSummary extends StatusCounts {
  name: string;
  every: Nanoseconds;
  selectors: string[];
  function: string;
  version: string | null;
  parameters: unknown;
  /** A folder in the archive is given as a path from there, since a server withholds the archive's place. */
  out: string;
}

/** One window of one line. */
export interface ProductWindow {
  network: string | null;
  station: string | null;
  channel: string | null;
  tag: string | null;
  data_type: string | null;
  start: Nanoseconds;
  end: Nanoseconds;
  status: WindowStatus;
  reason: string | null;
}

export interface ProductOptions {
  /** A version, time or tag. */
  asOf?: AsOf | undefined;
}

/** The counts that the records alone give. Each verdict of a survey then mends them. */
export async function storedCounts(rows: ProductRows): Promise<StatusCounts> {
  const { all, failed } = await countStored(rows);
  return { current: all - failed, outdated: 0, missing: 0, failed, waiting: 0 };
}

export function uncount(
  counts: Pick<StatusCounts, "current" | "failed">,
  { stored }: Verdict,
): void {
  if (stored) counts[stored.outcome === "failed" ? "failed" : "current"]--;
}

/** Windows wait by the clock, which for an earlier snapshot is that of its commit. */
async function pin(catalog: Catalog, asOf: AsOf | undefined) {
  const snapshot = await catalog.outline(asOf);
  return {
    snapshot,
    nowNs: snapshot.version < catalog.lastSeen.version ? snapshot.timeNs : undefined,
  };
}

/** A product whose set is invalid is no longer kept up. */
const validProducts = (snapshot: Snapshot) =>
  productsOf(snapshot).filter(({ name }) => !snapshot.invalidSets.has(name));

export function findProduct(snapshot: Snapshot, name: string): Product {
  const product = productNamed(snapshot, name);
  if (product && !snapshot.invalidSets.has(name)) return product;
  if (product) throw invalidInput(`The product ${quoted(name)} has been invalidated.`);
  const names = productsOf(snapshot).map((other) => other.name);
  const hint =
    names.length > 0 ? `The nearest is ${quoted(closest(name, names))}.` : "`derive` makes one.";
  throw invalidInput(`There is no product ${quoted(name)}. ${hint}`);
}

/** In order of creation. */
export async function listProducts(
  catalog: Catalog,
  { asOf }: ProductOptions = {},
): Promise<ProductSummary[]> {
  const { snapshot, nowNs } = await pin(catalog, asOf);
  const { store } = catalog;
  const cache: OutdatedCache = new Map();
  const summaries: ProductSummary[] = [];
  for (const product of validProducts(snapshot)) {
    const { name, recipe, folders } = product;
    const counts = await storedCounts({ store, snapshot, name });
    const { blocks, judgeBlock } = await survey(catalog, snapshot, product, { cache, nowNs });
    for (const block of blocks) {
      for (const verdict of await judgeBlock(block)) {
        uncount(counts, verdict);
        counts[verdict.status]++;
      }
    }
    summaries.push({
      name,
      ...counts,
      every: recipe.everyNs,
      selectors: [...recipe.selectors],
      function: recipe.function,
      version: recipe.version ?? null,
      parameters: JSON.parse(recipe.parameters),
      out: folders.at(-1) || ".",
    });
  }
  return summaries;
}

type Judged = Pick<Verdict, "codes" | "start" | "end" | "status" | "reason">;

function shown({ codes, start, end, status, reason }: Judged): ProductWindow {
  const { network = null, station = null, channel = null, tag = null, data_type = null } = codes;
  return { network, station, channel, tag, data_type, start, end, status, reason };
}

/** By line, and then in time order. */
export async function listProductWindows(
  catalog: Catalog,
  name: string,
  { asOf }: ProductOptions = {},
): Promise<ProductWindow[]> {
  const { snapshot, nowNs } = await pin(catalog, asOf);
  const product = findProduct(snapshot, name);
  const windows = new Map<string, ProductWindow>();
  for (const stored of await readWindows({ store: catalog.store, snapshot, name }, true)) {
    windows.set(stored.id, shown({ ...stored, ...judgeSettled(stored, product.recipe) }));
  }
  const { blocks, judgeBlock } = await survey(catalog, snapshot, product, { nowNs });
  for (const block of blocks) {
    for (const verdict of await judgeBlock(block)) windows.set(verdict.id, shown(verdict));
  }
  const lineOf = ({ network, station, channel, tag, data_type }: ProductWindow) =>
    [network, station, channel, tag, data_type].join("\0");
  return [...windows.values()]
    .map((window) => ({ window, line: lineOf(window) }))
    .sort((a, b) => compareText(a.line, b.line) || byStart(a.window, b.window))
    .map(({ window }) => window);
}

/** For each product that has outdated windows, how many. Its set is then stale. */
export async function outdatedProducts(
  catalog: Catalog,
  snapshot: Snapshot,
): Promise<Map<string, number>> {
  const cache: OutdatedCache = new Map();
  const counts = new Map<string, number>();
  for (const product of validProducts(snapshot)) {
    const { length } = await outdatedWindows(catalog, snapshot, product, cache);
    if (length > 0) counts.set(product.name, length);
  }
  return counts;
}

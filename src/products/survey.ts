/** Looks at the windows of a product that may be due, from the index alone. */
import type { Catalog } from "../catalog/catalog.js";
import { type Product, productNamed } from "../catalog/features/products.js";
import type { Snapshot } from "../catalog/snapshot.js";
import type { Span } from "../model/interval.js";
import { inputQuery, offspringOf } from "./inputs.js";
import { windowPlanner } from "./planned-windows.js";
import { nearSpans, readWindows } from "./stored-windows.js";
import { blocksToPlan, failedSpans, spansChangedSinceCheck } from "./suspect-spans.js";
import { judge, type Verdict } from "./verdicts.js";
import { startOfWindow, windowStarts } from "./windows.js";

export interface Survey {
  /** Spans of whole windows. Every window outside them is as its record says. */
  blocks: Span[][];
  /** Where the index has changed since the product was last checked. */
  changed: Span[];
  judgeBlock(block: readonly Span[]): Promise<Verdict[]>;
}

type Outdated = Pick<Verdict, "id" | "start" | "end">[];

/** What has been found of the products of one snapshot, since several may share an input. */
export type OutdatedCache = Map<string, Promise<Outdated>>;

export function outdatedWindows(
  catalog: Catalog,
  snapshot: Snapshot,
  product: Product,
  cache: OutdatedCache,
): Promise<Outdated> {
  async function find(): Promise<Outdated> {
    const { blocks, judgeBlock } = await survey(catalog, snapshot, product, {
      cache,
      isRecordedOnly: true,
    });
    const outdated: Outdated = [];
    for (const block of blocks) {
      for (const { id, start, end, status } of await judgeBlock(block)) {
        if (status === "outdated") outdated.push({ id, start, end });
      }
    }
    return outdated;
  }
  if (!cache.has(product.name)) cache.set(product.name, find());
  return cache.get(product.name)!;
}

export interface SurveyOptions {
  retry?: boolean | undefined;
  /** The clock by which windows wait. */
  nowNs?: bigint | undefined;
  cache?: OutdatedCache | undefined;
  /** Blocks in which no window has a record are not planned. */
  isRecordedOnly?: boolean;
}

/** `snapshot` may be an outline. */
export async function survey(
  catalog: Catalog,
  snapshot: Snapshot,
  product: Product,
  {
    retry = false,
    cache = new Map(),
    isRecordedOnly,
    nowNs = catalog.runtime.now(),
  }: SurveyOptions = {},
): Promise<Survey> {
  const { name, recipe, checked } = product;
  const { everyNs, padNs } = recipe;
  const own = { store: catalog.store, snapshot, name };
  const changed = await spansChangedSinceCheck(catalog, snapshot, product);
  let suspect = changed.concat(
    checked?.pending ?? [],
    retry ? await failedSpans(own, everyNs) : [],
  );

  const outdatedInputs = new Map<string, Set<string>>();
  for (const set of product.inputs) {
    const upstream = productNamed(snapshot, set);
    if (!upstream || snapshot.invalidSets.has(set) || offspringOf(snapshot, name).has(set))
      continue;
    const outdated = await outdatedWindows(catalog, snapshot, upstream, cache);
    if (outdated.length > 0) outdatedInputs.set(set, new Set(outdated.map(({ id }) => id)));
    suspect = suspect.concat(
      outdated.map(({ start, end }) => ({ start: start - padNs, end: end + padNs })),
    );
  }

  const input = inputQuery(
    catalog,
    suspect.length > 0 ? await catalog.withParts(snapshot) : snapshot,
    product,
  );
  const plan = windowPlanner(input, recipe);
  async function judgeBlock(block: readonly Span[]): Promise<Verdict[]> {
    const starts = new Set(windowStarts(block, everyNs));
    const near = await readWindows(own, nearSpans(block));
    const stored = near.filter(({ start }) => starts.has(startOfWindow(start, everyNs)));
    if (isRecordedOnly && stored.length === 0) return [];
    return judge(await plan(block), stored, { recipe, nowNs, retry, outdatedInputs });
  }
  return { blocks: await blocksToPlan(input, own, suspect, everyNs), changed, judgeBlock };
}

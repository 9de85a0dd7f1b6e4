/** Keeps every level of an overview up to date, and its observations. */
import { productsOf } from "../catalog/features/products.js";
import type { Snapshot } from "../catalog/snapshot.js";
import { allOf, present, prune } from "../engine/predicate.js";
import { attrKey } from "../model/keys.js";
import { compareText } from "../model/text-order.js";
import {
  Derivation,
  type DerivationOptions,
  keepUp,
  type LoopOptions,
  type MakeWindow,
  pauseOf,
  repeatPasses,
} from "../products/derivation.js";
import { ResultSaver } from "../products/functions/derive.js";
import { spelledSelectors } from "../products/recipe.js";
import { countStored, rowsOfProduct } from "../products/stored-windows.js";
import { sourceAccess } from "../read/paths.js";
import type { Query } from "../read/query.js";
import { parseSelector } from "../read/selectors/parse.js";
import { Binner } from "./binner.js";
import { FIRST_LEVEL, FUNCTIONS, LEVELS, nameOfLevel, OVERVIEW_VERSION } from "./levels.js";
import { makeCoarserLevel, makeFirstLevel, makeObservations } from "./make-windows.js";

export interface OverviewOptions
  extends Pick<DerivationOptions, "out" | "shard" | "watch" | "retry">,
    Omit<LoopOptions, "concurrency"> {}

/** Counts of the first level's windows, which are ten minutes of one line each. */
export interface OverviewReport {
  /** That of the first level's product. The others start with it. */
  name: string;
  made: number;
  /** They needed nothing. */
  current: number;
  /** They have lost all their data. */
  removed: number;
  /** Of any level, now or before. */
  failed: number;
  /** For more data. */
  waiting: number;
}

/** While one window's last blocks are summed and its file is written, the next keeps the threads busy. */
const WINDOWS_AT_ONCE = 2;
const WAIT = "10m";

/** Other selectors make another overview, since a new recipe would throw away the first one's work. */
async function nameFor(query: Query, snapshot: Snapshot): Promise<string> {
  const asked = String(spelledSelectors(query, snapshot).toSorted(compareText));
  const known = productsOf(snapshot).find(
    ({ name, recipe }) =>
      recipe.function === FUNCTIONS.first &&
      !snapshot.invalidSets.has(name) &&
      String(recipe.selectors.toSorted(compareText)) === asked,
  );
  if (known) return known.name;
  const { sets } = await query.catalogs[0]!.ledger(snapshot);
  let name = "overview";
  for (let number = 2; sets.has(name); number++) name = `overview-${number}`;
  return name;
}

export async function keepOverview(
  given: Query,
  options: OverviewOptions = {},
): Promise<OverviewReport> {
  const { out, shard, retry, signal, onProgress, onWarning } = options;
  const pauseMs = pauseOf(options.watch);
  // Pictures apply these, so one overview serves them all.
  const query = { ...given, units: undefined, masking: undefined };
  const catalog = query.catalogs[0]!;
  const { store } = catalog;
  const name = await nameFor(query, await catalog.outline());
  const binner = new Binner(sourceAccess(store, { requesterPays: store.isRequesterPays }));
  const workshop = { binner, saver: new ResultSaver(), signal };
  const common = { out, retry, wait: WAIT, version: OVERVIEW_VERSION };
  const loop = { signal, onWarning, concurrency: WINDOWS_AT_ONCE };

  const openFirst = (more: Partial<DerivationOptions>) =>
    Derivation.open(
      query,
      name,
      { name: FUNCTIONS.first, ignoresGeometry: true },
      { ...common, every: FIRST_LEVEL.every, ...more },
    );
  const makeFirst: MakeWindow = (task) => makeFirstLevel(task, workshop);
  const first = await openFirst({ shard });
  const others = new Map<string, Derivation>();

  async function keepUpFrom(
    input: string,
    product: { name: string; function: string; every: bigint; unfinished?: boolean },
    make: MakeWindow,
  ) {
    const { name, function: own, ...recipe } = product;
    const from = { ...query, selectors: [parseSelector(`set=${input}`)], snapshot: undefined };
    if (!others.has(name))
      others.set(
        name,
        await Derivation.open(
          from,
          name,
          { name: own, ignoresGeometry: true },
          { ...common, ...recipe },
        ),
      );
    await keepUp(others.get(name)!, make, loop);
    return others.get(name)!;
  }
  const isStarted = (product: string) =>
    productsOf(catalog.lastSeen).some((one) => one.name === product);

  async function pass(): Promise<void> {
    await keepUp(first, makeFirst, { ...loop, onProgress });
    if (shard) {
      // The shard that finishes last makes the rest, so that it is not made from part of the data.
      const { made } = await keepUp(await openFirst({ dryRun: true, retry: false }), makeFirst, {});
      if (made > 0) return;
      await keepUp(await openFirst({ retry: false }), makeFirst, { signal });
    }
    const quality = { name: `${name}.qc`, function: FUNCTIONS.quality, every: LEVELS[4]!.every };
    const noting = allOf([rowsOfProduct(name), present(attrKey("findings", "str"))]);
    const hasFindings = prune(catalog.lastSeen.parts, noting).length > 0;
    if (!signal?.aborted && (hasFindings || isStarted(quality.name))) {
      await keepUpFrom(name, { ...quality, unfinished: true }, (task) =>
        makeObservations(task, workshop),
      );
    }
    let input = name;
    for (const [at, level] of LEVELS.slice(1).entries()) {
      const coarser = {
        name: nameOfLevel(name, level),
        function: FUNCTIONS.coarser,
        every: level.every,
      };
      // Until a level has more windows than fit in one of the next, pictures can do without that.
      const windows = await countStored({ store, snapshot: catalog.lastSeen, name: input });
      const isNeeded = isStarted(coarser.name) || windows.all > level.every / LEVELS[at]!.every;
      if (signal?.aborted || !isNeeded) return;
      await keepUpFrom(input, coarser, (task) => makeCoarserLevel(level, task, workshop));
      input = coarser.name;
    }
  }

  try {
    await repeatPasses(pass, pauseMs, options);
  } finally {
    await Promise.all([binner.close(), workshop.saver.close()]);
  }
  const { made, current, removed, waiting } = first.report;
  const failed = [first, ...others.values()].reduce((sum, { report }) => sum + report.failed, 0);
  return { name, made, current, removed, failed, waiting };
}

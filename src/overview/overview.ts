/** Keeps every level of an overview up to date, and its observations. */
import type { Catalog } from "../catalog/catalog.js";
import { productNamed, productsOf } from "../catalog/features/products.js";
import type { Snapshot } from "../catalog/snapshot.js";
import { allOf, present, prune } from "../engine/predicate.js";
import { attrKey } from "../model/keys.js";
import { compareText } from "../model/text-order.js";
import { basisOf } from "../products/basis.js";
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
import {
  makeCoarserLevel,
  makeFirstLevel,
  makeObservations,
  type Workshop,
} from "./make-windows.js";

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
/** An observation ends with its window, so a channel that is dead for a month has three or four. */
const QUALITY_EVERY = "10d";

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

/** One product of the overview. */
interface Stage {
  name: string;
  open(more?: Partial<DerivationOptions>): Promise<Derivation>;
  make: MakeWindow;
}

interface Stages {
  /** In the order of `LEVELS`. */
  levels: Stage[];
  quality: Stage;
}

function stagesOf(
  query: Query,
  name: string,
  options: OverviewOptions,
  workshop: Workshop,
): Stages {
  const common = { out: options.out, wait: WAIT, version: OVERVIEW_VERSION };
  const stage = (
    own: { name: string; function: string; input?: string },
    recipe: DerivationOptions,
    make: MakeWindow,
  ): Stage => {
    const selectors = own.input ? [parseSelector(`set=${own.input}`)] : query.selectors;
    const facts = { name: own.function, ignoresGeometry: true };
    const open: Stage["open"] = (more) =>
      Derivation.open({ ...query, selectors }, own.name, facts, { ...common, ...recipe, ...more });
    return { name: own.name, open, make };
  };
  const first = stage(
    { name, function: FUNCTIONS.first },
    { every: FIRST_LEVEL.every },
    async (task) => {
      // The first commit needs this, which is slow to load. Now that overlaps with the threads' work.
      const [made] = await Promise.all([
        makeFirstLevel(task, workshop),
        import("../encode/part.js"),
      ]);
      return made;
    },
  );
  const coarser = LEVELS.slice(1).map((level, at) =>
    stage(
      {
        name: nameOfLevel(name, level),
        function: FUNCTIONS.coarser,
        input: nameOfLevel(name, LEVELS[at]!),
      },
      { every: level.every },
      (task) => makeCoarserLevel(level, task, workshop),
    ),
  );
  const quality = stage(
    { name: `${name}.qc`, function: FUNCTIONS.quality, input: name },
    { every: QUALITY_EVERY, unfinished: true },
    (task) => makeObservations(task, workshop),
  );
  return { levels: [first, ...coarser], quality };
}

/** The stages after the first that are worth their commits. Each is asked for once the one before is done. */
async function* laterStages(catalog: Catalog, { levels, quality }: Stages): AsyncIterable<Stage> {
  const isStarted = ({ name }: Stage) => productNamed(catalog.lastSeen, name) !== undefined;
  const noting = allOf([rowsOfProduct(levels[0]!.name), present(attrKey("findings", "str"))]);
  if (isStarted(quality) || prune(catalog.lastSeen.parts, noting).length > 0) yield quality;
  for (let at = 1; at < levels.length; at++) {
    // Until a level has more windows than fit in one of the next, pictures can do without that.
    const finer = { store: catalog.store, snapshot: catalog.lastSeen, name: levels[at - 1]!.name };
    const fitting = LEVELS[at]!.every / LEVELS[at - 1]!.every;
    if (!isStarted(levels[at]!) && (await countStored(finer)).all <= fitting) return;
    yield levels[at]!;
  }
}

export async function keepOverview(
  given: Query,
  options: OverviewOptions = {},
): Promise<OverviewReport> {
  const { shard, retry, signal, onProgress, onWarning } = options;
  const pauseMs = pauseOf(options.watch);
  // Pictures apply these, so one overview serves them all.
  const query = { ...given, units: undefined, masking: undefined };
  const catalog = query.catalogs[0]!;
  const { store } = catalog;
  const name = await nameFor(query, await catalog.outline());
  const binner = new Binner(sourceAccess(store, { requesterPays: store.isRequesterPays }));
  const workshop = { binner, saver: new ResultSaver(), signal };
  const stages = stagesOf(query, name, options, workshop);
  const first = stages.levels[0]!;
  const opened = new Map([[first, await first.open({ retry, shard })]]);
  const loop = { signal, onWarning, concurrency: WINDOWS_AT_ONCE };
  /** A pass that is left out of the report. */
  const again = async (stage: Stage, more?: Partial<DerivationOptions>) =>
    keepUp(await stage.open(more), stage.make, { signal });

  async function pass(): Promise<void> {
    await keepUp(opened.get(first)!, first.make, { ...loop, onProgress });
    if (shard) {
      // The shard that finishes last makes the rest, so that it is not made from part of the data.
      if ((await again(first, { dryRun: true })).made > 0) return;
      await again(first);
    }
    const { version } = catalog.lastSeen;
    for await (const stage of laterStages(catalog, stages)) {
      if (signal?.aborted) return;
      if (!opened.has(stage)) opened.set(stage, await stage.open({ retry }));
      await keepUp(opened.get(stage)!, stage.make, loop);
    }
    if (catalog.lastSeen.version === version) return;
    // A later stage's commits may have compacted an earlier one. Noting that now spares every picture the comparison.
    for (const stage of opened.keys()) {
      const product = productNamed(catalog.lastSeen, stage.name)!;
      const isNoted =
        product.checked?.basis === (await basisOf(catalog, catalog.lastSeen, product));
      if (!isNoted && !signal?.aborted) await again(stage);
    }
  }

  try {
    await repeatPasses(pass, pauseMs, options);
  } finally {
    await Promise.all([binner.close(), workshop.saver.close()]);
  }
  const { made, current, removed, waiting } = opened.get(first)!.report;
  const failed = [...opened.values()].reduce((sum, { report }) => sum + report.failed, 0);
  return { name, made, current, removed, failed, waiting };
}

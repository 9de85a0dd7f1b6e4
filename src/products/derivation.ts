/** Keeps a product up to date. The caller runs the function, in this process or in another. */
import pMap from "p-map";
import type { Catalog } from "../catalog/catalog.js";
import type { Product } from "../catalog/features/products.js";
import type { Snapshot } from "../catalog/snapshot.js";
import { invalidInput, messageOf, SpoolhouseError } from "../errors.js";
import { poll } from "../model/polling.js";
import { NS_PER_MS } from "../model/time.js";
import type { Query } from "../read/query.js";
import { checkShard } from "../scan/shard.js";
import { type Duration, nanoseconds } from "../sessions/rules.js";
import { counted, quoted } from "../wording.js";
import { stillSame } from "./commit-windows.js";
import { checkFolder, dropLostWindows } from "./lost-results.js";
import { type DeriveReport, Pass, type PassOptions } from "./pass.js";
import { adoptRecipe, type FunctionFacts, type RecipeOptions } from "./recipe.js";
import type { WindowResult, WindowTask } from "./results.js";

export interface DerivationOptions extends RecipeOptions, PassOptions {
  /** Go on making what falls due, until `signal` aborts. A duration is the pause between passes, by default 2s. */
  watch?: boolean | Duration | undefined;
}

const DEFAULT_PAUSE = "2s";

/** In milliseconds. Undefined if there is to be only one pass. */
export const pauseOf = (watch: DerivationOptions["watch"]): number | undefined =>
  watch
    ? Number(nanoseconds("watch", watch === true ? DEFAULT_PAUSE : watch) / NS_PER_MS)
    : undefined;

const overlapWarning = (name: string, window: string): string =>
  `A gap or a change of settings gave ${quoted(name)} several results for one time, first for ${window}. ` +
  "An array of the product shows only one of them. Give `fill` to bridge gaps, or give each result a time or a tag.";

/** A product, from the adoption of its recipe through any number of passes. */
export class Derivation {
  readonly #catalog: Catalog;
  readonly #product: Product;
  readonly #options: PassOptions;
  /** For the first pass, which need not look at the log again. */
  #fresh: Snapshot | undefined;
  #pass: Pass | undefined;
  #totals: DeriveReport = { made: 0, current: 0, removed: 0, failed: 0, waiting: 0, skipped: 0 };
  #failuresTold = 0;
  /** The pause between passes; undefined if there is to be only one. */
  readonly pauseMs: number | undefined;

  private constructor(
    catalog: Catalog,
    { product, snapshot }: { product: Product; snapshot: Snapshot },
    options: PassOptions,
    pauseMs: number | undefined,
  ) {
    this.#catalog = catalog;
    this.#product = product;
    this.#fresh = snapshot;
    this.#options = options;
    this.pauseMs = pauseMs;
  }

  static async open(query: Query, name: string, facts: FunctionFacts, options: DerivationOptions) {
    const { shard, watch, dryRun, retry } = options;
    if (shard) checkShard(shard);
    if (watch && dryRun) throw invalidInput("A dry run cannot watch.");
    const pauseMs = pauseOf(watch);
    const catalog = query.catalogs[0]!;
    let { product, snapshot } = await adoptRecipe(query, name, facts, options);
    if (!retry) await checkFolder(catalog, snapshot, product);
    else if (!dryRun) snapshot = await dropLostWindows(catalog, snapshot, product);
    return new Derivation(catalog, { product, snapshot }, options, pauseMs);
  }

  /** The counts of `made`, `removed` and `skipped` are of all passes, and the others of the last. */
  get report(): DeriveReport {
    return this.#totals;
  }

  get expectedTasks(): number {
    return this.#pass?.expectedTasks ?? 0;
  }

  /** Up to so many windows to make. It starts a pass if none is under way. */
  async next(most: number): Promise<WindowTask[]> {
    this.#pass ??= await this.#startPass();
    return this.#pass.next(most);
  }

  async #startPass(): Promise<Pass> {
    const [catalog, fresh] = [this.#catalog, this.#fresh];
    this.#fresh = undefined;
    if (fresh)
      return Pass.start(catalog, { snapshot: fresh, product: this.#product }, this.#options);
    const snapshot = await catalog.outline();
    const { folders } = this.#product;
    const product = { ...(await stillSame(catalog, snapshot, this.#product)), folders };
    // A window that fails for good is not tried again every few seconds.
    return Pass.start(catalog, { snapshot, product }, { ...this.#options, retry: false });
  }

  async record(results: readonly WindowResult[]): Promise<void> {
    await this.#pass!.record(results);
  }

  /** Ends the pass, and commits the results so far. Gives a warning if windows have failed, or hide results. */
  async finish(): Promise<string | undefined> {
    const pass = this.#pass;
    this.#pass = undefined;
    if (!pass) return undefined;
    const report = await pass.finish();
    const sum = (count: "made" | "removed" | "skipped") => this.#totals[count] + report[count];
    this.#totals = {
      ...report,
      made: sum("made"),
      removed: sum("removed"),
      skipped: sum("skipped"),
    };
    const isNews = report.failed > 0 && report.failed !== this.#failuresTold;
    this.#failuresTold = report.failed;
    if (!isNews) return pass.firstOverlap && overlapWarning(this.#product.name, pass.firstOverlap);
    const first = pass.firstFailure
      ? ` The first was ${pass.firstFailure.replace(/\.?$/, ".")}`
      : "";
    return (
      `${counted(report.failed, "window")} of ${quoted(this.#product.name)} failed.${first} ` +
      "`products` lists the windows, and `retry` tries the failed ones again."
    );
  }
}

export interface LoopOptions {
  /** How many windows are worked on at once; by default 1. */
  concurrency?: number | undefined;
  /** Stops it after the windows under way. What has been made is committed. */
  signal?: AbortSignal | undefined;
  onProgress?: ((windowsDone: number, windows: number) => void) | undefined;
  onWarning?: ((message: string) => void) | undefined;
}

/** Writes a window's files, and says what it wrote. A throw is a failure of that window alone. */
export type MakeWindow = (task: WindowTask) => Promise<Omit<WindowResult, "id">>;

const TRANSIENT_CODES = ["unavailable", "source-changed"];

async function onePass(derivation: Derivation, make: MakeWindow, options: LoopOptions) {
  const { concurrency = 1, signal, onProgress, onWarning } = options;
  async function* tasks(): AsyncIterable<WindowTask> {
    while (!signal?.aborted) {
      const [task] = await derivation.next(1);
      if (!task) return;
      yield task;
    }
  }
  let done = 0;
  async function work(task: WindowTask): Promise<void> {
    const result = await make(task).catch((error) => ({
      error: messageOf(error),
      isTransient:
        signal?.aborted ||
        (error instanceof SpoolhouseError && TRANSIENT_CODES.includes(error.code)),
    }));
    await derivation.record([{ ...result, id: task.id }]);
    onProgress?.(++done, Math.max(done, derivation.expectedTasks));
  }
  try {
    await pMap(tasks(), work, { concurrency });
  } finally {
    const warning = await derivation.finish();
    if (warning) onWarning?.(warning);
  }
}

/** Runs one pass or, with a pause, one after another until the signal aborts. */
export function repeatPasses(
  pass: () => Promise<void>,
  pauseMs: number | undefined,
  { signal = new AbortController().signal, onWarning }: LoopOptions,
): Promise<void> {
  if (pauseMs === undefined) return pass();
  return poll(pass, {
    pauseMs,
    signal,
    mayPass: ({ code }) => ["unavailable", "conflict", "unknown-outcome"].includes(code),
    onError: (error) => onWarning?.(error.message),
  });
}

/** Makes every window that is due, in this process. */
export async function keepUp(
  derivation: Derivation,
  make: MakeWindow,
  options: LoopOptions,
): Promise<DeriveReport> {
  await repeatPasses(() => onePass(derivation, make, options), derivation.pauseMs, options);
  return derivation.report;
}

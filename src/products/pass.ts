/** One pass over a product: it hands out the windows that are due, and commits their results. */

import type { Catalog } from "../catalog/catalog.js";
import type { Product, WindowRecord } from "../catalog/features/products.js";
import { folderLocation, ownerMark } from "../catalog/product-files.js";
import { latestOf } from "../catalog/runtime.js";
import type { Snapshot } from "../catalog/snapshot.js";
import { compactIfCrowded } from "../compaction/compact/compact.js";
import { cancellable } from "../engine/duckdb.js";
import { SpoolhouseError } from "../errors.js";
import type { Span } from "../model/interval.js";
import { formatTime, NS_PER_SECOND, TIME_MAX } from "../model/time.js";
import { fnv1a, type Shard } from "../scan/shard.js";
import { basisOf } from "./basis.js";
import { commitWindows, stillSame, type WindowUpdate } from "./commit-windows.js";
import { recipeDigest } from "./digests.js";
import { storedCounts, uncount } from "./listings.js";
import { productChange } from "./recipe.js";
import {
  hasHiddenResults,
  inheritedAttrs,
  resultRows,
  scanResults,
  type WindowResult,
  type WindowTask,
} from "./results.js";
import { type Survey, survey } from "./survey.js";
import { rememberChecked } from "./suspect-spans.js";
import { digestOfPlanned, type Verdict } from "./verdicts.js";
import { coarsened, countWindows, stampOf } from "./windows.js";

export interface PassOptions {
  /** Make only this job's share of the windows. */
  shard?: Shard | undefined;
  /** Also try again the windows that have failed, and make again those whose files have gone. */
  retry?: boolean | undefined;
  /** Only count. No function is called, and nothing is written. */
  dryRun?: boolean | undefined;
  /** @internal No window waits for more data. One that gets more is made again. */
  unfinished?: boolean | undefined;
}

/** Counts of windows. */
export interface DeriveReport {
  /** The function ran, and its results are in the index. */
  made: number;
  /** They needed nothing. */
  current: number;
  /** They have lost all their data, or are no longer windows of the recipe. */
  removed: number;
  /** Now or before. */
  failed: number;
  /** For more data, or for an input product to be redone. */
  waiting: number;
  /** They were found to have less than `minFraction` of their samples. */
  skipped: number;
}

const COMMIT_PAUSE_NS = 5n * NS_PER_SECOND;
const COMMIT_WINDOWS = 1000;
const MESSAGE_LENGTH = 1000;
const MOST_PENDING_SPANS = 64;

/** A pass that changed nothing still says how far it has checked, once checking again would cost more. */
const RECHECKED_WINDOWS = 16;
const RECHECKED_VERSIONS = 20;
const RECHECKED_NS = 86_400n * NS_PER_SECOND;

const labelOf = ({ codes, start }: Verdict): string =>
  [codes.station, formatTime(start)].filter(Boolean).join(" at ");

export class Pass {
  readonly #catalog: Catalog;
  readonly #snapshot: Snapshot;
  readonly #product: Product;
  readonly #recipeDigest: string;
  readonly #options: PassOptions;
  readonly #survey: Survey;
  readonly #report: DeriveReport;
  #blocksJudged = 0;
  #queue: Verdict[] = [];
  readonly #running = new Map<string, { verdict: Verdict; task: WindowTask; createdNs: bigint }>();
  #results: WindowResult[] = [];
  /** The windows that are still due when the pass ends. */
  readonly #pending: Span[] = [];
  #committing: Promise<void> = Promise.resolve();
  #lastCommitNs: bigint;
  #ownCommits = 0;
  #tasksFound = 0;
  /** The first failure of this pass, for its closing message. */
  firstFailure: string | undefined;
  /** The first window in which one result hides another. */
  firstOverlap: string | undefined;

  private constructor(
    catalog: Catalog,
    { snapshot, product }: { snapshot: Snapshot; product: Product },
    options: PassOptions,
    found: Survey,
    { current, failed }: Pick<DeriveReport, "current" | "failed">,
  ) {
    this.#catalog = catalog;
    this.#snapshot = snapshot;
    this.#product = product;
    this.#recipeDigest = recipeDigest(product.recipe);
    this.#options = options;
    this.#survey = found;
    this.#report = { made: 0, current, removed: 0, failed, waiting: 0, skipped: 0 };
    this.#lastCommitNs = catalog.runtime.now();
  }

  static async start(
    catalog: Catalog,
    pinned: { snapshot: Snapshot; product: Product },
    options: PassOptions,
  ): Promise<Pass> {
    const { snapshot, product } = pinned;
    const [found, counts] = await Promise.all([
      survey(catalog, snapshot, product, {
        retry: options.retry,
        nowNs: options.unfinished ? TIME_MAX : undefined,
      }),
      storedCounts({ store: catalog.store, snapshot, name: product.name }),
    ]);
    return new Pass(catalog, pinned, options, found, counts);
  }

  /** How many tasks the pass will have. It is an estimate until the last block has been planned. */
  get expectedTasks(): number {
    const { blocks } = this.#survey;
    const windowsIn = (some: Span[][]) => countWindows(some.flat(), this.#product.recipe.everyNs);
    const judged = windowsIn(blocks.slice(0, this.#blocksJudged));
    return judged && Math.round((this.#tasksFound * windowsIn(blocks)) / judged);
  }

  /** Up to so many windows to make, in time order. None means that all have been handed out. */
  async next(most: number): Promise<WindowTask[]> {
    const { blocks, judgeBlock } = this.#survey;
    while (this.#queue.length === 0 && this.#blocksJudged < blocks.length) {
      const verdicts = await judgeBlock(blocks[this.#blocksJudged]!);
      this.#blocksJudged++;
      await this.#take(verdicts);
    }
    return this.#queue.splice(0, most).map((verdict) => this.#begin(verdict));
  }

  /** Results are committed many at a time, while the caller goes on. */
  async record(results: readonly WindowResult[]): Promise<void> {
    this.#results.push(...results);
    const hasWaited = this.#catalog.runtime.now() - this.#lastCommitNs >= COMMIT_PAUSE_NS;
    if (!hasWaited && this.#results.length < COMMIT_WINDOWS) return;
    // Waiting for the commit before this one bounds the backlog, and brings its failure to light.
    await this.#committing;
    this.#flush().catch(() => {});
  }

  /** Commits what is left. A window that was never handed out, or never came back, stays due. */
  async finish(): Promise<DeriveReport> {
    await this.#flush();
    const unfinished = [
      ...this.#queue,
      ...[...this.#running.values()].map(({ verdict }) => verdict),
    ];
    const unjudged = this.#survey.blocks.slice(this.#blocksJudged).flat();
    if (!this.#options.dryRun)
      await this.#commitChecked(this.#pending.concat(unfinished, unjudged));
    return this.#report;
  }

  #isOurs({ line, start, end }: Verdict): boolean {
    const { index = 0, count = 1 } = this.#options.shard ?? {};
    const turn = start / (end - start) + BigInt(fnv1a(line));
    return (Number(turn % BigInt(count)) + count) % count === index;
  }

  /** Windows that need no function are dealt with first, so that no old result shows beside a new one. */
  async #take(verdicts: readonly Verdict[]): Promise<void> {
    const report = this.#report;
    const updates: WindowUpdate[] = [];
    for (const verdict of verdicts) {
      const { action, start, end } = verdict;
      if (action === "none") continue;
      uncount(report, verdict);
      if (action === "held" || (action !== "remove" && !this.#isOurs(verdict))) {
        if (action === "held") report.waiting++;
        this.#pending.push({ start, end });
      } else if (action !== "make") {
        report[action === "skip" ? "skipped" : "removed"]++;
        updates.push(this.#update(verdict, action === "skip" ? "skipped" : undefined));
      } else if (this.#options.dryRun) report.made++;
      else this.#queue.push(verdict);
    }
    this.#tasksFound += this.#queue.length;
    if (!this.#options.dryRun) await this.#inTurn(() => this.#commit(updates));
  }

  #update(verdict: Verdict, outcome: WindowRecord["outcome"] | undefined, files = 0): WindowUpdate {
    const { id, start, end, line, codes, siblings, planned } = verdict;
    const window = { id, start, end, line, codes, siblings, rows: [] };
    if (!planned || !outcome) return { ...window, inputs: [] };
    const sets = planned.pieces.flatMap(({ members }) =>
      members.map(({ patch }) => patch.value("set")),
    );
    const digests = { recipe: this.#recipeDigest, inputs: digestOfPlanned(planned) };
    return {
      ...window,
      record: { line, ...digests, planned: this.#snapshot.version, outcome, files },
      inputs: [...new Set(sets)].filter((set) => typeof set === "string"),
    };
  }

  get #folder(): string {
    return folderLocation(this.#product.folders.at(-1)!, this.#catalog.store.location)!;
  }

  #begin(verdict: Verdict): WindowTask {
    const { id, start, end, codes, planned } = verdict;
    const { runtime, store, lastSeen } = this.#catalog;
    const { name, folders } = this.#product;
    // With a slow clock alone, a new file could be dated before vacuum's cut-off.
    const createdNs = latestOf(runtime.now(), lastSeen.timeNs + 1n);
    const mark = ownerMark(folders.at(-1)!, {
      id: lastSeen.format.indexId!,
      location: store.location,
    });
    const day = formatTime(start).slice(0, 10).replaceAll("-", "/");
    const label = [codes.network, codes.station, codes.channel].filter(Boolean).join(".");
    const prefix = label && `${label.replace(/^\.|[^\w.-]/g, "-").slice(0, 60)}_`;
    const unique = `${String(createdNs).padStart(19, "0")}-${mark}${runtime.randomBytes(6).toString("hex")}`;
    const { pieces } = planned!;
    const stem = `${this.#folder}/${name}/${day}/${prefix}${stampOf(start)}_${unique}`;
    const isPadded = this.#product.recipe.padNs > 0n;
    const task = { id, start, end, pieces, isPadded, attrs: inheritedAttrs(pieces[0]!), stem };
    this.#running.set(id, { verdict, task, createdNs });
    return task;
  }

  /** After one commit has failed, so does every later one. Cancelling a call does not stop them. */
  #inTurn(work: () => Promise<void>): Promise<void> {
    this.#committing = this.#committing.then(() => cancellable(new AbortController().signal, work));
    return this.#committing;
  }

  #flush(): Promise<void> {
    const results = this.#results;
    this.#results = [];
    this.#lastCommitNs = this.#catalog.runtime.now();
    return this.#inTurn(async () => this.#commit(await this.#updatesOf(results)));
  }

  async #updatesOf(results: readonly WindowResult[]): Promise<WindowUpdate[]> {
    const taskOf = ({ id }: WindowResult) => this.#running.get(id)!.task;
    const succeeded = results.filter(({ error }) => error === undefined);
    const scanned = await scanResults(succeeded.map((result) => [taskOf(result), result]));
    return results.flatMap((result) => {
      const { verdict, task, createdNs } = this.#running.get(result.id)!;
      this.#running.delete(result.id);
      if (result.error !== undefined)
        return this.#failed(verdict, result.error, result.isTransient);
      try {
        const rows = resultRows(this.#product, this.#folder, [task, result], scanned);
        const files = result.files?.length ?? 0;
        this.#report.made++;
        if (hasHiddenResults(task, rows)) this.firstOverlap ??= labelOf(verdict);
        return { ...this.#update(verdict, "made", files), rows, ...(files > 0 && { createdNs }) };
      } catch (error) {
        if (!(error instanceof SpoolhouseError)) throw error;
        return this.#failed(verdict, error.message, error.code === "unavailable");
      }
    });
  }

  #failed(verdict: Verdict, message: string, isTransient = false): WindowUpdate[] {
    const { start, end } = verdict;
    const error = message.slice(0, MESSAGE_LENGTH).toWellFormed() || "It gave no message";
    this.#report.failed++;
    this.firstFailure ??= `${labelOf(verdict)}: ${error}`;
    if (!isTransient) return [{ ...this.#update(verdict, "failed"), error }];
    this.#pending.push({ start, end });
    return [];
  }

  async #commit(updates: readonly WindowUpdate[]): Promise<void> {
    if (updates.length === 0) return;
    const catalog = this.#catalog;
    if (await commitWindows(catalog, this.#snapshot, this.#product, updates)) this.#ownCommits++;
    const { version } = catalog.lastSeen;
    const compacted = await compactIfCrowded(catalog).catch((error) => {
      // Another job is compacting the same parts.
      if (!(error instanceof SpoolhouseError && error.code === "conflict")) throw error;
    });
    if (compacted?.partsRemoved && compacted.version === version + 1) this.#ownCommits++;
  }

  async #isWorthNoting(): Promise<boolean> {
    const { checked, recipe } = this.#product;
    if (!checked || this.#ownCommits > 0) return true;
    const { changed, blocks } = this.#survey;
    const { version, timeNs } = this.#snapshot;
    const inVain = countWindows(blocks.flat(), recipe.everyNs) - this.#pending.length;
    return (
      inVain >= RECHECKED_WINDOWS ||
      changed.length >= RECHECKED_WINDOWS ||
      version - checked.version >= RECHECKED_VERSIONS ||
      timeNs - checked.timeNs >= RECHECKED_NS ||
      // Upkeep has rewritten its parts, which readers would otherwise have to compare each time.
      (changed.length === 0 &&
        checked.basis !== (await basisOf(this.#catalog, this.#snapshot, this.#product)))
    );
  }

  async #commitChecked(unsettled: readonly Span[]): Promise<void> {
    if (!(await this.#isWorthNoting())) return;
    const catalog = this.#catalog;
    const start = this.#snapshot;
    let isOwnVersion = false;
    const latest = await catalog.commitToOutline(async (snapshot) => {
      const product = await stillSame(catalog, snapshot, this.#product);
      // If nobody else has committed, what was found at the start holds at this very commit.
      isOwnVersion = snapshot.version === start.version + this.#ownCommits;
      const version = isOwnVersion ? snapshot.version + 1 : start.version;
      if (product.checked && product.checked.version > version) return undefined;
      const pending = coarsened(unsettled, MOST_PENDING_SPANS);
      const timeNs = isOwnVersion ? catalog.runtime.now() : start.timeNs;
      const basis = await basisOf(catalog, isOwnVersion ? snapshot : start, product);
      return productChange({ ...product, checked: { version, timeNs, pending, basis } });
    }, start);
    rememberChecked(catalog, this.#product.name, isOwnVersion ? latest : start);
  }
}

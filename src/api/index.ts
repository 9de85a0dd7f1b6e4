import type * as Arrow from "apache-arrow";
import type { AsOf } from "../catalog/as-of.js";
import type { Catalog } from "../catalog/catalog.js";
import type { Tag } from "../catalog/commit.js";
import type { Snapshot } from "../catalog/snapshot.js";
import type { UpgradeResult } from "../catalog/upgrade.js";
import type { CompactOptions, CompactResult } from "../compaction/compact/compact.js";
import type { VacuumResult } from "../compaction/vacuum/vacuum.js";
import type { Records } from "../encode/parts.js";
import { invalidInput, type SpoolhouseError } from "../errors.js";
import type { Nanoseconds, RecordInput } from "../model/record.js";
import type { ProductOptions, ProductSummary, ProductWindow } from "../products/listings.js";
import type { CommitInfo } from "../read/listings/commits.js";
import type { Correction } from "../read/listings/corrections.js";
import type { Failure } from "../read/listings/failures.js";
import type { Field } from "../read/listings/fields.js";
import type { IndexInfo } from "../read/listings/info.js";
import type { QuickTotals } from "../read/listings/quick-totals.js";
import type { SnapshotInfo } from "../read/listings/snapshot-info.js";
import { resolveQuery } from "../read/pin-query.js";
import type { Geometry } from "../read/places/listings.js";
import type { SnapshotParts } from "../read/query.js";
import type { Selectors } from "../read/selectors/typed.js";
import type { SetDetail, SetInfo } from "../read/sets/sets.js";
import { sessionFilters } from "../sessions/filters.js";
import type { Duration } from "../sessions/rules.js";
import type { InitOptions } from "../sql/init.js";
import type { AccessOptions } from "../store/store.js";
import type { AppendOptions } from "../write/append.js";
import type { BatchResult } from "../write/batch.js";
import type { RevertOptions, RevertResult } from "../write/correct.js";
import type { RevertGeometryResult } from "../write/geometry/commit.js";
import type { NewSet } from "../write/sets.js";
import { openCatalog } from "./open-catalog.js";
import type {
  InvalidateResult,
  NewSetResult,
  SetOptions,
  SnapshotOptions,
  VacuumOptions,
} from "./options.js";
import { Selection } from "./selection.js";
import { IndexTables } from "./tables/index-tables.js";

export interface CompactEveryOptions extends CompactOptions {
  signal: AbortSignal;
  onResult?: (result: CompactResult) => void;
  /** Called for a failure that may be temporary. The next pass goes ahead. */
  onError?: (error: SpoolhouseError) => void;
}

function warnIfVacuumed(set: SetInfo | undefined, { onWarning }: SetOptions = {}): void {
  if (set?.patches !== null) return;
  onWarning?.("Vacuum has removed that snapshot, so counts and staleness are unknown.");
}

/** Most indexes have no product, and need not load the planner to list their sets. */
const findOutdated = async (catalog: Catalog, snapshot: Snapshot) =>
  snapshot.featureState?.products
    ? (await import("../products/listings.js")).outdatedProducts(catalog, snapshot)
    : new Map<string, number>();

/** Not `instanceof`, since the caller's copy of Arrow need not be ours. */
const isArrowTable = (input: unknown): input is Arrow.Table =>
  Array.isArray((input as Arrow.Table | undefined)?.batches);

const isStream = (input: unknown): boolean =>
  typeof input === "object" &&
  input !== null &&
  (Symbol.iterator in input || Symbol.asyncIterator in input);

// Methods import what they need when called, since every command pays for what loads here.

/** An open index. Any number may be open on one location, in any number of processes. */
export class Index {
  readonly #catalog: Catalog;

  /** @internal */
  constructor(catalog: Catalog) {
    this.#catalog = catalog;
  }

  get location(): string {
    return this.#catalog.store.location;
  }

  /** Its answers as tables, which can be saved in any format or read as Arrow. */
  get tables(): IndexTables {
    return new IndexTables(this, this.#catalog);
  }

  /** Commits a batch, all or nothing. Writing a source again replaces all its patches. */
  async append(
    records: Records<RecordInput> | Arrow.Table,
    options: AppendOptions = {},
  ): Promise<BatchResult> {
    if (isArrowTable(records)) {
      const { appendTable } = await import("../write/append.js");
      return appendTable(this.#catalog, records, options);
    }
    if (!isStream(records)) {
      throw invalidInput("append takes a list of records, an iterable or an Arrow table.");
    }
    const { writeBatch } = await import("../write/batch.js");
    const { id, set, corrected, encodings, onProgress, onWarning } = options;
    return writeBatch(this.#catalog, {
      records,
      id,
      set,
      corrected,
      encodings,
      onProgress,
      onWarning,
    });
  }

  /** The same for a JSON Lines, JSON, CSV, Parquet or Arrow file. */
  async appendFile(path: string, options?: AppendOptions): Promise<BatchResult> {
    const { appendFile } = await import("../write/append.js");
    return appendFile(this.#catalog, path, options);
  }

  select(...selectors: Selectors[]): Selection {
    return new Selection({ catalogs: [this.#catalog], selectors: [], sessionFilters }).select(
      ...selectors,
    );
  }

  /** Runs SQL on the views. Ints, times and durations come back as `bigint`. */
  async sql(query: string, options?: SnapshotOptions): Promise<Record<string, unknown>[]> {
    const { sqlRows } = await import("../sql/query.js");
    return sqlRows(this.#catalog, query, options);
  }

  /** The script that makes the views in a stock DuckDB shell, or in Spark. */
  async initScript(options?: InitOptions): Promise<string> {
    const { initScript } = await import("../sql/init.js");
    return initScript(this.#catalog, options);
  }

  async #partsAsOf(asOf: AsOf | undefined, uncorrected?: boolean): Promise<SnapshotParts> {
    const query = { catalogs: [this.#catalog], selectors: [], sessionFilters, asOf, uncorrected };
    return (await resolveQuery(query)).perIndex[0]!;
  }

  /** Which snapshot is the latest, or which `asOf` names. It reads only the log. */
  async snapshot({ asOf }: { asOf?: AsOf | undefined } = {}): Promise<SnapshotInfo> {
    const { snapshotInfo } = await import("../read/listings/snapshot-info.js");
    return snapshotInfo(await this.#catalog.outline(asOf));
  }

  /** Those of `info`'s totals that are quick to find. */
  async totals({ asOf, includeInvalid, uncorrected }: SnapshotOptions = {}): Promise<QuickTotals> {
    const { quickTotals } = await import("../read/listings/quick-totals.js");
    const query = {
      catalogs: [this.#catalog],
      selectors: [],
      sessionFilters,
      asOf,
      includeInvalid,
      uncorrected,
    };
    return quickTotals(await resolveQuery(query));
  }

  async info({ asOf, includeInvalid, uncorrected }: SnapshotOptions = {}): Promise<IndexInfo> {
    const { indexInfo } = await import("../read/listings/info.js");
    return indexInfo(await this.#partsAsOf(asOf, uncorrected), includeInvalid);
  }

  /** The names that selectors can use. */
  async fields({ asOf, includeInvalid, uncorrected }: SnapshotOptions = {}): Promise<Field[]> {
    const { listFields } = await import("../read/listings/fields.js");
    const index = await this.#partsAsOf(asOf, uncorrected);
    const { snapshot } = index;
    const fields = await listFields(index, includeInvalid);
    if (uncorrected || !snapshot.featureState?.geometries) return fields;
    const { placeFields } = await import("../read/places/listings.js");
    const query = {
      catalogs: [this.#catalog],
      selectors: [],
      sessionFilters,
      snapshot,
      includeInvalid,
    };
    return [...fields, ...(await placeFields(await resolveQuery(query)))];
  }

  /** The sources that could not be scanned and, with `unknown`, the files of no known format. */
  async *failures(options: { asOf?: AsOf; unknown?: boolean } = {}): AsyncIterable<Failure> {
    const { listFailures } = await import("../read/listings/failures.js");
    yield* listFailures(await this.#partsAsOf(options.asOf), options.unknown);
  }

  /** The commits, newest first. */
  async *log(options?: { asOf?: AsOf; limit?: number }): AsyncIterable<CommitInfo> {
    const { listCommits } = await import("../read/listings/commits.js");
    yield* listCommits(this.#catalog, options);
  }

  /** Records a new set. Its inputs must exist and be valid. */
  async createSet(set: NewSet): Promise<NewSetResult> {
    const { createSet } = await import("../write/sets.js");
    return { version: (await createSet(this.#catalog, set)).created.version };
  }

  /** Marks a set and all that derives from it, in one commit. Lists those that were still valid. */
  async invalidateSet(
    name: string,
    options?: { reason?: string; dryRun?: boolean },
  ): Promise<InvalidateResult> {
    const { invalidateSet } = await import("../write/sets.js");
    return invalidateSet(this.#catalog, name, options);
  }

  /** Every set, valid or not, in order of creation. */
  async sets(options?: SetOptions): Promise<SetInfo[]> {
    const { listSets } = await import("../read/sets/sets.js");
    const sets = await listSets(this.#catalog, options, findOutdated);
    warnIfVacuumed(sets[0], options);
    return sets;
  }

  /** One set, with its lineage to `depth` steps each way; by default all of it. */
  async describeSet(name: string, options?: SetOptions & { depth?: number }): Promise<SetDetail> {
    const { describeSet } = await import("../read/sets/sets.js");
    const set = await describeSet(this.#catalog, name, options, findOutdated);
    warnIfVacuumed(set, options);
    return set;
  }

  /** Each derived product, with the number of its windows that have each status. */
  products(name?: undefined, options?: ProductOptions): Promise<ProductSummary[]>;
  /** One product's windows, by line and then in time order. */
  products(name: string, options?: ProductOptions): Promise<ProductWindow[]>;
  async products(name?: string, options?: ProductOptions) {
    const { listProducts, listProductWindows } = await import("../products/listings.js");
    return name === undefined
      ? listProducts(this.#catalog, options)
      : listProductWindows(this.#catalog, name, options);
  }

  /** All corrections, including reverted ones, in the order in which they apply. */
  async corrections({ asOf }: { asOf?: AsOf | undefined } = {}): Promise<Correction[]> {
    const { listCorrections } = await import("../read/listings/corrections.js");
    return listCorrections(await this.#catalog.snapshot(asOf));
  }

  /** Leaves every patch as it would have been without the correction, in one commit. */
  async revertCorrection(id: number, options?: RevertOptions): Promise<RevertResult> {
    const { revertCorrection } = await import("../write/correct.js");
    return revertCorrection(this.#catalog, id, options);
  }

  /** All geometries, including reverted ones. Where two apply, the later wins. */
  async geometries({ asOf }: { asOf?: AsOf | undefined } = {}): Promise<Geometry[]> {
    const { listGeometries } = await import("../read/places/listings.js");
    return listGeometries(await this.#catalog.outline(asOf));
  }

  /** Takes a geometry back. Its patches get the one that they had before, if any. */
  async revertGeometry(id: number, options?: { reason?: string }): Promise<RevertGeometryResult> {
    const { revertGeometry } = await import("../write/geometry/commit.js");
    return revertGeometry(this.#catalog, id, options);
  }

  /** Names a snapshot, by default the latest, and pins it against vacuum. */
  async createTag(name: string, { asOf }: { asOf?: AsOf } = {}): Promise<Tag> {
    const { createTag } = await import("../write/tags.js");
    return createTag(this.#catalog, name, asOf);
  }

  async deleteTag(name: string): Promise<void> {
    const { deleteTag } = await import("../write/tags.js");
    return deleteTag(this.#catalog, name);
  }

  /** In order of creation, each with the time of its snapshot. */
  async tags(): Promise<(Tag & { time: Nanoseconds })[]> {
    const { listTags } = await import("../write/tags.js");
    return (await listTags(this.#catalog)).map(({ timeNs, ...tag }) => ({ ...tag, time: timeNs }));
  }

  async compact(options?: CompactOptions): Promise<CompactResult> {
    const { compact } = await import("../compaction/compact/compact.js");
    return compact(this.#catalog, options);
  }

  /** Compacts now, and then after each pause, until the signal aborts. Damage ends it. */
  async compactEvery(pause: Duration, options: CompactEveryOptions): Promise<void> {
    const { compactEvery } = await import("../compaction/compact/every.js");
    const { nanoseconds } = await import("../sessions/rules.js");
    return compactEvery(this.#catalog, { ...options, everyNs: nanoseconds("The pause", pause) });
  }

  /** Deletes the files that no retained snapshot needs. */
  async vacuum({ keep, dryRun }: VacuumOptions = {}): Promise<VacuumResult> {
    const { vacuum } = await import("../compaction/vacuum/vacuum.js");
    const { nanoseconds } = await import("../sessions/rules.js");
    const keepNs = keep === undefined ? undefined : nanoseconds("keep", keep);
    return vacuum(this.#catalog, { keepNs, dryRun });
  }

  /** Moves the index to the newest format, which releases that do not know it will refuse. */
  async upgrade(): Promise<UpgradeResult> {
    return (await import("../catalog/upgrade.js")).upgrade(this.#catalog);
  }

  async close(): Promise<void> {
    this.#catalog.close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}

/** `location` is a folder, `s3://bucket/prefix` or an HTTP URL: an index, or an archive that holds one. */
export async function openIndex(
  location: string,
  { create = false, anonymous, requesterPays }: { create?: boolean } & AccessOptions = {},
): Promise<Index> {
  return new Index(await openCatalog(location, { create, anonymous, requesterPays }));
}

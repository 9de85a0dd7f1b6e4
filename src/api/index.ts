import type { AsOf } from "../catalog/as-of.js";
import { Catalog } from "../catalog/catalog.js";
import { type BatchResult, writeBatch } from "../catalog/writer.js";
import { type CompactOptions, type CompactResult, compact } from "../compaction/compact.js";
import { type VacuumOptions, type VacuumResult, vacuum } from "../compaction/vacuum.js";
import type { Records } from "../encode/parts.js";
import type { RecordInput } from "../encode/record.js";
import { type CommitSummary, listCommits } from "../read/commits.js";
import { type Failure, listFailures } from "../read/failures.js";
import { type Field, listFields } from "../read/fields.js";
import { type IndexInfo, indexInfo } from "../read/info.js";
import { resolveQuery, type SnapshotScan } from "../read/query.js";
import type { Selectors } from "../read/selectors/typed.js";
import type { AppendOptions } from "../tables/append.js";
import { Selection } from "./selection.js";

export interface SnapshotOptions {
  /** A version (a number), a time, or a tag. By default the latest. */
  asOf?: AsOf;
  includeInvalid?: boolean;
}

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

  /** Commits a batch, all or nothing. Writing a source again replaces all its patches. */
  append(records: Records<RecordInput>, options: AppendOptions = {}): Promise<BatchResult> {
    const { id, set, encodings, onProgress } = options;
    return writeBatch(this.#catalog, { records, id, set, encodings, onProgress });
  }

  select(...selectors: Selectors[]): Selection {
    return new Selection({ catalogs: [this.#catalog], selectors: [] }).select(...selectors);
  }

  async #scan(asOf: AsOf | undefined): Promise<SnapshotScan> {
    return (await resolveQuery({ catalogs: [this.#catalog], selectors: [], asOf })).scans[0]!;
  }

  async info({ asOf, includeInvalid }: SnapshotOptions = {}): Promise<IndexInfo> {
    return indexInfo(await this.#scan(asOf), includeInvalid);
  }

  /** The names that selectors can use. */
  async fields({ asOf, includeInvalid }: SnapshotOptions = {}): Promise<Field[]> {
    return listFields(await this.#scan(asOf), includeInvalid);
  }

  /** The sources that could not be scanned and, with `unknown`, the files of no known format. */
  async *failures(options: { asOf?: AsOf; unknown?: boolean } = {}): AsyncIterable<Failure> {
    yield* listFailures(await this.#scan(options.asOf), options.unknown);
  }

  /** The commits, newest first. */
  log(options?: { asOf?: AsOf; limit?: number }): AsyncIterable<CommitSummary> {
    return listCommits(this.#catalog, options);
  }

  compact(options?: CompactOptions): Promise<CompactResult> {
    return compact(this.#catalog, options);
  }

  vacuum(options?: VacuumOptions): Promise<VacuumResult> {
    return vacuum(this.#catalog, options);
  }

  async close(): Promise<void> {
    this.#catalog.close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}

/** `location` is a folder or `s3://bucket/prefix`: an index, or an archive that holds one. */
export async function openIndex(
  location: string,
  { create = false }: { create?: boolean } = {},
): Promise<Index> {
  return new Index(await Catalog.open(location, { create }));
}

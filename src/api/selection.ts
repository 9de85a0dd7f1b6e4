import type * as Arrow from "apache-arrow";
import type { AsOf } from "../catalog/as-of.js";
import type { PatchRecord } from "../encode/record.js";
import { invalidInput } from "../errors.js";
import type { Explanation } from "../read/explain.js";
import { chooseColumns, keysFor, patchTable } from "../read/patch-table.js";
import { selectPaths } from "../read/paths.js";
import { type Query, resolveQuery } from "../read/query.js";
import { countPatches, selectRecords } from "../read/select.js";
import { type Selectors, toSelectors } from "../read/selectors/typed.js";
import type { Stat } from "../read/stats/aggregate.js";
import { type StatsOptions, stats } from "../read/stats/stats.js";
import { type TimeWindow, type WindowMatch, windowRecords } from "../read/windows.js";

export interface ColumnOptions {
  /** Flat names such as `time_min`, or names as selectors spell them. By default all. */
  columns?: readonly string[];
}

async function gather<T>(groups: AsyncIterable<T[]>): Promise<T[]> {
  const all: T[][] = [];
  for await (const group of groups) all.push(group);
  return all.flat();
}

/**
 * A question about patches. Making one reads nothing, and each answer comes from the snapshot that
 * is the latest when it is asked for, unless `asOf` picks another.
 */
export class Selection implements AsyncIterable<PatchRecord> {
  readonly #query: Query;

  /** @internal */
  constructor(query: Query) {
    this.#query = query;
  }

  #with(changes: Partial<Query>): Selection {
    return new Selection({ ...this.#query, ...changes });
  }

  /** Narrows the selection. All selectors must hold. */
  select(...selectors: Selectors[]): Selection {
    return this.#with({ selectors: [...this.#query.selectors, ...toSelectors(selectors)] });
  }

  /** Reads the index as it was at a version (a number), a time, or a tag. */
  asOf(when: AsOf): Selection {
    return this.#with({ asOf: when });
  }

  /** Also reads the patches of invalid sets. */
  includeInvalid(): Selection {
    return this.#with({ includeInvalid: true });
  }

  /** Keeps the first patches, in time order, of those that all the selectors leave. */
  limit(patches: number): Selection {
    if (!Number.isSafeInteger(patches) || patches < 0) {
      throw invalidInput(`A limit is a whole number from 0, not ${patches}.`);
    }
    return this.#with({ limit: patches });
  }

  /** Asks the same of other indexes too, as if all were one. */
  also(...indexes: { select(): Selection }[]): Selection {
    const others = indexes.flatMap((index) => index.select().#query.catalogs);
    return this.#with({ catalogs: [...this.#query.catalogs, ...others] });
  }

  async count(): Promise<number> {
    return countPatches(await resolveQuery(this.#query));
  }

  /** Streams the patches in time order. */
  async *[Symbol.asyncIterator](): AsyncIterator<PatchRecord> {
    for await (const records of selectRecords(await resolveQuery(this.#query))) yield* records;
  }

  async toArray(): Promise<PatchRecord[]> {
    return gather(selectRecords(await resolveQuery(this.#query)));
  }

  /** One flat table, in time order, with exact nanoseconds. */
  async toArrow({ columns }: ColumnOptions = {}): Promise<Arrow.Table> {
    const { toArrowTable } = await import("../tables/arrow.js");
    return toArrowTable(patchTable(await resolveQuery(this.#query), columns));
  }

  /** Streams what `toArrow` gathers. */
  async *arrowBatches({ columns }: ColumnOptions = {}): AsyncIterable<Arrow.RecordBatch> {
    const { arrowBatches } = await import("../tables/arrow.js");
    yield* arrowBatches(patchTable(await resolveQuery(this.#query), columns));
  }

  /** Where the patches' sources are, each once. */
  async paths(): Promise<string[]> {
    return gather(selectPaths(await resolveQuery(this.#query)));
  }

  /** Streams each patch once for each of these windows that it overlaps. */
  async *inWindows(windows: readonly TimeWindow[]): AsyncIterable<WindowMatch> {
    for await (const found of windowRecords(await resolveQuery(this.#query), windows)) yield* found;
  }

  stats(options?: StatsOptions): Promise<Stat[]> {
    return stats(this.#query, options);
  }

  /** Runs the query, and says how much of the index it read. */
  async explain({ columns }: ColumnOptions = {}): Promise<Explanation> {
    const { explain } = await import("../read/explain.js");
    const resolved = await resolveQuery(this.#query);
    return explain(resolved, columns && keysFor(chooseColumns(resolved, columns)));
  }
}

import type * as Arrow from "apache-arrow";
import type { LabelledArray } from "../arrays/labelled-array.js";
import type { SampleOptions } from "../arrays/query-samples.js";
import type { AsOf } from "../catalog/as-of.js";
import { invalidInput } from "../errors.js";
import type { CableCollection, GeometryRow } from "../geometry/output.js";
import type { PlaceSource } from "../geometry/read/file.js";
import type { PatchRecord } from "../model/record.js";
import { describe } from "../model/values.js";
import type { OverviewOptions, OverviewReport } from "../overview/overview.js";
import type { Waterfall, WaterfallOptions } from "../overview/pictures/waterfall.js";
import type { Chunk, WindowChunk } from "../plans/chunk.js";
import type { ChunkOptions, WindowChunkOptions } from "../plans/options.js";
import type { ChangesOptions, PatchChange } from "../products/changes.js";
import type { DeriveFunction, DeriveOptions } from "../products/functions/derive.js";
import type { WindowSource } from "../products/made-from.js";
import type { DeriveReport } from "../products/pass.js";
import type { AvailabilityOptions, Holding } from "../read/availability/holdings.js";
import type { Explanation } from "../read/explain.js";
import type { ConditionNode } from "../read/listings/conditions.js";
import type { PageOptions, PatchPage } from "../read/page.js";
import { resolveMatches, resolveQuery } from "../read/pin-query.js";
import { joined, type Query } from "../read/query.js";
import { countPatches, selectRecords } from "../read/select.js";
import { type Selectors, toSelectors } from "../read/selectors/typed.js";
import type { Stat } from "../read/stats/aggregate.js";
import type { StatsOptions } from "../read/stats/stats.js";
import type { WindowMatch, WindowQuery } from "../read/windows.js";
import type { DasMetadataOptions } from "../render/das-metadata/document.js";
import type { Coverage } from "../sessions/coverage/bin-coverage.js";
import type { CoverageOptions } from "../sessions/coverage/coverage.js";
import type { TimelineOptions } from "../sessions/coverage/recorded-lines.js";
import type { Gap, GapOptions } from "../sessions/gaps.js";
import type { Session } from "../sessions/lines/stretches.js";
import type { Overlap } from "../sessions/overlaps.js";
import type { SessionOptions } from "../sessions/sessions.js";
import type { LineStatus, StatusOptions } from "../sessions/status.js";
import { parseFactors } from "../units/factors.js";
import { canonicalUnit } from "../units/spelling.js";
import type { AddToSetResult } from "../write/add-to-set.js";
import type { CorrectOptions, CorrectResult } from "../write/correct.js";
import type { GeometryOptions, GeometryResult } from "../write/geometry/commit.js";
import type { RemoveResult } from "../write/remove.js";
import type { ColumnOptions, DrawingOptions, WindowOptions } from "./options.js";
import { SelectionTables } from "./selection-tables.js";
import type { Timeline } from "./timeline.js";

async function gather<T>(groups: AsyncIterable<T[]>): Promise<T[]> {
  const all: T[][] = [];
  for await (const group of groups) all.push(group);
  return all.flat();
}

const isConditionGlob = (text: unknown): boolean =>
  typeof text === "string" && /^[^\s=~]+$/.test(text);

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

  /** @internal */
  static queryOf(selection: Selection): Query {
    return selection.#query;
  }

  #with(changes: Partial<Query>): Selection {
    return new Selection({ ...this.#query, ...changes });
  }

  /** Narrows the selection. All selectors must hold. */
  select(...selectors: Selectors[]): Selection {
    return this.#with({ selectors: [...this.#query.selectors, ...toSelectors(selectors)] });
  }

  /** Keeps the channels within `radius` of a point: metres, or a length such as `2 km`. */
  near(latitude: number, longitude: number, radius: number | string): Selection {
    return this.select({ "geometry.near": { equals: `${latitude}/${longitude}/${radius}` } });
  }

  /** Reads the index as it was at a version (a number), a time, or a tag. */
  asOf(when: AsOf): Selection {
    return this.#with({ asOf: when, snapshot: undefined });
  }

  /** Also reads the patches of invalid sets. */
  includeInvalid(): Selection {
    return this.#with({ includeInvalid: true });
  }

  /** Reads the files' own values, and the patches that corrections have withdrawn. */
  uncorrected(): Selection {
    return this.#with({ uncorrected: true });
  }

  /** Keeps the first patches, in time order, of those that all the selectors leave. */
  limit(patches: number): Selection {
    if (!Number.isSafeInteger(patches) || patches < 0) {
      throw invalidInput(`A limit is a whole number from 0, not ${patches}.`);
    }
    return this.#with({ limit: patches });
  }

  /**
   * Keeps, for each station, the finest level that covers the time window in this many samples. Where
   * that has no data, or is an outdated product, it keeps a finer one.
   */
  maxSamples(samples: number): Selection {
    return this.#with({
      maxSamples: samples,
      currentRows: async (...args) =>
        (await import("../products/current-rows.js")).currentRows(...args),
    });
  }

  /**
   * Scales the samples to these units, such as `nanostrain/s`, wherever they are read. Counts and phase
   * become strain by each patch's own factor. The records stay as they are.
   */
  inUnits(units: string): Selection {
    const spelt = typeof units === "string" && parseFactors(units) && canonicalUnit(units);
    if (spelt) return this.#with({ units: spelt });
    throw invalidInput(`Give units such as "nanostrain/s" or "strain", not ${describe(units)}.`);
  }

  /**
   * Samples are NaN, wherever they are read, where observations of these conditions lie. Each is a name
   * or a glob, such as `qc.**`. The records stay as they are.
   */
  masking(...conditions: string[]): Selection {
    if (conditions.length === 0 || !conditions.every(isConditionGlob)) {
      throw invalidInput(
        `Give the conditions to mask, such as "qc.dead" or "qc.**", not ${describe(conditions.find((one) => !isConditionGlob(one)))}.`,
      );
    }
    const all = new Set([...(this.#query.masking ?? []), ...conditions]);
    return this.#with({ masking: [...all].sort() });
  }

  /** Asks the same of other indexes too, as if all were one. A selection adds only its own patches. */
  also(...indexes: { select(): Selection }[]): Selection {
    return new Selection(indexes.map((index) => index.select().#query).reduce(joined, this.#query));
  }

  /** Its answers as tables, which can be saved in any format or read as Arrow. */
  get tables(): SelectionTables {
    return new SelectionTables(this, this.#query);
  }

  async count(options: WindowOptions = {}): Promise<number> {
    const resolved = await resolveMatches(this.#query);
    if (!options.windows) return countPatches(resolved);
    const { countWindowMatches } = await import("../read/windows.js");
    return countWindowMatches(resolved, options);
  }

  /** Streams the patches in time order. */
  async *[Symbol.asyncIterator](): AsyncIterator<PatchRecord> {
    for await (const records of selectRecords(await resolveMatches(this.#query))) yield* records;
  }

  async toArray(): Promise<PatchRecord[]> {
    return gather(selectRecords(await resolveMatches(this.#query)));
  }

  /** One flat table, in time order, with exact nanoseconds. */
  toArrow(options?: ColumnOptions): Promise<Arrow.Table> {
    return this.tables.patches(options).toArrow();
  }

  /** Streams what `toArrow` gathers. */
  arrowBatches(options?: ColumnOptions): AsyncIterable<Arrow.RecordBatch> {
    return this.tables.patches(options).arrowBatches();
  }

  /** Some of the patches, in time order. Use `asOf` to keep all the pages on one snapshot. */
  async page(options: PageOptions): Promise<PatchPage> {
    const { patchPage } = await import("../read/page.js");
    return patchPage(await resolveMatches(this.#query), options);
  }

  /** Where the patches' sources are, each once. */
  paths(options?: WindowOptions): Promise<string[]> {
    return gather(this.pathBatches(options));
  }

  /** Streams what `paths` gathers. */
  async *pathBatches(options: WindowOptions = {}): AsyncIterable<string[]> {
    const resolved = await resolveMatches(this.#query);
    if (options.windows) yield* (await import("../read/windows.js")).windowPaths(resolved, options);
    else yield* (await import("../read/paths.js")).selectPaths(resolved);
  }

  /** Streams each patch once for each of these windows that it overlaps. */
  async *inWindows(
    windows: WindowQuery["windows"],
    options?: Omit<WindowQuery, "windows">,
  ): AsyncIterable<WindowMatch> {
    const { windowRecords } = await import("../read/windows.js");
    for await (const found of windowRecords(await resolveMatches(this.#query), {
      ...options,
      windows,
    }))
      yield* found;
  }

  /** Streams the matching patches that were added, removed or changed since an earlier snapshot. */
  async *changes(options: ChangesOptions): AsyncIterable<PatchChange> {
    yield* (await import("../products/changes.js")).listChanges(this.#query, options);
  }

  /** Keeps a product up to date: runs the function on each window that is due, and on no other. */
  async derive<Parameters extends object = Record<string, unknown>>(
    name: string,
    make: DeriveFunction<Parameters>,
    options: DeriveOptions<Parameters>,
  ): Promise<DeriveReport> {
    const { derive } = await import("../products/functions/derive.js");
    return derive(this.#query, name, make, options);
  }

  /** Streams the sources that the matching patches of a derived product were made from. */
  async *madeFrom(): AsyncIterable<WindowSource> {
    yield* (await import("../products/made-from.js")).madeFrom(this.#query);
  }

  async stats(options?: StatsOptions): Promise<Stat[]> {
    const { stats } = await import("../read/stats/stats.js");
    return stats(await resolveMatches(this.#query), options);
  }

  /** Each stream's spans of unbroken recording. */
  async sessions(options?: SessionOptions): Promise<Session[]> {
    const { listSessions } = await import("../sessions/sessions.js");
    return listSessions(this.#query, options);
  }

  async gaps(options?: GapOptions): Promise<Gap[]> {
    const { listGaps } = await import("../sessions/gaps.js");
    return listGaps(this.#query, options);
  }

  /** Where two patches of one stream hold the same times. */
  async overlaps(options?: GapOptions): Promise<Overlap[]> {
    const { listOverlaps } = await import("../sessions/overlaps.js");
    return listOverlaps(this.#query, options);
  }

  /** The fraction of the time that each line was recording. */
  async coverage(options?: CoverageOptions): Promise<Coverage[]> {
    const { listCoverage } = await import("../sessions/coverage/coverage.js");
    return listCoverage(this.#query, options);
  }

  /** Each line's last sample, and its age. */
  async status(options?: StatusOptions): Promise<LineStatus[]> {
    const { listStatus } = await import("../sessions/status.js");
    return listStatus(this.#query, options);
  }

  /** Draws each line's coverage, as an SVG picture or as text for a terminal. */
  async drawCoverage({ format, width = 80, ...options }: DrawingOptions): Promise<string> {
    const { coverageByLine } = await import("../sessions/coverage/coverage.js");
    const inBins = (bins: number) =>
      coverageByLine(
        this.#query,
        options.per ? options : { ...options, bins: options.bins ?? bins },
      );
    if (format === "svg") {
      const { PLOT_WIDTH, timelineSvg } = await import("../render/timeline-svg.js");
      return timelineSvg(await inBins(PLOT_WIDTH));
    }
    const { MARGIN, timelineText } = await import("../render/timeline-text.js");
    return timelineText(await inBins(Math.max(1, width - MARGIN))).join("");
  }

  /** Reads every line's sessions once, for drawing at any zoom and as a calendar. */
  async timeline(options?: TimelineOptions): Promise<Timeline> {
    const { readTimeline } = await import("./timeline.js");
    return readTimeline(this.#query, options);
  }

  /** Unbroken spans of samples by FDSN's codes and sample rate, as fdsnws-availability lists them. */
  async availability(options?: AvailabilityOptions): Promise<Holding[]> {
    const { readHoldings } = await import("../read/availability/holdings.js");
    return readHoldings(await resolveQuery(this.#query), options);
  }

  /** Plans the samples of each window, for each line. A window with no data has its piece too. */
  chunk(options: WindowChunkOptions): AsyncIterable<WindowChunk>;
  /** Plans pieces for processing: which samples of which sources make each. */
  chunk(options?: ChunkOptions): AsyncIterable<Chunk>;
  async *chunk(options: ChunkOptions | WindowChunkOptions = {}): AsyncIterable<Chunk> {
    const { listChunks } = await import("../plans/chunk.js");
    yield* (await listChunks(this.#query, options)).chunks;
  }

  /** Streams the samples, trimmed to the ranges on coords: each patch, or each piece that `chunk` would plan. */
  async *samples(options: SampleOptions = {}): AsyncIterable<LabelledArray> {
    const { querySamples } = await import("../arrays/query-samples.js");
    yield* querySamples(this.#query, options);
  }

  /** Makes and keeps up the levels from which pictures are drawn, and the `qc` observations. See docs/pictures.md. */
  async overview(options?: OverviewOptions): Promise<OverviewReport> {
    return (await import("../overview/overview.js")).keepOverview(this.#query, options);
  }

  /** One line's window as an even grid: from the overview, or at the closest zoom the samples themselves. */
  async waterfall(options?: WaterfallOptions): Promise<Waterfall> {
    const { drawWaterfall } = await import("../overview/pictures/waterfall.js");
    return drawWaterfall(this.#query, options);
  }

  /** The tree of the matching observations' conditions: each node, then its children. */
  async conditions(): Promise<ConditionNode[]> {
    const { listConditions, observationsOf } = await import("../read/listings/conditions.js");
    return listConditions(await resolveQuery(observationsOf(this.#query)));
  }

  /** Retracts each whole source that has a matching patch. No data file is touched. */
  async remove(options?: { dryRun?: boolean }): Promise<RemoveResult> {
    const { removeSources } = await import("../write/remove.js");
    return removeSources(this.#query, options);
  }

  /** Records a correction of the matching patches: those indexed now, and any that come later. */
  async correct(options: CorrectOptions): Promise<CorrectResult> {
    const { correct } = await import("../write/correct.js");
    return correct(this.#query, options);
  }

  /** Records where the matching patches' channels are: for those indexed now, and any that come later. */
  async setGeometry(file: PlaceSource, options?: GeometryOptions): Promise<GeometryResult> {
    const { setGeometry } = await import("../write/geometry/commit.js");
    return setGeometry(this.#query, file, options);
  }

  /** The rows of the geometries that the matching patches have. */
  async geometry(): Promise<GeometryRow[]> {
    const { cablesOf } = await import("../read/places/listings.js");
    const { geometryRows } = await import("../geometry/output.js");
    return [...geometryRows(await cablesOf(this.#query))];
  }

  /** The same as GeoJSON, with a line for each cable. */
  async geometryGeoJson(): Promise<CableCollection> {
    const { cablesOf } = await import("../read/places/listings.js");
    const { geometryGeoJson } = await import("../geometry/output.js");
    return geometryGeoJson(await cablesOf(this.#query));
  }

  /** FDSN's DAS metadata, version 2.0, with an acquisition for each run of settings. */
  async geometryFdsn(options?: DasMetadataOptions): Promise<Record<string, unknown>> {
    const { dasMetadata } = await import("../render/das-metadata/document.js");
    return dasMetadata(this.#query, options);
  }

  /** Puts each whole source that has a matching patch in a set, which must exist and be valid. */
  async addToSet(name: string, options?: { dryRun?: boolean }): Promise<AddToSetResult> {
    const { addToSet } = await import("../write/add-to-set.js");
    return addToSet(this.#query, name, options);
  }

  /** Runs the query, and says how much of the index it read. */
  async explain(options: ColumnOptions & WindowOptions = {}): Promise<Explanation> {
    const { explain } = await import("../read/explain.js");
    const { narrowToWindows } = await import("../read/windows.js");
    const resolved = await resolveQuery(this.#query);
    return explain(
      options.windows ? narrowToWindows(resolved, options) : resolved,
      options.columns,
    );
  }
}

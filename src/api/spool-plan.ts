/** What the Python package asks of an index in order to read samples. It ships with that package, and may change. */

import { randomUUID } from "node:crypto";
import type * as Arrow from "apache-arrow";
import { LRUCache } from "lru-cache";
import { commitKey } from "../catalog/layout.js";
import { currentSignal } from "../engine/duckdb.js";
import { invalidInput } from "../errors.js";
import type { CoordKind, Nanoseconds } from "../model/record.js";
import { ACQUISITION_ATTR } from "../model/stream-attrs.js";
import { taggedJson } from "../model/tagged-json.js";
import { namedWindows } from "../model/time-window.js";
import type { WindowShape } from "../plans/cutter/by-window.js";
import { checkWindows } from "../plans/cutter/windows.js";
import { tableInUnits } from "../plans/in-units.js";
import { memberTable, sessionTable } from "../plans/member-table.js";
import type { WindowChunkOptions } from "../plans/options.js";
import { inGroups, type Piece } from "../plans/piece.js";
import {
  type Lines,
  planChunks,
  planLines,
  planPatches,
  planSessions,
  trimmerOf,
} from "../plans/plan.js";
import type { CoordValues } from "../plans/samples.js";
import { contentsTable, withEndsOf } from "../plans/spool/contents.js";
import { KeptPlans } from "../plans/spool/kept.js";
import { fromListed, type ListedPiece } from "../plans/spool/listed.js";
import { ALL, type Positions } from "../plans/spool/positions.js";
import { afterSteps, type Step, splitSteps, spoolPieces } from "../plans/spool/steps.js";
import type { ReadCoord } from "../plans/trims.js";
import type { Derivation, DerivationOptions } from "../products/derivation.js";
import type { DeriveReport } from "../products/pass.js";
import type { FunctionFacts } from "../products/recipe.js";
import type { WindowResult } from "../products/results.js";
import { archiveRootOf, sourceAccess } from "../read/paths.js";
import { isSessionField, pinQuery, resolveMatches, resolveQuery } from "../read/pin-query.js";
import type { Query } from "../read/query.js";
import { countPatches } from "../read/select.js";
import { isPlaceField } from "../read/selectors/names.js";
import { mentionsNow } from "../read/selectors/times.js";
import { toSelectors } from "../read/selectors/typed.js";
import type { SampleReader } from "../samples/reader.js";
import type { SessionRules } from "../sessions/rules.js";
import { storedRoles } from "../sessions/streams/grouping-columns.js";
import type { AccessOptions } from "../store/store.js";
import type { Table } from "../tables/table.js";
import { ResultTable } from "./result-table.js";
import { Selection } from "./selection.js";

export type { ListedPiece };

export interface SpoolOptions {
  /** With none, each patch is a piece. */
  steps?: Step[];
  /** Names this selection, at one snapshot, with these steps. Its pieces can then be kept. */
  token?: string;
  /** For the files whose uneven coords have to be read. */
  access?: AccessOptions;
  onWarning?(message: string): void;
}

/** All from the log, with no query. */
export interface IndexFacts {
  version: number;
  location: string;
  commit: { path: string; time: Nanoseconds };
  archive: string | undefined;
  /** How its files may be requested. */
  access: AccessOptions;
  attrs: string[];
  /** Those of the attrs that come from paths and tell streams apart. */
  pathAttrs: string[];
  coords: Record<string, CoordKind[]>;
}

const batchesOf = (table: Table) => new ResultTable(async () => table).arrowBatches();

const keptPlans = new KeptPlans();

const LINES_KEPT = 8;
const keptLines = new WeakMap<object, LRUCache<string, Lines>>();

/** The path of a file, or a short table as an Arrow stream in base64, which spares the file. */
export type Catalogue = string | { arrow: string };

async function readCatalogue(events: Catalogue) {
  const { readWindows } = await import("../tables/read/windows.js");
  if (typeof events === "string") return readWindows(events, {}, true);
  const { arrow } = await import("../encode/arrow.js");
  return readWindows(arrow.tableFromIPC(Buffer.from(events.arrow, "base64")), {}, true);
}

/** Gives the reader that the process keeps for these options. */
export type ReaderFor = (access: AccessOptions) => Promise<SampleReader>;

const coordReader =
  (readerFor: ReaderFor, access: AccessOptions): ReadCoord =>
  async ({ record, path }, name) =>
    (await (
      await readerFor(access)
    ).readCoord({ record, path }, name, currentSignal())) as CoordValues;

export class SpoolPlan {
  readonly #query: Query;
  readonly #steps: Step[];
  readonly #options: SpoolOptions;
  readonly #token: string;
  readonly #access: AccessOptions;
  readonly #readCoord: ReadCoord;

  constructor(selection: Selection, options: SpoolOptions, readerFor: ReaderFor) {
    this.#query = Selection.queryOf(selection);
    if (this.#query.catalogs.length > 1) {
      throw invalidInput("Samples come from one index at a time. Leave out `also`.");
    }
    this.#steps = options.steps ?? [];
    this.#options = options;
    this.#token = options.token ?? randomUUID();
    this.#access = sourceAccess(this.#query.catalogs[0]!.store, options.access);
    this.#readCoord = coordReader(readerFor, this.#access);
  }

  async #pinned() {
    const query = { ...this.#query, maxSamples: undefined, currentRows: undefined };
    const { names, filter } = await pinQuery(query, !query.uncorrected);
    const [index] = await filter([]);
    const roles = storedRoles(index!.snapshot.parts);
    const fromPaths = roles.filter(
      ({ scope, name }) => scope === "path" && name !== ACQUISITION_ATTR,
    );
    return { index: index!, names, filter, roles, pathAttrs: fromPaths.map(({ name }) => name) };
  }

  /** Throws if any selector is unsound. */
  async facts(): Promise<IndexFacts> {
    const { index, names, filter, roles, pathAttrs } = await this.#pinned();
    const later = this.#steps.flatMap((step) => ("select" in step ? [step.select] : []));
    const selectors = [...this.#query.selectors, ...toSelectors(later)];
    await filter(selectors.filter((one) => !isSessionField(one, names)));
    const coords = new Map<string, CoordKind[]>();
    for (const role of roles) {
      if (role.scope !== "coord" || role.field !== "min") continue;
      coords.set(role.name, [...(coords.get(role.name) ?? []), role.kind]);
    }
    const attrs = roles.filter(({ scope }) => scope === "attr" || scope === "path");
    const { store, snapshot } = index;
    return {
      version: snapshot.version,
      location: store.location,
      commit: { path: `${store.location}/${commitKey(snapshot.version)}`, time: snapshot.timeNs },
      archive: archiveRootOf(index),
      access: this.#access,
      attrs: [...new Set(attrs.map(({ name }) => name))],
      pathAttrs,
      coords: Object.fromEntries(coords),
    };
  }

  readonly #plan = (): AsyncIterable<Piece[]> => {
    const { onWarning = () => {} } = this.#options;
    const reading = { readCoord: this.#readCoord };
    const contextOf = async () => ({ ...(await this.#pinned()), ...reading, onWarning });
    return spoolPieces(this.#query, this.#steps, reading, contextOf);
  };

  async count(): Promise<number> {
    const { query, chunk, rest } = splitSteps(this.#query, this.#steps);
    if (!chunk && rest.every((step) => "samples" in step))
      return countPatches(await resolveMatches(query));
    return keptPlans.count(this.#token, this.#plan);
  }

  /** The table of members, of the pieces at these positions. */
  async *pieces(positions: Positions = ALL): AsyncIterable<Arrow.RecordBatch> {
    yield* batchesOf(memberTable(keptPlans.at(this.#token, this.#plan, positions)));
  }

  /**
   * The facts of the snapshot that is read, and then the table of members for the windows of a
   * catalogue. With no line, each window has an empty piece.
   */
  async *cuts(events: Catalogue, options: Omit<WindowChunkOptions, "windows"> & WindowShape) {
    const { before, after, within, fill, samples, ...rules } = options;
    const facts = await this.facts();
    const windows = namedWindows(await readCatalogue(events), { before, after, within });
    checkWindows(windows, { samples });
    const lines = await this.#lines(facts, rules);
    yield facts;
    const empty = () => windows.map(({ id, ...rest }) => ({ window: id, ...rest, members: [] }));
    const shape = { unbroken: true, fill, samples, within };
    yield* batchesOf(
      memberTable(lines.streams.length > 0 ? lines.cut(windows, shape) : inGroups(empty())),
    );
  }

  /** They are kept, so that cutting one event after another finds them only once. */
  async #lines({ version, commit }: IndexFacts, rules: SessionRules): Promise<Lines> {
    const { catalogs, snapshot, asOf, ...asked } = this.#query;
    const key = taggedJson([version, commit.time, asked, rules, this.#access]);
    const kept = keptLines.get(catalogs[0]!) ?? new LRUCache<string, Lines>({ max: LINES_KEPT });
    const query = { ...this.#query, asOf: version };
    const lines =
      kept.get(key) ?? (await planLines(query, { ...rules, readCoord: this.#readCoord }));
    if (!asked.selectors.some(mentionsNow)) keptLines.set(catalogs[0]!, kept.set(key, lines));
    return lines;
  }

  /** The table of members for sessions that are cut at each multiple of `size`, if there is one. */
  async *stretches({ size, ...rules }: SessionRules & { size?: string }) {
    const how = { ...rules, size, align: size !== undefined, keepPartial: true };
    const { pieces } = await planChunks(this.#query, { ...how, readCoord: this.#readCoord });
    yield* batchesOf(memberTable(pieces));
  }

  /** The table of members for whole sessions. */
  async *sessions(
    options: SessionRules & Pick<WindowShape, "fill">,
  ): AsyncIterable<Arrow.RecordBatch> {
    yield* batchesOf(
      sessionTable(planSessions(this.#query, { ...options, readCoord: this.#readCoord })),
    );
  }

  /** A row for each patch. The steps may only select. */
  contents(): ResultTable {
    return new ResultTable(async () => {
      const { query } = splitSteps(this.#query, this.#steps);
      const resolved = await resolveQuery(query);
      const trimmed = contentsTable(resolved, trimmerOf(query, resolved.perIndex, {}));
      const table = query.selectors.some((one) => isPlaceField(one, resolved.names))
        ? withEndsOf(
            trimmed,
            planPatches(
              { ...query, asOf: resolved.perIndex[0]!.snapshot.version },
              { locationsOnly: true },
            ),
          )
        : trimmed;
      return query.units === undefined ? table : tableInUnits(table, query.units);
    });
  }
}

export type ListedOptions = Omit<SpoolOptions, "token"> & Pick<IndexFacts, "pathAttrs">;

/** The table of members that the steps make of these pieces. It needs no index. */
export async function* listedPlan(
  listed: ListedPiece[],
  options: ListedOptions,
  readerFor: ReaderFor,
) {
  const { steps = [], pathAttrs, access = {}, onWarning = () => {} } = options;
  const { pieces, ...known } = fromListed(listed);
  const context = { ...known, pathAttrs, readCoord: coordReader(readerFor, access), onWarning };
  yield* batchesOf(memberTable(afterSteps(pieces, steps, context)));
}

/** A derivation whose function runs in Python. python/src/spoolhouse/_derive/passes.py is the other side. */
export class PipedDerivation {
  readonly #derivation: Derivation;

  private constructor(derivation: Derivation) {
    this.#derivation = derivation;
  }

  static async open(
    selection: Selection,
    name: string,
    facts: FunctionFacts,
    options: DerivationOptions,
  ) {
    const { Derivation } = await import("../products/derivation.js");
    return new PipedDerivation(
      await Derivation.open(Selection.queryOf(selection), name, facts, options),
    );
  }

  get pauseMs(): number | undefined {
    return this.#derivation.pauseMs;
  }

  get report(): DeriveReport {
    return this.#derivation.report;
  }

  /** The table of members of the next windows. Each piece has its `task`. */
  async *tasks(most: number): AsyncIterable<Arrow.RecordBatch> {
    const tasks = await this.#derivation.next(most);
    if (tasks.length === 0) return;
    const expected = this.#derivation.expectedTasks;
    const pieces = tasks.flatMap(({ pieces, ...task }) =>
      pieces.map((piece) => ({ ...piece, task: { ...task, expected } })),
    );
    yield* batchesOf(memberTable([pieces]));
  }

  record(results: readonly WindowResult[]): Promise<void> {
    return this.#derivation.record(results);
  }

  finish(): Promise<string | undefined> {
    return this.#derivation.finish();
  }
}

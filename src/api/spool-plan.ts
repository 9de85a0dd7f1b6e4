/** What the Python package asks of an index in order to read samples. It ships with that package, and may change. */
import type * as Arrow from "apache-arrow";
import { commitKey } from "../catalog/layout.js";
import { invalidInput } from "../errors.js";
import { roleOf } from "../model/keys.js";
import type { Attr, CoordKind, Nanoseconds } from "../model/record.js";
import { namedWindows } from "../model/time-window.js";
import { type ChunkOptions, planChunks } from "../plans/chunk.js";
import type { Chunk } from "../plans/pieces.js";
import { contentsTable } from "../plans/spool/contents.js";
import { memberMaker, piecesOfChunks, type SpoolPiece } from "../plans/spool/pieces.js";
import { ALL, atPositions, type Positions } from "../plans/spool/positions.js";
import type { WindowChunk } from "../plans/window-pieces.js";
import type { WindowChunkOptions } from "../plans/window-plan.js";
import { archiveRootOf } from "../read/paths.js";
import type { Query } from "../read/query.js";
import { countPatches, selectRecords } from "../read/select.js";
import { type Selectors, toSelectors } from "../read/selectors/typed.js";
import { resolveQuery } from "../sessions/pin-query.js";
import type { SessionRules } from "../sessions/rules.js";
import { attrGrouping, storedRoles } from "../sessions/streams/grouping-columns.js";
import { ResultTable } from "./result-table.js";
import { Selection } from "./selection.js";

export interface SpoolOptions {
  /** With none, each patch is a piece. */
  chunk?: ChunkOptions;
  /** These trim and drop pieces after they are cut, and so move no boundary. */
  later?: Selectors[];
}

/** All from the log, with no query. */
export interface Outline {
  version: number;
  location: string;
  commit: { path: string; time: Nanoseconds };
  archive: string | undefined;
  attrs: string[];
  coords: Record<string, CoordKind[]>;
  /** The names that tell streams apart by default. */
  by: string[];
}

/** The samples that one stream has in one window. It may have no members. */
export interface Cut
  extends Pick<WindowChunk, "window" | "start" | "end" | "partial" | "fraction"> {
  /** Those of the stream. */
  attrs: Record<string, Attr>;
  members: SpoolPiece;
}

const MEMBERS_A_GROUP = 512;

async function* inGroups<Piece extends Chunk>(
  chunks: AsyncIterable<Piece>,
): AsyncIterable<Piece[]> {
  let [group, members] = [[] as Piece[], 0];
  for await (const chunk of chunks) {
    group.push(chunk);
    members += chunk.members.length || 1;
    if (members < MEMBERS_A_GROUP) continue;
    yield group;
    [group, members] = [[], 0];
  }
  if (group.length > 0) yield group;
}

export class SpoolPlan {
  readonly #query: Query;
  readonly #narrowed: Query;
  readonly #chunk: ChunkOptions | undefined;

  constructor(selection: Selection, { chunk, later = [] }: SpoolOptions = {}) {
    const query = Selection.queryOf(selection);
    if (query.catalogs.length > 1)
      throw invalidInput("Samples come from one index at a time. Leave out `also`.");
    this.#query = query;
    this.#chunk = chunk;
    const selectors = [...query.selectors, ...toSelectors(later)];
    this.#narrowed = later.length > 0 ? { ...query, selectors } : query;
  }

  /** Throws if the selectors are unsound. */
  async outline(): Promise<Outline> {
    const { perIndex, names } = await resolveQuery(this.#narrowed);
    const { store, snapshot } = perIndex[0]!;
    const roles = storedRoles(snapshot.parts);
    const coords = new Map<string, CoordKind[]>();
    for (const role of roles) {
      if (role.scope !== "coord" || role.field !== "min") continue;
      coords.set(role.name, [...(coords.get(role.name) ?? []), role.kind]);
    }
    const grouping = attrGrouping(roles, names, undefined).map(({ key }) => roleOf(key).name);
    const attrs = roles.filter(({ scope }) => scope === "attr" || scope === "path");
    return {
      version: snapshot.version,
      location: store.location,
      commit: { path: `${store.location}/${commitKey(snapshot.version)}`, time: snapshot.timeNs },
      archive: archiveRootOf(perIndex[0]!),
      attrs: [...new Set(attrs.map(({ name }) => name))],
      coords: Object.fromEntries(coords),
      by: [...new Set(grouping)],
    };
  }

  async *#chunkGroups(): AsyncIterable<Chunk[]> {
    yield* inGroups((await planChunks(this.#query, this.#chunk)).chunks);
  }

  async count(): Promise<number> {
    if (!this.#chunk) return countPatches(await resolveQuery(this.#narrowed));
    let count = 0;
    const groups = this.#narrowed === this.#query ? this.#chunkGroups() : this.pieces();
    for await (const { length } of groups) count += length;
    return count;
  }

  /** Streams the pieces, some hundreds at a time. */
  async *pieces(positions: Positions = ALL): AsyncIterable<SpoolPiece[]> {
    const resolved = await resolveQuery(this.#narrowed);
    const memberOf = memberMaker(resolved, this.#narrowed.selectors);
    if (!this.#chunk) {
      for await (const records of atPositions(selectRecords(resolved), positions)) {
        for (let at = 0; at < records.length; at += MEMBERS_A_GROUP) {
          const group = records.slice(at, at + MEMBERS_A_GROUP);
          yield await Promise.all(group.map(async (record) => [await memberOf(record)]));
        }
      }
      return;
    }
    const { dim = "time" } = this.#chunk;
    async function* lookedUp(groups: AsyncIterable<Chunk[]>): AsyncIterable<SpoolPiece[]> {
      for await (const chunks of groups) {
        const pieces = await piecesOfChunks(resolved, memberOf, { chunks, dim });
        yield pieces.filter(({ length }) => length > 0);
      }
    }
    // Later selectors drop pieces, so positions are then known only after the look-up.
    if (this.#narrowed === this.#query)
      yield* lookedUp(atPositions(this.#chunkGroups(), positions));
    else yield* atPositions(lookedUp(this.#chunkGroups()), positions);
  }

  /** Streams the pieces of a plan for windows, some hundreds at a time. */
  async *cuts(options: WindowChunkOptions): AsyncIterable<Cut[]> {
    const { planWindows } = await import("../plans/window-plan.js");
    const { streams, chunks } = await planWindows(this.#query, options);
    if (streams.length === 0) {
      const nothing = { partial: true, fraction: 0, attrs: {}, members: [] };
      const windows = namedWindows(options.windows, options);
      yield windows.map(({ id, start, end }) => ({ window: id, start, end, ...nothing }));
    }
    const resolved = await resolveQuery(this.#query);
    const memberOf = memberMaker(resolved, this.#query.selectors);
    for await (const group of inGroups(chunks)) {
      const pieces = await piecesOfChunks(resolved, memberOf, { chunks: group, dim: "time" });
      yield group.map(({ window, start, end, partial, fraction, stream: { attrs } }, i) => ({
        ...{ window, start, end, partial, fraction, attrs },
        members: pieces[i]!,
      }));
    }
  }

  /** For each stream, what its patches share, and then the batches of its table of files. */
  async *sessionFiles(rules: SessionRules): AsyncIterable<object | Arrow.RecordBatch> {
    const { sessionFiles } = await import("../plans/spool/session-files.js");
    for await (const { files, ...stream } of sessionFiles(this.#query, rules)) {
      yield { ...stream, isEven: files !== undefined };
      if (files) yield* new ResultTable(async () => files).arrowBatches();
    }
  }

  /** A row for each patch, whatever the chunks. */
  contents(): ResultTable {
    return new ResultTable(async () =>
      contentsTable(await resolveQuery(this.#narrowed), this.#narrowed.selectors),
    );
  }
}

/** What the Python package's spool asks of an index. It ships with that package, and may change. */
import { invalidInput } from "../errors.js";
import { roleOf } from "../model/keys.js";
import type { CoordKind } from "../model/record.js";
import { archiveRootOf } from "../read/paths.js";
import type { Query } from "../read/query.js";
import { countPatches, selectRecords } from "../read/select.js";
import { type Selectors, toSelectors } from "../read/selectors/typed.js";
import { type ChunkOptions, planChunks } from "../sessions/chunk.js";
import { attrGrouping, storedRoles } from "../sessions/grouping-columns.js";
import type { Chunk } from "../sessions/pieces.js";
import { resolveQuery } from "../sessions/pin-query.js";
import { contentsTable } from "../sessions/spool/contents.js";
import { memberMaker, piecesOfChunks, type SpoolPiece } from "../sessions/spool/pieces.js";
import { ALL, atPositions, type Positions } from "../sessions/spool/positions.js";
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
  archive: string | undefined;
  attrs: string[];
  coords: Record<string, CoordKind[]>;
  /** The names that tell streams apart by default. */
  by: string[];
}

const MEMBERS_A_GROUP = 512;

export class SpoolPlan {
  readonly #query: Query;
  readonly #narrowed: Query;
  readonly #chunk: ChunkOptions | undefined;

  constructor(selection: Selection, { chunk, later = [] }: SpoolOptions = {}) {
    const query = Selection.queryOf(selection);
    if (query.catalogs.length > 1) throw invalidInput("A spool reads one index. Leave out `also`.");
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
      archive: archiveRootOf(perIndex[0]!),
      attrs: [...new Set(attrs.map(({ name }) => name))],
      coords: Object.fromEntries(coords),
      by: [...new Set(grouping)],
    };
  }

  async *#chunkGroups(): AsyncIterable<Chunk[]> {
    let [group, members] = [[] as Chunk[], 0];
    for await (const chunk of (await planChunks(this.#query, this.#chunk)).chunks) {
      group.push(chunk);
      members += chunk.members.length;
      if (members < MEMBERS_A_GROUP) continue;
      yield group;
      [group, members] = [[], 0];
    }
    if (group.length > 0) yield group;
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

  /** A row for each patch, whatever the chunks. */
  contents(): ResultTable {
    return new ResultTable(async () =>
      contentsTable(await resolveQuery(this.#narrowed), this.#narrowed.selectors),
    );
  }
}

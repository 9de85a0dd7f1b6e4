/** A spool is a selection, or a list of pieces, and the steps that have been applied to it. */
import { invalidInput } from "../../errors.js";
import type { ColumnRole } from "../../model/keys.js";
import type { Query, SnapshotParts } from "../../read/query.js";
import { compileSelectors } from "../../read/selectors/compile.js";
import { type Interval, intervalsOf, namesCoord } from "../../read/selectors/intervals.js";
import { isPlaceField, type Names } from "../../read/selectors/names.js";
import type { Selector } from "../../read/selectors/selector.js";
import { type Selectors, toSelectors } from "../../read/selectors/typed.js";
import { DEFAULT_TOLERANCE } from "../../sessions/rules.js";
import { counted } from "../../wording.js";
import type { Reading } from "../options.js";
import { inGroups, type Piece } from "../piece.js";
import { planChunks, planPatches } from "../plan.js";
import { Trimmer } from "../trims.js";
import { type Concatenation, concatenated } from "./concatenate.js";
import { type Slices, selectFrom, slicePiece } from "./narrow.js";
import { rechunk, type SpoolChunkOptions } from "./rechunk.js";

export type Step =
  | { select: Selectors }
  | { samples: Slices }
  | { chunk: SpoolChunkOptions }
  | { concatenate: Concatenation };

export interface StepContext extends Reading {
  /** Absent for pieces that Python has sent back. */
  index?: SnapshotParts;
  names: Names;
  /** Of the columns that the patches have. */
  roles: readonly ColumnRole[];
  pathAttrs: readonly string[];
  onWarning(message: string): void;
}

type Groups = AsyncIterable<Piece[]> | Iterable<Piece[]>;

const MAX_GATHERED = 200_000;

async function gathered(groups: Groups): Promise<Piece[]> {
  const all: Piece[] = [];
  for await (const group of groups) {
    if (all.push(...group) <= MAX_GATHERED) continue;
    throw invalidInput(
      `A spool that has been cut already can be chunked again only up to ${counted(MAX_GATHERED, "patch")}. Select first.`,
    );
  }
  return all;
}

async function* applied(groups: Groups, step: Step, context: StepContext): AsyncIterable<Piece[]> {
  const { index, names, roles, readCoord, pathAttrs, onWarning } = context;
  if ("select" in step) {
    const all = toSelectors([step.select]);
    const onPlaces = index ? all.filter((selector) => isPlaceField(selector, names)) : [];
    const selectors = all.filter((selector) => !onPlaces.includes(selector));
    const placed =
      onPlaces.length > 0
        ? (await import("../places/placer.js")).placeTrimmer(index!, onPlaces)
        : undefined;
    const where = await compileSelectors(selectors, names);
    const trimmer = new Trimmer(selectors, roles, readCoord);
    for await (const group of groups) yield await selectFrom(group, where, trimmer, placed);
  } else if ("samples" in step) {
    for await (const group of groups) yield group.map((piece) => slicePiece(piece, step.samples));
  } else if ("chunk" in step) {
    const trimmer = new Trimmer([], roles, readCoord);
    yield* rechunk(await gathered(groups), step.chunk, { trimmer, pathAttrs });
  } else {
    const { size = Infinity } = step.concatenate;
    const waiting: Piece[] = [];
    for await (const group of groups) {
      waiting.push(...group);
      const joined: Piece[] = [];
      while (waiting.length >= size)
        joined.push(concatenated(waiting.splice(0, size), step.concatenate, onWarning));
      yield joined;
    }
    if (waiting.length > 0) yield [concatenated(waiting, step.concatenate, onWarning)];
  }
}

const applyAll = (groups: Groups, steps: readonly Step[], context: StepContext): Groups =>
  steps.reduce((before, step) => applied(before, step, context), groups);

export const afterSteps = (
  pieces: readonly Piece[],
  steps: readonly Step[],
  context: StepContext,
) => applyAll(inGroups(pieces), steps, context);

/**
 * The one step that does what both do, if the first only merges. It joins and compares patches by
 * the first one's rules, so that the second cannot split what the first has joined.
 */
function asOneChunk(
  first: SpoolChunkOptions,
  second: SpoolChunkOptions,
): SpoolChunkOptions | undefined {
  const [before, after] = [first, second].map(({ tolerance = DEFAULT_TOLERANCE }) => tolerance);
  const regroups = second.by !== undefined || (first.by !== undefined && after! > before!);
  if (first.size !== undefined || first.dim !== second.dim || regroups) return undefined;
  const conflict = second.conflict === "raise" ? first.conflict : second.conflict;
  return { ...second, by: first.by, tolerance: Math.max(before!, after!), conflict };
}

/** A patch that spans two such selectors matches both, but they leave none of its samples. */
function timesNeverMeet(selectors: readonly Selector[]): boolean {
  const each = selectors.filter(namesCoord("time")).map((one) => intervalsOf(one, "time", null));
  const areApart = (a: Interval[], b: Interval[]): boolean =>
    a.length * b.length > 0 && a.every(({ end }) => b.every(({ start }) => end! < start!));
  return each.some((a) => each.some((b) => a !== b && areApart(a, b)));
}

/** Leaves to the index all the steps that it can take, since it needs no list of the pieces. */
export function splitSteps(given: Query, steps: readonly Step[]) {
  let query = given;
  let chunk: SpoolChunkOptions | undefined;
  let rest = steps;
  for (;;) {
    const count = rest.findIndex((step) => !("select" in step));
    const selects = (count < 0 ? rest : rest.slice(0, count)) as { select: Selectors }[];
    const next = rest[selects.length];
    const merged =
      next && "chunk" in next ? (chunk ? asOneChunk(chunk, next.chunk) : next.chunk) : undefined;
    if (chunk && !merged) return { query, chunk, rest };
    const selectors = [...query.selectors, ...toSelectors(selects.map(({ select }) => select))];
    query = { ...query, selectors };
    if (!merged) {
      if (timesNeverMeet(selectors)) query = { ...query, limit: 0 };
      return { query, chunk, rest: rest.slice(selects.length) };
    }
    [chunk, rest] = [merged, rest.slice(selects.length + 1)];
  }
}

/** In groups, which may be empty. `contextOf` is called only if the index cannot take every step. */
export async function* spoolPieces(
  given: Query,
  steps: readonly Step[],
  { readCoord }: Reading,
  contextOf: () => Promise<StepContext>,
): AsyncIterable<Piece[]> {
  const { query, chunk, rest } = splitSteps(given, steps);
  async function* chunks(options: SpoolChunkOptions): AsyncIterable<Piece[]> {
    const { dim, snap, conflict } = options;
    const { pieces } = await planChunks(query, { ...options, readCoord });
    for await (const group of pieces) {
      yield group.map(({ members }) => ({ members, conflict, snapped: snap ? [dim] : [] }));
    }
  }
  const planned = chunk ? chunks(chunk) : planPatches(query, { readCoord });
  yield* rest.length > 0 ? applyAll(planned, rest, await contextOf()) : planned;
}

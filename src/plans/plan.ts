/** Plans which samples of a query's patches make which arrays. */

import { geometriesInForce } from "../catalog/features/geometries.js";
import { anyOf, present } from "../engine/predicate.js";
import { mergedBatches } from "../engine/sorted.js";
import { invalidInput } from "../errors.js";
import { type NamedWindow, namedWindows } from "../model/time-window.js";
import { resolveMatches } from "../read/pin-query.js";
import { type Query, type SnapshotParts, selectorsFor } from "../read/query.js";
import { isPlaceField, type Names, resolveName } from "../read/selectors/names.js";
import { pinWhole } from "../sessions/answer.js";
import type { SessionRules } from "../sessions/rules.js";
import { maxJoinGapOf } from "../sessions/runs/session-break.js";
import { ABSOLUTE_TIME, type Axis, axisKey } from "../sessions/streams/axis.js";
import { narrowed } from "../sessions/streams/find-streams.js";
import { storedRoles } from "../sessions/streams/grouping-columns.js";
import type { Stream } from "../sessions/streams/streams.js";
import { quoted } from "../wording.js";
import type { WindowShape } from "./cutter/by-window.js";
import { checkChunkOptions, cutChunks } from "./cutter/chunks.js";
import { cutSessions, type Instalment } from "./cutter/sessions.js";
import { checkWindows, cutWindows } from "./cutter/windows.js";
import { inUnits } from "./in-units.js";
import type { ChunkOptions, PlanOptions, Reading, WindowChunkOptions } from "./options.js";
import { inGroups, type Piece, type StreamPiece, type WindowPiece } from "./piece.js";
import { bothRanges } from "./ranges.js";
import { fewPatches, groupIndexed, keptWindow, patchesOfIndex } from "./streams/in-index.js";
import { type TrimmedStreams, trimStreams } from "./streams/trimmed.js";
import { Trimmer } from "./trims.js";

export interface Plan<P extends Piece = StreamPiece> {
  streams: readonly Stream[];
  /** In groups, by line and then in order. They are worked out as they are read, and only once. */
  pieces: AsyncIterable<P[]>;
}

export const trimmerOf = (
  query: Query,
  perIndex: readonly SnapshotParts[],
  { readCoord }: Reading,
) => new Trimmer(query.selectors, storedRoles(perIndex.flatMap(({ parts }) => parts)), readCoord);

/** A plan that only says where samples are has no units. */
const converterOf = ({ units }: Query, { locationsOnly }: Reading) =>
  units === undefined || locationsOnly ? undefined : inUnits(units);

async function maskerOf(query: Query, index: SnapshotParts, trimmer: Trimmer, reading: Reading) {
  if (query.masking === undefined || reading.locationsOnly) return undefined;
  return new (await import("./masks/masker.js")).Masker(query, index, trimmer);
}

async function placerOf(query: Query, perIndex: SnapshotParts[], names: Names, trimmer: Trimmer) {
  const hasAny = perIndex.some(({ snapshot }) => geometriesInForce(snapshot).length > 0);
  if (!hasAny || query.uncorrected) return undefined;
  const selectors = query.catalogs.flatMap((_, i) => selectorsFor(query, i));
  if (query.ignoresGeometry && !selectors.some((one) => isPlaceField(one, names))) return undefined;
  return (await import("./places/placer.js")).Placer.of(perIndex, { selectors, names, trimmer });
}

/** Each patch as a piece, in time order, trimmed by the selectors. A piece may be left with no samples. */
export async function* planPatches(query: Query, reading: Reading = {}): AsyncIterable<Piece[]> {
  const { perIndex, names, limit } = await resolveMatches(query);
  const trimmer = trimmerOf(query, perIndex, reading);
  const convert = converterOf(query, reading);
  const masker = await maskerOf(query, perIndex[0]!, trimmer, reading);
  const placer = await placerOf(query, perIndex, names, trimmer);
  const kept = limit === undefined ? await keptWindow(perIndex) : undefined;
  for await (const batch of kept ?? mergedBatches(perIndex, { limit })) {
    const pieces: Piece[] = [];
    const patches = patchesOfIndex(perIndex[0]!, batch);
    await masker?.mask(patches);
    await placer?.place(patches.map((patch) => ({ patch })));
    for (const patch of patches) {
      const own = trimmer.coords.length > 0 ? await trimmer.ranges(patch.record, patch) : {};
      const ranges = placer ? bothRanges(own, placer.rangesOf(patch)) : own;
      pieces.push({ members: [{ patch: convert?.(patch) ?? patch, ranges, at: {} }] });
    }
    yield* inGroups(pieces);
  }
}

/** The streams along each of these axes, or along each kind of coord that the dim has. */
async function streamsOf(query: Query, along: Axis[] | string, options: SessionRules & Reading) {
  maxJoinGapOf(options);
  const { names, filter } = await pinWhole(query);
  const axes =
    typeof along !== "string"
      ? along
      : resolveName(names, `coord.${along}`).flatMap(({ role }) =>
          role.scope === "coord" && role.name === along && role.kind !== "str"
            ? { name: along, kind: role.kind }
            : [],
        );
  if (axes.length === 0) {
    throw invalidInput(
      `Cannot cut along ${quoted(String(along))}: it is not a coord of times or numbers.`,
    );
  }
  const perIndex = await filter(query.selectors, options);
  const trimmer = trimmerOf(query, perIndex, options);
  const few = await fewPatches(
    narrowed(perIndex, anyOf(axes.map((axis) => present(axisKey(axis, "min"))))),
  );
  const masker = await maskerOf(query, perIndex[0]!, trimmer, options);
  const placer = await placerOf(query, perIndex, names, trimmer);
  const found: TrimmedStreams[] = [];
  for (const axis of axes) {
    const grouped = await groupIndexed(perIndex, few, {
      ...options,
      axis,
      names,
      moreKeys: placer?.keys,
    });
    const masked = masker?.applyTo(grouped) ?? grouped;
    const trimmed = await trimStreams(
      placer?.applyTo(masked) ?? masked,
      trimmer,
      converterOf(query, options),
    );
    found.push(placer?.trim(trimmed) ?? trimmed);
  }
  return found;
}

/** Each kind of axis was read apart, and has its own line numbers so far. */
function numberLinesInTurn(found: readonly TrimmedStreams[]): Stream[] {
  const all: Stream[] = [];
  for (const { streams } of found) {
    const { id = -1, line = -1 } = all.at(-1) ?? {};
    for (const stream of streams) {
      all.push(Object.assign(stream, { id: stream.id + id + 1, line: stream.line + line + 1 }));
    }
  }
  return all;
}

async function* inTurn<T>(iterables: readonly AsyncIterable<T>[]): AsyncIterable<T> {
  for (const iterable of iterables) yield* iterable;
}

export async function planChunks(query: Query, options: ChunkOptions & Reading): Promise<Plan> {
  checkChunkOptions(options);
  const found = await streamsOf(query, options.dim ?? "time", options);
  const pieces = await Promise.all(found.map((streams) => cutChunks(streams, options)));
  return { streams: numberLinesInTurn(found), pieces: inTurn(pieces) };
}

/** A selection's lines, which are found once and can then be cut for any number of catalogues. */
export interface Lines extends Pick<TrimmedStreams, "streams" | "ends"> {
  /** Every window has a piece for every line. The windows are in order of their start. */
  cut(
    windows: readonly NamedWindow[],
    shape?: WindowShape & Pick<WindowChunkOptions, "within">,
  ): AsyncIterable<WindowPiece[]>;
}

export async function planLines(query: Query, options: SessionRules & Reading): Promise<Lines> {
  const [found] = await streamsOf(query, [ABSOLUTE_TIME], options);
  return {
    streams: found!.streams,
    ends: found!.ends,
    async *cut(windows, { within, ...shape } = {}) {
      const pieces = cutWindows(found!, windows, { ...options, ...shape });
      if (within === undefined) return yield* pieces;
      const { nearEvents } = await import("./places/near-events.js");
      yield* nearEvents(found!.isPlaced ?? false, { windows, within }, pieces);
    },
  };
}

export async function planWindows(
  query: Query,
  options: PlanOptions & WindowChunkOptions,
): Promise<Plan<WindowPiece>> {
  const { size, overlap, align, dim = "time" } = options;
  if (size !== undefined || overlap !== undefined || align || dim !== "time") {
    throw invalidInput(
      "Windows are the pieces, and lie along time. Leave out --size, --overlap, --align and --dim.",
    );
  }
  const windows = namedWindows(options.windows, options);
  checkWindows(windows, options);
  const lines = await planLines(query, options);
  return { streams: lines.streams, pieces: lines.cut(windows, options) };
}

/** Pieces are the windows of a catalogue if there is one, and else are cut from the sessions. */
export function planPieces(query: Query, options: PlanOptions = {}): Promise<Plan> {
  const { windows } = options;
  return windows ? planWindows(query, { ...options, windows }) : planChunks(query, options);
}

/** Whole sessions in absolute and in relative time or, with `fill`, whole streams. */
export async function* planSessions(
  query: Query,
  options: SessionRules & Reading & Pick<WindowShape, "fill">,
): AsyncIterable<Instalment[]> {
  const found = (await streamsOf(query, "time", options)).filter(
    ({ axis }) => axis.kind !== "numeric",
  );
  numberLinesInTurn(found);
  yield* inTurn(found.map((streams) => cutSessions(streams, options)));
}

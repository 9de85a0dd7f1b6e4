/** A query's patches, stream by stream. A few are grouped in memory, and many by DuckDB. */
import { expandOverflow } from "../../encode/overflow.js";
import { type RowBatch, valueAt } from "../../encode/records/rows.js";
import { distinctSchemas } from "../../encode/schema.js";
import { constantFiller, constantsIn } from "../../engine/constants.js";
import { PartCache } from "../../engine/part-cache.js";
import { keysRead, type Predicate, present, prune } from "../../engine/predicate.js";
import { type FilteredParts, mergedBatches } from "../../engine/sorted.js";
import { hullOf, later, type Span, unionOf } from "../../model/interval.js";
import { isOwnKey, TIME_MAX_KEY, TIME_MIN_KEY } from "../../model/keys.js";
import type { PatchRecord } from "../../model/record.js";
import { taggedJson } from "../../model/tagged-json.js";
import { NS_PER_SECOND } from "../../model/time.js";
import { sourceLocator } from "../../read/paths.js";
import type { SnapshotParts } from "../../read/query.js";
import { narrowToSpans } from "../../read/windows.js";
import { findStreams, setsByAge } from "../../sessions/lines/across-sets.js";
import { inLineOrder } from "../../sessions/lines/line-order.js";
import { axisKey } from "../../sessions/streams/axis.js";
import {
  type FindOptions,
  type FoundStream,
  type FoundStreams,
  groupPatches,
  inStreams,
  narrowed,
} from "../../sessions/streams/find-streams.js";
import { groupingKeys } from "../../sessions/streams/grouping-columns.js";
import { IDENTITY_KEYS, type PatchOrder, patchBatches } from "../../sessions/streams/patches.js";
import type { Stream } from "../../sessions/streams/streams.js";
import type { Store } from "../../store/store.js";
import type { Reading } from "../options.js";
import { type Patch, patchesIn } from "../patch.js";
import { lengthsOfBytes } from "./bytes.js";
import { extentReader, keysOfExtent, sessionStep } from "./extents.js";
import { type Grouped, type StreamPatch, streamsAndEnds } from "./grouped.js";
import { byFirstThenLongest, groupInMemory, signatureAlong } from "./in-memory.js";

/** Up to this many patches, one read and no other query is the quickest way to a plan. */
const FEW_PATCHES = 2048;
/** With no time window, a selection from more rows than this is unlikely to have few patches. */
const FEW_ROWS = 65_536;
const KEPT_BYTES = 256 * 2 ** 20;

/** An open index keeps the parts in which it plans most. */
const caches = new WeakMap<Store, PartCache>();

const rowsIn = (each: readonly { rows: number }[]): number =>
  each.reduce((sum, { rows }) => sum + rows, 0);

export function patchesOfIndex(index: SnapshotParts, batch: RowBatch): Patch[] {
  const locate = sourceLocator(index);
  return patchesIn(batch, (patch) =>
    locate({
      base_uri: patch.value("base_uri") as string | null,
      source_path: patch.sourcePath,
    }),
  );
}

/** The rows of a short time window, in order, if the parts that hold them are kept in memory. */
export async function keptWindow(
  perIndex: readonly SnapshotParts[],
): Promise<RowBatch[] | undefined> {
  const index = perIndex[0]!;
  if (perIndex.length > 1) return undefined;
  if (!caches.has(index.store)) caches.set(index.store, new PartCache(KEPT_BYTES));
  const batches = await caches.get(index.store)!.firstRows(index, FEW_PATCHES + 1);
  return batches && rowsIn(batches) <= FEW_PATCHES ? batches : undefined;
}

/** The matching patches in time order, unless there are many. */
export async function fewPatches(perIndex: readonly SnapshotParts[]): Promise<Patch[] | undefined> {
  const index = perIndex[0]!;
  const hasWindow = keysRead(index.where).includes(TIME_MAX_KEY);
  if (perIndex.length > 1) return undefined;
  if (!hasWindow && rowsIn(prune(index.parts, index.where)) > FEW_ROWS) return undefined;
  const limit = FEW_PATCHES + 1;
  const patches: Patch[] = [];
  for await (const batch of (await keptWindow(perIndex)) ?? mergedBatches(perIndex, { limit })) {
    patches.push(...patchesOfIndex(index, batch));
  }
  return patches.length < limit ? patches : undefined;
}

/** The bins of `nearAny` are at least this share of the mean spacing of the windows. */
const BINS_A_WINDOW = 16n;

/**
 * Holds for every patch that meets a window, and for few others. DuckDB tests it with one hash
 * look-up a patch, however many windows there are.
 */
function nearAny(windows: readonly Span[]): Predicate {
  const union = unionOf(windows);
  const hull = hullOf(union);
  if (!hull) return false;
  const filled = union.reduce((sum, { start, end }) => sum + end - start, 0n);
  const width = later(
    later(filled, (hull.end - hull.start) / BINS_A_WINDOW) / BigInt(union.length),
    1n,
  );
  const bins = new Set<bigint>();
  // A patch no longer than a bin can meet a window only if it starts at most one bin before it.
  for (const { start, end } of union) {
    for (let bin = (start - width) / width; bin <= end / width; bin++) bins.add(bin);
  }
  const listed = `SELECT unnest(string_split('${[...bins]}', ','))::BIGINT`;
  const sql = (column: (key: string) => string): string => {
    const [first, last] = [column(TIME_MIN_KEY), column(TIME_MAX_KEY)];
    return `(${last} - ${width} > ${first} OR ${first} // ${width} IN (${listed}))`;
  };
  return { op: "sql", key: TIME_MIN_KEY, reads: [TIME_MAX_KEY], sql };
}

const NOT_IN_RECORDS = ["batch", "indexed_ns", "own_keys"];

function recordKeys(parts: FilteredParts["parts"]): string[] {
  const keys = distinctSchemas(parts).flatMap((schema) =>
    [...schema].flatMap(([key, { stored, role }]) =>
      stored.overflow || role.type === "timestamp" ? [] : key,
    ),
  );
  return [...new Set(keys)].filter((key) => !isOwnKey(key) && !NOT_IN_RECORDS.includes(key));
}

/** A record of the columns that tell streams apart. Equal ones belong to one stream. */
function groupingReader({ axis, grouping }: Omit<FoundStreams, "streams">) {
  const ends = [axisKey(axis, "min"), axisKey(axis, "max")];
  const keys = new Set(groupingKeys(grouping).filter((key) => !ends.includes(key)));
  const isGrouping = (key: string): boolean => keys.has(key);
  return (patch: Patch): PatchRecord => patch.partialRecord(isGrouping);
}

/** Parts are in time order already, so a stream's patches need no sort but that of ties. */
async function* patchesOfStream(
  index: SnapshotParts,
  found: FoundStreams,
  own: FoundStream,
  columns: string[] | undefined,
): AsyncIterable<StreamPatch[]> {
  const perIndex = narrowed(found.perIndex, found.streams.length === 1 || inStreams(found, [own]));
  const endsOf = ({ patch }: StreamPatch) => ({
    first: patch.value(TIME_MIN_KEY) as bigint,
    last: patch.value(TIME_MAX_KEY) as bigint,
  });
  const inOrder = (patches: StreamPatch[]) =>
    patches.sort((a, b) => byFirstThenLongest(endsOf(a), endsOf(b)));
  let waiting: StreamPatch[] = [];
  for await (const batch of mergedBatches(perIndex, { columns })) {
    const next = patchesOfIndex(index, batch).map((patch) => ({ patch, stream: own.stream }));
    const firsts = (batch.columns.get(TIME_MIN_KEY) as { values: BigInt64Array }).values;
    const continuesTie = waiting.at(-1)?.patch.value(TIME_MIN_KEY) === firsts[0];
    if (waiting.length > 0 && !continuesTie) yield waiting.splice(0);
    const hasTies = continuesTie || firsts.some((first, row) => first === firsts[row + 1]);
    waiting = hasTies ? inOrder(waiting.concat(next)) : next;
  }
  if (waiting.length > 0) yield waiting;
}

/** Each of so many streams is read by a query of its own. More are sorted in one. */
const FEW_STREAMS = 4;
/** So little time is quicker to sort than to read once for each stream. */
const BRIEF_NS = 6n * 3600n * NS_PER_SECOND;

async function* queriedPatches(
  index: SnapshotParts,
  found: FoundStreams,
  order: PatchOrder,
  { locationsOnly, moreKeys = [] }: Reading,
  prefersOneQuery = false,
): AsyncIterable<StreamPatch[]> {
  const parts = found.perIndex.flatMap((filtered) => filtered.parts);
  if (parts.length === 0) return;
  const wanted = locationsOnly
    ? [
        ...new Set([
          ...IDENTITY_KEYS,
          ...keysOfExtent(found.axis),
          ...found.acquisitionKeys,
          "array_address",
          ...moreKeys,
        ]),
      ]
    : recordKeys(parts);
  const { axis, streams, turns } = found;
  const mingle =
    order === "time"
      ? new Set(streams.map(({ stream }) => stream.line)).size < streams.length
      : order === "sessions" && turns;
  const areApart = streams.length <= (prefersOneQuery ? 1 : FEW_STREAMS) && !mingle;
  if (axis.kind === "time" && axis.name === "time" && areApart) {
    for (const own of streams)
      yield* patchesOfStream(index, found, own, locationsOnly ? wanted : undefined);
    return;
  }
  const constants = constantsIn(parts, wanted);
  const fill = constantFiller(constants);
  const keys = wanted.filter((key) => !constants.has(key));
  for await (const read of patchBatches(found, { order, keys })) {
    for (const batch of expandOverflow(fill(read))) {
      const ids = batch.columns.get("stream");
      batch.columns.delete("stream");
      yield patchesOfIndex(index, batch).map((patch, row) => ({
        patch,
        stream: found.streams[Number(valueAt(ids, row))]!.stream,
      }));
    }
  }
}

const FEW_WINDOWS = 16;

function byDuckdb(all: readonly SnapshotParts[], found: FoundStreams, reading: Reading): Grouped {
  const [groupingOf, extentOf] = [groupingReader(found), extentReader(found.axis)];
  const keyOf = (patch: Patch): string => taggedJson(signatureAlong(groupingOf(patch), found.axis));
  /** What DuckDB has said so far, so that the next event needs no query. */
  const knownStreams = new Map<string, Stream>();
  async function fromKeptParts(spans: readonly Span[]): Promise<StreamPatch[] | undefined> {
    const near = narrowToSpans(narrowed(all, present(TIME_MIN_KEY)), spans);
    const patches = (await fewPatches(near))?.map((patch) => ({
      ...extentOf(patch),
      patch,
      stream: knownStreams.get(keyOf(patch))!,
    }));
    if (!patches?.every(({ stream }) => stream)) return undefined;
    return patches.sort((a, b) => a.stream.line - b.stream.line || byFirstThenLongest(a, b));
  }
  return {
    axis: found.axis,
    ...streamsAndEnds(found.streams),
    lengthsOfBytes: () => lengthsOfBytes(found, all),
    async *patches(order, spans) {
      if (!spans) return yield* queriedPatches(all[0]!, found, order, reading);
      const areFew = order === "time" && spans.length <= FEW_WINDOWS && !reading.locationsOnly;
      const kept = areFew && knownStreams.size > 0 && (await fromKeptParts(spans));
      if (kept) return yield kept;
      const perIndex = narrowed(narrowToSpans(found.perIndex, spans), nearAny(spans));
      let learns = areFew;
      const isBrief =
        areFew && spans.reduce((sum, { start, end }) => sum + end - start, 0n) <= BRIEF_NS;
      // Streams that are read apart take a query for each part, and each would list every window.
      const inOne = isBrief || spans.length > FEW_WINDOWS;
      const groups = queriedPatches(all[0]!, { ...found, perIndex }, order, reading, inOne);
      for await (const group of groups) {
        if (learns) for (const { patch, stream } of group) knownStreams.set(keyOf(patch), stream);
        learns = false;
        yield group;
      }
    },
  };
}

/** `few` are all the matching patches, if they have been read. */
export async function groupIndexed(
  perIndex: readonly SnapshotParts[],
  few: readonly Patch[] | undefined,
  options: FindOptions & Reading,
): Promise<Grouped> {
  const inIndex = async (): Promise<Grouped> =>
    byDuckdb(perIndex, await inLineOrder(await findStreams(perIndex, options), options), options);
  if (!few) return inIndex();
  const groupingOf = groupingReader(groupPatches(perIndex, options));
  const extentOf = extentReader(options.axis);
  const patches = few
    .filter((patch) => patch.value(axisKey(options.axis, "min")) !== null)
    .map((patch) => {
      const extent = extentOf(patch);
      return {
        ...extent,
        step: sessionStep(extent),
        patch,
        grouping: groupingOf(patch),
      };
    });
  const grouped = await groupInMemory(patches, { ...options, setNames: () => setsByAge(perIndex) });
  return { ...grouped, lengthsOfBytes: async () => (await inIndex()).lengthsOfBytes() };
}

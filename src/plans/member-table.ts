/**
 * A plan as the one table that Python reads samples by. It has a row for each member, and a piece
 * with no members has one row with no path.
 */
import {
  nullVector,
  type RowBatch,
  setValue,
  takeRows,
  type Vector,
  valueAt,
} from "../encode/records/rows.js";
import { coordKey } from "../model/keys.js";
import type { PatchRecord } from "../model/record.js";
import { arrayOf } from "../model/runs.js";
import { taggedJson } from "../model/tagged-json.js";
import { layoutOf } from "../model/types.js";
import type { AxisKind } from "../sessions/streams/axis.js";
import type { ColumnType, Table } from "../tables/table.js";
import type { Instalment } from "./cutter/sessions.js";
import { describePiece, evenAxis, SharedAttrs } from "./describe.js";
import type { KeyFilter, Patch } from "./patch.js";
import type { Member, Piece, StreamPiece } from "./piece.js";
import { placesJson } from "./places/wire.js";
import { type Extent, evenSamples } from "./samples.js";
import { extentReader } from "./streams/extents.js";
import { evenCoord, lengthAlong } from "./trims.js";

/** What differs from file to file has columns of its own, so that `shared` seldom changes. */
const COPIED = {
  source_path: "str",
  source_patch_id: "str",
  size_bytes: "int",
  mtime_ns: "int",
  fingerprint: "str",
  array_address: "json",
  /** The samples are to be multiplied by it. */
  factor: "float",
} as const;

const COLUMNS = {
  /** Only in a piece's last row: the piece, less its members, and its `Description`. */
  piece: "json",
  /** The rest of the member, as `sharedJson` gives it. Null if it is as in the row above. */
  shared: "json",
  path: "str",
  array_id: "str",
  /** The row of the array at which the patch starts, if it is only one run of that array. */
  run: "int",
  ...COPIED,
  /** The values of a geometry's coords, in the first row whose `shared` has their key. */
  places: "json",
  /** If times rise evenly and the member has one range of them: the whole patch's ends and count. */
  first: "int",
  last: "int",
  count: "int",
  /** With those, the range, and where it starts in the piece. */
  from: "int",
  to: "int",
  at: "int",
} as const satisfies Record<string, ColumnType>;

type Name = keyof typeof COLUMNS;

/** Some or all of a piece's members. The last entry of a piece has `piece`. */
interface Entry {
  members: readonly Member[];
  piece?: object | undefined;
}

const TIME_KINDS: AxisKind[] = ["time", "duration"];
const TIME_EXTENTS = TIME_KINDS.map((kind) => ({
  key: coordKey("time", kind, "min"),
  read: extentReader({ name: "time", kind }),
}));
const IN_COLUMNS = new Set([
  ...Object.keys(COPIED),
  ...TIME_KINDS.flatMap((kind) =>
    (["min", "max", "hash"] as const).map((field) => coordKey("time", kind, field)),
  ),
]);

const WITH_ATTRS: KeyFilter = (key) =>
  !IN_COLUMNS.has(key) && key !== "batch" && key !== "indexed_ns" && !/^(own:|time_)/.test(key);
const WITHOUT_ATTRS: KeyFilter = (key) => WITH_ATTRS(key) && !/^(attr|path):/.test(key);

/** The whole patch's times, if they rise evenly and the member has one range of them. */
function risingTimes({ patch, ranges }: Member): Extent | undefined {
  if (ranges.time && ranges.time.length !== 1) return undefined;
  for (const { key, read } of TIME_EXTENTS) {
    if (patch.value(key) === null) continue;
    const extent = read(patch);
    if (extent.count && Number(extent.step) > 0) return extent;
    const samples = evenSamples(extent);
    return samples && !samples.descends ? { ...extent, count: samples.count } : undefined;
  }
  return undefined;
}

/** `record` always has a shape, and `axes` has the values of each even coord in the whole patch. */
function sharedJson(member: Member, record: PatchRecord, hasTimeColumns: boolean): string {
  const whole = member.patch.record;
  const shape = whole.dims?.map((dim) => lengthAlong(whole, dim) ?? null);
  const axes = Object.entries(whole.coords).flatMap(([name, { step }]) => {
    const samples = evenCoord(whole, name);
    return samples ? [[name, evenAxis(samples, step)]] : [];
  });
  const { ranges, at, patch } = member;
  const json = { record: { ...record, shape }, axes: Object.fromEntries(axes), ranges, at };
  const lessTime = { ranges: { ...ranges, time: undefined }, at: { ...at, time: undefined } };
  return taggedJson({
    ...json,
    ...(hasTimeColumns && lessTime),
    origin: patch.value("origin"),
    mask: patch.mask,
    places: patch.geometry?.coords?.key,
  });
}

function agreeButForTime<T>(a: Readonly<Record<string, T>>, b: Readonly<Record<string, T>>) {
  for (const dim in a) if (dim !== "time" && a[dim] !== b[dim]) return false;
  for (const dim in b) if (dim !== "time" && a[dim] !== b[dim]) return false;
  return true;
}

/** Gives columns of the members' patches. They are taken whole if all are of one batch, as most are. */
function copier(patches: readonly (Patch | undefined)[]): (key: keyof typeof COPIED) => Vector {
  const batch = patches[0]?.batch;
  const areTogether = batch && patches.every((patch) => patch?.batch === batch);
  const rows = areTogether && new Int32Array(patches.map((patch) => patch!.row));
  return (key) => {
    const source = batch?.columns.get(key);
    if (rows && source) return takeRows(source, rows);
    const filled = nullVector(layoutOf(COPIED[key]), patches.length);
    if (rows) return filled;
    for (const [row, patch] of patches.entries()) {
      const value = patch?.value(key);
      if (value != null) setValue(filled, row, value);
    }
    return filled;
  };
}

function batchOfEntries(
  entries: readonly Entry[],
  isShared: KeyFilter,
  sent: Set<string>,
): RowBatch {
  const patches = entries.flatMap(({ members, piece }) =>
    members.length === 0 && piece ? [undefined] : members.map(({ patch }) => patch),
  );
  const copied = copier(patches);
  const vectors = Object.entries(COLUMNS).map(([name, type]) => [
    name,
    name in COPIED
      ? copied(name as keyof typeof COPIED)
      : nullVector(layoutOf(type), patches.length),
  ]);
  const columns = Object.fromEntries(vectors) as Record<Name, Vector>;
  let row = 0;
  let above: { member: Member; record: PatchRecord } | undefined;
  for (const { members, piece } of entries) {
    for (const member of members) {
      const { patch, ranges, at } = member;
      const lessFile = patch.partialRecord(isShared);
      const times = lessFile.dims?.includes("time") ? risingTimes(member) : undefined;
      const record = times ? lessFile : patch.record;
      const isAsAbove =
        times &&
        above?.record === record &&
        above.member.patch.mask === patch.mask &&
        agreeButForTime(ranges, above.member.ranges) &&
        agreeButForTime(at, above.member.at);
      if (!isAsAbove) {
        setValue(columns.shared, row, sharedJson(member, record, times !== undefined));
        above = { member, record };
        const places = patch.geometry?.coords;
        if (places?.values && !sent.has(places.key)) {
          setValue(columns.places, row, placesJson(places));
          sent.add(places.key);
        }
      }
      if (times) {
        const range = ranges.time?.[0];
        setValue(columns.first, row, times.first);
        setValue(columns.last, row, times.last);
        setValue(columns.count, row, BigInt(times.count!));
        setValue(columns.from, row, BigInt(range?.from ?? 0));
        setValue(columns.to, row, BigInt(range?.to ?? times.count!));
        setValue(columns.at, row, BigInt(at.time ?? 0));
      }
      const { arrayId, rows } = arrayOf(valueAt(columns.source_patch_id, row) as string);
      setValue(columns.path, row, patch.path);
      setValue(columns.array_id, row, arrayId);
      if (rows) setValue(columns.run, row, BigInt(rows.from));
      row++;
    }
    if (piece) setValue(columns.piece, members.length > 0 ? row - 1 : row++, taggedJson(piece));
  }
  return { rows: row, columns: new Map(Object.entries(columns)) };
}

function tableOfEntries(groups: AsyncIterable<Entry[]>, isShared: KeyFilter): Table {
  async function* batches(): AsyncIterable<RowBatch> {
    const sent = new Set<string>();
    for await (const entries of groups) {
      const batch = batchOfEntries(entries, isShared, sent);
      if (batch.rows > 0) yield batch;
    }
  }
  const columns = Object.entries(COLUMNS).map(([name, type]) => ({ name, type }));
  return { columns, batches: batches() };
}

/** Any more fields that a piece has go into its `piece` column too. */
export function memberTable(groups: AsyncIterable<Piece[]> | Iterable<Piece[]>): Table {
  async function* entries(): AsyncIterable<Entry[]> {
    for await (const pieces of groups) {
      yield pieces.map((whole) => {
        const { members, stream, ...piece } = whole as Piece & Partial<StreamPiece>;
        const about = members.length > 0 ? describePiece(whole) : { attrs: stream?.attrs ?? {} };
        return { members, piece: { ...piece, line: stream?.line, ...about } };
      });
    }
  }
  return tableOfEntries(entries(), WITH_ATTRS);
}

/** The same table for whole sessions. Their members go without attrs, which would be most of it. */
export function sessionTable(groups: AsyncIterable<Instalment[]>): Table {
  let open: { first: Member; attrs: SharedAttrs } | undefined;
  function entryOf({ members, end }: Instalment): Entry {
    for (const member of members) {
      open ??= { first: member, attrs: new SharedAttrs(member.patch.attrs) };
      open.attrs.add(member.patch.attrs);
    }
    if (!end) return { members };
    const { first, attrs } = open!;
    open = undefined;
    const { stream, rows, grid } = end;
    const { dims, shape, coords, axes } = describePiece({ members: [first], grid });
    shape[dims.indexOf("time")] = rows;
    const piece = { line: stream.line, grid, dims, shape, coords, axes, conflicts: [] };
    return { members, piece: { ...piece, attrs: attrs.kept() } };
  }
  async function* entries(): AsyncIterable<Entry[]> {
    for await (const instalments of groups) yield instalments.map(entryOf);
  }
  return tableOfEntries(entries(), WITHOUT_ATTRS);
}

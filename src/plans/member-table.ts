/**
 * A plan as the one table that Python reads samples by. It has a row for each member, and a piece
 * with no members has one row with no path.
 */
import { nullVector, type RowBatch, setValue } from "../encode/records/rows.js";
import { coordKey } from "../model/keys.js";
import type { PatchRecord } from "../model/record.js";
import { arrayOf } from "../model/runs.js";
import { taggedJson } from "../model/tagged-json.js";
import { layoutOf, type Value } from "../model/types.js";
import type { AxisKind } from "../sessions/streams/axis.js";
import type { ColumnType, Table } from "../tables/table.js";
import type { Instalment } from "./cutter/sessions.js";
import { describePiece, evenAxis, SharedAttrs } from "./describe.js";
import type { KeyFilter, Patch } from "./patch.js";
import type { Member, Piece, StreamPiece } from "./piece.js";
import { evenSamples } from "./samples.js";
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
  /** If times rise evenly and the member has one range of them: the whole patch's ends and count. */
  first: "int",
  last: "int",
  count: "int",
  /** With those, the range, and where it starts in the piece. */
  from: "int",
  to: "int",
  at: "int",
} as const satisfies Record<string, ColumnType>;

type Row = Partial<Record<keyof typeof COLUMNS, Value | null | undefined>>;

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

function timeColumns({ patch, ranges, at }: Member): Row | undefined {
  const extent = TIME_EXTENTS.find(({ key }) => patch.value(key) !== null)?.read(patch);
  const samples = evenSamples(extent);
  if (!samples || samples.descends || (ranges.time?.length ?? 1) !== 1) return undefined;
  const { first, last, count } = samples;
  const { from = 0, to = count } = ranges.time?.[0] ?? {};
  return { first, last, count, from, to, at: at.time ?? 0 };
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
  return taggedJson({ ...json, ...(hasTimeColumns && lessTime), origin: patch.value("origin") });
}

function agreeButForTime<T>(a: Readonly<Record<string, T>>, b: Readonly<Record<string, T>>) {
  for (const dim in a) if (dim !== "time" && a[dim] !== b[dim]) return false;
  for (const dim in b) if (dim !== "time" && a[dim] !== b[dim]) return false;
  return true;
}

function batchOfEntries(entries: readonly Entry[], isShared: KeyFilter): RowBatch {
  const rows = entries.reduce(
    (sum, { members, piece }) => sum + (members.length || (piece ? 1 : 0)),
    0,
  );
  const vectors = Object.entries(COLUMNS).map(
    ([name, type]) => [name as keyof Row, nullVector(layoutOf(type), rows)] as const,
  );
  let row = 0;
  const write = (cells: Row): void => {
    for (const [name, vector] of vectors) {
      const cell = cells[name];
      if (cell != null) setValue(vector, row, vector.layout === "int64" ? BigInt(cell) : cell);
    }
    row++;
  };
  let above: { member: Member; record: PatchRecord } | undefined;
  for (const { members, piece } of entries) {
    if (members.length === 0 && piece) write({ piece: taggedJson(piece) });
    for (const member of members) {
      const { patch, ranges, at } = member;
      const isTimed = patch.partialRecord(isShared).dims?.includes("time");
      const times = isTimed ? timeColumns(member) : undefined;
      const record = times ? patch.partialRecord(isShared) : patch.record;
      const cells = times ?? {};
      const isAsAbove =
        times &&
        above?.record === record &&
        agreeButForTime(ranges, above.member.ranges) &&
        agreeButForTime(at, above.member.at);
      if (!isAsAbove) cells.shared = sharedJson(member, record, times !== undefined);
      above = { member, record };
      write(addSource(cells, patch, member === members.at(-1) ? piece : undefined));
    }
  }
  return { rows, columns: new Map(vectors) };
}

const COPIED_KEYS = Object.keys(COPIED) as (keyof typeof COPIED)[];

function addSource(cells: Row, patch: Patch, piece: object | undefined): Row {
  for (const key of COPIED_KEYS) cells[key] = patch.value(key);
  const { arrayId, rows } = arrayOf(cells.source_patch_id as string);
  cells.path = patch.path;
  cells.array_id = arrayId;
  cells.run = rows?.from;
  cells.piece = piece && taggedJson(piece);
  return cells;
}

function tableOfEntries(groups: AsyncIterable<Entry[]>, isShared: KeyFilter): Table {
  async function* batches(): AsyncIterable<RowBatch> {
    for await (const entries of groups) {
      const batch = batchOfEntries(entries, isShared);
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

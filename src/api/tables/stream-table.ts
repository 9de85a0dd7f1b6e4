/** Rows about streams, as flat tables. */

import { nullVector, type RowBatch, setValue, takeRows } from "../../encode/records/rows.js";
import type { Position, Span } from "../../model/interval.js";
import { jsonValue } from "../../model/json.js";
import { COORD_TYPES } from "../../model/keys.js";
import { ACQUISITION_ATTR } from "../../model/stream-attrs.js";
import { layoutOf, type Value } from "../../model/types.js";
import type { Chunk, ChunkMember } from "../../plans/chunk.js";
import {
  type Cell,
  distinguishingColumns,
  type StreamColumn,
  streamColumns,
} from "../../sessions/streams/stream-columns.js";
import { acquisitionOf, type Stream } from "../../sessions/streams/streams.js";
import { type ColumnType, type Table, tableOf } from "../../tables/table.js";
import { readableCell } from "../../tables/write/terminal.js";
import { counted } from "../../wording.js";
import type { Columns } from "../questions/question.js";

export interface StreamRow extends Span<Position> {
  stream: Stream;
  next?: Stream | null;
  changed?: readonly string[];
  acquisition_id?: string | null;
}

export const WINDOW_CHUNK_COLUMNS: Columns = {
  window: "str",
  samples: "int",
  partial: "bool",
  fraction: "float",
  members: "json",
};

export interface TableOptions {
  /** Needed if the rows are not an array. */
  streams?: readonly Stream[] | undefined;
  /** For people: only the attrs that name the streams or tell them apart. */
  brief?: boolean;
}

/** For people: the first member and the last, as `path[from:to]`. */
function briefMembers({ members }: Chunk): string {
  const spell = ({ source_path, from, to }: ChunkMember): string => `${source_path}[${from}:${to}]`;
  if (members.length <= 2) return members.map(spell).join(" ");
  return `${spell(members[0]!)} … ${spell(members.at(-1)!)} (${counted(members.length, "patch")})`;
}

/** For people: each change with its two values, as `gauge_length 10→20`. */
function briefChanges({ stream, next, changed = [] }: StreamRow): string {
  const columns = next ? streamColumns([stream, next]) : [];
  const spell = (name: string): string[] => {
    const isOwn = (column: StreamColumn): boolean =>
      name !== ACQUISITION_ATTR &&
      [name, `${name}_count`, `${name}_min`, `${name}_max`].includes(column.name);
    const shown = columns.filter(isOwn).flatMap((column) => {
      const [from, to] = column.cells.map((cell) =>
        cell ? readableCell(cell.value, cell) : "none",
      );
      return from === to ? [] : [`${column.name} ${from}→${to}`];
    });
    return shown.length > 0 ? shown : [name];
  };
  return changed.flatMap(spell).join(", ");
}

/** One type for a column. Kinds that differ become text, in their JSON form unless for people. */
function unify(types: readonly (ColumnType | undefined)[], brief: boolean) {
  const [only = "time", ...more] = new Set(types.filter((type) => type !== undefined));
  if (more.length === 0) return { type: only, convert: ({ value }: Cell): Value => value };
  if ([only, ...more].every((type) => type === "int" || type === "float")) {
    return { type: "float" as const, convert: ({ value }: Cell): Value => Number(value) };
  }
  const convert = ({ type, value }: Cell): Value =>
    brief ? readableCell(value, { type }) : String(jsonValue(value, type === "time"));
  return { type: "str" as const, convert };
}

/** A column with one value for each stream, which its rows then share. */
function headOf({ name, cells }: StreamColumn, brief: boolean) {
  const types = cells.map((cell) => cell?.type);
  const { type, convert } = unify(types, brief);
  const vector = nullVector(layoutOf(type), cells.length);
  for (const [place, cell] of cells.entries()) if (cell) setValue(vector, place, convert(cell));
  return { name, type, vector };
}

/** `stream`, the stream's attrs and grid, `start`, `end`, the rows' own columns, `line_id` and `acquisition_id`. */
export function streamTable(
  columns: Columns,
  rows: StreamRow[] | AsyncIterable<StreamRow>,
  options: TableOptions = {},
): Table {
  const { brief = false } = options;
  const streams = options.streams ?? [...new Set((rows as StreamRow[]).map((row) => row.stream))];
  const abridges = brief && "members" in columns;
  const own: Columns = {
    ...columns,
    ...(abridges && { members: "str" }),
    ...(!brief && { line_id: "int", [ACQUISITION_ATTR]: "str" }),
  };
  const taken = ["stream", "start", "end", "line_id", ...Object.keys(columns)];
  const all = streamColumns(streams, taken);
  const shown = brief
    ? distinguishingColumns(all)
    : all.filter(({ name }) => !Object.hasOwn(own, name));
  const heads = shown.map((column) => headOf(column, brief));
  const typeOf = ({ kind }: Stream) => COORD_TYPES[kind].min as ColumnType;
  const position = unify(streams.map(typeOf), brief);
  const places = new Map(streams.map((stream, place) => [stream, place]));
  async function* flat(): AsyncIterable<object> {
    for await (const row of rows) {
      const type = typeOf(row.stream);
      const [start, end] = [row.start, row.end].map((value) => position.convert({ type, value }));
      const cells = {
        ...row,
        stream: places.get(row.stream),
        start,
        end,
        changed: row.changed?.length ? (brief ? briefChanges(row) : row.changed.join(",")) : null,
        line_id: row.stream.line,
        acquisition_id: row.acquisition_id ?? acquisitionOf(row.stream),
      };
      yield abridges ? { ...cells, members: briefMembers(row as Chunk) } : cells;
    }
  }
  const body = tableOf({ stream: "int", start: position.type, end: position.type, ...own }, flat());
  async function* batches(): AsyncIterable<RowBatch> {
    for await (const batch of body.batches) {
      const { values } = batch.columns.get("stream") as { values: BigInt64Array };
      const places = Int32Array.from(values, Number);
      for (const { name, vector } of heads) batch.columns.set(name, takeRows(vector, places));
      yield batch;
    }
  }
  const [number, ...rest] = body.columns;
  const named = heads.map(({ name, type }) => ({ name, type }));
  return { columns: [...(brief ? [] : [number!]), ...named, ...rest], batches: batches() };
}

/** Streams as flat columns, by which they are sorted, labelled and printed. */
import { ATTR_TYPES, COORD_TYPES } from "../../model/keys.js";
import { type Attr, PROMOTED_ATTRS } from "../../model/record.js";
import { ACQUISITION_ATTR, STREAM_ATTRS } from "../../model/stream-attrs.js";
import { compareValues } from "../../model/text-order.js";
import type { Value } from "../../model/types.js";
import type { ColumnType } from "../../tables/table.js";
import { attrValue, type Signature } from "./streams.js";

export interface Cell {
  type: ColumnType;
  value: Value;
}

export interface StreamColumn {
  name: string;
  /** One for each stream, in the order given. */
  cells: (Cell | undefined)[];
}

function attrCells(name: string, attr: Attr): [string, Cell][] {
  const kind = typeof attr === "object" ? attr.kind : typeof attr === "string" ? "str" : "bool";
  const own: [string, Cell] = [
    name,
    { type: ATTR_TYPES[kind] as ColumnType, value: attrValue(attr) },
  ];
  if (typeof attr !== "object" || attr.kind !== "quantity") return [own];
  return [own, [`${name}.units`, { type: "str", value: attr.units }]];
}

function gridCells({ dims, kind, units, step, coords }: Signature): [string, Cell][] {
  const fields = Object.entries(coords).flatMap(([name, coord]) =>
    (["min", "max", "count", "units"] as const).map(
      (field) => [`${name}_${field}`, COORD_TYPES[coord.kind][field], coord[field]] as const,
    ),
  );
  const own = [
    ["dims", "json", dims && JSON.stringify(dims)],
    ["kind", "str", kind],
    ["step", COORD_TYPES[kind].step, step],
    ["units", "str", units],
  ] as const;
  return [...own, ...fields].flatMap(([name, type, value]): [string, Cell][] =>
    value == null
      ? []
      : [[name, { type: type as ColumnType, value: type === "int" ? BigInt(value) : value }]],
  );
}

function gather(streams: readonly Signature[], cellsOf: (stream: Signature) => [string, Cell][]) {
  const columns = new Map<string, StreamColumn>();
  streams.forEach((stream, i) => {
    for (const [name, cell] of cellsOf(stream)) {
      if (!columns.has(name)) columns.set(name, { name, cells: streams.map(() => undefined) });
      columns.get(name)!.cells[i] = cell;
    }
  });
  return [...columns.values()];
}

const rank = ({ name }: StreamColumn): number => STREAM_ATTRS.indexOf(name) >>> 0;

/** The attrs, then sampling and the other coords. An attr whose name is taken gets `attr.`. */
export function streamColumns(
  streams: readonly Signature[],
  reserved: readonly string[] = [],
): StreamColumn[] {
  const grid = gather(streams, gridCells);
  const taken = new Set([...reserved, ...grid.map(({ name }) => name)]);
  const attrs = gather(streams, (stream) =>
    Object.entries(stream.attrs).flatMap(([name, attr]) => attrCells(name, attr)),
  )
    .sort((a, b) => rank(a) - rank(b) || compareValues(a.name, b.name))
    .map(({ name, cells }) => ({ name: taken.has(name) ? `attr.${name}` : name, cells }));
  // An acquisition id means little to people, so it is used only if nothing else tells the streams
  // apart.
  const isLast = ({ name }: StreamColumn): boolean => name === ACQUISITION_ATTR;
  return [...attrs.filter((column) => !isLast(column)), ...grid, ...attrs.filter(isLast)];
}

function compareCells(a: Cell | undefined, b: Cell | undefined): number {
  if (!a || !b) return Number(!a) - Number(!b);
  const [isText, isOtherText] = [typeof a.value === "string", typeof b.value === "string"];
  return isText === isOtherText ? compareValues(a.value, b.value) : isText ? 1 : -1;
}

export function sortByStream<T extends { signature: Signature }>(items: readonly T[]): T[] {
  const columns = streamColumns(items.map(({ signature }) => signature));
  const compare = (a: number, b: number): number =>
    columns.reduce((order, { cells }) => order || compareCells(cells[a], cells[b]), 0);
  return [...items.keys()].sort(compare).map((i) => items[i]!);
}

export const isPromoted = ({ name }: StreamColumn): boolean =>
  (PROMOTED_ATTRS as readonly string[]).includes(name);

/** What a person needs: the codes that name the streams, and enough more to tell them apart. */
export function distinguishingColumns(columns: readonly StreamColumn[]): StreamColumn[] {
  let keys = columns[0]?.cells.map(() => "") ?? [];
  return columns.filter((column) => {
    const longer = keys.map((key, i) => `${key}\0${column.cells[i]?.value}`);
    const distinguishes = new Set(longer).size > new Set(keys).size;
    if (distinguishes) keys = longer;
    return distinguishes || (isPromoted(column) && column.name !== "data_category");
  });
}

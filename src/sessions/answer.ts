import { invalidInput } from "../errors.js";
import { pinQuery } from "../read/pin-query.js";
import type { Pinned, Query } from "../read/query.js";
import { counted } from "../wording.js";
import type { Stream } from "./streams/streams.js";

export function pinWhole(query: Query): Promise<Pinned> {
  if (query.limit === undefined) return pinQuery(query);
  throw invalidInput("A limit on patches would make false gaps. Select a time window instead.");
}

/** This many rows take about 500 MiB. */
const MAX_ROWS = 2_000_000;

export function checkRows(rows: number, advice: string): void {
  if (rows <= MAX_ROWS) return;
  throw invalidInput(`The answer has more than ${counted(MAX_ROWS, "row")}. ${advice}`);
}

/** Numbers the streams from 0 in the order given, and their lines likewise. */
function renumber(streams: readonly Stream[]): void {
  const lines = new Map<string, number>();
  for (const [id, stream] of streams.entries()) {
    // Each kind of axis was read separately, so until now their lines could share a number.
    const key = `${stream.kind} ${stream.line}`;
    if (!lines.has(key)) lines.set(key, lines.size);
    Object.assign(stream, { id, line: lines.get(key) });
  }
}

/** Sorts rows by line, keeping their order within each, and renumbers the streams that they name. */
export function byLine<Row extends { stream: Stream; next?: Stream | null }>(
  ...groups: Row[][]
): Row[] {
  const rows = groups.flatMap((group) => group.sort((a, b) => a.stream.line - b.stream.line));
  const streams = new Set<Stream>();
  for (const { stream } of rows) streams.add(stream);
  for (const { next } of rows) if (next) streams.add(next);
  renumber([...streams]);
  return rows;
}

import { invalidInput } from "../errors.js";
import type { Query } from "../read/query.js";
import { counted } from "../wording.js";
import { type Pinned, pinQuery } from "./pin-query.js";
import type { Stream } from "./streams.js";

export function pinWhole(query: Query): Promise<Pinned> {
  if (query.limit === undefined) return pinQuery(query);
  throw invalidInput("A limit on patches would make false gaps. Select a time window instead.");
}

/** So many rows take about 500 MiB. */
const MAX_ROWS = 2_000_000;

export function checkRows(rows: number, advice: string): void {
  if (rows <= MAX_ROWS) return;
  throw invalidInput(`The answer has more than ${counted(MAX_ROWS, "row")}. ${advice}`);
}

/** Sorts rows by stream, keeping their order within each, and renumbers the streams from 0. */
export function byStream<Row extends { stream: Stream }>(...groups: Row[][]): Row[] {
  const rows = groups.flatMap((group) => group.sort((a, b) => a.stream.id - b.stream.id));
  [...new Set(rows.map(({ stream }) => stream))].forEach((stream, id) => {
    stream.id = id;
  });
  return rows;
}

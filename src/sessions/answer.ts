import { invalidInput } from "../errors.js";
import type { Query } from "../read/query.js";
import { counted } from "../wording.js";
import { type Pinned, pinQuery } from "./pin-query.js";
import type { Stream } from "./streams.js";

export function pinWhole(query: Query): Promise<Pinned> {
  if (query.limit === undefined) return pinQuery(query);
  throw invalidInput("A limit on patches would make false gaps. Select a time window instead.");
}

/** About 500 MiB. */
const MAX_ROWS = 2_000_000;

export function checkRows(rows: number, advice: string): void {
  if (rows <= MAX_ROWS) return;
  throw invalidInput(`The answer has more than ${counted(MAX_ROWS, "row")}. ${advice}`);
}

/** Sorts rows by stream, each stream's staying in order, and numbers the streams that are left. */
export function byStream<Row extends { stream: Stream }>(...groups: Row[][]): Row[] {
  const rows = groups.flatMap((group) => group.sort((a, b) => a.stream.id - b.stream.id));
  [...new Set(rows.map(({ stream }) => stream))].forEach((stream, id) => {
    stream.id = id;
  });
  return rows;
}

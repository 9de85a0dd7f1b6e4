/** For callers that need the rows of `Selection.status` as well as their table. */
import type { LineStatus } from "../sessions/status.js";
import { STATUS_COLUMNS, streamTable } from "../sessions/tables.js";
import { ResultTable } from "./result-table.js";

export { aged } from "../sessions/status.js";
export { attrValue } from "../sessions/streams.js";
export { streamLabels } from "../sessions/tables.js";

export const statusTable = (read: () => Promise<LineStatus[]>): ResultTable =>
  new ResultTable(async ({ brief }) => streamTable(STATUS_COLUMNS, await read(), { brief }));

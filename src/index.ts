/** The public library. What docs/library.md shows of it is promised, and test/api pins it. */
import { Index } from "./api/index.js";
import type { ServeOptions, Server } from "./serve/server.js";

export {
  layouts,
  rebuildArchive,
  reconcileArchive,
  type ShippedLayout,
  scanFiles,
  updateArchive,
  watchArchive,
} from "./api/archive.js";
export { cancellable } from "./api/cancel.js";
export { type Period, TABLE_FORMATS, type TableFormat } from "./api/choices.js";
export { appendToIndex, readWindows } from "./api/files.js";
export {
  type CompactEveryOptions,
  type Index,
  openIndex,
} from "./api/index.js";
export { drawLineage } from "./api/lineage.js";
export type * from "./api/options.js";
export { waterfallPng } from "./api/pictures.js";
export { type GatheredTable, type ResultTable, tableFromRows } from "./api/result-table.js";
export { saveFile } from "./api/save-file.js";
export type { Selection } from "./api/selection.js";
export type { SelectionTables } from "./api/selection-tables.js";
export { statusMetrics, statusTable } from "./api/status.js";
export type { IndexTables } from "./api/tables/index-tables.js";
export type { Timeline } from "./api/timeline.js";
export type * from "./api/types.js";
export { type RepairResult, repairIndex, verifyIndex } from "./api/verify.js";
export { type ErrorCode, SpoolhouseError } from "./errors.js";
export { recordToJson } from "./model/json.js";
export { formatTime } from "./model/time.js";
export type { DeriveFunction, DeriveOptions, DeriveResult } from "./products/functions/derive.js";
export type { ResultArray } from "./products/functions/result-array.js";
export type { DeriveReport } from "./products/pass.js";
export type { Observation } from "./products/results.js";
export { mergeStats } from "./read/stats/aggregate.js";
export type { ServeOptions, Server } from "./serve/server.js";

// The server is built on `Index`, so only here, above both, can it become one of its methods.
declare module "./api/index.js" {
  interface Index {
    /** Serves the web page, the HTTP API and fdsnws-availability. See docs/server.md. */
    serve(options?: ServeOptions): Promise<Server>;
  }
}

Object.defineProperty(Index.prototype, "serve", {
  configurable: true,
  writable: true,
  async value(this: Index, options?: ServeOptions): Promise<Server> {
    return (await import("./serve/server.js")).serve(this, options);
  },
});

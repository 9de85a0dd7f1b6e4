/** The public library. All of it is supported for good, and test/api pins it. */
export {
  type Index,
  openIndex,
  type SnapshotOptions,
  type VacuumOptions,
  verifyIndex,
} from "./api/index.js";
export type { ColumnOptions, Selection } from "./api/selection.js";
export type { AsOf } from "./catalog/as-of.js";
export type { NewSet } from "./catalog/sets.js";
export type { BatchResult } from "./catalog/writer.js";
export type { CompactOptions, CompactResult } from "./compaction/compact.js";
export type { VacuumResult } from "./compaction/vacuum.js";
export type { VerifyResult } from "./compaction/verify.js";
export { recordToJson } from "./encode/json.js";
export type { Attr, Coord, Nanoseconds, PatchRecord, RecordInput } from "./encode/record.js";
export { formatTime } from "./encode/time.js";
export { type ErrorCode, SpoolhouseError } from "./errors.js";
export type { CommitSummary } from "./read/commits.js";
export type { ConditionNode } from "./read/conditions.js";
export type { Explanation } from "./read/explain.js";
export type { Failure } from "./read/failures.js";
export type { Field } from "./read/fields.js";
export type { IndexInfo } from "./read/info.js";
export type { RemoveResult } from "./read/remove.js";
export type { Selectors, SelectorValue } from "./read/selectors/typed.js";
export type { ChunkOptions } from "./read/sessions/chunk.js";
export type { CoverageOptions } from "./read/sessions/coverage.js";
export type { Gap, GapOptions } from "./read/sessions/gaps.js";
export type { Overlap } from "./read/sessions/overlaps.js";
export type { Chunk } from "./read/sessions/pieces.js";
export type { Session } from "./read/sessions/runs.js";
export type { SessionOptions } from "./read/sessions/sessions.js";
export type { Stream } from "./read/sessions/streams.js";
export type { Coverage } from "./read/sessions/tally.js";
export type { SetDetail, SetSummary } from "./read/sets.js";
export { mergeStats, type Stat } from "./read/stats/aggregate.js";
export type { StatsOptions } from "./read/stats/stats.js";
export type { TimeWindow, WindowMatch } from "./read/windows.js";
export type { ReconcileOptions, UpdateOptions } from "./scan/job.js";
export { type ScanOptions, scanFiles } from "./scan/scan-files.js";
export type { FileScanner, ScannedSource, SourceFile } from "./scan/scanner.js";
export {
  rebuildArchive,
  reconcileArchive,
  type UpdateResult,
  updateArchive,
} from "./scan/update.js";
export { type WatchOptions, watchArchive } from "./scan/watch.js";
export type { ServeOptions, Server } from "./serve/server.js";
export type { AppendOptions } from "./tables/append.js";

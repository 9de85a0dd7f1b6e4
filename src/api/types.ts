/** The public types that lower layers define. */
export type {
  ArchiveOptions,
  ReconcileOptions,
  ScanProgress,
  UpdateOptions,
} from "../archive/job.js";
export type { UpdateResult } from "../archive/update.js";
export type { WatchOptions, WatchResult } from "../archive/watch.js";
export type { AsOf } from "../catalog/as-of.js";
export type { CompactOptions, CompactResult } from "../compaction/compact.js";
export type { VacuumResult } from "../compaction/vacuum.js";
export type { VerifyResult } from "../compaction/verify.js";
export type { ArrayAddress } from "../model/array-address.js";
export type { Attr, Coord, Nanoseconds, PatchRecord, RecordInput } from "../model/record.js";
export type { FileScanner, ScannedSource, SourceFile } from "../model/scanner.js";
export type { TimeEvent, TimeWindow, WindowMargins } from "../model/time-window.js";
export type { Encodings } from "../model/types.js";
export type { CommitSummary } from "../read/commits.js";
export type { ConditionNode } from "../read/conditions.js";
export type { Correction } from "../read/corrections.js";
export type { Explanation } from "../read/explain.js";
export type { Failure } from "../read/failures.js";
export type { Field } from "../read/fields.js";
export type { AvailabilityOptions, Holding } from "../read/holdings.js";
export type { IndexInfo } from "../read/info.js";
export type { IndexOverview } from "../read/overview.js";
export type { PageOptions, PatchPage } from "../read/page.js";
export type { Selectors, SelectorValue } from "../read/selectors/typed.js";
export type { SetDetail, SetSummary } from "../read/sets.js";
export type { SnapshotInfo } from "../read/snapshot-info.js";
export type { Stat } from "../read/stats/aggregate.js";
export type { StatsOptions } from "../read/stats/stats.js";
export type { WindowMatch, WindowQuery } from "../read/windows.js";

export type { GapStep } from "../render/gap-steps.js";
export type { CalendarView, GapStepView, TimelineView } from "../render/views.js";

export type { ScanOptions } from "../scan/scan-files.js";
export type { Shard } from "../scan/shard.js";
export type { Problem } from "../scan/target.js";
export type { ScanWarning } from "../scan/warnings.js";
export type { Coverage } from "../sessions/bin-coverage.js";
export type { ChunkOptions } from "../sessions/chunk.js";
export type { CoverageOptions } from "../sessions/coverage.js";
export type { Gap, GapOptions } from "../sessions/gaps.js";
export type { Member } from "../sessions/members.js";
export type { Overlap } from "../sessions/overlaps.js";
export type { Chunk } from "../sessions/pieces.js";
export type { TimelineOptions } from "../sessions/recorded-lines.js";
export type { SessionOptions } from "../sessions/sessions.js";
export type { LineStatus, StatusOptions } from "../sessions/status.js";
export type { Stream } from "../sessions/streams.js";
export type { Session } from "../sessions/stretches.js";
export type { IndexRange } from "../sessions/trims.js";
export type { WindowChunk } from "../sessions/window-pieces.js";
export type { WindowChunkOptions } from "../sessions/window-plan.js";
export type { InitOptions } from "../sql/init.js";
export type { WindowFileOptions } from "../tables/read/windows.js";
export type { ColumnType } from "../tables/table.js";
export type { JsonTable } from "../tables/write/json.js";
export type { AddToSetResult } from "../write/add-to-set.js";
export type { AppendOptions } from "../write/append.js";
export type { BatchResult } from "../write/batch.js";
export type { CorrectedValue } from "../write/corrections/attr-values.js";
export type {
  CorrectOptions,
  CorrectResult,
  RevertOptions,
  RevertResult,
} from "../write/corrections/correct.js";
export type { BeforeAndAfter } from "../write/corrections/examples.js";
export type { RemoveResult } from "../write/remove.js";
export type { RepairOptions } from "../write/repair.js";
export type { DroppedFile } from "../write/repair-losses.js";
export type { NewSet } from "../write/sets.js";
export type { UpgradeResult } from "../write/upgrade.js";

/** The public types that lower layers define. */
export type {
  ArchiveOptions,
  ReconcileOptions,
  ScanProgress,
  UpdateOptions,
} from "../archive/job.js";
export type { UpdateResult } from "../archive/update.js";
export type { WatchOptions, WatchResult } from "../archive/watch.js";
export type { ArrayCoord, LabelledArray } from "../arrays/labelled-array.js";
export type { SampleOptions } from "../arrays/query-samples.js";
export type { AsOf } from "../catalog/as-of.js";
export type { UpgradeResult } from "../catalog/upgrade.js";
export type { CompactOptions, CompactResult } from "../compaction/compact/compact.js";
export type { VacuumResult } from "../compaction/vacuum/vacuum.js";
export type { VerifyResult } from "../compaction/verify/verify.js";
export type { CorrectedValue } from "../corrections/attr-values.js";
export type { BeforeAndAfter } from "../corrections/examples.js";
export type { CableCollection, GeometryRow } from "../geometry/output.js";
export type { ArrayAddress } from "../model/array-address.js";
export type { Attr, Coord, Nanoseconds, PatchRecord, RecordInput } from "../model/record.js";
export type { FileScanner, ScannedSource, SourceFile } from "../model/scanner.js";
export type { TimeEvent, TimeWindow, WindowMargins } from "../model/time-window.js";
export type { Encodings } from "../model/types.js";
export type { OverviewOptions, OverviewReport } from "../overview/overview.js";
export type { Waterfall, WaterfallOptions } from "../overview/pictures/waterfall.js";
export type { Chunk, ChunkMember as Member, WindowChunk } from "../plans/chunk.js";
export type { ChunkOptions, WindowChunkOptions } from "../plans/options.js";
export type { IndexRange } from "../plans/ranges.js";
export type { ChangeKind, ChangesOptions, PatchChange } from "../products/changes.js";
export type { ProductOptions, ProductSummary, ProductWindow } from "../products/listings.js";
export type { WindowSource } from "../products/made-from.js";
export type { WindowStatus } from "../products/verdicts.js";
export type { AvailabilityOptions, Holding } from "../read/availability/holdings.js";
export type { Explanation } from "../read/explain.js";
export type { CommitInfo } from "../read/listings/commits.js";
export type { ConditionNode } from "../read/listings/conditions.js";
export type { Correction } from "../read/listings/corrections.js";
export type { Failure } from "../read/listings/failures.js";
export type { Field } from "../read/listings/fields.js";
export type { IndexInfo } from "../read/listings/info.js";
export type { QuickTotals } from "../read/listings/quick-totals.js";
export type { SnapshotInfo } from "../read/listings/snapshot-info.js";
export type { PageOptions, PatchPage } from "../read/page.js";
export type { Geometry } from "../read/places/listings.js";
export type { Selectors, SelectorValue } from "../read/selectors/typed.js";
export type { SetDetail, SetInfo } from "../read/sets/sets.js";
export type { Stat } from "../read/stats/aggregate.js";
export type { StatsOptions } from "../read/stats/stats.js";
export type { WindowMatch, WindowQuery } from "../read/windows.js";
export type { DasMetadataOptions } from "../render/das-metadata/document.js";
export type { GapStep } from "../render/gap-steps.js";
export type { CalendarView, GapStepView, TimelineView } from "../render/views.js";
export type { ScanOptions } from "../scan/scan-files.js";
export type { Shard } from "../scan/shard.js";
export type { Problem } from "../scan/target.js";
export type { ScanWarning } from "../scan/warnings.js";
export type { Coverage } from "../sessions/coverage/bin-coverage.js";
export type { CoverageOptions } from "../sessions/coverage/coverage.js";
export type { TimelineOptions } from "../sessions/coverage/recorded-lines.js";
export type { Gap, GapOptions } from "../sessions/gaps.js";
export type { Session } from "../sessions/lines/stretches.js";
export type { Overlap } from "../sessions/overlaps.js";
export type { SessionOptions } from "../sessions/sessions.js";
export type { LineStatus, StatusOptions } from "../sessions/status.js";
export type { Stream } from "../sessions/streams/streams.js";
export type { InitOptions } from "../sql/init.js";
export type { WindowFileOptions } from "../tables/read/windows.js";
export type { ColumnType } from "../tables/table.js";
export type { JsonTable } from "../tables/write/json.js";
export type { AddToSetResult } from "../write/add-to-set.js";
export type { AppendOptions } from "../write/append.js";
export type { BatchResult } from "../write/batch.js";
export type {
  CorrectOptions,
  CorrectResult,
  RevertOptions,
  RevertResult,
} from "../write/correct.js";
export type {
  GeometryOptions,
  GeometryResult,
  RevertGeometryResult,
} from "../write/geometry/commit.js";
export type { RemoveResult } from "../write/remove.js";
export type { RepairOptions } from "../write/repair.js";
export type { DroppedFile } from "../write/repair-losses.js";
export type { NewSet } from "../write/sets.js";

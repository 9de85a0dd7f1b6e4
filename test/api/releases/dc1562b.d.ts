export {
  AppendOptions,
  AsOf,
  Attr,
  BatchResult,
  Chunk,
  ChunkOptions,
  ColumnOptions,
  CommitSummary,
  CompactOptions,
  CompactResult,
  ConditionNode,
  Coord,
  Coverage,
  CoverageOptions,
  ErrorCode,
  Explanation,
  Failure,
  Field,
  FileScanner,
  Gap,
  GapOptions,
  Index,
  IndexInfo,
  Nanoseconds,
  NewSet,
  Overlap,
  PatchRecord,
  ReconcileOptions,
  RecordInput,
  RemoveResult,
  ScanOptions,
  ScannedSource,
  Selection,
  SelectorValue,
  Selectors,
  ServeOptions,
  Server,
  Session,
  SessionOptions,
  SetDetail,
  SetSummary,
  SnapshotOptions,
  SourceFile,
  SpoolhouseError,
  Stat,
  StatsOptions,
  Stream,
  TimeWindow,
  UpdateOptions,
  UpdateResult,
  VacuumOptions,
  VacuumResult,
  VerifyResult,
  WatchOptions,
  WindowMatch,
  formatTime,
  mergeStats,
  openIndex,
  rebuildArchive,
  reconcileArchive,
  recordToJson,
  scanFiles,
  updateArchive,
  verifyIndex,
  watchArchive,
};
import * as Arrow from "apache-arrow";
type Amount = number | bigint;
interface Analyser {
  name: string;
  version?: string;
  parameters?: unknown;
}
type AppendOptions = Pick<Batch, "id" | "set" | "encodings" | "onProgress"> & TableOptions;
interface ArchiveOptions extends PoolOptions {
  index?: string;
  under?: string;
  set?: string;
  baseUri?: string;
  moved?: boolean;
  pathPattern?: string;
  encodings?: Encodings;
  onProgress?: (progress: ScanProgress) => void;
  onProblem?: (problem: Problem) => void;
}
type AsOf = number | Nanoseconds | string;
type Attr = string | boolean | {
  kind: "int";
  value: bigint;
} | {
  kind: "float";
  value: number;
} | {
  kind: "time";
  value: Nanoseconds;
} | {
  kind: "duration";
  value: Nanoseconds;
} | {
  kind: "unit";
  value: string;
} | {
  kind: "quantity";
  value: number;
  units: string;
};
type AttrInput = Attr | number | bigint | null | {
  kind: AttrKind;
  value: Scalar | boolean;
  units?: string;
};
type AttrKind = "str" | "bool" | Extract<Attr, object>["kind"];
type AxisKind = Exclude<CoordKind, "str">;
interface Batch {
  records?: Records;
  stored?: boolean;
  id?: string;
  set?: string;
  encodings?: Encodings;
  locate?: (position: number) => string;
  onProgress?: (patches: number) => void;
  operation?: string;
  retract?: (snapshot: Snapshot) => string | undefined | Promise<string | undefined>;
  archiveRoot?: string;
}
interface BatchResult extends Counts {
  version: number;
  retractedSources: number;
  skipped: boolean;
}
interface Chunk extends Span<Position> {
  stream: Stream;
  samples: number;
  partial: boolean;
  members: Member[];
}
interface ChunkOptions extends SessionRules {
  dim?: string | undefined;
  size?: Size | undefined;
  overlap?: Size | undefined;
  keepPartial?: boolean | undefined;
}
interface ColumnOptions {
  columns?: readonly string[];
}
interface CommitSummary {
  version: number;
  time: Nanoseconds;
  operation: string;
  patches: number;
  replaced: number;
  removed: number;
  parts_added: number;
  parts_removed: number;
  id: string | null;
  writer: string;
}
interface CompactOptions {
  full?: boolean;
  upgrade?: boolean;
  encodings?: Encodings;
  partRows?: number;
  dryRun?: boolean;
  signal?: AbortSignal;
  onProgress?: (rowsWritten: number, rowsToWrite: number) => void;
}
interface CompactResult {
  version: number;
  partsRemoved: number;
  partsAdded: number;
  retractionsRemoved: number;
  rowsWritten: number;
  rowsCancelled: number;
}
interface ConditionNode {
  condition: string;
  parent: string | null;
  count: number;
  own_count: number;
  share: number;
}
type Coord = CoordOf<"time", Nanoseconds, Nanoseconds> | CoordOf<"duration", Nanoseconds, Nanoseconds> | CoordOf<"numeric", number, number> | CoordOf<"str", string, never>;
type CoordKind = Coord["kind"];
interface CoordOf<Kind, Value, Step> {
  kind: Kind;
  dtype?: string;
  dims?: string[];
  count?: number;
  min?: Value;
  max?: Value;
  step?: Step | null;
  units?: string;
  is_monotonic?: boolean;
  hash?: string;
}
interface Counts {
  patches: number;
  replaced: number;
  removed: number;
}
interface Coverage extends Span {
  stream: Stream;
  recorded: bigint;
  fraction: number;
  sessions: number;
}
interface CoverageOptions extends SessionRules {
  per?: Period | undefined;
  bins?: number | undefined;
}
interface Damage {
  file: string;
  fault: string;
}
type DateOrder = "dmy" | "mdy";
type DecimalMark = "." | ",";
type Duration = bigint | string;
type Encodings = Partial<Record<"time" | "duration", number>>;
type End = SelectorScalar | null | undefined;
type ErrorCode = "invalid-input"  | "not-an-index"  | "unsupported"  | "damaged"  | "conflict"  | "unknown-outcome"  | "unavailable";
interface Explanation {
  parts: number;
  parts_kept: number;
  row_groups: number;
  row_groups_kept: number;
  columns: number;
  columns_read: string[];
  retraction_parts_read: number;
  bytes: number;
  bytes_fetched: number;
  rows: number;
}
interface Failure {
  base_uri: string | null;
  source_path: string;
  mtime_ns: Nanoseconds | null;
  size_bytes: number | null;
  reason: string;
}
interface Field {
  name: string;
  scope: "field" | "attr" | "coord";
  kind: AttrKind | CoordKind | "list";
  units: string | null;
  patches: number;
  min: string | null;
  max: string | null;
}
type FileScanner = (file: SourceFile) => ScannedSource | undefined;
declare function formatTime(time: Nanoseconds): string;
interface Gap extends Span {
  stream: Stream;
  length: bigint;
}
interface GapOptions extends SessionOptions {
  min?: Duration | undefined;
}
interface HistogramBin {
  from: Amount;
  to: Amount;
  count: number;
}
declare class Index {
  get location(): string;
  append(records: Records<RecordInput> | Arrow.Table, options?: AppendOptions): Promise<BatchResult>;
  appendFile(path: string, options?: AppendOptions): Promise<BatchResult>;
  select(...selectors: Selectors[]): Selection;
  sql(query: string, options?: SnapshotOptions): Promise<Record<string, unknown>[]>;
  initScript(options?: InitOptions): Promise<string>;
  serve(options?: ServeOptions): Promise<Server>;
  info({
    asOf,
    includeInvalid
  }?: SnapshotOptions): Promise<IndexInfo>;
  fields({
    asOf,
    includeInvalid
  }?: SnapshotOptions): Promise<Field[]>;
  failures(options?: {
    asOf?: AsOf;
    unknown?: boolean;
  }): AsyncIterable<Failure>;
  log(options?: {
    asOf?: AsOf;
    limit?: number;
  }): AsyncIterable<CommitSummary>;
  createSet(set: NewSet): Promise<{
    version: number;
  }>;
  invalidateSet(name: string, options?: {
    reason?: string;
    dryRun?: boolean;
  }): Promise<{
    version: number;
    invalidated: string[];
  }>;
  sets(options?: {
    asOf?: AsOf;
  }): Promise<SetSummary[]>;
  describeSet(name: string, options?: {
    asOf?: AsOf;
    depth?: number;
  }): Promise<SetDetail>;
  createTag(name: string, {
    asOf
  }?: {
    asOf?: AsOf;
  }): Promise<Tag>;
  deleteTag(name: string): Promise<void>;
  tags(): Promise<(Tag & {
    time: Nanoseconds;
  })[]>;
  compact(options?: CompactOptions): Promise<CompactResult>;
  vacuum({
    keep,
    dryRun
  }?: VacuumOptions): Promise<VacuumResult>;
  close(): Promise<void>;
  [Symbol.asyncDispose](): Promise<void>;
}
interface IndexInfo {
  location: string;
  archive: string | null;
  version: number;
  committed: Nanoseconds;
  sources: number;
  patches: number;
  observations: number;
  empty_sources: number;
  failed_sources: number;
  unknown_files: number;
  time_min: Nanoseconds | null;
  time_max: Nanoseconds | null;
  parts: number;
  retraction_parts: number;
  bytes: number;
  encodings: Record<string, number[]>;
}
interface InitOptions extends SqlOptions {
  dialect?: "duckdb" | "spark" | undefined;
}
interface Member {
  base_uri?: string;
  source_path: string;
  source_patch_id: string;
  from: number;
  to: number;
}
declare function mergeStats(results: readonly (readonly Stat[])[]): Stat[];
type Nanoseconds = bigint;
interface NewSet {
  name: string;
  analyser?: Analyser;
  inputs?: readonly string[];
  sources?: readonly SourceName[];
}
declare function openIndex(location: string, {
  create
}?: {
  create?: boolean;
}): Promise<Index>;
interface Overlap extends Gap {
  duplicate: boolean;
  source_path: string;
  source_patch_id: string;
  other_path: string;
  other_patch_id: string;
}
interface PartColumn {
  name: string;
  type: string;
  units?: string[];
  overflow?: true;
}
interface PartEntry extends PartSummary {
  file: string;
  bytes: number;
  sha256: string;
}
interface PartSummary {
  rows: number;
  columns: readonly PartColumn[];
  counts: number[];
  min: (string | null)[];
  max: (string | null)[];
  paths: [first: string, last: string][];
  full?: true;
}
interface PatchRecord {
  base_uri?: string;
  source_path: string;
  source_format?: string;
  format_version?: string;
  source_patch_id: string;
  mtime_ns?: Nanoseconds;
  size_bytes?: number;
  set?: string;
  condition?: string;
  dims?: string[];
  shape?: number[];
  attrs: Record<string, Attr>;
  coords: Record<string, Coord>;
}
type Period = (typeof PERIODS)[number];
declare const PERIODS: readonly ["hour", "day", "month"];
interface PoolOptions {
  workers?: number;
  timeout?: number;
  scanners?: readonly (string | URL)[];
  signal?: AbortSignal;
}
type Position = bigint | number;
interface Problem {
  path: string;
  kind: "failed" | "unreadable" | "unknown";
  reason: string;
}
declare function rebuildArchive(archive: string, options?: ReconcileOptions): Promise<UpdateResult>;
declare function reconcileArchive(archive: string, options?: ReconcileOptions): Promise<UpdateResult>;
interface ReconcileOptions extends ArchiveOptions {
  force?: boolean;
}
interface RecordInput {
  base_uri?: string | null;
  source_path: string;
  source_format?: string | null;
  format_version?: string | null;
  source_patch_id?: string | null;
  mtime_ns?: Scalar | null;
  size_bytes?: Scalar | null;
  set?: string | null;
  condition?: string | null;
  dims?: string[] | null;
  shape?: number[] | null;
  attrs?: Record<string, AttrInput | undefined>;
  coords?: Record<string, CoordOf<CoordKind, Scalar | null, Scalar>>;
}
type Records<R = RecordInput | StoredRecord> = Stream$1<R | readonly R[]>;
declare const recordToJson: (record: PatchRecord) => string;
interface RemoveResult {
  version: number;
  sources: number;
  patches: number;
  unmatchedPatches: number;
  firstPaths: string[];
}
type Scalar = string | number | bigint;
declare function scanFiles(paths: string | readonly string[], options?: ScanOptions): AsyncIterable<PatchRecord>;
interface ScannedPatch {
  source_patch_id?: string;
  dims: string[];
  shape: number[];
  attrs: Record<string, Attr>;
  coords: Record<string, Coord>;
}
interface ScannedSource {
  format: string;
  version: string;
  patches: ScannedPatch[];
}
interface ScanOptions extends PoolOptions {
  pathPattern?: string;
  onProblem?: (problem: Problem) => void;
}
interface ScanProgress {
  listed: number;
  toScan?: number;
  scanned: number;
}
declare class Selection implements AsyncIterable<PatchRecord> {

  select(...selectors: Selectors[]): Selection;
  asOf(when: AsOf): Selection;
  includeInvalid(): Selection;
  limit(patches: number): Selection;
  maxSamples(samples: number): Selection;
  also(...indexes: {
    select(): Selection;
  }[]): Selection;
  count(): Promise<number>;
  [Symbol.asyncIterator](): AsyncIterator<PatchRecord>;
  toArray(): Promise<PatchRecord[]>;
  toArrow({
    columns
  }?: ColumnOptions): Promise<Arrow.Table>;
  arrowBatches({
    columns
  }?: ColumnOptions): AsyncIterable<Arrow.RecordBatch>;
  paths(): Promise<string[]>;
  inWindows(windows: readonly TimeWindow[]): AsyncIterable<WindowMatch>;
  stats(options?: StatsOptions): Promise<Stat[]>;
  sessions(options?: SessionOptions): Promise<Session[]>;
  gaps(options?: GapOptions): Promise<Gap[]>;
  overlaps(options?: GapOptions): Promise<Overlap[]>;
  coverage(options?: CoverageOptions): Promise<Coverage[]>;
  chunk(options?: ChunkOptions): AsyncIterable<Chunk>;
  conditions(): Promise<ConditionNode[]>;
  remove(options?: {
    dryRun?: boolean;
  }): Promise<RemoveResult>;
  explain({
    columns
  }?: ColumnOptions): Promise<Explanation>;
}
type Selectors = string | {
  readonly [name: string]: SelectorValue | undefined;
};
type SelectorScalar = Attr | number | bigint | Date;
type SelectorValue = SelectorScalar | RegExp  | readonly [min: End, max: End] | readonly string[] | {
  min?: End;
  max?: End;
}  | {
  equals: SelectorScalar;
} | {
  anyOf: readonly SelectorValue[];
} | {
  not: SelectorValue;
};
interface ServeLimits {
  maxPageRows: number;
  maxRows: number;
  maxUrlLength: number;
  queryTimeoutMs: number;
  downloadTimeoutMs: number;
  maxQueries: number;
  maxDownloads: number;
  maxQueue: number;
  cacheBytes: number;
}
interface ServeOptions extends Partial<ServeLimits> {
  host?: string | undefined;
  port?: number | undefined;
  token?: string | undefined;
  allowedHosts?: readonly string[] | undefined;
  defaultCodes?: string | undefined;
  onError?: ((error: unknown) => void) | undefined;
}
interface Server {
  url: string;
  close(): Promise<void>;
}
interface Session extends Span {
  stream: Stream;
  length: bigint;
  patches: number;
  gap_before: bigint | null;
  gap_after: bigint | null;
}
interface SessionOptions extends SessionRules {
  clip?: boolean | undefined;
}
interface SessionRules {
  by?: readonly string[] | undefined;
  tolerance?: number | undefined;
  maxGap?: Duration | undefined;
}
interface SetDetail extends SetSummary {
  sources: {
    base_uri: string | null;
    source_path: string;
    stale: boolean | null;
  }[];
  ancestors: SetSummary[];
  descendants: SetSummary[];
}
type SetStatus = "valid" | "stale" | "invalid";
interface SetSummary {
  name: string;
  status: SetStatus;
  patches: number | null;
  observations: number | null;
  analyser: string | null;
  analyser_version: string | null;
  parameters: unknown;
  inputs: string[];
  outputs: string[];
  input_sources: number;
  stale_sources: number | null;
  created: Nanoseconds;
  created_version: number;
  invalidated: Nanoseconds | null;
  invalidated_version: number | null;
  cause: string | null;
  reason: string | null;
}
interface Shard {
  index: number;
  count: number;
}
type Size = string | bigint | number;
interface Snapshot {
  version: number;
  id?: string;
  timeNs: Nanoseconds;
  writer: string;
  parts: readonly PartEntry[];
  retractions: readonly PartEntry[];
  archiveRoot?: string;
  invalidSets: ReadonlySet<string>;
  tags: ReadonlyMap<string, number>;
  oldestVersion: number;
  cutoffNs: Nanoseconds;
  ledgerVersions: readonly number[];
}
interface SnapshotOptions {
  asOf?: AsOf | undefined;
  includeInvalid?: boolean | undefined;
}
interface SourceFile {
  readonly name: string;
  readonly size: number;
  read(offset: number, length: number): Uint8Array;
  readonly localPath?: string;
}
interface SourceName {
  baseUri?: string;
  sourcePath: string;
}
type SourceStatus = "empty" | "failed" | "unknown";
interface Span<P extends Position = bigint> {
  start: P;
  end: P;
}
declare class SpoolhouseError extends Error {
  readonly name = "SpoolhouseError";
  readonly code: ErrorCode;
  constructor(code: ErrorCode, message: string, options?: ErrorOptions);
}
interface SqlOptions {
  asOf?: AsOf | undefined;
  includeInvalid?: boolean | undefined;
}
interface Stat {
  group: Record<string, Value | null>;
  name: string | null;
  kind: "int" | "float" | "time" | "duration" | null;
  units: string | null;
  count: number;
  sum: Amount | null;
  min: Amount | null;
  max: Amount | null;
  mean: Amount | null;
  histogram: HistogramBin[] | null;
}
interface StatsOptions {
  of?: readonly string[] | undefined;
  by?: readonly string[] | undefined;
  bucket?: string | undefined;
  histogram?: string | number | undefined;
  acrossSets?: boolean | undefined;
}
interface StoredRecord extends Partial<PatchRecord> {
  source_path: string;
  path_attrs?: Record<string, string>;
  source_status?: SourceStatus;
  source_error?: string;
}
interface Stream {
  id: number;
  attrs: Record<string, Attr>;
  dims: string[] | null;
  kind: AxisKind;
  units: string | null;
  step: Position | null;
  coords: Record<string, Coord>;
}
type Stream$1<T> = Iterable<T> | AsyncIterable<T>;
interface TableOptions {
  decimal?: DecimalMark | undefined;
  dateOrder?: DateOrder | undefined;
  timeUnit?: TimeUnit | undefined;
  onWarning?: ((message: string) => void) | undefined;
}
interface Tag {
  name: string;
  version: number;
}
type TimeUnit = "s" | "ms" | "us" | "ns";
interface TimeWindow {
  id?: string | undefined;
  start: Nanoseconds | string;
  end: Nanoseconds | string;
}
declare function updateArchive(archive: string, options?: UpdateOptions): Promise<UpdateResult>;
interface UpdateOptions extends ArchiveOptions {
  shard?: Shard;
  retry?: boolean;
}
interface UpdateResult {
  version: number;
  sources: number;
  scanned: number;
  patches: number;
  failed: number;
  unknown: number;
  unreadable: number;
  removed: number;
  renamed: number;
}
interface VacuumOptions {
  keep?: Duration | undefined;
  dryRun?: boolean;
}
interface VacuumResult {
  version: number;
  oldestVersion: number;
  files: string[];
  bytes: number;
}
type Value = string | boolean | number | bigint;
declare function verifyIndex(location: string, options?: VerifyOptions): Promise<VerifyResult>;
interface VerifyOptions {
  onProgress?: (partsChecked: number, parts: number) => void;
}
interface VerifyResult {
  version: number;
  parts: number;
  rows: number;
  damage: Damage[];
}
declare function watchArchive(archive: string, options: WatchOptions): Promise<WatchResult>;
interface WatchOptions extends UpdateOptions {
  signal: AbortSignal;
  interval?: number;
  onUpdate?: (result: UpdateResult) => void;
  onError?: (error: SpoolhouseError) => void;
}
interface WatchResult {
  passes: number;
  scanned: number;
  patches: number;
}
interface WindowMatch extends PatchRecord {
  window: string;
}

declare module "./api/index.js" {
  interface Index {
    serve(options?: ServeOptions): Promise<Server>;
  }
}
export {
  AccessOptions,
  AddToSetResult,
  AppendOptions,
  ArchiveOptions,
  ArrayAddress,
  ArrayCoord,
  AsOf,
  Attr,
  AvailabilityOptions,
  BatchResult,
  BeforeAndAfter,
  CableCollection,
  CalendarView,
  ChangeKind,
  ChangesOptions,
  Chunk,
  ChunkOptions,
  ColumnOptions,
  ColumnType,
  CommitInfo,
  CompactEveryOptions,
  CompactOptions,
  CompactResult,
  ConditionNode,
  Coord,
  CorrectOptions,
  CorrectResult,
  CorrectedValue,
  Correction,
  Coverage,
  CoverageOptions,
  DasMetadataOptions,
  DeriveFunction,
  DeriveOptions,
  DeriveReport,
  DeriveResult,
  DrawingOptions,
  DroppedFile,
  Encodings,
  ErrorCode,
  Explanation,
  Failure,
  Field,
  FileScanner,
  Gap,
  GapOptions,
  GapStep,
  GapStepView,
  GatheredTable,
  Geometry,
  GeometryOptions,
  GeometryResult,
  GeometryRow,
  Holding,
  Index,
  IndexInfo,
  IndexRange,
  IndexTables,
  InitOptions,
  InvalidateResult,
  JsonTable,
  LabelledArray,
  LineStatus,
  ChunkMember as Member,
  Nanoseconds,
  NewSet,
  NewSetResult,
  Observation,
  Overlap,
  OverviewOptions,
  OverviewReport,
  PageOptions,
  PatchChange,
  PatchPage,
  PatchRecord,
  Period,
  Problem,
  ProductOptions,
  ProductSummary,
  ProductWindow,
  QuickTotals,
  ReconcileOptions,
  RecordInput,
  RemoveResult,
  RepairOptions,
  RepairResult,
  ResultArray,
  ResultTable,
  RevertGeometryResult,
  RevertOptions,
  RevertResult,
  SampleOptions,
  ScanOptions,
  ScanProgress,
  ScanWarning,
  ScannedSource,
  Selection,
  SelectionTables,
  SelectorValue,
  Selectors,
  ServeOptions,
  Server,
  Session,
  SessionOptions,
  SetDetail,
  SetInfo,
  SetOptions,
  Shard,
  ShippedLayout,
  SnapshotInfo,
  SnapshotOptions,
  SourceFile,
  SpoolhouseError,
  Stat,
  StatsOptions,
  StatusOptions,
  Stream,
  TABLE_FORMATS,
  TableFormat,
  TimeEvent,
  TimeWindow,
  Timeline,
  TimelineOptions,
  TimelineView,
  UpdateOptions,
  UpdateResult,
  UpgradeResult,
  VacuumOptions,
  VacuumResult,
  VerifyResult,
  WatchOptions,
  WatchResult,
  Waterfall,
  WaterfallOptions,
  WindowChunk,
  WindowChunkOptions,
  WindowFileOptions,
  WindowMargins,
  WindowMatch,
  WindowOptions,
  WindowQuery,
  WindowSource,
  WindowStatus,
  appendToIndex,
  cancellable,
  drawLineage,
  formatTime,
  layouts$1 as layouts,
  mergeStats,
  openIndex,
  readWindows,
  rebuildArchive,
  reconcileArchive,
  recordToJson,
  repairIndex,
  saveFile,
  scanFiles,
  statusMetrics,
  statusTable,
  tableFromRows,
  updateArchive,
  verifyIndex,
  watchArchive,
  waterfallPng,
};
import * as Arrow from "apache-arrow";
import * as v from "valibot";
interface AccessOptions {
  anonymous?: boolean | undefined;
  requesterPays?: boolean | undefined;
}
interface AddToSetResult {
  version: number;
  sources: number;
  patches: number;
}
type Ageing = Pick<StatusOptions, "maxAge">;
declare class AlikeRows {
  readonly groups: Int32Array;
  firsts: number[];
  constructor(rows: number);
  splitBy(keyOf: (row: number) => unknown): void;
  splitByPresence(vector: Vector): void;
  splitByValue(vector: Vector): void;
}
type Amount = number | bigint;
interface Analyser {
  name: string;
  version?: string;
  parameters?: unknown;
}
type AppendOptions = Pick<Batch, "id" | "set" | "corrected" | "encodings" | "onProgress"> & TableOptions;
declare function appendToIndex(location: string, path: string, options?: AppendOptions & AccessOptions): Promise<BatchResult>;
interface ArchiveOptions extends PoolOptions, LayoutOptions, WarningOptions {
  index?: string;
  under?: string;
  set?: string;
  baseUri?: string;
  moved?: boolean;
  pathPattern?: string;
  timeZone?: string;
  encodings?: Encodings;
  onProgress?: (progress: ScanProgress) => void;
  onProblem?: (problem: Problem) => void;
}
interface ArrayAddress {
  file?: string;
  dtype: string;
  offset?: number;
  strides?: number[];
  dataset?: string;
  miniseed?: {
    offset: number;
    length: number;
    stride: number;
    count: number;
  };
  blocks?: {
    length: number;
    skip?: number;
    stride?: number;
  };
  result?: "float32" | "float64";
  missing?: number[];
  scale?: number;
  shift?: number;
  coords?: Record<string, CoordAddress>;
}
interface ArrayCoord {
  kind: CoordKind;
  dims: string[];
  values: Float64Array | BigInt64Array | string[];
  units?: string;
}
type ArrowInput = Arrow.Table | Iterable<Arrow.RecordBatch> | AsyncIterable<Arrow.RecordBatch>;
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
interface AvailabilityOptions {
  windows?: readonly ClosedSpan[] | undefined;
  defaultCodes?: string | undefined;
  maxRows?: number | undefined;
}
type AxisKind = Exclude<CoordKind, "str">;
interface Batch extends Removal {
  records?: BatchRecords;
  stored?: boolean;
  isFlat?: boolean;
  id?: string;
  set?: string;
  corrected?: boolean;
  encodings?: Encodings;
  locate?: (position: number) => string;
  onProgress?: (patches: number) => void;
  onWarning?: (message: string) => void;
  operation?: string;
  start?: Snapshot;
  revise?: (snapshot: Snapshot, staged: StagedParts) => Promise<void>;
  archiveRoot?: string;
  features?: readonly FeatureName[];
}
type BatchRecords = Records | Stream$1<RecordBlock | readonly RecordInput[]>;
interface BatchResult extends Counts {
  version: number;
  retractedSources: number;
  skipped: boolean;
}
interface BeforeAndAfter {
  before: PatchRecord | null;
  after: PatchRecord | null;
}
interface CableCollection {
  type: "FeatureCollection";
  features: CableFeature[];
}
interface CableFeature {
  type: "Feature";
  geometry: {
    type: "LineString";
    coordinates: [longitude: number, latitude: number][];
  };
  properties: {
    id: number;
    selectors: string[];
    reason: string | null;
    along: "distance" | "channel";
    coordinateProperties: Record<string, (Label | null)[]>;
  };
}
interface CalendarView {
  year: number | null;
  years: number[];
  days: DayView[];
}
declare function cancellable<T>(signal: AbortSignal, work: () => Promise<T>): Promise<T>;
declare class Catalog {
  readonly store: Store;
  readonly log: Log;
  readonly runtime: Runtime;
  private constructor();
  static open(location: string | Store, options?: OpenOptions): Promise<Catalog>;
  get lastSeen(): Snapshot;
  snapshot(asOf?: AsOf): Promise<Snapshot>;
  withParts(snapshot: Snapshot, manifests?: PartEntry[]): Promise<Snapshot>;
  outline(asOf?: AsOf): Promise<Snapshot>;
  ledger(snapshot: Snapshot): Promise<Ledger>;
  versionOfKey(snapshot: Snapshot, key: string): Promise<number | undefined>;
  checkSameIndex(start: Snapshot): void;
  storePart(part: EncodedPart, folder?: PartFolder): Promise<PartEntry>;
  storeGeometry(bytes: Uint8Array, extension: "parquet" | "json"): Promise<GeometryObject>;
  commit(propose: Proposer, start?: Snapshot): Promise<Snapshot>;
  commitToOutline(propose: Proposer, start?: Snapshot): Promise<Snapshot>;
  close(): void;
}
interface Change extends Partial<Omit<Commit, "version" | "id" | "parentId" | "timeNs" | "writer">> {
  operation: string;
  features?: readonly FeatureName[];
  notBeforeNs?: Nanoseconds;
}
type ChangeKind = "added" | "removed" | "changed";
interface Changes {
  attrs?: Readonly<Record<string, CorrectedValue>> | undefined;
  drop?: readonly string[] | undefined;
  scale?: Readonly<Record<string, number | string>> | undefined;
  shift?: Readonly<Record<string, number | string | bigint>> | undefined;
  withdraw?: boolean | undefined;
}
interface ChangesOptions {
  since: AsOf;
}
type Checkpoint = Header & WithEntries<ValueOf<typeof checkpointSchema>, "parts" | "retractions">;
declare const checkpointSchema: Schema<{
  id: string;
  timeNs: bigint;
  writer: string;
  schemas: readonly ({
    columns: readonly ({
      name: string;
      type: string;
    } & {
      distinctValues?: string[] | undefined;
      units?: string[] | undefined;
      overflow?: true | undefined;
    })[];
  } & {})[];
  parts: readonly ({
    file: string;
    bytes: number;
    sha256: string;
    rows: number;
    schema: number;
    counts: number[];
    min: (string | null)[];
    max: (string | null)[];
    paths: [string, string][];
  } & {
    tail?: ({
      bytes: number;
      sha256: string;
    } & {}) | undefined;
    full?: true | undefined;
    runSummary?: RunSummary | undefined;
    setRanges?: readonly SetRange[] | undefined;
    remaining?: readonly ({
      file: string;
      retractions: number;
    } & {
      runSummary?: RunSummary | undefined;
    })[] | undefined;
  })[];
  retractions: readonly ({
    file: string;
    bytes: number;
    sha256: string;
    rows: number;
    schema: number;
    counts: number[];
    min: (string | null)[];
    max: (string | null)[];
    paths: [string, string][];
  } & {
    tail?: ({
      bytes: number;
      sha256: string;
    } & {}) | undefined;
    full?: true | undefined;
    runSummary?: RunSummary | undefined;
    setRanges?: readonly SetRange[] | undefined;
    remaining?: readonly ({
      file: string;
      retractions: number;
    } & {
      runSummary?: RunSummary | undefined;
    })[] | undefined;
  })[];
  invalidSets: ReadonlySet<string>;
  tags: ReadonlyMap<string, number>;
  oldestVersion: number;
  cutoffNs: bigint;
  ledgerVersions: readonly number[];
} & {
  archiveRoot?: string | undefined;
  featureState?: {
    array_addresses?: undefined;
    chunk_checksums?: undefined;
    corrections?: readonly ({
      id: number;
      rule: {
        selectors: readonly string[];
        attrs: readonly ({
          name: string;
          kind: AttrKind;
          value: string;
        } & {
          units?: string | undefined;
        })[];
        drop: readonly string[];
        scale: readonly ({
          coord: string;
          factor: string;
        } & {})[];
        shift: readonly ({
          coord: string;
          amount: string;
        } & {})[];
      } & {
        withdraw?: true | undefined;
      };
      made: {
        patches: number;
        staleSets: readonly string[];
        version: number;
        timeNs: bigint;
      } & {
        reason?: string | undefined;
      };
    } & {
      reverted?: ({
        patches: number;
        staleSets: readonly string[];
        version: number;
        timeNs: bigint;
      } & {
        reason?: string | undefined;
      }) | undefined;
    })[] | undefined;
    fingerprints?: undefined;
    geometries?: readonly ({
      id: number;
      definition: {
        selectors: readonly string[];
        along: "channel" | "distance";
        table: {
          file: string;
          bytes: number;
          sha256: string;
        } & {};
        rows: number;
        columns: readonly string[];
      } & {
        circle?: ({
          latitude: number;
          longitude: number;
          radius: number;
        } & {}) | undefined;
        document?: ({
          file: string;
          bytes: number;
          sha256: string;
        } & {}) | undefined;
      };
      made: {
        version: number;
        timeNs: bigint;
      } & {
        reason?: string | undefined;
      };
    } & {
      reverted?: ({
        version: number;
        timeNs: bigint;
      } & {
        reason?: string | undefined;
      }) | undefined;
    })[] | undefined;
    kept_corrections?: undefined;
    key_tables?: undefined;
    layouts?: readonly FolderLayouts[] | undefined;
    manifests?: undefined;
    matching_sets?: readonly ({
      name: string;
      selectors: readonly string[];
    } & {})[] | undefined;
    mended_coords?: undefined;
    path_patterns?: PathPatterns | undefined;
    products?: readonly ({
      name: string;
      recipe: {
        selectors: readonly string[];
        everyNs: bigint;
        padNs: bigint;
        waitNs: bigint;
        minFraction: number;
        maxGapNs: bigint;
        function: string;
        parameters: string;
        edition: number;
      } & {
        units?: string | undefined;
        masking?: readonly string[] | undefined;
        fill?: number | undefined;
        by?: readonly string[] | undefined;
        tolerance?: number | undefined;
        ignoresGeometry?: true | undefined;
        version?: string | undefined;
        codeHash?: string | undefined;
      };
      folders: readonly string[];
      inputs: readonly string[];
    } & {
      checked?: ({
        version: number;
        timeNs: bigint;
        pending: readonly ({
          start: bigint;
          end: bigint;
        } & {})[];
      } & {
        basis?: string | undefined;
      }) | undefined;
    })[] | undefined;
    repairs?: readonly ({
      ranges: readonly SetRange[];
      version: number;
      timeNs: bigint;
    } & {
      lostAppends?: true | undefined;
    })[] | undefined;
    rescans?: readonly ({
      archive: string;
      relabellings: readonly (readonly ({
        name: string;
      } & {
        older?: readonly string[] | undefined;
        newer?: readonly string[] | undefined;
      })[])[];
    } & {})[] | undefined;
    run_summaries?: undefined;
    scanner_versions?: undefined;
    set_contents?: readonly ({
      name: string;
      sources: readonly ({
        version: number;
        sourcePath: string;
      } & {
        baseUri?: string | undefined;
        fingerprint?: string | undefined;
      })[];
    } & {})[] | undefined;
    set_ranges?: undefined;
    shared_commits?: undefined;
    time_zones?: readonly FolderZone[] | undefined;
    trimmed_log?: number | undefined;
  } | undefined;
}>;
interface Chunk extends Span<Position> {
  stream: Stream;
  samples: number;
  partial: boolean;
  members: ChunkMember[];
  acquisition_id: string | null;
}
interface ChunkMember extends IndexRange {
  base_uri?: string;
  source_path: string;
  source_patch_id: string;
  array_id?: string;
  ranges?: Record<string, IndexRange | IndexRange[]>;
  array_address?: ArrayAddress;
}
interface ChunkOptions extends SessionRules {
  dim?: string | undefined;
  size?: Size | undefined;
  overlap?: Size | undefined;
  keepPartial?: boolean | undefined;
  align?: boolean | undefined;
}
type ClosedSpan<P extends Position = bigint> = Span<P>;
declare const CODE_NAMES: readonly ["network", "station", "location", "channel"];
type CodeName = (typeof CODE_NAMES)[number];
type Codes = Record<CodeName, string>;
interface ColumnOptions {
  columns?: readonly string[];
}
type Columns = readonly PartColumn[];
type ColumnType = Exclude<TypeName, "timestamp">;
type Commit = Header & WithEntries<ValueOf<typeof commitSchema>, "addParts" | "addRetractions">;
interface CommitInfo {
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
declare const commitSchema: Schema<{
  id: string;
  timeNs: bigint;
  writer: string;
  operation: string;
  counts: {
    patches: number;
    replaced: number;
    removed: number;
  } & {};
  createSets: readonly SetDefinition[];
  invalidateSets: readonly string[];
  addTags: readonly ({
    name: string;
    version: number;
  } & {})[];
  removeTags: readonly string[];
  schemas: readonly ({
    columns: readonly ({
      name: string;
      type: string;
    } & {
      distinctValues?: string[] | undefined;
      units?: string[] | undefined;
      overflow?: true | undefined;
    })[];
  } & {})[];
  addParts: readonly ({
    file: string;
    bytes: number;
    sha256: string;
    rows: number;
    schema: number;
    counts: number[];
    min: (string | null)[];
    max: (string | null)[];
    paths: [string, string][];
  } & {
    tail?: ({
      bytes: number;
      sha256: string;
    } & {}) | undefined;
    full?: true | undefined;
    runSummary?: RunSummary | undefined;
    setRanges?: readonly SetRange[] | undefined;
    remaining?: readonly ({
      file: string;
      retractions: number;
    } & {
      runSummary?: RunSummary | undefined;
    })[] | undefined;
  })[];
  addRetractions: readonly ({
    file: string;
    bytes: number;
    sha256: string;
    rows: number;
    schema: number;
    counts: number[];
    min: (string | null)[];
    max: (string | null)[];
    paths: [string, string][];
  } & {
    tail?: ({
      bytes: number;
      sha256: string;
    } & {}) | undefined;
    full?: true | undefined;
    runSummary?: RunSummary | undefined;
    setRanges?: readonly SetRange[] | undefined;
    remaining?: readonly ({
      file: string;
      retractions: number;
    } & {
      runSummary?: RunSummary | undefined;
    })[] | undefined;
  })[];
  removeParts: readonly string[];
  removeRetractions: readonly string[];
} & {
  key?: string | undefined;
  moreKeys?: readonly string[] | undefined;
  archiveRoot?: string | undefined;
  reason?: string | undefined;
  oldestVersion?: number | undefined;
  cutoffNs?: bigint | undefined;
  featureChanges?: {
    array_addresses?: undefined;
    chunk_checksums?: undefined;
    corrections?: ({
      patches: number;
      staleSets: readonly string[];
      id: number;
    } & {
      reason?: string | undefined;
      rule?: ({
        selectors: readonly string[];
        attrs: readonly ({
          name: string;
          kind: AttrKind;
          value: string;
        } & {
          units?: string | undefined;
        })[];
        drop: readonly string[];
        scale: readonly ({
          coord: string;
          factor: string;
        } & {})[];
        shift: readonly ({
          coord: string;
          amount: string;
        } & {})[];
      } & {
        withdraw?: true | undefined;
      }) | undefined;
    }) | undefined;
    fingerprints?: undefined;
    geometries?: ({
      id: number;
    } & {
      definition?: ({
        selectors: readonly string[];
        along: "channel" | "distance";
        table: {
          file: string;
          bytes: number;
          sha256: string;
        } & {};
        rows: number;
        columns: readonly string[];
      } & {
        circle?: ({
          latitude: number;
          longitude: number;
          radius: number;
        } & {}) | undefined;
        document?: ({
          file: string;
          bytes: number;
          sha256: string;
        } & {}) | undefined;
      }) | undefined;
      reason?: string | undefined;
    }) | undefined;
    kept_corrections?: undefined;
    key_tables?: undefined;
    layouts?: readonly FolderLayouts[] | undefined;
    manifests?: undefined;
    matching_sets?: readonly ({
      name: string;
      selectors: readonly string[];
    } & {})[] | undefined;
    mended_coords?: undefined;
    path_patterns?: PathPatterns | undefined;
    products?: ({
      name: string;
      recipe: {
        selectors: readonly string[];
        everyNs: bigint;
        padNs: bigint;
        waitNs: bigint;
        minFraction: number;
        maxGapNs: bigint;
        function: string;
        parameters: string;
        edition: number;
      } & {
        units?: string | undefined;
        masking?: readonly string[] | undefined;
        fill?: number | undefined;
        by?: readonly string[] | undefined;
        tolerance?: number | undefined;
        ignoresGeometry?: true | undefined;
        version?: string | undefined;
        codeHash?: string | undefined;
      };
      folders: readonly string[];
      inputs: readonly string[];
    } & {
      checked?: ({
        version: number;
        timeNs: bigint;
        pending: readonly ({
          start: bigint;
          end: bigint;
        } & {})[];
      } & {
        basis?: string | undefined;
      }) | undefined;
    }) | undefined;
    repairs?: ({
      ranges: readonly SetRange[];
    } & {
      lostAppends?: true | undefined;
    }) | undefined;
    rescans?: readonly ({
      archive: string;
      relabellings: readonly (readonly ({
        name: string;
      } & {
        older?: readonly string[] | undefined;
        newer?: readonly string[] | undefined;
      })[])[];
    } & {})[] | undefined;
    run_summaries?: undefined;
    scanner_versions?: undefined;
    set_contents?: readonly ({
      name: string;
      sources: readonly ({
        version: number;
        sourcePath: string;
      } & {
        baseUri?: string | undefined;
        fingerprint?: string | undefined;
      })[];
    } & {})[] | undefined;
    set_ranges?: undefined;
    shared_commits?: undefined;
    time_zones?: readonly FolderZone[] | undefined;
    trimmed_log?: number | undefined;
  } | undefined;
  parentId?: string | undefined;
}>;
interface CompactEveryOptions extends CompactOptions {
  signal: AbortSignal;
  onResult?: (result: CompactResult) => void;
  onError?: (error: SpoolhouseError) => void;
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
type Content = AsyncIterable<string | Uint8Array> | Iterable<string | Uint8Array>;
type Coord = CoordOf<"time", Nanoseconds, Nanoseconds> | CoordOf<"duration", Nanoseconds, Nanoseconds> | CoordOf<"numeric", number, number> | CoordOf<"str", string, never>;
interface CoordAddress extends Omit<ArrayAddress, "coords" | "file" | "miniseed"> {
  tick?: number;
}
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
type CorrectedValue = Exclude<AttrInput, null> | {
  text: string;
  kind?: AttrKind | undefined;
};
interface Correction {
  id: number;
  status: "active" | "reverted";
  reason: string;
  selectors: string[];
  changes: string[];
  patches: number;
  time: Nanoseconds;
  version: number;
  reverted: Nanoseconds | null;
  reverted_version: number | null;
  revert_reason: string | null;
}
interface CorrectOptions extends Changes, RevertOptions {
  reason: string;
}
interface CorrectResult extends RevertResult {
  cutPatches: number;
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
  changed: string[];
  acquisition_id: string | null;
}
interface CoverageOptions extends SessionRules {
  per?: Period | undefined;
  bins?: number | undefined;
}
interface Damage {
  file: string;
  fault: string;
}
interface DasMetadataOptions {
  metadata?: string | Record<string, unknown> | undefined;
  onWarning?: ((message: string) => void) | undefined;
}
type DateOrder = "dmy" | "mdy";
interface DayView {
  day: string;
  fraction: number;
  streams: number;
  gaps: number;
}
type DecimalMark = "." | ",";
type Decoder = (ranges: IndexRange$1[]) => Samples;
interface DerivationOptions extends RecipeOptions, PassOptions {
  watch?: boolean | Duration | undefined;
}
type DeriveFunction<Parameters = Record<string, unknown>> = (array: LabelledArray, parameters: Parameters) => DeriveResult | void | Promise<DeriveResult | void>;
interface DeriveOptions<Parameters = Record<string, unknown>> extends Omit<DerivationOptions, "parameters">, LoopOptions {
  parameters?: Parameters | undefined;
}
interface DeriveReport {
  made: number;
  current: number;
  removed: number;
  failed: number;
  waiting: number;
  skipped: number;
}
type DeriveResult = ResultArray | Observation | readonly (ResultArray | Observation)[] | undefined;
interface DrawingOptions extends CoverageOptions {
  format: "svg" | "text";
  width?: number | undefined;
}
declare function drawLineage(sets: readonly SetInfo[], format: "tree" | "mermaid"): Iterable<string>;
interface DroppedFile {
  file: string;
  rows: number;
  firstPath: string;
  lastPath: string;
  losses: string[];
}
type Duration = bigint | string;
interface EncodedPart {
  bytes: Uint8Array;
  summary: PartSummary;
}
type Encodings = Partial<Record<"time" | "duration", number>>;
type End = SelectorScalar | null | undefined;
interface Epicentre {
  latitude?: number | undefined;
  longitude?: number | undefined;
}
type ErrorCode = "invalid-input"  | "not-an-index"  | "unsupported"  | "damaged"  | "conflict"  | "unknown-outcome"  | "source-changed"  | "unreadable"  | "unavailable";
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
interface Feature {
  neededTo: "read" | "write";
  columns?: readonly string[];
}
type FeatureName = keyof typeof FEATURES;
declare const FEATURES: {
  array_addresses: Feature;
  fingerprints: Feature;
  scanner_versions: Feature;
  path_patterns: FeatureWithState<PathPatterns, PathPatterns>;
  corrections: FeatureWithState<{
    patches: number;
    staleSets: readonly string[];
    id: number;
  } & {
    reason?: string | undefined;
    rule?: ({
      selectors: readonly string[];
      attrs: readonly ({
        name: string;
        kind: AttrKind;
        value: string;
      } & {
        units?: string | undefined;
      })[];
      drop: readonly string[];
      scale: readonly ({
        coord: string;
        factor: string;
      } & {})[];
      shift: readonly ({
        coord: string;
        amount: string;
      } & {})[];
    } & {
      withdraw?: true | undefined;
    }) | undefined;
  }, readonly ({
    id: number;
    rule: {
      selectors: readonly string[];
      attrs: readonly ({
        name: string;
        kind: AttrKind;
        value: string;
      } & {
        units?: string | undefined;
      })[];
      drop: readonly string[];
      scale: readonly ({
        coord: string;
        factor: string;
      } & {})[];
      shift: readonly ({
        coord: string;
        amount: string;
      } & {})[];
    } & {
      withdraw?: true | undefined;
    };
    made: {
      patches: number;
      staleSets: readonly string[];
      version: number;
      timeNs: bigint;
    } & {
      reason?: string | undefined;
    };
  } & {
    reverted?: ({
      patches: number;
      staleSets: readonly string[];
      version: number;
      timeNs: bigint;
    } & {
      reason?: string | undefined;
    }) | undefined;
  })[]>;
  mended_coords: Feature;
  matching_sets: FeatureWithState<readonly ({
    name: string;
    selectors: readonly string[];
  } & {})[], readonly ({
    name: string;
    selectors: readonly string[];
  } & {})[]>;
  set_contents: FeatureWithState<readonly ({
    name: string;
    sources: readonly ({
      version: number;
      sourcePath: string;
    } & {
      baseUri?: string | undefined;
      fingerprint?: string | undefined;
    })[];
  } & {})[], readonly ({
    name: string;
    sources: readonly ({
      version: number;
      sourcePath: string;
    } & {
      baseUri?: string | undefined;
      fingerprint?: string | undefined;
    })[];
  } & {})[]>;
  set_ranges: Feature;
  repairs: FeatureWithState<{
    ranges: readonly SetRange[];
  } & {
    lostAppends?: true | undefined;
  }, readonly ({
    ranges: readonly SetRange[];
    version: number;
    timeNs: bigint;
  } & {
    lostAppends?: true | undefined;
  })[]>;
  kept_corrections: Feature;
  rescans: FeatureWithState<readonly ({
    archive: string;
    relabellings: readonly (readonly ({
      name: string;
    } & {
      older?: readonly string[] | undefined;
      newer?: readonly string[] | undefined;
    })[])[];
  } & {})[], readonly ({
    archive: string;
    relabellings: readonly (readonly ({
      name: string;
    } & {
      older?: readonly string[] | undefined;
      newer?: readonly string[] | undefined;
    })[])[];
  } & {})[]>;
  time_zones: FeatureWithState<readonly FolderZone[], readonly FolderZone[]>;
  layouts: FeatureWithState<readonly FolderLayouts[], readonly FolderLayouts[]>;
  run_summaries: Feature;
  trimmed_log: FeatureWithState<number, number>;
  key_tables: Feature;
  shared_commits: Feature;
  manifests: Feature;
  chunk_checksums: Feature;
  products: FeatureWithState<{
    name: string;
    recipe: {
      selectors: readonly string[];
      everyNs: bigint;
      padNs: bigint;
      waitNs: bigint;
      minFraction: number;
      maxGapNs: bigint;
      function: string;
      parameters: string;
      edition: number;
    } & {
      units?: string | undefined;
      masking?: readonly string[] | undefined;
      fill?: number | undefined;
      by?: readonly string[] | undefined;
      tolerance?: number | undefined;
      ignoresGeometry?: true | undefined;
      version?: string | undefined;
      codeHash?: string | undefined;
    };
    folders: readonly string[];
    inputs: readonly string[];
  } & {
    checked?: ({
      version: number;
      timeNs: bigint;
      pending: readonly ({
        start: bigint;
        end: bigint;
      } & {})[];
    } & {
      basis?: string | undefined;
    }) | undefined;
  }, readonly ({
    name: string;
    recipe: {
      selectors: readonly string[];
      everyNs: bigint;
      padNs: bigint;
      waitNs: bigint;
      minFraction: number;
      maxGapNs: bigint;
      function: string;
      parameters: string;
      edition: number;
    } & {
      units?: string | undefined;
      masking?: readonly string[] | undefined;
      fill?: number | undefined;
      by?: readonly string[] | undefined;
      tolerance?: number | undefined;
      ignoresGeometry?: true | undefined;
      version?: string | undefined;
      codeHash?: string | undefined;
    };
    folders: readonly string[];
    inputs: readonly string[];
  } & {
    checked?: ({
      version: number;
      timeNs: bigint;
      pending: readonly ({
        start: bigint;
        end: bigint;
      } & {})[];
    } & {
      basis?: string | undefined;
    }) | undefined;
  })[]>;
  geometries: FeatureWithState<{
    id: number;
  } & {
    definition?: ({
      selectors: readonly string[];
      along: "channel" | "distance";
      table: {
        file: string;
        bytes: number;
        sha256: string;
      } & {};
      rows: number;
      columns: readonly string[];
    } & {
      circle?: ({
        latitude: number;
        longitude: number;
        radius: number;
      } & {}) | undefined;
      document?: ({
        file: string;
        bytes: number;
        sha256: string;
      } & {}) | undefined;
    }) | undefined;
    reason?: string | undefined;
  }, readonly ({
    id: number;
    definition: {
      selectors: readonly string[];
      along: "channel" | "distance";
      table: {
        file: string;
        bytes: number;
        sha256: string;
      } & {};
      rows: number;
      columns: readonly string[];
    } & {
      circle?: ({
        latitude: number;
        longitude: number;
        radius: number;
      } & {}) | undefined;
      document?: ({
        file: string;
        bytes: number;
        sha256: string;
      } & {}) | undefined;
    };
    made: {
      version: number;
      timeNs: bigint;
    } & {
      reason?: string | undefined;
    };
  } & {
    reverted?: ({
      version: number;
      timeNs: bigint;
    } & {
      reason?: string | undefined;
    }) | undefined;
  })[]>;
};
interface FeatureWithState<Change, State> extends Feature {
  change: Schema<Change>;
  state: Schema<State>;
  apply(state: State | undefined, change: Change, commit: {
    version: number;
    timeNs: bigint;
  }): State;
}
interface Fenced {
  fence?: string | undefined;
}
interface Field {
  name: string;
  scope: "field" | "attr" | "coord" | "geometry";
  kind: AttrKind | CoordKind | "list";
  units: string | null;
  patches: number;
  min: string | null;
  max: string | null;
}
type FileScanner = (file: SourceFile) => ScannedSource | undefined;
interface FixedVector<L extends Layout, Values> {
  layout: L;
  values: Values;
  valid?: Uint8Array | undefined;
}
interface FolderLayouts {
  archive: string;
  under: string;
  layouts: readonly string[];
}
interface FolderZone {
  archive: string;
  under: string;
  zone: string;
}
interface Format {
  formatVersion: number;
  indexId?: string;
  readerFeatures: readonly string[];
  writerFeatures: readonly string[];
}
declare function formatTime(time: Nanoseconds): string;
type Fragment = string | PartScan;
interface Gap extends Span {
  stream: Stream;
  next: Stream | null;
  length: bigint;
  changed: string[];
  open: boolean;
  acquisition_id: string | null;
}
interface GapOptions extends SessionOptions {
  min?: Duration | undefined;
}
interface GapStep {
  from?: {
    lane: string;
    start: Nanoseconds;
  } | undefined;
  step?: -1 | 0 | 1 | undefined;
  start?: Nanoseconds | undefined;
  end?: Nanoseconds | undefined;
}
interface GapStepView {
  gaps: number;
  gap: (SpanView & {
    lane: string;
    lane_id: string;
    open: boolean;
    number: number;
  }) | null;
}
interface GapView extends SpanView {
  count: number;
  missing: string;
  open: boolean;
}
interface GatheredTable {
  rows: number;
  bytes: number;
  slice(from?: number, to?: number): ResultTable;
}
interface Geometry {
  id: number;
  status: "active" | "reverted";
  reason: string | null;
  selectors: string[];
  along: string;
  rows: number;
  columns: string[];
  time: Nanoseconds;
  version: number;
  reverted: Nanoseconds | null;
  reverted_version: number | null;
  revert_reason: string | null;
}
interface GeometryFileOptions {
  taps?: PlaceSource | undefined;
  crs?: string | undefined;
  channelSpacing?: number | string | undefined;
  channelZero?: number | string | undefined;
  axes?: "lon-lat" | "lat-lon" | undefined;
  group?: string | undefined;
  decimal?: "." | "," | undefined;
  onWarning?: ((message: string) => void) | undefined;
}
type GeometryObject = ValueOf<typeof objectSchema>;
interface GeometryOptions extends GeometryFileOptions {
  reason?: string | undefined;
}
interface GeometryResult extends RevertGeometryResult {
  patches: number;
  rows: number;
  along: string;
  start: number;
  end: number;
  columns: string[];
}
type GeometryRow = Record<string, Label | null>;
interface Header {
  version: number;
  format: Format;
}
interface HistogramBin {
  from: Amount;
  to: Amount;
  count: number;
}
interface Holding extends PatchCodes {
  rate: number;
  spans: SampleSpan[];
}
declare class Index {
  get location(): string;
  get tables(): IndexTables;
  append(records: Records<RecordInput> | Arrow.Table, options?: AppendOptions): Promise<BatchResult>;
  appendFile(path: string, options?: AppendOptions): Promise<BatchResult>;
  select(...selectors: Selectors[]): Selection;
  sql(query: string, options?: SnapshotOptions): Promise<Record<string, unknown>[]>;
  initScript(options?: InitOptions): Promise<string>;
  snapshot({
    asOf
  }?: {
    asOf?: AsOf | undefined;
  }): Promise<SnapshotInfo>;
  totals({
    asOf,
    includeInvalid,
    uncorrected
  }?: SnapshotOptions): Promise<QuickTotals>;
  info({
    asOf,
    includeInvalid,
    uncorrected
  }?: SnapshotOptions): Promise<IndexInfo>;
  fields({
    asOf,
    includeInvalid,
    uncorrected
  }?: SnapshotOptions): Promise<Field[]>;
  failures(options?: {
    asOf?: AsOf;
    unknown?: boolean;
  }): AsyncIterable<Failure>;
  log(options?: {
    asOf?: AsOf;
    limit?: number;
  }): AsyncIterable<CommitInfo>;
  createSet(set: NewSet): Promise<NewSetResult>;
  invalidateSet(name: string, options?: {
    reason?: string;
    dryRun?: boolean;
  }): Promise<InvalidateResult>;
  sets(options?: SetOptions): Promise<SetInfo[]>;
  describeSet(name: string, options?: SetOptions & {
    depth?: number;
  }): Promise<SetDetail>;
  products(name?: undefined, options?: ProductOptions): Promise<ProductSummary[]>;
  products(name: string, options?: ProductOptions): Promise<ProductWindow[]>;
  corrections({
    asOf
  }?: {
    asOf?: AsOf | undefined;
  }): Promise<Correction[]>;
  revertCorrection(id: number, options?: RevertOptions): Promise<RevertResult>;
  geometries({
    asOf
  }?: {
    asOf?: AsOf | undefined;
  }): Promise<Geometry[]>;
  revertGeometry(id: number, options?: {
    reason?: string;
  }): Promise<RevertGeometryResult>;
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
  compactEvery(pause: Duration, options: CompactEveryOptions): Promise<void>;
  vacuum({
    keep,
    dryRun
  }?: VacuumOptions): Promise<VacuumResult>;
  upgrade(): Promise<UpgradeResult>;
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
interface IndexRange {
  from: number;
  to: number;
}
interface IndexRange$1 {
  from: number;
  to: number;
}
declare class IndexTables {
  sql(query: string, options?: SnapshotOptions): ResultTable;
  info(options?: SnapshotOptions): ResultTable;
  fields(options?: SnapshotOptions): ResultTable;
  failures({
    asOf,
    unknown
  }?: {
    asOf?: AsOf;
    unknown?: boolean;
  }): ResultTable;
  log(options?: {
    asOf?: AsOf;
    limit?: number;
  }): ResultTable;
  sets(options?: SetOptions): ResultTable;
  describeSet(name: string, options?: SetOptions & {
    depth?: number;
  }): ResultTable;
  corrections(options?: {
    asOf?: AsOf | undefined;
  }): ResultTable;
  geometries(options?: {
    asOf?: AsOf | undefined;
  }): ResultTable;
  products(name?: string, options?: ProductOptions): ResultTable;
  tags(): ResultTable;
}
interface InitOptions extends SqlOptions {
  dialect?: "duckdb" | "spark" | undefined;
  portable?: boolean | undefined;
}
interface InputSource extends SourceName {
  batch: bigint;
  content?: string;
}
interface Int64Codec {
  physical: "INT64" | "FIXED_LEN_BYTE_ARRAY";
  encode(values: BigInt64Array): Uint8Array;
  decode(bytes: Uint8Array): BigInt64Array;
  formatBound(value: bigint): string;
  parseBound(text: string): bigint;
  decodeSql(column: string): string;
  literalSql(value: bigint): string;
}
interface Intervals {
  segment?: number;
  ledger?: number;
  keyTable?: number;
  manifest?: number;
}
interface InvalidateResult {
  version: number;
  invalidated: string[];
}
interface JsonTable {
  columns: {
    name: string;
    type: ColumnType;
  }[];
  rows: Record<string, unknown>[];
}
type KnownSchemas = Map<string, Columns>;
type Label = string | number | boolean;
interface LabelledArray extends Samples {
  dims: string[];
  coords: Record<string, ArrayCoord>;
  attrs: Record<string, Attr>;
  window?: string;
  partial?: boolean;
}
interface LaneView {
  label: string;
  id: string;
  selectors: string[];
  step: string | null;
  stopped: boolean;
  fraction: number;
  spans: SpanView[];
  gaps: GapView[];
}
type Layout = "text" | "bool" | "float" | "int64";
declare const LAYOUT: v.StrictObjectSchema<{
  readonly $schema: v.OptionalSchema<v.SchemaWithPipe<readonly [v.StringSchema<undefined>, v.MinLengthAction<string, 1, undefined>, v.MaxLengthAction<string, 1000, undefined>]>, undefined>;
  readonly name: v.OptionalSchema<v.SchemaWithPipe<readonly [v.SchemaWithPipe<readonly [v.StringSchema<undefined>, v.MinLengthAction<string, 1, undefined>, v.MaxLengthAction<string, 1000, undefined>]>, v.DescriptionAction<string, string>]>, undefined>;
  readonly description: v.OptionalSchema<v.SchemaWithPipe<readonly [v.StringSchema<undefined>, v.MinLengthAction<string, 1, undefined>, v.MaxLengthAction<string, 1000, undefined>]>, undefined>;
  readonly paths: v.SchemaWithPipe<readonly [v.UnionSchema<[v.SchemaWithPipe<readonly [v.StringSchema<undefined>, v.MinLengthAction<string, 1, undefined>, v.MaxLengthAction<string, 1000, undefined>]>, v.SchemaWithPipe<readonly [v.ArraySchema<v.SchemaWithPipe<readonly [v.StringSchema<undefined>, v.MinLengthAction<string, 1, undefined>, v.MaxLengthAction<string, 1000, undefined>]>, undefined>, v.MinLengthAction<string[], 1, undefined>]>], undefined>, v.DescriptionAction<string | string[], "The files that it covers: globs for the end of the path, in any letter case.">]>;
  readonly formats: v.OptionalSchema<v.SchemaWithPipe<readonly [v.UnionSchema<[v.SchemaWithPipe<readonly [v.StringSchema<undefined>, v.MinLengthAction<string, 1, undefined>, v.MaxLengthAction<string, 1000, undefined>]>, v.SchemaWithPipe<readonly [v.ArraySchema<v.SchemaWithPipe<readonly [v.StringSchema<undefined>, v.MinLengthAction<string, 1, undefined>, v.MaxLengthAction<string, 1000, undefined>]>, undefined>, v.MinLengthAction<string[], 1, undefined>]>], undefined>, v.DescriptionAction<string | string[], string>]>, undefined>;
  readonly array: v.OptionalSchema<v.SchemaWithPipe<readonly [v.StrictObjectSchema<{
    readonly dims: v.SchemaWithPipe<readonly [v.ArraySchema<v.SchemaWithPipe<readonly [v.StringSchema<undefined>, v.MinLengthAction<string, 1, undefined>, v.MaxLengthAction<string, 1000, undefined>]>, undefined>, v.DescriptionAction<string[], "In the order in which NumPy, h5py or MATLAB shows them.">]>;
    readonly raw: v.OptionalSchema<v.SchemaWithPipe<readonly [v.StrictObjectSchema<{
      readonly dtype: v.SchemaWithPipe<readonly [v.SchemaWithPipe<readonly [v.StringSchema<undefined>, v.MinLengthAction<string, 1, undefined>, v.MaxLengthAction<string, 1000, undefined>]>, v.DescriptionAction<string, "As NumPy spells it, with the byte order: <f4, >i2, |u1.">]>;
      readonly shape: v.SchemaWithPipe<readonly [v.ArraySchema<v.NullableSchema<v.SchemaWithPipe<readonly [v.SchemaWithPipe<readonly [v.NumberSchema<undefined>, v.IntegerAction<number, undefined>, v.MinValueAction<number, 0, undefined>]>, v.MinValueAction<number, 1, undefined>]>, undefined>, undefined>, v.DescriptionAction<(number | null)[], "The last dim varies fastest. One length may be null, to take it from the file's size.">]>;
      readonly header: v.OptionalSchema<v.SchemaWithPipe<readonly [v.SchemaWithPipe<readonly [v.NumberSchema<undefined>, v.IntegerAction<number, undefined>, v.MinValueAction<number, 0, undefined>]>, v.DescriptionAction<number, string>]>, undefined>;
      readonly row_header: v.OptionalSchema<v.SchemaWithPipe<readonly [v.SchemaWithPipe<readonly [v.NumberSchema<undefined>, v.IntegerAction<number, undefined>, v.MinValueAction<number, 0, undefined>]>, v.DescriptionAction<number, string>]>, undefined>;
      readonly row_footer: v.OptionalSchema<v.SchemaWithPipe<readonly [v.SchemaWithPipe<readonly [v.NumberSchema<undefined>, v.IntegerAction<number, undefined>, v.MinValueAction<number, 0, undefined>]>, v.DescriptionAction<number, string>]>, undefined>;
      readonly footer: v.OptionalSchema<v.SchemaWithPipe<readonly [v.SchemaWithPipe<readonly [v.NumberSchema<undefined>, v.IntegerAction<number, undefined>, v.MinValueAction<number, 0, undefined>]>, v.DescriptionAction<number, string>]>, undefined>;
    }, undefined>, v.DescriptionAction<{
      dtype: string;
      shape: (number | null)[];
      header?: number | undefined;
      row_header?: number | undefined;
      row_footer?: number | undefined;
      footer?: number | undefined;
    }, string>]>, undefined>;
    readonly dataset: v.OptionalSchema<v.SchemaWithPipe<readonly [v.SchemaWithPipe<readonly [v.StringSchema<undefined>, v.MinLengthAction<string, 1, undefined>, v.MaxLengthAction<string, 1000, undefined>]>, v.DescriptionAction<string, string>]>, undefined>;
    readonly variable: v.OptionalSchema<v.SchemaWithPipe<readonly [v.SchemaWithPipe<readonly [v.StringSchema<undefined>, v.MinLengthAction<string, 1, undefined>, v.MaxLengthAction<string, 1000, undefined>]>, v.DescriptionAction<string, string>]>, undefined>;
  }, undefined>, v.DescriptionAction<{
    dims: string[];
    raw?: {
      dtype: string;
      shape: (number | null)[];
      header?: number | undefined;
      row_header?: number | undefined;
      row_footer?: number | undefined;
      footer?: number | undefined;
    } | undefined;
    dataset?: string | undefined;
    variable?: string | undefined;
  }, string>]>, undefined>;
  readonly time: v.OptionalSchema<v.StrictObjectSchema<{
    readonly start: v.OptionalSchema<v.SchemaWithPipe<readonly [v.UnionSchema<[v.SchemaWithPipe<readonly [v.StringSchema<undefined>, v.MinLengthAction<string, 1, undefined>, v.MaxLengthAction<string, 1000, undefined>]>, v.StrictObjectSchema<{
      readonly value: v.OptionalSchema<v.SchemaWithPipe<readonly [v.UnionSchema<[v.NumberSchema<undefined>, v.SchemaWithPipe<readonly [v.StringSchema<undefined>, v.MinLengthAction<string, 1, undefined>, v.MaxLengthAction<string, 1000, undefined>]>], undefined>, v.DescriptionAction<string | number, string>]>, undefined>;
      readonly attribute: v.OptionalSchema<v.SchemaWithPipe<readonly [v.SchemaWithPipe<readonly [v.StringSchema<undefined>, v.MinLengthAction<string, 1, undefined>, v.MaxLengthAction<string, 1000, undefined>]>, v.DescriptionAction<string, string>]>, undefined>;
      readonly of: v.OptionalSchema<v.SchemaWithPipe<readonly [v.SchemaWithPipe<readonly [v.StringSchema<undefined>, v.MinLengthAction<string, 1, undefined>, v.MaxLengthAction<string, 1000, undefined>]>, v.DescriptionAction<string, string>]>, undefined>;
      readonly dataset: v.OptionalSchema<v.SchemaWithPipe<readonly [v.SchemaWithPipe<readonly [v.StringSchema<undefined>, v.MinLengthAction<string, 1, undefined>, v.MaxLengthAction<string, 1000, undefined>]>, v.DescriptionAction<string, string>]>, undefined>;
      readonly variable: v.OptionalSchema<v.SchemaWithPipe<readonly [v.SchemaWithPipe<readonly [v.StringSchema<undefined>, v.MinLengthAction<string, 1, undefined>, v.MaxLengthAction<string, 1000, undefined>]>, v.DescriptionAction<string, string>]>, undefined>;
      readonly path: v.OptionalSchema<v.SchemaWithPipe<readonly [v.SchemaWithPipe<readonly [v.StringSchema<undefined>, v.MinLengthAction<string, 1, undefined>, v.MaxLengthAction<string, 1000, undefined>]>, v.DescriptionAction<string, string>]>, undefined>;
      readonly format: v.OptionalSchema<v.SchemaWithPipe<readonly [v.SchemaWithPipe<readonly [v.StringSchema<undefined>, v.MinLengthAction<string, 1, undefined>, v.MaxLengthAction<string, 1000, undefined>]>, v.DescriptionAction<string, string>]>, undefined>;
      readonly units: v.OptionalSchema<v.SchemaWithPipe<readonly [v.PicklistSchema<["s", "ms", "us", "ns"], undefined>, v.DescriptionAction<"ms" | "ns" | "s" | "us", string>]>, undefined>;
      readonly zone: v.OptionalSchema<v.SchemaWithPipe<readonly [v.SchemaWithPipe<readonly [v.StringSchema<undefined>, v.MinLengthAction<string, 1, undefined>, v.MaxLengthAction<string, 1000, undefined>]>, v.DescriptionAction<string, string>]>, undefined>;
      readonly offset: v.OptionalSchema<v.SchemaWithPipe<readonly [v.SchemaWithPipe<readonly [v.StringSchema<undefined>, v.MinLengthAction<string, 1, undefined>, v.MaxLengthAction<string, 1000, undefined>]>, v.DescriptionAction<string, string>]>, undefined>;
    }, undefined>], undefined>, v.DescriptionAction<string | {
      value?: string | number | undefined;
      attribute?: string | undefined;
      of?: string | undefined;
      dataset?: string | undefined;
      variable?: string | undefined;
      path?: string | undefined;
      format?: string | undefined;
      units?: "ms" | "ns" | "s" | "us" | undefined;
      zone?: string | undefined;
      offset?: string | undefined;
    }, string>]>, undefined>;
    readonly rate: v.OptionalSchema<v.SchemaWithPipe<readonly [v.UnionSchema<[v.NumberSchema<undefined>, v.StrictObjectSchema<{
      readonly value: v.OptionalSchema<v.SchemaWithPipe<readonly [v.UnionSchema<[v.NumberSchema<undefined>, v.SchemaWithPipe<readonly [v.StringSchema<undefined>, v.MinLengthAction<string, 1, undefined>, v.MaxLengthAction<string, 1000, undefined>]>], undefined>, v.DescriptionAction<string | number, string>]>, undefined>;
      readonly attribute: v.OptionalSchema<v.SchemaWithPipe<readonly [v.SchemaWithPipe<readonly [v.StringSchema<undefined>, v.MinLengthAction<string, 1, undefined>, v.MaxLengthAction<string, 1000, undefined>]>, v.DescriptionAction<string, string>]>, undefined>;
      readonly of: v.OptionalSchema<v.SchemaWithPipe<readonly [v.SchemaWithPipe<readonly [v.StringSchema<undefined>, v.MinLengthAction<string, 1, undefined>, v.MaxLengthAction<string, 1000, undefined>]>, v.DescriptionAction<string, string>]>, undefined>;
      readonly dataset: v.OptionalSchema<v.SchemaWithPipe<readonly [v.SchemaWithPipe<readonly [v.StringSchema<undefined>, v.MinLengthAction<string, 1, undefined>, v.MaxLengthAction<string, 1000, undefined>]>, v.DescriptionAction<string, string>]>, undefined>;
      readonly variable: v.OptionalSchema<v.SchemaWithPipe<readonly [v.SchemaWithPipe<readonly [v.StringSchema<undefined>, v.MinLengthAction<string, 1, undefined>, v.MaxLengthAction<string, 1000, undefined>]>, v.DescriptionAction<string, string>]>, undefined>;
      readonly path: v.OptionalSchema<v.SchemaWithPipe<readonly [v.SchemaWithPipe<readonly [v.StringSchema<undefined>, v.MinLengthAction<string, 1, undefined>, v.MaxLengthAction<string, 1000, undefined>]>, v.DescriptionAction<string, string>]>, undefined>;
      readonly scale: v.OptionalSchema<v.SchemaWithPipe<readonly [v.NumberSchema<undefined>, v.DescriptionAction<number, string>]>, undefined>;
    }, undefined>], undefined>, v.DescriptionAction<number | {
      value?: string | number | undefined;
      attribute?: string | undefined;
      of?: string | undefined;
      dataset?: string | undefined;
      variable?: string | undefined;
      path?: string | undefined;
      scale?: number | undefined;
    }, string>]>, undefined>;
    readonly step: v.OptionalSchema<v.SchemaWithPipe<readonly [v.UnionSchema<[v.NumberSchema<undefined>, v.StrictObjectSchema<{
      readonly value: v.OptionalSchema<v.SchemaWithPipe<readonly [v.UnionSchema<[v.NumberSchema<undefined>, v.SchemaWithPipe<readonly [v.StringSchema<undefined>, v.MinLengthAction<string, 1, undefined>, v.MaxLengthAction<string, 1000, undefined>]>], undefined>, v.DescriptionAction<string | number, string>]>, undefined>;
      readonly attribute: v.OptionalSchema<v.SchemaWithPipe<readonly [v.SchemaWithPipe<readonly [v.StringSchema<undefined>, v.MinLengthAction<string, 1, undefined>, v.MaxLengthAction<string, 1000, undefined>]>, v.DescriptionAction<string, string>]>, undefined>;
      readonly of: v.OptionalSchema<v.SchemaWithPipe<readonly [v.SchemaWithPipe<readonly [v.StringSchema<undefined>, v.MinLengthAction<string, 1, undefined>, v.MaxLengthAction<string, 1000, undefined>]>, v.DescriptionAction<string, string>]>, undefined>;
      readonly dataset: v.OptionalSchema<v.SchemaWithPipe<readonly [v.SchemaWithPipe<readonly [v.StringSchema<undefined>, v.MinLengthAction<string, 1, undefined>, v.MaxLengthAction<string, 1000, undefined>]>, v.DescriptionAction<string, string>]>, undefined>;
      readonly variable: v.OptionalSchema<v.SchemaWithPipe<readonly [v.SchemaWithPipe<readonly [v.StringSchema<undefined>, v.MinLengthAction<string, 1, undefined>, v.MaxLengthAction<string, 1000, undefined>]>, v.DescriptionAction<string, string>]>, undefined>;
      readonly path: v.OptionalSchema<v.SchemaWithPipe<readonly [v.SchemaWithPipe<readonly [v.StringSchema<undefined>, v.MinLengthAction<string, 1, undefined>, v.MaxLengthAction<string, 1000, undefined>]>, v.DescriptionAction<string, string>]>, undefined>;
      readonly scale: v.OptionalSchema<v.SchemaWithPipe<readonly [v.NumberSchema<undefined>, v.DescriptionAction<number, string>]>, undefined>;
    }, undefined>], undefined>, v.DescriptionAction<number | {
      value?: string | number | undefined;
      attribute?: string | undefined;
      of?: string | undefined;
      dataset?: string | undefined;
      variable?: string | undefined;
      path?: string | undefined;
      scale?: number | undefined;
    }, string>]>, undefined>;
    readonly values: v.OptionalSchema<v.SchemaWithPipe<readonly [v.StrictObjectSchema<{
      readonly dataset: v.OptionalSchema<v.SchemaWithPipe<readonly [v.StringSchema<undefined>, v.MinLengthAction<string, 1, undefined>, v.MaxLengthAction<string, 1000, undefined>]>, undefined>;
      readonly variable: v.OptionalSchema<v.SchemaWithPipe<readonly [v.StringSchema<undefined>, v.MinLengthAction<string, 1, undefined>, v.MaxLengthAction<string, 1000, undefined>]>, undefined>;
      readonly units: v.OptionalSchema<v.SchemaWithPipe<readonly [v.PicklistSchema<["s", "ms", "us", "ns"], undefined>, v.DescriptionAction<"ms" | "ns" | "s" | "us", string>]>, undefined>;
    }, undefined>, v.DescriptionAction<{
      dataset?: string | undefined;
      variable?: string | undefined;
      units?: "ms" | "ns" | "s" | "us" | undefined;
    }, string>]>, undefined>;
    readonly if_missing: v.OptionalSchema<v.SchemaWithPipe<readonly [v.BooleanSchema<undefined>, v.DescriptionAction<boolean, string>]>, undefined>;
  }, undefined>, undefined>;
  readonly distance: v.OptionalSchema<v.StrictObjectSchema<{
    readonly start: v.OptionalSchema<v.SchemaWithPipe<readonly [v.UnionSchema<[v.NumberSchema<undefined>, v.StrictObjectSchema<{
      readonly value: v.OptionalSchema<v.SchemaWithPipe<readonly [v.UnionSchema<[v.NumberSchema<undefined>, v.SchemaWithPipe<readonly [v.StringSchema<undefined>, v.MinLengthAction<string, 1, undefined>, v.MaxLengthAction<string, 1000, undefined>]>], undefined>, v.DescriptionAction<string | number, string>]>, undefined>;
      readonly attribute: v.OptionalSchema<v.SchemaWithPipe<readonly [v.SchemaWithPipe<readonly [v.StringSchema<undefined>, v.MinLengthAction<string, 1, undefined>, v.MaxLengthAction<string, 1000, undefined>]>, v.DescriptionAction<string, string>]>, undefined>;
      readonly of: v.OptionalSchema<v.SchemaWithPipe<readonly [v.SchemaWithPipe<readonly [v.StringSchema<undefined>, v.MinLengthAction<string, 1, undefined>, v.MaxLengthAction<string, 1000, undefined>]>, v.DescriptionAction<string, string>]>, undefined>;
      readonly dataset: v.OptionalSchema<v.SchemaWithPipe<readonly [v.SchemaWithPipe<readonly [v.StringSchema<undefined>, v.MinLengthAction<string, 1, undefined>, v.MaxLengthAction<string, 1000, undefined>]>, v.DescriptionAction<string, string>]>, undefined>;
      readonly variable: v.OptionalSchema<v.SchemaWithPipe<readonly [v.SchemaWithPipe<readonly [v.StringSchema<undefined>, v.MinLengthAction<string, 1, undefined>, v.MaxLengthAction<string, 1000, undefined>]>, v.DescriptionAction<string, string>]>, undefined>;
      readonly path: v.OptionalSchema<v.SchemaWithPipe<readonly [v.SchemaWithPipe<readonly [v.StringSchema<undefined>, v.MinLengthAction<string, 1, undefined>, v.MaxLengthAction<string, 1000, undefined>]>, v.DescriptionAction<string, string>]>, undefined>;
      readonly scale: v.OptionalSchema<v.SchemaWithPipe<readonly [v.NumberSchema<undefined>, v.DescriptionAction<number, string>]>, undefined>;
    }, undefined>], undefined>, v.DescriptionAction<number | {
      value?: string | number | undefined;
      attribute?: string | undefined;
      of?: string | undefined;
      dataset?: string | undefined;
      variable?: string | undefined;
      path?: string | undefined;
      scale?: number | undefined;
    }, string>]>, undefined>;
    readonly step: v.OptionalSchema<v.UnionSchema<[v.NumberSchema<undefined>, v.StrictObjectSchema<{
      readonly value: v.OptionalSchema<v.SchemaWithPipe<readonly [v.UnionSchema<[v.NumberSchema<undefined>, v.SchemaWithPipe<readonly [v.StringSchema<undefined>, v.MinLengthAction<string, 1, undefined>, v.MaxLengthAction<string, 1000, undefined>]>], undefined>, v.DescriptionAction<string | number, string>]>, undefined>;
      readonly attribute: v.OptionalSchema<v.SchemaWithPipe<readonly [v.SchemaWithPipe<readonly [v.StringSchema<undefined>, v.MinLengthAction<string, 1, undefined>, v.MaxLengthAction<string, 1000, undefined>]>, v.DescriptionAction<string, string>]>, undefined>;
      readonly of: v.OptionalSchema<v.SchemaWithPipe<readonly [v.SchemaWithPipe<readonly [v.StringSchema<undefined>, v.MinLengthAction<string, 1, undefined>, v.MaxLengthAction<string, 1000, undefined>]>, v.DescriptionAction<string, string>]>, undefined>;
      readonly dataset: v.OptionalSchema<v.SchemaWithPipe<readonly [v.SchemaWithPipe<readonly [v.StringSchema<undefined>, v.MinLengthAction<string, 1, undefined>, v.MaxLengthAction<string, 1000, undefined>]>, v.DescriptionAction<string, string>]>, undefined>;
      readonly variable: v.OptionalSchema<v.SchemaWithPipe<readonly [v.SchemaWithPipe<readonly [v.StringSchema<undefined>, v.MinLengthAction<string, 1, undefined>, v.MaxLengthAction<string, 1000, undefined>]>, v.DescriptionAction<string, string>]>, undefined>;
      readonly path: v.OptionalSchema<v.SchemaWithPipe<readonly [v.SchemaWithPipe<readonly [v.StringSchema<undefined>, v.MinLengthAction<string, 1, undefined>, v.MaxLengthAction<string, 1000, undefined>]>, v.DescriptionAction<string, string>]>, undefined>;
      readonly scale: v.OptionalSchema<v.SchemaWithPipe<readonly [v.NumberSchema<undefined>, v.DescriptionAction<number, string>]>, undefined>;
    }, undefined>], undefined>, undefined>;
    readonly values: v.OptionalSchema<v.SchemaWithPipe<readonly [v.StrictObjectSchema<{
      readonly dataset: v.OptionalSchema<v.SchemaWithPipe<readonly [v.StringSchema<undefined>, v.MinLengthAction<string, 1, undefined>, v.MaxLengthAction<string, 1000, undefined>]>, undefined>;
      readonly variable: v.OptionalSchema<v.SchemaWithPipe<readonly [v.StringSchema<undefined>, v.MinLengthAction<string, 1, undefined>, v.MaxLengthAction<string, 1000, undefined>]>, undefined>;
      readonly scale: v.OptionalSchema<v.SchemaWithPipe<readonly [v.NumberSchema<undefined>, v.DescriptionAction<number, string>]>, undefined>;
    }, undefined>, v.DescriptionAction<{
      dataset?: string | undefined;
      variable?: string | undefined;
      scale?: number | undefined;
    }, string>]>, undefined>;
    readonly units: v.OptionalSchema<v.SchemaWithPipe<readonly [v.SchemaWithPipe<readonly [v.StringSchema<undefined>, v.MinLengthAction<string, 1, undefined>, v.MaxLengthAction<string, 1000, undefined>]>, v.DescriptionAction<string, string>]>, undefined>;
    readonly if_missing: v.OptionalSchema<v.SchemaWithPipe<readonly [v.BooleanSchema<undefined>, v.DescriptionAction<boolean, string>]>, undefined>;
  }, undefined>, undefined>;
  readonly attrs: v.OptionalSchema<v.SchemaWithPipe<readonly [v.RecordSchema<v.SchemaWithPipe<readonly [v.StringSchema<undefined>, v.MinLengthAction<string, 1, undefined>, v.MaxLengthAction<string, 1000, undefined>]>, v.UnionSchema<[v.SchemaWithPipe<readonly [v.StringSchema<undefined>, v.MinLengthAction<string, 1, undefined>, v.MaxLengthAction<string, 1000, undefined>]>, v.NumberSchema<undefined>, v.BooleanSchema<undefined>, v.NullSchema<undefined>, v.StrictObjectSchema<{
    readonly value: v.OptionalSchema<v.SchemaWithPipe<readonly [v.UnionSchema<[v.NumberSchema<undefined>, v.SchemaWithPipe<readonly [v.StringSchema<undefined>, v.MinLengthAction<string, 1, undefined>, v.MaxLengthAction<string, 1000, undefined>]>], undefined>, v.DescriptionAction<string | number, string>]>, undefined>;
    readonly attribute: v.OptionalSchema<v.SchemaWithPipe<readonly [v.SchemaWithPipe<readonly [v.StringSchema<undefined>, v.MinLengthAction<string, 1, undefined>, v.MaxLengthAction<string, 1000, undefined>]>, v.DescriptionAction<string, string>]>, undefined>;
    readonly of: v.OptionalSchema<v.SchemaWithPipe<readonly [v.SchemaWithPipe<readonly [v.StringSchema<undefined>, v.MinLengthAction<string, 1, undefined>, v.MaxLengthAction<string, 1000, undefined>]>, v.DescriptionAction<string, string>]>, undefined>;
    readonly dataset: v.OptionalSchema<v.SchemaWithPipe<readonly [v.SchemaWithPipe<readonly [v.StringSchema<undefined>, v.MinLengthAction<string, 1, undefined>, v.MaxLengthAction<string, 1000, undefined>]>, v.DescriptionAction<string, string>]>, undefined>;
    readonly variable: v.OptionalSchema<v.SchemaWithPipe<readonly [v.SchemaWithPipe<readonly [v.StringSchema<undefined>, v.MinLengthAction<string, 1, undefined>, v.MaxLengthAction<string, 1000, undefined>]>, v.DescriptionAction<string, string>]>, undefined>;
    readonly path: v.OptionalSchema<v.SchemaWithPipe<readonly [v.SchemaWithPipe<readonly [v.StringSchema<undefined>, v.MinLengthAction<string, 1, undefined>, v.MaxLengthAction<string, 1000, undefined>]>, v.DescriptionAction<string, string>]>, undefined>;
    readonly scale: v.OptionalSchema<v.SchemaWithPipe<readonly [v.NumberSchema<undefined>, v.DescriptionAction<number, string>]>, undefined>;
    readonly units: v.OptionalSchema<v.SchemaWithPipe<readonly [v.SchemaWithPipe<readonly [v.StringSchema<undefined>, v.MinLengthAction<string, 1, undefined>, v.MaxLengthAction<string, 1000, undefined>]>, v.DescriptionAction<string, string>]>, undefined>;
    readonly if_missing: v.OptionalSchema<v.SchemaWithPipe<readonly [v.BooleanSchema<undefined>, v.DescriptionAction<boolean, string>]>, undefined>;
  }, undefined>], undefined>, undefined>, v.DescriptionAction<{
    [x: string]: string | number | boolean | {
      value?: string | number | undefined;
      attribute?: string | undefined;
      of?: string | undefined;
      dataset?: string | undefined;
      variable?: string | undefined;
      path?: string | undefined;
      scale?: number | undefined;
      units?: string | undefined;
      if_missing?: boolean | undefined;
    } | null;
  }, string>]>, undefined>;
}, undefined>;
type LayoutDocument = v.InferOutput<typeof LAYOUT>;
interface LayoutOptions {
  layouts?: readonly (string | LayoutDocument)[];
}
declare function layouts$1(): Promise<ShippedLayout[]>;
interface Ledger {
  version: number;
  changes: number;
  keys: ReadonlyMap<string, Moment>;
  keysAfter?: number | undefined;
  sets: ReadonlyMap<string, SetRecord>;
}
interface LineOptions extends SessionRules {
  lane?: string | undefined;
}
interface LineStatus extends Span {
  stream: Stream;
  last_sample: bigint;
  age: bigint;
  stale: boolean | null;
}
interface Log {
  store: Store;
  schemas: KnownSchemas;
  intervals?: Intervals | undefined;
}
interface LoopOptions {
  concurrency?: number | undefined;
  signal?: AbortSignal | undefined;
  onProgress?: ((windowsDone: number, windows: number) => void) | undefined;
  onWarning?: ((message: string) => void) | undefined;
}
declare function mergeStats(results: readonly (readonly Stat[])[]): Stat[];
interface Moment {
  version: number;
  timeNs: Nanoseconds;
}
type Nanoseconds = bigint;
interface NewSet {
  name: string;
  analyser?: Analyser;
  inputs?: readonly string[];
  sources?: readonly SourceName[];
  matching?: readonly Selectors[];
}
interface NewSetResult {
  version: number;
}
declare const objectSchema: Schema<{
  file: string;
  bytes: number;
  sha256: string;
} & {}>;
interface Observation {
  condition: string;
  time_min?: Nanoseconds | undefined;
  time_max?: Nanoseconds | undefined;
  distance_min?: number | undefined;
  distance_max?: number | undefined;
  along?: string | undefined;
  attrs?: Record<string, AttrInput | undefined> | undefined;
}
declare function openIndex(location: string, {
  create,
  anonymous,
  requesterPays
}?: {
  create?: boolean;
} & AccessOptions): Promise<Index>;
interface OpenOptions extends AccessOptions {
  create?: boolean;
  runtime?: Runtime;
  intervals?: Intervals;
  afterCommit?: (catalog: Catalog, commit: Commit) => Promise<void>;
}
interface Overlap extends Gap {
  duplicate: boolean;
  source_path: string;
  source_patch_id: string;
  other_path: string;
  other_patch_id: string;
}
interface OverviewOptions extends Pick<DerivationOptions, "out" | "shard" | "watch" | "retry">, Omit<LoopOptions, "concurrency"> {}
interface OverviewReport {
  name: string;
  made: number;
  current: number;
  removed: number;
  failed: number;
  waiting: number;
}
interface PageOptions {
  size: number;
  after?: SortKey | undefined;
  columns?: readonly string[] | undefined;
}
declare const PART_FOLDERS: readonly ["parts", "retractions", "manifests"];
interface PartColumn {
  name: string;
  type: string;
  units?: string[];
  overflow?: true;
  sql?: string;
}
interface PartEntry extends PartSummary {
  file: string;
  bytes: number;
  sha256: string;
  tail?: PartTail | undefined;
  remaining?: readonly Remaining[];
}
type PartFolder = (typeof PART_FOLDERS)[number];
interface PartScan {
  store: Store;
  parts: readonly PartEntry[];
  columns?: ReadonlySet<string> | undefined;
  mayNeed?: ((rowGroup: PartSummary) => boolean) | undefined;
}
interface PartSummary {
  rows: number;
  columns: readonly PartColumn[];
  counts: number[];
  min: (string | null)[];
  max: (string | null)[];
  paths: [first: string, last: string][];
  full?: true;
  runSummary?: RunSummary;
  setRanges?: readonly SetRange[];
}
interface PartTail {
  bytes: number;
  sha256: string;
}
interface PassOptions {
  shard?: Shard | undefined;
  retry?: boolean | undefined;
  dryRun?: boolean | undefined;
}
type PatchChange = PatchRecord & {
  change: ChangeKind;
};
interface PatchCodes extends Omit<Codes, "station"> {
  stations: string[];
  quality: string;
}
interface PatchPage {
  columns?: JsonTable["columns"];
  rows: object[];
  next: SortKey | null;
}
interface PatchRecord {
  base_uri?: string;
  source_path: string;
  source_format?: string;
  format_version?: string;
  source_patch_id: string;
  mtime_ns?: Nanoseconds;
  size_bytes?: number;
  fingerprint?: string;
  set?: string;
  condition?: string;
  dims?: string[];
  shape?: number[];
  correction_ids?: number[];
  array_address?: ArrayAddress;
  attrs: Record<string, Attr>;
  coords: Record<string, Coord>;
}
type PathPatterns = ReadonlyMap<string, string>;
type Period = (typeof PERIODS)[number];
declare const PERIODS: readonly ["hour", "day", "month"];
type PlaceSource = string | ArrowInput | readonly Record<string, unknown>[];
interface PoolOptions extends AccessOptions {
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
interface ProductOptions {
  asOf?: AsOf | undefined;
}
interface ProductSummary extends StatusCounts {
  name: string;
  every: Nanoseconds;
  selectors: string[];
  function: string;
  version: string | null;
  parameters: unknown;
  out: string;
}
interface ProductWindow {
  network: string | null;
  station: string | null;
  channel: string | null;
  tag: string | null;
  data_type: string | null;
  start: Nanoseconds;
  end: Nanoseconds;
  status: WindowStatus;
  reason: string | null;
}
type Proposer = (snapshot: Snapshot) => Change | undefined | Promise<Change | undefined>;
type QuickTotals = Pick<IndexInfo, "location" | "archive" | "version" | "patches" | "failed_sources" | "parts">;
declare function readWindows(source: string | Arrow.Table, options?: WindowFileOptions): Promise<(TimeWindow | TimeEvent)[]>;
declare function rebuildArchive(archive: string, options?: ReconcileOptions): Promise<UpdateResult>;
interface RecipeOptions extends SessionRules {
  every: Duration;
  pad?: Duration | undefined;
  wait?: Duration | undefined;
  fill?: number | undefined;
  minFraction?: number | undefined;
  out?: string | undefined;
  parameters?: Record<string, unknown> | undefined;
  version?: string | undefined;
  onCodeChange?: "redo" | "keep" | undefined;
}
declare function reconcileArchive(archive: string, options?: ReconcileOptions): Promise<UpdateResult>;
interface ReconcileOptions extends ArchiveOptions {
  force?: boolean;
  copied?: boolean;
  dryRun?: boolean;
}
declare class RecordBlock {
  readonly records: () => Iterable<RecordInput>;
  readonly columns?: RecordColumns | undefined;
  constructor(records: () => Iterable<RecordInput>,

  columns?: RecordColumns | undefined);
}
interface RecordColumns {
  alike: AlikeRows;
  models: readonly RecordInput[];
  vectors: ReadonlyMap<string, Vector>;
  areDistinct?: boolean;
}
interface RecordInput {
  base_uri?: string | null;
  source_path: string;
  source_format?: string | null;
  format_version?: string | null;
  source_patch_id?: string | null;
  mtime_ns?: Scalar | null;
  size_bytes?: Scalar | null;
  fingerprint?: string | null;
  set?: string | null;
  condition?: string | null;
  dims?: string[] | null;
  shape?: number[] | null;
  correction_ids?: number[] | null;
  array_address?: ArrayAddress | null;
  attrs?: Record<string, AttrInput | undefined>;
  coords?: Record<string, CoordOf<CoordKind, Scalar | null, Scalar>>;
}
type Records<R = RecordInput | StoredRecord> = Stream$1<R | readonly R[]>;
declare const recordToJson: (record: PatchRecord) => string;
interface Remaining {
  file: string;
  retractions: number;
  runSummary?: RunSummary;
}
interface Removal {
  retract?: (snapshot: Snapshot, isAddition: boolean) => Sql | undefined | Promise<Sql | undefined>;
  dependsOnAllRows?: boolean;
}
interface RemoveResult {
  version: number;
  sources: number;
  patches: number;
  unmatchedPatches: number;
  firstPaths: string[];
}
declare function repairIndex(location: string, options?: VerifyOptions & RepairOptions): Promise<RepairResult>;
interface RepairOptions {
  dryRun?: boolean | undefined;
  force?: boolean | undefined;
  beforeDropping?: ((dropped: DroppedFile[]) => void) | undefined;
}
interface RepairResult {
  version: number;
  dropped: DroppedFile[];
  damage: Damage[];
}
interface ResultArray extends Pick<LabelledArray, "dims" | "shape" | "data"> {
  dtype?: LabelledArray["dtype"] | undefined;
  coords?: Record<string, ArrayCoord> | undefined;
  attrs?: Record<string, AttrInput | undefined> | undefined;
}
declare class ResultTable {

  bytes(format: TableFormat): AsyncIterable<string | Uint8Array>;
  save(path: string, format: TableFormat): Promise<void>;
  arrowBatches(): AsyncIterable<Arrow.RecordBatch>;
  toArrow(): Promise<Arrow.Table>;
  toJson(): Promise<JsonTable>;
  gather({
    maxRows
  }?: {
    maxRows?: number;
  }): Promise<GatheredTable>;
}
interface RevertGeometryResult {
  id: number;
  version: number;
  skipped: boolean;
}
interface RevertOptions {
  reason?: string | undefined;
  dryRun?: boolean | undefined;
  force?: boolean | undefined;
  onProgress?: ((partsDone: number, parts: number) => void) | undefined;
}
interface RevertResult {
  id: number;
  version: number;
  patches: number;
  examples: BeforeAndAfter[];
  staleSets: string[];
  movedUnderGeometries: number[];
  skipped: boolean;
}
interface RowBatch {
  rows: number;
  columns: Map<string, Vector>;
}
type RowEdit = (batch: RowBatch) => RowBatch | Promise<RowBatch>;
interface RunGroup {
  values: (string | null)[];
  steps: (string | null)[];
  forms: [length: string, step: string | null, count: string | null, acquisition: string | null][];
  runs: [firstStart: string, firstForm: number, lastStart: string, lastForm: number, patches: number, indexedNs: string, hasRestarts: boolean, isRegular: boolean][];
}
interface RunSummary {
  keys: string[];
  groups?: RunGroup[];
}
interface Runtime {
  now(): Nanoseconds;
  randomBytes(count: number): Buffer;
  sleep(ms: number): Promise<void>;
  warn(message: string): void;
}
declare const SAMPLE_ARRAYS: {
  bool: Uint8ArrayConstructor;
  int8: Int8ArrayConstructor;
  int16: Int16ArrayConstructor;
  int32: Int32ArrayConstructor;
  int64: BigInt64ArrayConstructor;
  uint8: Uint8ArrayConstructor;
  uint16: Uint16ArrayConstructor;
  uint32: Uint32ArrayConstructor;
  uint64: BigUint64ArrayConstructor;
  float16: Float32ArrayConstructor;
  float32: Float32ArrayConstructor;
  float64: Float64ArrayConstructor;
  complex64: Float32ArrayConstructor;
  complex128: Float64ArrayConstructor;
  "datetime64[ns]": BigInt64ArrayConstructor;
  "timedelta64[ns]": BigInt64ArrayConstructor;
};
type SampleArray = Int8Array | Int16Array | Int32Array | BigInt64Array | Uint8Array | Uint16Array | Uint32Array | BigUint64Array | Float32Array | Float64Array;
interface SampleOptions extends ChunkOptions, Partial<WindowChunkOptions> {
  samples?: number | undefined;
  fill?: number | undefined;
  roots?: readonly string[] | undefined;
  signal?: AbortSignal | undefined;
}
interface Samples {
  dtype: SampleType;
  shape: number[];
  data: SampleArray;
}
interface SampleSpan {
  earliest: Nanoseconds;
  latest: Nanoseconds;
  period: number;
  updated: Nanoseconds;
}
type SampleType = keyof typeof SAMPLE_ARRAYS;
declare function saveFile(path: string, content: Content): Promise<void>;
type Scalar = string | number | bigint;
declare function scanFiles(paths: string | readonly string[], options?: ScanOptions): AsyncIterable<PatchRecord>;
interface ScannedPatch {
  source_patch_id?: string;
  dims: string[];
  shape: number[];
  array_address?: ArrayAddress | undefined;
  decoder?: Decoder | undefined;
  attrs: Record<string, Attr>;
  coords: Record<string, Coord>;
  privateAttrs?(): Record<string, Attr>;
}
interface ScannedSource {
  format: string;
  version: string;
  patches: ScannedPatch[];
}
interface ScanOptions extends PoolOptions, LayoutOptions, WarningOptions {
  pathPattern?: string;
  timeZone?: string;
  onProblem?: (problem: Problem) => void;
}
interface ScanProgress {
  listed: number;
  toScan?: number;
  scanned: number;
}
interface ScanWarning {
  topic: string;
  path: string;
  message: string;
}
type Schema<T> = v.GenericSchema<unknown, T> & {
  toJson(value: T): unknown;
};
declare class Selection implements AsyncIterable<PatchRecord> {

  select(...selectors: Selectors[]): Selection;
  near(latitude: number, longitude: number, radius: number | string): Selection;
  asOf(when: AsOf): Selection;
  includeInvalid(): Selection;
  uncorrected(): Selection;
  limit(patches: number): Selection;
  maxSamples(samples: number): Selection;
  inUnits(units: string): Selection;
  masking(...conditions: string[]): Selection;
  also(...indexes: {
    select(): Selection;
  }[]): Selection;
  get tables(): SelectionTables;
  count(options?: WindowOptions): Promise<number>;
  [Symbol.asyncIterator](): AsyncIterator<PatchRecord>;
  toArray(): Promise<PatchRecord[]>;
  toArrow(options?: ColumnOptions): Promise<Arrow.Table>;
  arrowBatches(options?: ColumnOptions): AsyncIterable<Arrow.RecordBatch>;
  page(options: PageOptions): Promise<PatchPage>;
  paths(options?: WindowOptions): Promise<string[]>;
  pathBatches(options?: WindowOptions): AsyncIterable<string[]>;
  inWindows(windows: WindowQuery["windows"], options?: Omit<WindowQuery, "windows">): AsyncIterable<WindowMatch>;
  changes(options: ChangesOptions): AsyncIterable<PatchChange>;
  derive<Parameters extends object = Record<string, unknown>>(name: string, make: DeriveFunction<Parameters>, options: DeriveOptions<Parameters>): Promise<DeriveReport>;
  madeFrom(): AsyncIterable<WindowSource>;
  stats(options?: StatsOptions): Promise<Stat[]>;
  sessions(options?: SessionOptions): Promise<Session[]>;
  gaps(options?: GapOptions): Promise<Gap[]>;
  overlaps(options?: GapOptions): Promise<Overlap[]>;
  coverage(options?: CoverageOptions): Promise<Coverage[]>;
  status(options?: StatusOptions): Promise<LineStatus[]>;
  drawCoverage({
    format,
    width,
    ...options
  }: DrawingOptions): Promise<string>;
  timeline(options?: TimelineOptions): Promise<Timeline>;
  availability(options?: AvailabilityOptions): Promise<Holding[]>;
  chunk(options: WindowChunkOptions): AsyncIterable<WindowChunk>;
  chunk(options?: ChunkOptions): AsyncIterable<Chunk>;
  samples(options?: SampleOptions): AsyncIterable<LabelledArray>;
  overview(options?: OverviewOptions): Promise<OverviewReport>;
  waterfall(options?: WaterfallOptions): Promise<Waterfall>;
  conditions(): Promise<ConditionNode[]>;
  remove(options?: {
    dryRun?: boolean;
  }): Promise<RemoveResult>;
  correct(options: CorrectOptions): Promise<CorrectResult>;
  setGeometry(file: PlaceSource, options?: GeometryOptions): Promise<GeometryResult>;
  geometry(): Promise<GeometryRow[]>;
  geometryGeoJson(): Promise<CableCollection>;
  geometryFdsn(options?: DasMetadataOptions): Promise<Record<string, unknown>>;
  addToSet(name: string, options?: {
    dryRun?: boolean;
  }): Promise<AddToSetResult>;
  explain(options?: ColumnOptions & WindowOptions): Promise<Explanation>;
}
declare class SelectionTables {
  geometry(): ResultTable;
  patches(options?: ColumnOptions & WindowOptions): ResultTable;
  changes(options: ChangesOptions & ColumnOptions): ResultTable;
  stats(options?: StatsOptions): ResultTable;
  sessions(options?: SessionOptions): ResultTable;
  gaps(options?: GapOptions): ResultTable;
  overlaps(options?: GapOptions): ResultTable;
  coverage(options?: CoverageOptions): ResultTable;
  status(options?: StatusOptions): ResultTable;
  chunk(options?: ChunkOptions & Partial<WindowChunkOptions>): ResultTable;
  conditions(): ResultTable;
  explain(options?: ColumnOptions & WindowOptions): ResultTable;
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
  stallTimeoutMs: number;
  queueTimeoutMs: number;
  maxQueries: number;
  maxDownloads: number;
  maxPictures: number;
  maxSampleBytes: number;
  maxQueue: number;
  cacheBytes: number;
  patchCacheBytes: number;
}
interface ServeOptions extends Partial<ServeLimits> {
  host?: string | undefined;
  port?: number | undefined;
  token?: string | undefined;
  public?: boolean | undefined;
  samples?: boolean | readonly string[] | undefined;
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
  acquisition_id: string | null;
}
interface SessionOptions extends SessionRules {
  clip?: boolean | undefined;
}
interface SessionRules {
  by?: readonly string[] | undefined;
  tolerance?: number | undefined;
  maxGap?: Duration | undefined;
}
interface SetDefinition {
  name: string;
  analyser?: Analyser;
  inputs: readonly string[];
  sources: readonly InputSource[];
}
interface SetDetail extends SetInfo {
  sources: {
    base_uri: string | null;
    source_path: string;
    stale: boolean | null;
  }[];
  lost_sources: {
    set: string;
    base_uri: string | null;
    source_path: string;
    version: number;
  }[];
  corrections: Correction[];
  ancestors: SetInfo[];
  descendants: SetInfo[];
}
interface SetInfo {
  name: string;
  status: SetStatus;
  patches: number | null;
  observations: number | null;
  analyser: string | null;
  analyser_version: string | null;
  parameters: unknown;
  inputs: string[];
  outputs: string[];
  matching: string[] | null;
  input_sources: number;
  stale_inputs: string[] | null;
  stale_sources: number | null;
  stale_corrections: number[] | null;
  outdated_windows: number | null;
  created: Nanoseconds;
  created_version: number;
  invalidated: Nanoseconds | null;
  invalidated_version: number | null;
  cause: string | null;
  reason: string | null;
}
interface SetOptions {
  asOf?: AsOf;
  onWarning?: (message: string) => void;
}
interface SetRange {
  set?: string;
  baseUri?: string;
  first: string;
  last: string;
}
interface SetRecord extends SetDefinition {
  created: Moment;
  invalidated?: Moment & {
    cause: string;
    reason?: string;
  };
}
type SetStatus = "valid" | "stale" | "invalid";
interface Shard {
  index: number;
  count: number;
}
interface ShippedLayout {
  name: string;
  description: string;
  layout: LayoutDocument;
}
type Size = string | bigint | number;
type Snapshot = Checkpoint & { outline?: Snapshot;
};
interface SnapshotInfo {
  version: number;
  id: string;
  committed: Nanoseconds;
  stored_rows: number;
  oldest_version: number;
  tags: Tag[];
}
interface SnapshotOptions {
  asOf?: AsOf | undefined;
  includeInvalid?: boolean | undefined;
  uncorrected?: boolean | undefined;
}
type SortKey = [time: string | null, baseUri: string | null, path: string, id: string];
interface SourceFile {
  readonly name: string;
  readonly size: number;
  read(offset: number, length: number): Uint8Array;
  readonly localPath?: string;
  withLinked?<T>(name: string, work: (file: SourceFile) => T): T;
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
interface SpanView {
  start: string;
  end: string;
}
declare class SpoolhouseError extends Error {
  readonly name = "SpoolhouseError";
  readonly code: ErrorCode;
  constructor(code: ErrorCode, message: string, options?: ErrorOptions);
}
type Sql = string | (SqlWithParts & symbol);
interface SqlOptions {
  asOf?: AsOf | undefined;
  includeInvalid?: boolean | undefined;
  uncorrected?: boolean | undefined;
}
declare class SqlWithParts {
  readonly fragments: readonly Fragment[];
  constructor(fragments: readonly Fragment[]);
  toString(): never;
}
declare class StagedParts {
  constructor(catalog: Catalog);
  get entries(): PartEntry[];
  add(part: EncodedPart): Promise<void>;
  discard(): Promise<void>;
  replaceCutOff(snapshot: Snapshot): Promise<void>;
  edit(entry: PartEntry, edit: RowEdit): Promise<void>;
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
type StatusCounts = Record<WindowStatus, number>;
declare function statusMetrics(rows: readonly LineStatus[], options?: Ageing): Promise<string>;
interface StatusOptions extends Pick<SessionRules, "by"> {
  maxAge?: Duration | undefined;
}
declare const statusTable: (rows: readonly LineStatus[], options?: Ageing & {
  brief?: boolean | undefined;
}) => ResultTable;
interface Store {
  readonly location: string;
  readonly isPublic?: boolean;
  readonly isRequesterPays?: boolean;
  readonly hidesMissing?: boolean;
  get(key: string, options?: {
    maxBytes?: number;
  }): Promise<Uint8Array | undefined>;
  getRange?(key: string, start: number, end: number): Promise<Uint8Array | undefined>;
  has(key: string): Promise<boolean>;
  create(key: string, bytes: Uint8Array, options?: Fenced): Promise<boolean>;
  replace(key: string, bytes: Uint8Array): Promise<void>;
  list(prefix: string, options?: {
    after?: string;
    limit?: number;
  }): AsyncIterable<StoredObject>;
  delete(keys: readonly string[], options?: Fenced): Promise<void>;
  close(): void;
}
interface StoredObject {
  key: string;
  size: number;
  mtimeNs: bigint;
}
interface StoredRecord extends Partial<PatchRecord> {
  source_path: string;
  path_attrs?: Record<string, string>;
  source_status?: SourceStatus | "window";
  source_error?: string;
  window_id?: string;
  window_record?: string;
  scanner?: string;
  scanner_version?: number;
  former_batch?: bigint;
  kept_corrections?: number[];
}
interface Stream {
  id: number;
  line: number;
  attrs: Record<string, Attr>;
  dims: string[] | null;
  kind: AxisKind;
  units: string | null;
  step: Position | null;
  coords: Record<string, Coord>;
}
type Stream$1<T> = Iterable<T> | AsyncIterable<T>;
interface Table {
  columns: readonly TableColumn[];
  batches: AsyncIterable<RowBatch>;
}
declare const TABLE_FORMATS: TableFormat[];
interface TableColumn {
  name: string;
  type: ColumnType;
  key?: string | undefined;
}
type TableFormat = keyof typeof WRITERS;
declare function tableFromRows<Row extends object>(columns: { [Name in keyof Row]?: ColumnType }, rows: readonly Row[]): ResultTable;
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
interface TextVector {
  layout: "text";
  codes: Int32Array;
  dictionary: string[];
}
interface TimeEvent extends Epicentre {
  id?: string | undefined;
  time: Nanoseconds | string;
}
interface Timeline {
  bytes: number;
  view(options?: {
    start?: Nanoseconds;
    end?: Nanoseconds;
    bins?: number;
    lane?: string;
  }): TimelineView;
  gap(options: GapStep): GapStepView;
  calendar(year?: number): CalendarView;
}
interface TimelineOptions extends SessionRules {
  maxSessions?: number | undefined;
}
interface TimelineView {
  extent: SpanView | null;
  streams: number;
  lanes: LaneView[];
  previous_gap: SpanView | null;
  next_gap: SpanView | null;
}
type TimeUnit = "s" | "ms" | "us" | "ns";
interface TimeWindow extends Epicentre {
  id?: string | undefined;
  start: Nanoseconds | string;
  end: Nanoseconds | string;
}
type TypeName = keyof typeof TYPES;
declare const TYPES: {
  str: {
    layout: "text";
    versions: undefined[];
  };
  json: {
    layout: "text";
    versions: undefined[];
  };
  bool: {
    layout: "bool";
    versions: undefined[];
  };
  float: {
    layout: "float";
    versions: undefined[];
  };
  int: {
    layout: "int64";
    versions: Int64Codec[];
  };
  timestamp: {
    layout: "int64";
    versions: Int64Codec[];
  };
  time: {
    layout: "int64";
    versions: Int64Codec[];
  };
  duration: {
    layout: "int64";
    versions: Int64Codec[];
  };
};
declare function updateArchive(archive: string, options?: UpdateOptions): Promise<UpdateResult>;
interface UpdateOptions extends ArchiveOptions {
  shard?: Shard;
  files?: Iterable<string> | AsyncIterable<string>;
  retry?: boolean;
}
interface UpdateResult {
  version: number;
  sources: number;
  scanned: number;
  copied: number;
  patches: number;
  failed: number;
  unknown: number;
  unreadable: number;
  removed: number;
  renamed: number;
}
interface UpgradeResult {
  version: number;
  previousFormat: number;
  format: number;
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
type ValueOf<S extends v.GenericSchema> = v.InferOutput<S>;
type Vector = TextVector | FixedVector<"int64", BigInt64Array> | FixedVector<"float", Float64Array> | FixedVector<"bool", Uint8Array>;
declare function verifyIndex(location: string, options?: VerifyOptions): Promise<VerifyResult>;
interface VerifyOptions extends AccessOptions {
  onProgress?: (partsChecked: number, parts: number) => void;
}
interface VerifyResult {
  version: number;
  parts: number;
  rows: number;
  damage: Damage[];
}
interface WarningOptions {
  onWarning?: (warning: ScanWarning) => void;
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
interface Waterfall {
  lane: string;
  start: Nanoseconds;
  end: Nanoseconds;
  step: Nanoseconds;
  columns: number;
  rows: number;
  dim: string;
  dim_units: string | null;
  dim_start: number;
  dim_end: number;
  dim_extent: [number, number];
  statistic: "samples" | "std" | "mean";
  units: string | null;
  data_type: string | null;
  level: string;
  range: [number, number] | null;
  pending: Span[];
  values: Float32Array;
}
interface WaterfallOptions extends LineOptions {
  width?: number | undefined;
  height?: number | undefined;
  maxBytes?: number | undefined;
  signal?: AbortSignal | undefined;
  onWarning?: ((message: string) => void) | undefined;
}
declare function waterfallPng(waterfall: Waterfall): Promise<Uint8Array>;
interface WindowChunk extends Chunk {
  start: bigint;
  end: bigint;
  window: string;
  fraction: number;
}
interface WindowChunkOptions extends SessionRules, WindowMargins {
  windows: readonly (TimeWindow | TimeEvent)[];
  within?: number | string | undefined;
}
type WindowFileOptions = Pick<TableOptions, "dateOrder" | "timeUnit">;
interface WindowMargins {
  before?: Nanoseconds | string | undefined;
  after?: Nanoseconds | string | undefined;
}
interface WindowMatch extends PatchRecord {
  window: string;
}
type WindowOptions = WindowQuery | {
  windows?: undefined;
};
interface WindowQuery extends WindowMargins {
  windows: readonly (TimeWindow | TimeEvent)[];
  onUnmatched?: ((ids: string[]) => void) | undefined;
}
interface WindowSource {
  product: string;
  station: string | null;
  start: Nanoseconds;
  end: Nanoseconds;
  base_uri: string | null;
  source_path: string;
  fingerprint: string | null;
  version: number;
}
type WindowStatus = "current" | "outdated" | "missing" | "failed" | "waiting";
type WithEntries<T, Lists extends keyof T> = Omit<T, Lists | "schemas"> & Record<Lists, readonly PartEntry[]>;
declare const WRITERS: {
  table: (table: Table) => Promise<AsyncIterable<string>>;
  json: (table: Table) => Promise<AsyncIterable<string>>;
  jsonl: (table: Table) => Promise<AsyncIterable<string>>;
  csv: (table: Table) => Promise<AsyncIterable<string>>;
  parquet: (table: Table) => Promise<AsyncIterable<Uint8Array<ArrayBufferLike>>>;
  arrow: (table: Table) => Promise<AsyncIterable<Uint8Array<ArrayBufferLike>>>;
  arrows: (table: Table) => Promise<AsyncIterable<Uint8Array<ArrayBufferLike>>>;
  xlsx: (table: Table) => Promise<AsyncIterable<Uint8Array<ArrayBufferLike>>>;
};

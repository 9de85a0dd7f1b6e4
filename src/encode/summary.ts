/** What the log says of one column. Parts with equal lists of these can share one list. */
export interface PartColumn {
  /** The stored name, with its version suffix. */
  name: string;
  /** The type's tag, such as `sh.time.1`. */
  type: string;
  /** For a column that `listsValues`: each distinct value. */
  units?: string[];
  /** The values are in the part's overflow column. */
  overflow?: true;
  /** Never in the log: the part has no such column, and this SQL works out its values. */
  sql?: string;
}

/** What the log says of a part's content. `counts`, `min` and `max` run parallel to `columns`. */
export interface PartSummary {
  rows: number;
  columns: readonly PartColumn[];
  /** Values that are not null. */
  counts: number[];
  /** Bounds as text. Null where none is kept. */
  min: (string | null)[];
  max: (string | null)[];
  /** Sorted, disjoint, closed ranges, in UTF-8 byte order, that cover every `source_path`. */
  paths: [first: string, last: string][];
  /** The writer ended the part here because it had reached the largest size. */
  full?: true;
  runSummary?: RunSummary;
  /** For a part with several sets, or with a set and a `base_uri`. */
  setRanges?: readonly SetRange[];
}

/** The sources of a part whose paths run from `first` to `last` are all in this set, or in none. */
export interface SetRange {
  set?: string;
  baseUri?: string;
  first: string;
  last: string;
}

/** The runs of touching patches in a part, which stand in for its rows. See spec/run-summaries.md. */
export interface RunSummary {
  /** The columns whose values the groups give. */
  keys: string[];
  /** Absent if they would take too much of the log. */
  groups?: RunGroup[];
}

export interface RunGroup {
  values: (string | null)[];
  steps: (string | null)[];
  forms: [length: string, step: string | null, count: string | null, acquisition: string | null][];
  runs: [
    firstStart: string,
    firstForm: number,
    lastStart: string,
    lastForm: number,
    patches: number,
    indexedNs: string,
    hasRestarts: boolean,
    isRegular: boolean,
  ][];
}

/** The runs of a part's rows that retractions have left. With no summary, the part's own still holds. */
export interface Remaining {
  file: string;
  /** How many files of retractions may cancel its rows. If one has gone since, this no longer holds. */
  retractions: number;
  runSummary?: RunSummary;
}

export interface EncodedPart {
  bytes: Uint8Array;
  summary: PartSummary;
}

/** The last bytes of a part: the checksums of its column chunks, and its footer. */
export interface PartTail {
  bytes: number;
  sha256: string;
}

/** A part as the log lists it. A file of retractions is a part too. */
export interface PartEntry extends PartSummary {
  /** Its key in the index's store. */
  file: string;
  bytes: number;
  sha256: string;
  tail?: PartTail | undefined;
  /**
   * For a file of retractions: the runs that remain in some parts, after it and all earlier
   * retractions.
   */
  remaining?: readonly Remaining[];
}

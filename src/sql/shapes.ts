/** The types of the JSON that the SQL reads, in the form that DuckDB's `from_json` takes. */

export const shapeSql = (shape: object): string => `'${JSON.stringify(shape)}'`;

const TEXT = "VARCHAR";
const WHOLE = "BIGINT";

const COLUMN = { name: TEXT, type: TEXT, overflow: "BOOLEAN" };
const ENTRY = { file: TEXT, sha256: TEXT, rows: WHOLE, schema: WHOLE };

export const MANIFEST = { parts: [ENTRY] };

const TAG = { name: TEXT, version: WHOLE };
const MOMENT = { version: WHOLE, time_ns: WHOLE };

const SET = {
  name: TEXT,
  analyser: TEXT,
  analyser_version: TEXT,
  parameters: TEXT,
  inputs: [TEXT],
  sources: [{ base_uri: TEXT, source_path: TEXT, batch: WHOLE, content: TEXT }],
};

/** The lists that the log keeps for some sets and archives. The last entry for each is in force. */
const FEATURE_LISTS = {
  matching_sets: [{ name: TEXT, selectors: [TEXT] }],
  rescans: [{ archive: TEXT, relabellings: [[{ name: TEXT, older: [TEXT], newer: [TEXT] }]] }],
  set_contents: [{ name: TEXT, sources: [{ version: WHOLE, fingerprint: TEXT }] }],
};

export const SET_RECORD = {
  set: SET,
  created: MOMENT,
  invalidated: { ...MOMENT, cause: TEXT, reason: TEXT },
};

const RULE = {
  selectors: [TEXT],
  attrs: [{ name: TEXT, kind: TEXT, value: TEXT, units: TEXT }],
  drop: [TEXT],
  scale: [{ coord: TEXT, factor: TEXT }],
  shift: [{ coord: TEXT, amount: TEXT }],
  withdraw: "BOOLEAN",
};
const OUTCOME = { reason: TEXT, patches: WHOLE, stale_sets: [TEXT] };
const EVENT = { ...MOMENT, ...OUTCOME };
const CORRECTION = { id: WHOLE, rule: RULE, made: EVENT, reverted: EVENT };
const CORRECTION_CHANGE = { id: WHOLE, rule: RULE, ...OUTCOME };

export const PRODUCT = {
  name: TEXT,
  recipe: {
    selectors: [TEXT],
    units: TEXT,
    masking: [TEXT],
    every_ns: WHOLE,
    pad_ns: WHOLE,
    fill: "DOUBLE",
    min_fraction: "DOUBLE",
    function: TEXT,
    version: TEXT,
    parameters: TEXT,
  },
  folders: [TEXT],
  inputs: [TEXT],
  checked: { version: WHOLE },
};

const GEOMETRY_DEFINITION = {
  selectors: [TEXT],
  along: TEXT,
  table: { file: TEXT },
  rows: WHOLE,
  columns: [TEXT],
};
const GEOMETRY_EVENT = { ...MOMENT, reason: TEXT };
const GEOMETRY = {
  id: WHOLE,
  definition: GEOMETRY_DEFINITION,
  made: GEOMETRY_EVENT,
  reverted: GEOMETRY_EVENT,
};

/** What every document starts with. Format 1 has only the first three. */
export const HEADER = {
  what_is_this: TEXT,
  format_version: WHOLE,
  version: WHOLE,
  index_id: TEXT,
  reader_features: [TEXT],
  writer_features: [TEXT],
};

/** The fields of commits and checkpoints that a snapshot comes from. */
export const SNAPSHOT_CHANGES = {
  id: TEXT,
  parent_id: TEXT,
  time_ns: WHOLE,
  writer: TEXT,
  archive_root: TEXT,
  schemas: [{ columns: [COLUMN] }],
  parts: [ENTRY],
  add_parts: [ENTRY],
  remove_parts: [TEXT],
  retractions: [ENTRY],
  add_retractions: [ENTRY],
  remove_retractions: [TEXT],
  invalid_sets: [TEXT],
  invalidate_sets: [TEXT],
  create_sets: [{ name: TEXT }],
  tags: [TAG],
  add_tags: [TAG],
  remove_tags: [TEXT],
  oldest_version: WHOLE,
  cutoff_ns: WHOLE,
  ledger_versions: [WHOLE],
  feature_state: {
    ...FEATURE_LISTS,
    products: [PRODUCT],
    geometries: [GEOMETRY],
    corrections: [CORRECTION],
    trimmed_log: WHOLE,
  },
  feature_changes: {
    ...FEATURE_LISTS,
    products: PRODUCT,
    geometries: { id: WHOLE, definition: GEOMETRY_DEFINITION, reason: TEXT },
    corrections: CORRECTION_CHANGE,
    trimmed_log: WHOLE,
  },
};

/** The fields of commits and ledgers that the record of sets comes from. */
export const SET_CHANGES = {
  time_ns: WHOLE,
  sets: [SET_RECORD],
  create_sets: [SET],
  invalidate_sets: [TEXT],
  reason: TEXT,
};

/** Paths as DuckDB takes them, and the rows that they hold in all. */
const FILES = { paths: [TEXT], rows: WHOLE };

/** What the views need of the variable `spoolhouse_snapshot`. */
export const SNAPSHOT = {
  location: TEXT,
  version: WHOLE,
  format_version: WHOLE,
  time_ns: WHOLE,
  writer: TEXT,
  archive_root: TEXT,
  parts: FILES,
  retractions: FILES,
  columns: [COLUMN],
  invalid_sets: [TEXT],
  products: [PRODUCT],
  geometries: [GEOMETRY],
  /** By id. */
  geometry_paths: [TEXT],
  corrections: [CORRECTION],
  ...FEATURE_LISTS,
  correction_changes: [{ ...MOMENT, change: CORRECTION_CHANGE }],
};

/** Always selectable, and always columns of `patches`. */
export const PROMOTED_ATTRS = [
  "network",
  "station",
  "channel",
  "tag",
  "data_type",
  "data_category",
] as const;

/** How long a block is, for an instrument that stamps blocks by a clock that jitters. */
export const STAMP_INTERVAL_ATTR = "stamp_interval";

/** With the attrs from paths, these tell streams apart unless `by` names others. */
export const STREAM_ATTRS: readonly string[] = [
  ...PROMOTED_ATTRS,
  "data_units",
  "variable",
  "instrument_id",
  "gauge_length",
  "gauge_length_units",
  "start_frequency",
  "end_frequency",
  STAMP_INTERVAL_ATTR,
];

/** A change of it does not start a new stream: every restart changes it, and some writers change it with every file. */
export const ACQUISITION_ATTR = "acquisition_id";

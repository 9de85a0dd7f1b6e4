/** What the snapshot and totals routes send to the web page. */

export interface Pin {
  version: number;
  commit_id: string;
  /** Vacuum has removed those before it, except any with a tag. */
  oldest_version: number;
  latest_version: number;
}

export interface Totals {
  /** Both are null unless only this machine can ask. */
  location: string | null;
  archive: string | null;
  version: number;
  patches: number;
  failed_sources: number;
  parts: number;
  /** Whether the server gives pictures and traces. */
  samples?: boolean;
}

/** A picture or a trace. It has the fields of the library's `Waterfall`, with times as text. */
export interface WaterfallView {
  version: number;
  lane: string;
  /** The grid's outer edges. */
  start: string;
  end: string;
  /** The nanoseconds in a column. */
  step: string;
  columns: number;
  rows: number;
  dim: string;
  dim_units: string | null;
  dim_start: number;
  dim_end: number;
  /** The least and the greatest that the line has in the window. */
  dim_extent: [number, number];
  statistic: "samples" | "std" | "mean";
  units: string | null;
  data_type: string | null;
  level: string;
  range: [number, number] | null;
  pending: { start: string; end: string }[];
  /** Base64 of little-endian float32, one column after another. */
  values: string;
}

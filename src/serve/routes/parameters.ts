/** The API's query parameters, as JSON Schema: the same text checks requests and documents them. */
import { PERIODS, type Period } from "../../api/choices.js";

export const DOWNLOAD_TYPES = {
  jsonl: "application/jsonl",
  csv: "text/csv; charset=utf-8",
  parquet: "application/vnd.apache.parquet",
  arrow: "application/vnd.apache.arrow.file",
  xlsx: "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
};

export type DownloadFormat = keyof typeof DOWNLOAD_TYPES;

export interface Params {
  select?: string[];
  as_of?: string;
  commit_id?: string;
  include_invalid?: boolean;
  uncorrected?: boolean;
  unknown?: boolean;
  format?: "json" | DownloadFormat;
  limit?: number;
  cursor?: string;
  columns?: string[];
  by?: string[];
  tolerance?: number;
  max_gap?: string;
  max_age?: string;
  clip?: boolean;
  min?: string;
  per?: Period;
  bins?: number;
  of?: string[];
  bucket?: string;
  histogram?: string;
  across_sets?: boolean;
  start?: string;
  end?: string;
  year?: number;
  lane?: string;
  gap?: string;
  step?: -1 | 0 | 1;
  brief?: boolean;
}

export type ParamName = keyof Params;

const text = (description: string) => ({ type: "string", description });
const flag = (description: string) => ({ type: "boolean", description });
const repeatable = (description: string) => ({
  type: "array",
  items: { type: "string" },
  maxItems: 200,
  description: `${description} May be given again.`,
});

const SCHEMAS: Record<ParamName, object> = {
  select: repeatable("A selector as the command line takes it, such as `station=ARM*`."),
  as_of: text("Read the index as it was at this version, time or tag."),
  commit_id: text("Refuse with 409 unless the version that is read has this id, from `snapshot`."),
  unknown: flag("Also list the files of no known format."),
  include_invalid: flag("Also read the patches of invalid sets."),
  uncorrected: flag("Read the files' own values, and the patches that are withdrawn."),
  format: {
    ...text("`json` gives pages. The others download the whole result."),
    enum: ["json", ...Object.keys(DOWNLOAD_TYPES)],
  },
  limit: { type: "integer", minimum: 1, description: "Rows in a page, or in all of a download." },
  cursor: text("The `next` of the page before. Keep the other parameters as they were."),
  columns: repeatable("A flat column to give, in place of whole records."),
  by: repeatable("A name by which to tell streams or groups apart."),
  tolerance: { type: "number", description: "Steps after which a session breaks; 1.5 if absent." },
  max_gap: text("Gaps up to this long, such as `5s`, do not end a session."),
  max_age: text("A line whose last sample is older than this, such as `1m`, is stale."),
  clip: flag("Cut the rows to the selected time window, which is often quicker."),
  min: text("Leave out gaps shorter than this, such as `1m`."),
  per: { ...text("A row for each calendar period."), enum: PERIODS },
  bins: {
    type: "integer",
    minimum: 1,
    maximum: 4000,
    description: "Divide the window into this many equal parts.",
  },
  of: repeatable("A name to measure."),
  bucket: text("Group by `hour`, `day`, `week`, `month`, `year` or a length such as `10m`."),
  histogram: text("Also count the values in bins of this width."),
  across_sets: flag("Do not group by set."),
  start: text("The time at which the window starts; by default the first sample."),
  end: text("The time at which it ends; by default the end of the last session."),
  lane: text("A lane's label. The timeline has this lane even if it is past the first 100."),
  gap: text("The start of a gap in `lane`."),
  step: {
    type: "integer",
    enum: [-1, 0, 1],
    description: "1 for the gap after `gap`, or else the window's first; -1 for the one before.",
  },
  brief: flag("Give only the attrs that name the lines or tell them apart."),
  year: { type: "integer", minimum: 1678, maximum: 2261, description: "By default the latest." },
};

export const PINNING: ParamName[] = ["as_of", "commit_id"];
export const READING: ParamName[] = [...PINNING, "include_invalid", "uncorrected"];
export const SELECTING: ParamName[] = ["select", ...READING];
export const SESSION_RULES: ParamName[] = ["by", "tolerance", "max_gap"];
export const PAGING: ParamName[] = ["format", "limit", "cursor"];

export const querySchema = (names: readonly ParamName[]) => ({
  type: "object",
  additionalProperties: false,
  properties: Object.fromEntries(names.map((name) => [name, SCHEMAS[name]])),
});

export const sessionRules = ({ by, tolerance, max_gap }: Params) => ({
  by,
  tolerance,
  maxGap: max_gap,
});

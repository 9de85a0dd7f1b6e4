/** The shapes of answers, as JSON Schema for the OpenAPI document. */
import type { ColumnType } from "../../api/types.js";
import { DOWNLOAD_TYPES } from "./parameters.js";

const CELLS: Record<ColumnType, object> = {
  str: { type: ["string", "null"] },
  bool: { type: ["boolean", "null"] },
  int: { type: ["integer", "string", "null"], description: "Text if too large to be exact." },
  float: { type: ["number", "string", "null"], description: "Text for NaN, infinities and -0." },
  time: { type: ["string", "null"], format: "date-time" },
  duration: { type: ["string", "null"], description: "Nanoseconds." },
  json: {},
};

const integer = { type: "integer" };
const number = { type: "number" };
const string = { type: "string" };
const listOf = (items: object) => ({ type: "array", items });
const objectOf = (properties: object) => ({ type: "object", properties });
const orNull = (schema: { type: string }) => ({ ...schema, type: [schema.type, "null"] });

export const cellsOf = (types: Partial<Record<string, ColumnType>>): object =>
  Object.fromEntries(Object.entries(types).map(([name, type]) => [name, CELLS[type!]]));

const json = (schema: object) => ({ "application/json": { schema } });

const REFUSAL = {
  description: "The request was refused or failed. `message` names the cause.",
  content: json(objectOf({ error: string, message: string })),
};

function answered(description: string, properties: object, otherContent = {}) {
  const version = { ...integer, description: "Of the snapshot that was read." };
  const content = { ...json(objectOf({ version, ...properties })), ...otherContent };
  return { 200: { description, content }, "4xx": REFUSAL, "5xx": REFUSAL };
}

export const objectResponses = (properties: object) => answered("The answer.", properties);

export function listingResponses(cells: object) {
  const page = {
    columns: listOf(objectOf({ name: string, type: { ...string, enum: Object.keys(CELLS) } })),
    rows: listOf({ ...objectOf(cells), additionalProperties: true }),
    next: { ...orNull(string), description: "The next page's `cursor`; null on the last." },
  };
  const downloads = Object.values(DOWNLOAD_TYPES).map((type) => [type, { schema: {} }]);
  return answered("A page, or a download.", page, Object.fromEntries(downloads));
}

const span = { start: string, end: string };

export const TIMELINE_FIELDS = {
  extent: orNull(objectOf(span)),
  streams: integer,
  lanes: listOf(
    objectOf({
      label: string,
      id: string,
      selectors: listOf(string),
      step: orNull(string),
      stopped: CELLS.bool,
      fraction: number,
      spans: listOf(objectOf(span)),
      gaps: listOf(
        objectOf({ ...span, count: integer, missing: CELLS.duration, open: CELLS.bool }),
      ),
    }),
  ),
  previous_gap: orNull(objectOf(span)),
  next_gap: orNull(objectOf(span)),
};

export const GAP_STEP_FIELDS = {
  gaps: integer,
  gap: orNull(
    objectOf({
      lane: string,
      lane_id: string,
      ...span,
      open: { type: "boolean" },
      number: integer,
    }),
  ),
};

export const CALENDAR_FIELDS = {
  year: orNull(integer),
  years: listOf(integer),
  days: listOf(objectOf({ day: string, fraction: number, streams: integer, gaps: integer })),
};

export const WATERFALL_FIELDS = {
  lane: string,
  ...span,
  step: CELLS.duration,
  columns: integer,
  rows: integer,
  dim: string,
  dim_units: orNull(string),
  dim_start: number,
  dim_end: number,
  dim_extent: listOf(number),
  statistic: { ...string, enum: ["samples", "std", "mean"] },
  units: orNull(string),
  data_type: orNull(string),
  level: { ...string, description: "`raw`, or the level of the overview that most came from." },
  range: orNull(listOf(number)),
  pending: { ...listOf(objectOf(span)), description: "Recorded, but not yet summarised." },
  values: { ...string, description: "Base64 of little-endian float32, one column after another." },
};

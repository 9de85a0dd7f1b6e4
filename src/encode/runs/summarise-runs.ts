/** Chooses the columns of a part's summary of runs, and keeps it small enough for the log. */

import { CODE_KEYS } from "../../model/fdsn/seed-codes.js";
import { type ColumnRole, TIME_MIN_KEY } from "../../model/keys.js";
import { ACQUISITION_ATTR, STREAM_ATTRS } from "../../model/stream-attrs.js";
import type { Vector } from "../records/rows.js";
import { isConstant, schemaOf } from "../schema.js";
import type { PartSummary, RunSummary } from "../summary.js";
import { ACQUISITION_KEYS, FOLDED_KEYS, type FoldOptions, RunFolder } from "./run-folder.js";
import { isAlongTime } from "./run-summary.js";

/** The summary of a part whose rows must be read. */
const OMITTED: RunSummary = { keys: [] };

/** No run takes fewer characters of JSON. */
const RUN_LENGTH = 32;
const MAX_KEYS = 64;
/** A smaller part is quick to read, and in a tiny one every column would seem worth keeping. */
const OPTIONAL_KEYS_FROM_ROWS = 256;

const allowedLength = ({ rows }: PartSummary): number => 4096 + rows / 8;

/**
 * Whether the column is needed by the default streams, by FDSN's codes, or by the filter that every
 * query has.
 */
function isAlwaysAsked(role: ColumnRole): boolean {
  if (CODE_KEYS.includes(role.key)) return true;
  switch (role.scope) {
    case "fixed":
      return ["set", "condition", "dims", "source_status"].includes(role.key);
    case "attr":
      return STREAM_ATTRS.includes(role.name);
    case "path":
      return role.name !== ACQUISITION_ATTR;
    case "coord":
      return role.name !== "time" && !["dtype", "is_monotonic", "hash"].includes(role.field);
  }
}

const mayBeAsked = ({ scope, name, key }: ColumnRole): boolean =>
  scope === "fixed"
    ? ["base_uri", "source_format", "format_version"].includes(key)
    : scope !== "coord" || name !== "time";

/** How to fold a part's rows so that the summary is kept only if it is small. */
export const boundedFold = (part: PartSummary, keys: readonly string[]): FoldOptions => ({
  keys,
  maxRuns: allowedLength(part) / RUN_LENGTH,
});

export const fitsLog = (summary: RunSummary, part: PartSummary): boolean =>
  summary.groups !== undefined && JSON.stringify(summary).length <= allowedLength(part);

/** `column` gives a key's values in the part's order. Undefined if no row has an absolute time. */
export function summariseRuns(
  part: PartSummary,
  column: (key: string) => Vector,
): RunSummary | undefined {
  const schema = schemaOf(part);
  if (!schema.has(TIME_MIN_KEY)) return undefined;
  const varying = [...schema.values()].filter(
    (each) => !isConstant(part, each) && !isAlongTime(each.role, part),
  );
  const keys = varying.filter(({ role }) => isAlwaysAsked(role)).map(({ role }) => role.key);
  const hasOddIds = [...schema.values()].some(
    ({ role: { scope, name, key } }) =>
      scope === "attr" && name === ACQUISITION_ATTR && !ACQUISITION_KEYS.includes(key),
  );
  if (hasOddIds || keys.length > MAX_KEYS) return OMITTED;
  const optional = varying
    .filter(({ role, stored }) => !stored.overflow && !isAlwaysAsked(role) && mayBeAsked(role))
    .slice(0, part.rows < OPTIONAL_KEYS_FROM_ROWS ? 0 : MAX_KEYS)
    .map(({ role }) => role.key);

  const fold = (optionalKeys: string[]): RunSummary => {
    const folder = new RunFolder({ ...boundedFold(part, keys), optionalKeys });
    const read = [...FOLDED_KEYS, ...keys, ...optionalKeys].filter((key) => schema.has(key));
    folder.add({ rows: part.rows, columns: new Map(read.map((key) => [key, column(key)])) });
    return folder.summary();
  };
  let summary = fold(optional);
  if (!fitsLog(summary, part) && summary.keys.length > keys.length) summary = fold([]);
  return fitsLog(summary, part) ? summary : OMITTED;
}

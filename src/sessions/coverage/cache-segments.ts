/** Long segments of time that are cached apart, so that only those a commit touches are read again. */
import { createHash } from "node:crypto";
import type { Snapshot } from "../../catalog/snapshot.js";
import { boundsOf, schemaOf } from "../../encode/schema.js";
import { relevantRows } from "../../engine/relation.js";
import type { Window } from "../../model/interval.js";
import { TIME_MIN_KEY } from "../../model/keys.js";
import { compareValues } from "../../model/text-order.js";
import type { Query } from "../../read/query.js";
import { namesIn } from "../../read/selectors/names.js";
import type { Selector } from "../../read/selectors/selector.js";
import { mentionsNow } from "../../read/selectors/times.js";
import type { SessionRules } from "../rules.js";
import { maxJoinGapOf } from "../runs/session-break.js";
import { ABSOLUTE_TIME } from "../streams/axis.js";
import { nearWindow } from "../window.js";

export const SEGMENT_ROWS = 1_000_000;

export interface CacheSegment {
  window: Window;
  /** The same in every snapshot in which the segment has the same rows. */
  key: string;
}

/** Counted from the oldest part, so that newer data leave the earlier cuts where they were. */
function segmentCuts({ parts }: Snapshot, segmentRows = SEGMENT_ROWS): bigint[] {
  const starts = parts.flatMap((part) => {
    const column = schemaOf(part).get(TIME_MIN_KEY);
    const bounds = column && boundsOf(part, column);
    return bounds ? [{ start: bounds[0] as bigint, rows: part.rows }] : [];
  });
  const cuts = new Set<bigint>();
  let gathered = 0;
  for (const { start, rows } of starts.sort((a, b) => compareValues(a.start, b.start))) {
    if (gathered >= segmentRows) {
      cuts.add(start);
      gathered = 0;
    }
    gathered += rows;
  }
  return [...cuts];
}

/** A session's fields depend on patches at any distance, and `now` moves. */
const needsWhole = (selector: Selector): boolean =>
  selector.name.startsWith("session.") || mentionsNow(selector);

/** In order. There are none if the query is better answered whole. */
export function cacheSegments(
  query: Query,
  snapshot: Snapshot,
  rules: SessionRules,
  segmentRows?: number,
): CacheSegment[] {
  const cuts = segmentCuts(snapshot, segmentRows);
  const isPlain =
    query.catalogs.length === 1 && query.maxSamples === undefined && !query.uncorrected;
  if (cuts.length === 0 || !isPlain || query.selectors.some(needsWhole)) return [];
  const maxJoinGap = maxJoinGapOf(rules);
  // What a selector means depends on the names and units of the whole index.
  const { roles, units } = namesIn(snapshot.parts);
  const asked = [query.selectors, rules, query.includeInvalid, snapshot.invalidSets, roles, units];
  return [undefined, ...cuts].map((start, i) => {
    const window = { start, end: cuts[i] };
    const near = nearWindow(snapshot.parts, { axis: ABSOLUTE_TIME, window, maxJoinGap });
    const { parts, retractions } = relevantRows(snapshot, near);
    const files = [parts, retractions].map((entries) => entries.map(({ sha256 }) => sha256));
    const key = createHash("sha256").update(serialize([asked, window, files]));
    return { window, key: key.digest("hex") };
  });
}

const serialize = (value: unknown): string =>
  JSON.stringify(value, (_, item) => {
    if (item instanceof Map || item instanceof Set) return [...item];
    return typeof item === "bigint" ? String(item) : item;
  });

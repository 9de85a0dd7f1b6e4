/** What `stats` groups by. */

import { sqlName } from "../../engine/sql.js";
import { invalidInput } from "../../errors.js";
import { TIME_MIN_KEY } from "../../model/keys.js";
import { formatDuration, formatTime, NS_PER_MS, parseDuration } from "../../model/time.js";
import type { Value } from "../../model/types.js";
import { quoted } from "../../wording.js";
import { type Names, resolveName, type SelectorTarget } from "../selectors/names.js";

export interface Grouping {
  name: string;
  keys: string[];
  /** The SQL to group by, and how to make one value of what it gives. */
  expressions: string[];
  read(cells: (Value | null)[]): Value | null;
}

function groupValue({ type }: SelectorTarget, value: Value, units: Value | null): Value {
  if (units !== null) return `${value} ${units}`;
  if (type === "time") return formatTime(value as bigint);
  if (type === "duration") return formatDuration(value as bigint);
  if (type === "json") return (JSON.parse(value as string) as unknown[]).join(",");
  return typeof value === "bigint" && Number.isSafeInteger(Number(value)) ? Number(value) : value;
}

/** A coord is grouped by its least value. */
export function groupByName(names: Names, name: string): Grouping {
  const targets = resolveName(names, name);
  return {
    name,
    keys: targets.flatMap(({ low, unitsKey }) => (unitsKey ? [low, unitsKey] : [low])),
    expressions: targets.flatMap(({ low, unitsKey }) => [
      sqlName(low),
      unitsKey ? sqlName(unitsKey) : "NULL::VARCHAR",
    ]),
    read(cells) {
      // Targets come in order of precedence, so the first with a value wins.
      const i = targets.findIndex((_, i) => cells[2 * i] !== null);
      return i < 0 ? null : groupValue(targets[i]!, cells[2 * i]!, cells[2 * i + 1]!);
    },
  };
}

/** Rounds down, where SQL's own division rounds towards zero. */
export const floorSql = (value: string, width: bigint): string =>
  `(${value}::HUGEINT - (${value}::HUGEINT % ${width} + ${width}) % ${width})`;

function bucketSql(bucket: string): string {
  const time = sqlName(TIME_MIN_KEY);
  if (["hour", "day", "week", "month", "year"].includes(bucket)) {
    const instant = `make_timestamp((${floorSql(time, NS_PER_MS)} // 1000)::BIGINT)`;
    return `epoch_us(date_trunc('${bucket}', ${instant}))::HUGEINT * 1000`;
  }
  const width = parseDuration(bucket) ?? 0n;
  if (width > 0n) return floorSql(time, width);
  throw invalidInput(
    `${quoted(bucket)} is not a time bucket. Use hour, day, week, month, year or a length like 10m.`,
  );
}

export const BUCKET = "bucket";

/** By the bucket that holds each patch's first sample. */
export const groupByTime = (bucket: string): Grouping => ({
  name: BUCKET,
  keys: [TIME_MIN_KEY],
  expressions: [bucketSql(bucket)],
  read: ([start]) => start ?? null,
});

import { TIME_MAX, TIME_MIN } from "../time.js";

/** A patch's place in time order, in JSON's own types. The time is nanoseconds, as text. */
export type SortKey = [time: string | null, baseUri: string | null, path: string, id: string];

export function isSortKey(value: unknown): value is SortKey {
  const [time, baseUri, path, id] = Array.isArray(value) ? value : [];
  const isText = (item: unknown): boolean => typeof item === "string" && item.isWellFormed();
  const isTime = isText(time) && /^-?\d{1,19}$/.test(time) && time >= TIME_MIN && time <= TIME_MAX;
  return (
    (time === null || isTime) && (baseUri === null || isText(baseUri)) && isText(path) && isText(id)
  );
}

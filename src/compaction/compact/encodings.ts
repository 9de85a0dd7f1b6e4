import { schemaOf } from "../../encode/schema.js";
import type { PartSummary } from "../../encode/summary.js";
import type { Encodings, TypeVersion } from "../../model/types.js";

/** Values in the overflow column are left out: they have one form, which is never outdated. */
export const ownTypes = (part: PartSummary): TypeVersion[] =>
  [...schemaOf(part).values()].filter(({ stored }) => !stored.overflow).map(({ type }) => type);

/**
 * The pinned versions, and otherwise the newest that the parts already hold. Whoever can read the
 * index before compaction can then read it afterwards.
 */
export function encodingsToKeep(parts: readonly PartSummary[], pinned: Encodings = {}): Encodings {
  const inUse = [...new Set(parts.flatMap(ownTypes))];
  const choose = (name: keyof Encodings) =>
    pinned[name] ??
    Math.max(0, ...inUse.filter(({ type }) => type === name).map(({ version }) => version));
  return { time: choose("time"), duration: choose("duration") };
}

/**
 * Checks that each manifest can be read, and that the bounds in its entry cover all the rows of its
 * parts.
 */

import { readManifest } from "../../catalog/checkpoints/manifests.js";
import { isManifest } from "../../catalog/layout.js";
import { damaged } from "../../catalog/log/document.js";
import type { Log } from "../../catalog/log/log.js";
import { compatibleGroups, mergedSummary } from "../../encode/merged-summary.js";
import { boundsOf, schemaOf } from "../../encode/schema.js";
import type { PartEntry } from "../../encode/summary.js";
import { compareText, compareValues } from "../../model/text-order.js";
import type { Value } from "../../model/types.js";

type Range = readonly [Value, Value];

const holds = (outer: Range, inner: Range): boolean =>
  compareValues(outer[0], inner[0]) <= 0 && compareValues(inner[1], outer[1]) <= 0;

function describes(manifest: PartEntry, parts: readonly PartEntry[]): boolean {
  if (compatibleGroups([manifest, ...parts]).length > 1) return false;
  const actual = mergedSummary(parts);
  const coversColumns = [...schemaOf(actual)].every(([key, column]) => {
    const stated = schemaOf(manifest).get(key);
    if (!stated || manifest.counts[stated.position] !== actual.counts[column.position])
      return false;
    const [outer, inner] = [boundsOf(manifest, stated), boundsOf(actual, column)];
    const listed = stated.stored.units;
    return (
      (!outer || (inner !== undefined && holds(outer, inner))) &&
      (!listed || (column.stored.units?.every((value) => listed.includes(value)) ?? false))
    );
  });
  const isCovered = ([first, last]: [string, string]) =>
    manifest.paths.some(
      ([low, high]) => compareText(low, first) <= 0 && compareText(last, high) <= 0,
    );
  return (
    coversColumns &&
    manifest.rows === actual.rows &&
    parts.every((part) => part.paths.every(isCovered))
  );
}

type Noting = <T>(file: string, reading: Promise<T>) => Promise<T | undefined>;

/** The parts of each manifest among the entries, by its file. One that cannot be read has none. */
export async function auditManifests(
  log: Log,
  entries: readonly PartEntry[],
  noting: Noting,
): Promise<Map<string, PartEntry[]>> {
  const lists = new Map<string, PartEntry[]>();
  for (const manifest of entries.filter(isManifest)) {
    const check = async (): Promise<void> => {
      const parts = await readManifest(log, manifest);
      lists.set(manifest.file, parts);
      if (describes(manifest, parts)) return;
      throw damaged(
        `${log.store.location}/${manifest.file}`,
        "disagrees with its entry in the log",
      );
    };
    lists.set(manifest.file, []);
    await noting(manifest.file, check());
  }
  return lists;
}

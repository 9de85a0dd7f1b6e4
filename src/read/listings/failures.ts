import { storedRecords } from "../../encode/records/records-from-rows.js";
import { oneOf } from "../../engine/predicate.js";
import { type FilteredParts, sortedBatches } from "../../engine/sorted.js";
import type { Nanoseconds } from "../../model/record.js";

/** A source that could not be scanned. `update` tries it again when it changes. */
export interface Failure {
  base_uri: string | null;
  source_path: string;
  mtime_ns: Nanoseconds | null;
  size_bytes: number | null;
  reason: string;
}

/** In path order. With `unknown`, files of no known format too. */
export async function* listFailures(
  filtered: FilteredParts,
  unknown = false,
): AsyncIterable<Failure> {
  const where = oneOf("source_status", unknown ? ["failed", "unknown"] : ["failed"]);
  const columns = ["base_uri", "source_path", "mtime_ns", "size_bytes", "source_error"];
  for await (const batch of sortedBatches(filtered.store, filtered, { columns, where })) {
    for (const record of storedRecords(batch)) {
      yield {
        base_uri: record.base_uri ?? null,
        source_path: record.source_path,
        mtime_ns: record.mtime_ns ?? null,
        size_bytes: record.size_bytes ?? null,
        reason: record.source_error ?? "not of any known format",
      };
    }
  }
}

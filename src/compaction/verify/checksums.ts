import pMap from "p-map";
import { damaged, sha256 } from "../../catalog/log/document.js";
import { hasSoundTail } from "../../encode/chunks/checksums.js";
import type { PartEntry } from "../../encode/summary.js";
import type { Store } from "../../store/store.js";

const FETCHES_AT_ONCE = 4;

/** How the stored bytes differ from those that the log describes, if they do. */
export async function faultInBytes(
  store: Store,
  part: Pick<PartEntry, "file" | "bytes" | "sha256" | "tail">,
): Promise<string | undefined> {
  const bytes = await store.get(part.file);
  if (!bytes) return "is missing";
  if (bytes.length !== part.bytes) return `holds ${bytes.length} bytes, not ${part.bytes}`;
  if (sha256(bytes) !== part.sha256) return "does not match its checksum";
  return part.tail && !hasSoundTail(bytes, part.tail)
    ? "has wrong checksums of its chunks"
    : undefined;
}

/**
 * Check before rewriting. DuckDB may read a flipped bit as a value, and the new part would give
 * that value a valid checksum.
 */
export async function checkBytes(
  store: Store,
  parts: Iterable<PartEntry>,
  signal?: AbortSignal,
): Promise<void> {
  const check = async (part: PartEntry) => {
    signal?.throwIfAborted();
    const fault = await faultInBytes(store, part);
    if (fault) throw damaged(`${store.location}/${part.file}`, fault);
  };
  await pMap(parts, check, { concurrency: FETCHES_AT_ONCE });
}

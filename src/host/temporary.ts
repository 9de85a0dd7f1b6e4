/** Temporary files and folders, which must not outlive the process. */
import { randomUUID } from "node:crypto";
import { rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { SpoolhouseError } from "../errors.js";

const paths = new Set<string>();

/** A library must not catch signals, so whoever does calls this. */
export function removeTemporaries(): void {
  for (const path of paths) {
    try {
      rmSync(path, { recursive: true, force: true, maxRetries: 3, retryDelay: 10 });
    } catch {
      // The process is ending, and the other paths still matter.
    }
  }
}

/** Returns how to take that back, once the path is gone. */
export function removeAtExit(path: string): () => void {
  if (paths.size === 0) process.once("exit", removeTemporaries);
  paths.add(path);
  return () => {
    paths.delete(path);
    if (paths.size === 0) process.off("exit", removeTemporaries);
  };
}

export const temporaryPath = (): string => join(tmpdir(), `spoolhouse-${randomUUID()}`);

export function temporaryFolderFailure(problem: string): SpoolhouseError {
  return new SpoolhouseError(
    "unavailable",
    `The temporary folder ${tmpdir()} ${problem}. Free some space there, or set TMPDIR to another.`,
  );
}

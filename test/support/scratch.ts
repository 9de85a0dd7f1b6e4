import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Taken now, since some tests change TMPDIR. */
const PARENT = tmpdir();

let root: string | undefined;

/** A new empty folder, deleted when the test file ends. */
export function scratchFolder(): string {
  root ??= realpathSync(mkdtempSync(join(PARENT, "spoolhouse-test-")));
  return mkdtempSync(join(root, "t"));
}

export function removeScratchFolders(): void {
  if (root) rmSync(root, { recursive: true, force: true });
  root = undefined;
}

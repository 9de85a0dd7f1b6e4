import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEachFile } from "./after-each-file.js";

/** Taken now, since some tests change TMPDIR. */
const PARENT = process.env.SPOOLHOUSE_TEST_SCRATCH || tmpdir();

let root: string | undefined;

afterEachFile(() => {
  if (root) rmSync(root, { recursive: true, force: true });
  root = undefined;
});

/** A new empty folder, deleted when the test file ends. */
export function scratchFolder(): string {
  root ??= realpathSync(mkdtempSync(join(PARENT, "spoolhouse-test-")));
  return mkdtempSync(join(root, "t"));
}

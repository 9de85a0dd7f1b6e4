import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll } from "vitest";

const root = realpathSync(mkdtempSync(join(tmpdir(), "spoolhouse-test-")));
afterAll(() => rmSync(root, { recursive: true, force: true }));

/** A new empty folder, deleted when the test file ends. */
export const scratchFolder = () => mkdtempSync(join(root, "t"));

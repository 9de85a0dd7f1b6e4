import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Catalog } from "../../src/catalog/catalog.js";
import { encodeCommit, NO_CHANGE } from "../../src/catalog/commit.js";
import { commitKey } from "../../src/catalog/layout.js";
import { pad } from "./patches.js";

/** Lengthens a folder's log to version `last` with empty commits, far sooner than a writer would. */
export async function padTo(catalog: Catalog, last: number): Promise<void> {
  const { format, ...start } = await catalog.snapshot();
  let parentId = start.id;
  for (let version = start.version + 1; version < last; version++) {
    const id = String(version).padStart(32, "0");
    const timeNs = start.timeNs + BigInt(version - start.version);
    const commit = { ...NO_CHANGE, version, format, id, parentId, timeNs };
    const path = join(catalog.store.location, commitKey(version));
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, encodeCommit({ ...commit, writer: "test", operation: "pad" }));
    parentId = id;
  }
  await pad(catalog, 1);
}

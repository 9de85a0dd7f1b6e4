import { statSync } from "node:fs";
import { scanFiles } from "../../src/index.js";
import type { PatchRecord } from "../../src/model/record.js";
import { SampleReader } from "../../src/samples/reader.js";
import type { StoredPatch } from "../../src/samples/stored-patch.js";
import { afterEachFile } from "../support/after-each-file.js";

/** One for the test file, since its threads take a while to start. */
export let reader = new SampleReader();
afterEachFile(async () => {
  await reader.close();
  reader = new SampleReader();
});

/** A patch of the file as it is now. */
export function patchAt(path: string, fields: Partial<PatchRecord>): StoredPatch {
  const { size, mtimeNs } = statSync(path, { bigint: true });
  const stamp = { size_bytes: Number(size), mtime_ns: mtimeNs };
  const record = { source_path: path, source_patch_id: "0", attrs: {}, coords: {} };
  return { path, record: { ...record, ...stamp, ...fields } };
}

/** The patches of each source in the folder, by its name. */
export async function scanned(folder: string): Promise<Record<string, StoredPatch[]>> {
  const found: Record<string, StoredPatch[]> = {};
  for await (const record of scanFiles(folder, { workers: 1 })) {
    const name = record.source_path.slice(folder.length + 1);
    found[name] = [...(found[name] ?? []), { record, path: record.source_path }];
  }
  return found;
}

export const valuesOf = async (...request: Parameters<SampleReader["read"]>) =>
  Array.from<number | bigint>((await reader.read(...request)).data);

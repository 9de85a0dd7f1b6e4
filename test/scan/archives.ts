import { mkdirSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { vi } from "vitest";
import { Catalog } from "../../src/catalog/catalog.js";
import { storedRecords } from "../../src/encode/records/records-from-rows.js";
import { sortedBatches } from "../../src/engine/sorted.js";
import type { StoredRecord } from "../../src/model/record.js";
import { scanFiles } from "../../src/scan/scan-files.js";
import { writeBatch } from "../../src/write/batch.js";
import { scratchFolder } from "../support/scratch.js";

export const TOY_SCANNER = fileURLToPath(new URL("toy-scanner.mjs", import.meta.url));

/** Options that make a scan read toy files. */
export const TOY = { scanners: [TOY_SCANNER], workers: 1 };

export const toy = (
  content: { patches?: number; attrs?: object; address?: object; fault?: string } = {},
) => `TOY${JSON.stringify(content)}`;

let clock = 1_700_000_000;

/** Each file gets an mtime of its own, however quickly they are written. */
export function writeFiles(root: string, files: Record<string, string | Uint8Array>): string {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content);
    utimesSync(join(root, path), clock, clock++);
  }
  return root;
}

export const archiveOf = (files: Record<string, string | Uint8Array>) =>
  writeFiles(scratchFolder(), files);

export async function withCatalog<T>(index: string, work: (catalog: Catalog) => Promise<T>) {
  const catalog = await Catalog.open(index);
  try {
    return await work(catalog);
  } finally {
    catalog.close();
  }
}

/** Every live row, by path, including those of invalid sets and of sources with no patches. */
export function rowsOf(index: string): Promise<StoredRecord[]> {
  return withCatalog(index, async ({ store, lastSeen }) => {
    const rows: StoredRecord[] = [];
    for await (const batch of sortedBatches(store, lastSeen)) rows.push(...storedRecords(batch));
    const key = (row: StoredRecord) =>
      `${row.source_path}\0${row.base_uri}\0${row.source_patch_id}`;
    return rows.sort((a, b) => (key(a) < key(b) ? -1 : 1));
  });
}

/** Indexes the archive as a release did that stored no fingerprints and no scanner versions. */
export async function asReleased(
  root: string,
  older = (record: StoredRecord) => record,
  options = {},
) {
  const records: StoredRecord[] = [];
  for await (const { fingerprint, ...record } of scanFiles(root, { workers: 1, ...options })) {
    records.push(older({ ...record, source_path: record.source_path.slice(root.length + 1) }));
  }
  const catalog = await Catalog.open(join(root, ".spoolhouse"), { create: true });
  await writeBatch(catalog, { records: [records], stored: true, operation: "update" }).finally(() =>
    catalog.close(),
  );
}

export const pathsOf = async (index: string) => (await rowsOf(index)).map((row) => row.source_path);

/** The names of the files that the toy scanner is offered during `work`. */
export async function openedDuring(work: () => Promise<unknown>): Promise<string[]> {
  const log = join(archiveOf({ log: "" }), "log");
  vi.stubEnv("TOY_LOG", log);
  await work().finally(() => vi.unstubAllEnvs());
  return readFileSync(log, "utf8").split("\n").filter(Boolean).sort();
}

/** The files of an XMLBinary folder, with a patch for each of these seconds. */
export function xmlBinaryFolder(folder: string, seconds: number[]): Record<string, string> {
  const fields = {
    DasInterrogatorSerial: "<Interrogator1>S1</Interrogator1>",
    GaugeLengthM: 10,
    PulseWidthNs: 50,
    DataType: "uint16",
    OutputTemporalSamplingRate: 2,
    OriginalSpatialSamplingInterval: 1,
    Units: "m",
    NumberOfFrames: 2,
    TransposedData: "False",
    Zones:
      "<Z><StartChannel>1</StartChannel><Stride>1</Stride><NumberOfChannels>2</NumberOfChannels></Z>",
  };
  const xml = Object.entries(fields).map(([name, value]) => `<${name}>${value}</${name}>`);
  const stamp = (second: number) => new Date(second * 1000).toISOString().replace(/[-:]|\..*/g, "");
  return Object.fromEntries([
    [`${folder}/metadata.xml`, `<Root>${xml.join("")}</Root>`],
    ...seconds.map((second) => [`${folder}/DAS_${stamp(second)}_000000Z.raw`, "12345678"]),
  ]);
}

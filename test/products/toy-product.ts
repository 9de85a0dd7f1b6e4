/** An archive of records at 1 Hz, and a product whose files list the samples that each window was given. */

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import type { Catalog } from "../../src/catalog/catalog.js";
import type { PatchRecord } from "../../src/model/record.js";
import { Derivation, type DerivationOptions, keepUp } from "../../src/products/derivation.js";
import type { WindowTask } from "../../src/products/results.js";
import { sourceLocator } from "../../src/read/paths.js";
import { resolveQuery } from "../../src/read/pin-query.js";
import { selectRecords } from "../../src/read/select.js";
import { toSelectors } from "../../src/read/selectors/typed.js";
import { sessionFilters } from "../../src/sessions/filters.js";

export const SECOND = 1_000_000_000n;
/** Long ago, so that no window waits. */
export const START = 1_500_000_000n * SECOND;
export const FILE_SECONDS = 7;

export const queryOf = (catalog: Catalog, ...selectors: string[]) => ({
  catalogs: [catalog],
  sessionFilters,
  selectors: toSelectors(selectors),
});

const timeCoord = (min: bigint, count: number, step = SECOND) =>
  ({
    kind: "time",
    dims: ["time"],
    count,
    min,
    max: min + BigInt(count - 1) * step,
    step,
  }) as const;

/** The file that starts so many files after `START`. `content` tells one writing of it from another. */
export function rawFile(station: string, slot: number, content = 0, folder = "raw"): PatchRecord {
  const code = (station.charCodeAt(0) * 1000 + slot) * 100 + content;
  return {
    source_path: `${folder}/${station}/${slot}.h5`,
    source_patch_id: "0",
    fingerprint: fingerprintOf(code),
    dims: ["time"],
    shape: [FILE_SECONDS],
    attrs: { station },
    coords: { time: timeCoord(START + BigInt(slot * FILE_SECONDS) * SECOND, FILE_SECONDS) },
  };
}

const fingerprintOf = (code: number) => String(code).padStart(10, "0");

const secondsAt = (time: bigint) => Number((time - START) / SECOND);

export const labelOf = (station: unknown, start: bigint) => `${station}@${secondsAt(start)}`;

/** A word for each sample of the patch, with its time. */
function samplesOf(record: PatchRecord, path: string): { time: bigint; word: string }[] {
  const { min, step, count } = record.coords.time as ReturnType<typeof timeCoord>;
  const content = record.fingerprint ?? `(${readFileSync(path, "utf8")})`;
  return Array.from({ length: count }, (_, at) => {
    const time = min + BigInt(at) * step;
    return { time, word: `${content}${record.attrs.note ?? ""}:${at}@${secondsAt(time)}` };
  });
}

export function writeListing({ pieces, stem, start }: WindowTask) {
  const words = pieces.flatMap(({ members }) =>
    members.flatMap(({ patch, ranges }) => {
      const all = samplesOf(patch.record, patch.path);
      return ranges.time?.flatMap(({ from, to }) => all.slice(from, to)) ?? all;
    }),
  );
  mkdirSync(dirname(stem), { recursive: true });
  writeFileSync(`${stem}-0.txt`, words.map(({ word }) => word).join(" "), { flag: "wx" });
  const record = {
    source_patch_id: "0",
    dims: ["time"],
    shape: [1],
    attrs: {},
    coords: { time: timeCoord(start, 1) },
  };
  return { files: [{ extension: "txt", records: [record] }] };
}

export const TOY = { every: "10s", pad: "2s", fill: 0 };

interface ToyOptions extends Partial<DerivationOptions> {
  name?: string;
  selectors?: string[];
  codeHash?: string;
  /** Called before each window is written. */
  onWindow?(label: string): unknown;
  onWarning?(message: string): void;
}

/** Gives the report, and the windows for which the function was called. */
export async function deriveToy(catalog: Catalog, options: ToyOptions = {}) {
  const { name = "toy", selectors = [], codeHash, onWindow, onWarning } = options;
  const facts = { name: "writeListing", codeHash };
  const derivation = await Derivation.open(queryOf(catalog, ...selectors), name, facts, {
    ...TOY,
    ...options,
  });
  const called: string[] = [];
  const report = await keepUp(
    derivation,
    async (task) => {
      called.push(labelOf(task.attrs.station, task.start));
      await onWindow?.(called.at(-1)!);
      return writeListing(task);
    },
    { onWarning },
  );
  return { ...report, called: called.sort() };
}

async function patchesOf(catalog: Catalog, selectors: string[], asOf?: number | string) {
  const resolved = await resolveQuery({ ...queryOf(catalog, ...selectors), asOf });
  const locate = sourceLocator(resolved.perIndex[0]!);
  const patches: { record: PatchRecord; path: string }[] = [];
  for await (const records of selectRecords(resolved)) {
    for (const record of records) patches.push({ record, path: locate(record) });
  }
  return patches;
}

/** What the product's files hold, as `window: samples`. A window that shows twice is listed twice. */
export async function productOf(
  catalog: Catalog,
  name = "toy",
  asOf?: number | string,
): Promise<string[]> {
  const patches = await patchesOf(catalog, [`set=${name}`], asOf);
  const lines = patches.map(({ record, path }) => {
    const label = labelOf(record.attrs.station, record.coords.time!.min as bigint);
    return `${label}: ${readFileSync(path, "utf8")}`;
  });
  return lines.sort();
}

/** The same, worked out sample by sample from a listing of the inputs, with no planner. */
export async function expectedProduct(
  catalog: Catalog,
  { selectors = [] as string[], every = 10n, pad = 2n } = {},
): Promise<string[]> {
  const samples = (await patchesOf(catalog, selectors)).flatMap(({ record, path }) =>
    samplesOf(record, path).map((sample) => ({ ...sample, station: record.attrs.station })),
  );
  const windows = new Map<string, string>();
  for (const { station, time } of samples) {
    const start = time - (time % (every * SECOND));
    const [from, to] = [start - pad * SECOND, start + (every + pad) * SECOND];
    const own = samples.filter(
      (one) => one.station === station && one.time >= from && one.time < to,
    );
    windows.set(labelOf(station, start), own.map(({ word }) => word).join(" "));
  }
  return [...windows].map(([label, words]) => `${label}: ${words}`).sort();
}

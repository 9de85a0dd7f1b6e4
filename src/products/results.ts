/** Turns what a window's function gave into the rows of the index. */
import { open } from "node:fs/promises";
import { dirname, sep } from "node:path";
import pMap from "p-map";
import type { Product } from "../catalog/features/products.js";
import { isInArchive } from "../catalog/product-files.js";
import { checkRecord } from "../encode/parts.js";
import { invalidInput, messageOf, SpoolhouseError } from "../errors.js";
import { groupBy } from "../model/group-by.js";
import type { Span } from "../model/interval.js";
import type { AttrInput, Nanoseconds, PatchRecord, StoredRecord } from "../model/record.js";
import { ACQUISITION_ATTR, STREAM_ATTRS } from "../model/stream-attrs.js";
import type { WindowPiece } from "../plans/piece.js";
import { scanFiles } from "../scan/scan-files.js";
import { isS3Url } from "../store/store.js";
import { canonicalJson } from "./digests.js";

/** One window of one line, to be made. */
export interface WindowTask extends Span {
  id: string;
  /** The function is called once for each. They include the pads. */
  pieces: WindowPiece[];
  /** Results along time are then to be trimmed to the window. */
  isPadded: boolean;
  /** A result is given these unless it has its own, so that each line's results form a line. */
  attrs: Record<string, string>;
  /** Where its files go: the first is `${stem}-0.nc`, or has another extension. */
  stem: string;
}

/** Something that a function noticed. With no time, it spans its window. */
export interface Observation {
  /** A dotted name, such as `event.quake`. */
  condition: string;
  time_min?: Nanoseconds | undefined;
  time_max?: Nanoseconds | undefined;
  distance_min?: number | undefined;
  distance_max?: number | undefined;
  /** The coord of those two, if it is not `distance`, such as `channel`. */
  along?: string | undefined;
  attrs?: Record<string, AttrInput | undefined> | undefined;
}

export interface ResultFile {
  /** Without the dot. */
  extension: string;
  /** The file's patches, if its writer knows them. By default the file is scanned. */
  records?: Omit<PatchRecord, "source_path">[] | undefined;
}

export interface WindowResult {
  id: string;
  /** In the order of their numbers. They have been written already. */
  files?: readonly ResultFile[] | undefined;
  observations?: readonly Observation[] | undefined;
  /** How the function failed. */
  error?: string | undefined;
  /** The failure was in reading or saving. It is not recorded, so the next pass tries again. */
  isTransient?: boolean | undefined;
}

const INHERITED = ["network", "station", "channel", "tag", "instrument_id"];

/** Those of a line's attrs that come from its paths, or that `by` names. */
const isOwnName = (name: string) =>
  ![...STREAM_ATTRS, ACQUISITION_ATTR, "set", "condition"].includes(name);

export function inheritedAttrs({ stream }: Pick<WindowPiece, "stream">): Record<string, string> {
  const kept = Object.entries(stream.attrs).filter(
    ([name, value]) => typeof value === "string" && (INHERITED.includes(name) || isOwnName(name)),
  );
  return Object.fromEntries(kept) as Record<string, string>;
}

export const locationsOf = ({ stem }: WindowTask, { files = [] }: WindowResult): string[] =>
  files.map(({ extension }, number) => `${stem}-${number}.${extension}`);

/** The source of a window's record, and of its observations. */
export const sourceOfWindow = (product: string, id: string) => ({
  base_uri: `product:${product}`,
  source_path: id,
});

const SYNCS_AT_ONCE = 4;

/** A commit must not outlive its files in a power cut. */
async function makeDurable(locations: readonly string[]): Promise<void> {
  const files = locations.filter((location) => !isS3Url(location));
  const folders = new Set<string>();
  // The folders of the day, the month, the year and the product, and `out` itself.
  for (const file of files) {
    for (let up = 0, folder = dirname(file); up < 5; up++, folder = dirname(folder))
      folders.add(folder);
  }
  async function sync(path: string): Promise<void> {
    const handle = await open(path, folders.has(path) ? "r" : "r+");
    await handle.sync().finally(() => handle.close());
  }
  // A missing file shows when it is scanned, and not every system can sync a folder.
  await pMap([...files, ...folders], (path) => sync(path).catch(() => {}), {
    concurrency: SYNCS_AT_ONCE,
  });
}

/** By location: the records of a file, or why it has none. */
export type Scanned = Map<string, PatchRecord[] | SpoolhouseError>;

export async function scanResults(done: readonly [WindowTask, WindowResult][]): Promise<Scanned> {
  const files = done.flatMap(([task, result]) =>
    locationsOf(task, result).map((location, at) => ({ location, ...result.files![at]! })),
  );
  await makeDurable(files.map(({ location }) => location));
  const unknown = files.flatMap(({ location, records }) => (records ? [] : location));
  const scanned: Scanned = new Map();
  if (unknown.length === 0) return scanned;
  const records: PatchRecord[] = [];
  const found = scanFiles(unknown, {
    workers: 1,
    onWarning: () => {},
    onProblem({ path, kind, reason }) {
      const code = kind === "unreadable" ? "unavailable" : "invalid-input";
      scanned.set(path, new SpoolhouseError(code, `Its result cannot be indexed: ${reason}`));
    },
  });
  for await (const record of found) records.push(record);
  for (const own of groupBy(records, ({ source_path }) => source_path)) {
    scanned.set(own[0]!.source_path, own);
  }
  return scanned;
}

function patchRow(record: Omit<PatchRecord, "source_path">, task: WindowTask) {
  const { time } = record.coords;
  if (time?.kind !== "time") {
    throw invalidInput(
      "Its result has a coord `time` that holds no dates. Rename it, as to `lag`.",
    );
  }
  // A lone sample at the window's start stands for the whole window.
  const isWhole = time.count === 1 && time.min === task.start;
  const coords = {
    ...record.coords,
    time: isWhole ? { ...time, step: task.end - task.start } : time,
  };
  return { ...record, coords };
}

function observationRow(observation: Observation, { start, end }: Span) {
  const { condition, time_min, time_max, distance_min, distance_max, attrs } = observation;
  if (condition == null)
    throw invalidInput("An observation needs a `condition`, such as event.quake.");
  const time = {
    kind: "time",
    min: time_min ?? time_max ?? start,
    max: time_max ?? time_min ?? end - 1n,
  };
  const [near, far] = [distance_min ?? distance_max, distance_max ?? distance_min];
  const distance = near === undefined ? undefined : { kind: "numeric", min: near, max: far };
  return {
    source_patch_id: "",
    condition,
    attrs: attrs ?? {},
    coords: { time, [observation.along ?? "distance"]: distance },
  } as Omit<PatchRecord, "source_path">;
}

/** The rows of its patches and observations. Throws if the index could not take one of them. */
export function resultRows(
  { name, recipe, folders }: Product,
  folderLocation: string,
  [task, result]: [WindowTask, WindowResult],
  scanned: Scanned,
): StoredRecord[] {
  const folder = folders.at(-1)!;
  const patches = locationsOf(task, result).flatMap((location, at) => {
    const records = result.files![at]!.records ?? scanned.get(location.replaceAll(sep, "/"));
    if (records instanceof SpoolhouseError) throw records;
    if (!records?.length) throw invalidInput("Its result holds no array.");
    const path = location.slice(folderLocation.length + 1);
    const source = isInArchive(folder)
      ? { source_path: folder === "" ? path : `${folder}/${path}` }
      : { base_uri: folder, source_path: path };
    return records.map((record) => ({ ...patchRow(record, task), ...source }));
  });
  const units = task.pieces[0]!.stream.coords.distance?.units;
  const observations = (result.observations ?? [])
    .map((observation) => observationRow(observation, task))
    // What starts in a pad belongs to the window next door.
    .filter(({ coords }) => {
      const first = coords.time!.min as bigint;
      return recipe.padNs === 0n || (first >= task.start && first < task.end);
    })
    .map((row, at) => {
      if (row.coords.distance) row.coords.distance.units = units;
      return { ...row, ...sourceOfWindow(name, task.id), source_patch_id: String(at + 1) };
    });
  const ownNames = Object.entries(task.attrs).filter(([attr]) => isOwnName(attr));
  return [...patches, ...observations].map((record) => {
    const attrs = { ...task.attrs, ...record.attrs };
    const row = { ...record, attrs, path_attrs: Object.fromEntries(ownNames), window_id: task.id };
    try {
      checkRecord(row);
    } catch (error) {
      throw invalidInput(`Its result cannot be indexed: ${messageOf(error)}`);
    }
    return row;
  });
}

/** Whether the pieces of a window gave results that are dated alike and belong to one stream. */
export function hasHiddenResults(
  { pieces, start }: WindowTask,
  rows: readonly StoredRecord[],
): boolean {
  if (pieces.length < 2) return false;
  const dated = rows.filter(({ coords }) => coords?.time?.count === 1 && coords.time.min === start);
  const streams = dated.map(({ attrs, dims, shape }) =>
    canonicalJson([dims, shape, STREAM_ATTRS.map((name) => attrs?.[name])]),
  );
  return new Set(streams).size < streams.length;
}

/** The names of an index's objects. See spec/log.md. */
import type { Nanoseconds } from "../model/record.js";

/** Where an archive keeps its own index. */
export const INDEX_FOLDER = ".spoolhouse";

/** The script that makes the SQL views in a stock DuckDB. Spoolhouse itself never reads it. */
export const SCRIPT_KEY = "init.sql";

const LAST_VERSION = 999_999_999_999;
const padded = (version: number) => String(version).padStart(12, "0");

export const commitKey = (version: number) =>
  `log/${padded(version).slice(0, 9)}/${padded(version)}.json`;

/** Undefined for a file that is not ours. */
export function commitVersion(key: string): number | undefined {
  const version = Number(/(\d{12})\.json$/.exec(key)?.[1]);
  return key === commitKey(version) ? version : undefined;
}

/** A summary saves replaying the log: a checkpoint, a ledger of keys and sets, or a table of older keys. */
export type SummaryFolder = "checkpoints" | "ledgers" | "keys";

/** Names count down, because stores list in ascending order only and we want the newest first. */
export const summaryKey = (folder: SummaryFolder, version: number) =>
  `${folder}/${padded(LAST_VERSION - version)}${folder === "keys" ? ".bin" : ".json.gz"}`;

export function summaryVersion(folder: SummaryFolder, key: string): number | undefined {
  const version = LAST_VERSION - Number(/\/(\d{12})\./.exec(key)?.[1]);
  return key === summaryKey(folder, version) ? version : undefined;
}

/** For a segment of the log that vacuum has trimmed: the record of its commits, and the commits. */
export type SegmentFolder = "history" | "packs";

export const segmentKey = (folder: SegmentFolder, firstVersion: number) =>
  `${folder}/${padded(firstVersion)}.json.gz`;

export function segmentVersion(folder: SegmentFolder, key: string): number | undefined {
  const version = Number(/(\d{12})\.json\.gz$/.exec(key)?.[1]);
  return key === segmentKey(folder, version) ? version : undefined;
}

export const PART_FOLDERS = ["parts", "retractions", "manifests"] as const;
export type PartFolder = (typeof PART_FOLDERS)[number];

export const partKey = (folder: PartFolder, createdNs: Nanoseconds, id: string) =>
  `${folder}/${String(createdNs).padStart(19, "0")}-${id}.${folder === "manifests" ? "json" : "parquet"}`;

export const PART_KEY =
  /^(?:(?:parts|retractions)\/\d{19}-[\da-f]{32}\.parquet|manifests\/\d{19}-[\da-f]{32}\.json)$/;

export const GEOMETRY_FOLDER = "geometries";

/** A geometry's table, or the document that it came from. */
export const geometryKey = (createdNs: Nanoseconds, id: string, extension: "parquet" | "json") =>
  `${GEOMETRY_FOLDER}/${String(createdNs).padStart(19, "0")}-${id}.${extension}`;

export const GEOMETRY_KEY = /^geometries\/\d{19}-[\da-f]{32}\.(?:parquet|json)$/;

export const isManifest = ({ file }: { file: string }) => file.startsWith("manifests/");

/** Also of a geometry's objects, which vacuum treats as it does parts. */
export function partCreatedNs(key: string): Nanoseconds | undefined {
  return PART_KEY.test(key) || GEOMETRY_KEY.test(key) ? BigInt(/\d+/.exec(key)![0]) : undefined;
}

export const probeKey = (id: string) => `tmp/${id}.probe`;

export const fenceKey = (id: string) => `tmp/${id}/fence.probe`;

/** A probe or a fence. */
export const PROBE_KEY = /^tmp\/[\da-f]{32}(\/fence)?\.probe$/;

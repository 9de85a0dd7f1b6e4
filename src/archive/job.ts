/** Opens what `update`, `reconcile`, `rebuild` and `--watch` work with, and checks their options. */

import { statSync } from "node:fs";
import { isAbsolute, posix, relative, resolve, sep } from "node:path";
import { Catalog, type OpenCatalog } from "../catalog/catalog.js";
import { INDEX_FOLDER } from "../catalog/layout.js";
import { savedPattern } from "../catalog/saved-patterns.js";
import { checkRecord } from "../encode/parts.js";
import { invalidInput, messageOf, SpoolhouseError } from "../errors.js";
import { type LayoutOptions, loadLayouts } from "../formats/layouts/load.js";
import type { Layout } from "../formats/layouts/schema.js";
import { parseTimeZone } from "../model/local-time.js";
import { checkEncodings, type Encodings } from "../model/types.js";
import { type Archive, isHidden, locationOf, ROOT, type Scope } from "../scan/archive.js";
import { MARKERS } from "../scan/format-lists.js";
import { openArchive } from "../scan/open-archive.js";
import { pathAttrsFor } from "../scan/path-attrs.js";
import { pathInUrl } from "../scan/remote/web-archive.js";
import { type PoolOptions, ScanPool } from "../scan/scan-pool.js";
import { checkShard, type Shard } from "../scan/shard.js";
import type { Problem } from "../scan/target.js";
import type { WarningOptions } from "../scan/warnings.js";
import { isHttpUrl, isRemote, isS3Url, WriteRefused } from "../store/store.js";
import { quoted } from "../wording.js";
import { checkValidSet } from "../write/sets.js";
import type { Destination, Operation } from "./destination.js";
import { saveLayouts } from "./layouts.js";
import { claimRoot, isSamePlace } from "./root.js";
import { saveZone } from "./time-zones.js";

export interface ScanProgress {
  /** Sources found so far. */
  listed: number;
  /** Absent until the listing is complete. */
  toScan?: number;
  scanned: number;
}

export interface ArchiveOptions extends PoolOptions, LayoutOptions, WarningOptions {
  /** By default `.spoolhouse` in the archive. It is created if need be. */
  index?: string;
  /** Look only at this file or folder of the archive. */
  under?: string;
  /** The set for the sources that are new or rewritten, or are scanned and have none yet. */
  set?: string;
  /** The archive is not the index's own, and its records carry this `base_uri`. */
  baseUri?: string;
  /** The index's own archive is now here. */
  moved?: boolean;
  /** Takes attrs from paths, as in `arm_{arm}/{year}`. The index remembers it; "" forgets it. */
  pathPattern?: string;
  /**
   * Of the files that keep local time, as in `Europe/Amsterdam` or `+01:00`. The index remembers it,
   * for the archive or for the folder in `under`; "" forgets it.
   */
  timeZone?: string;
  encodings?: Encodings;
  onProgress?: (progress: ScanProgress) => void;
  onProblem?: (problem: Problem) => void;
  /** @internal */
  openCatalog?: OpenCatalog;
}

export interface UpdateOptions extends ArchiveOptions {
  shard?: Shard;
  /**
   * Look only at these files and folders, given from the archive's root or in full. Each is indexed
   * soon after it arrives, so the list may go on for ever.
   */
  files?: Iterable<string> | AsyncIterable<string>;
  /** Also scan the unchanged files that failed, or were of no known format. */
  retry?: boolean;
}

export interface ReconcileOptions extends ArchiveOptions {
  /** Go on even though the archive is missing, or it or a folder in it has no files left. */
  force?: boolean;
  /** The archive is a copy. Accept a new mtime, with no scan, wherever size and fingerprint agree. */
  copied?: boolean;
  /** Only count. `scanned` is then the sources that would be, and no file is opened. */
  dryRun?: boolean;
}

export interface Job extends Destination {
  options: UpdateOptions & ReconcileOptions;
  archive: Archive;
  /** Undefined for an archive that is missing, and that the user has said to take as empty. */
  scope: Scope | undefined;
  pool: ScanPool;
  /** How long a pass may spend on what older scanners wrote. By default, until all of it is done. */
  rescanMs?: number;
  /** Called when `reconcile` has committed its scans, and turns to the sources that have gone. */
  onDropping?: () => void;
  /** Those that were given this time. */
  layouts: Layout[];
}

export async function withJob<T>(
  operation: Operation,
  location: string,
  options: Job["options"],
  work: (job: Job) => Promise<T>,
): Promise<T> {
  const { shard, set, moved, pathPattern, timeZone } = options;
  if (shard) checkShard(shard);
  if (shard && operation !== "update") throw invalidInput(`${operation} cannot run in shards.`);
  if (options.files && (operation !== "update" || shard || options.under !== undefined)) {
    throw invalidInput("A list of files is for update alone, without --under or --shard.");
  }
  if (
    options.dryRun &&
    (moved || options.layouts?.length || (pathPattern ?? timeZone) !== undefined)
  ) {
    throw invalidInput(
      "--moved, --layout, --path-pattern and --time-zone change the index, so they have no dry run.",
    );
  }
  if (isHttpUrl(location) && (!options.files || options.index === undefined)) {
    throw invalidInput(
      "A web server cannot be listed or written to. Name its files and a place for the index: " +
        "`spoolhouse update URL --files LIST --index FOLDER`.",
    );
  }
  checkEncodings(options.encodings);
  const baseUri = checkedBaseUri(options);
  // A malformed pattern, zone or layout is refused before anything is created.
  pathAttrsFor(pathPattern);
  if (timeZone) parseTimeZone(timeZone);
  const layouts = loadLayouts(options);

  const pool = new ScanPool(options, [location]);
  const archive = await openArchive(location, options);
  let catalog: Catalog | undefined;
  try {
    const under = checkedUnder(archive, options.under);
    const index = indexLocation(archive, options.index);
    const exists = await checkPresence(operation, archive, { under, index }, options.force);
    // A set can only be in an index that exists.
    catalog = await openIndexOf(index, exists && set === undefined && !options.dryRun, options);
    if (set !== undefined) checkValidSet((await catalog.ledger(catalog.lastSeen)).sets, set);
    if (baseUri === undefined) await claimRoot(catalog, archive.root, options);

    const { store } = catalog;
    const scope = exists ? { under, shard, index: store.location } : undefined;
    const job = { operation, options, archive, scope, under, baseUri, catalog, pool, layouts };
    if (timeZone !== undefined) await saveZone(job, timeZone);
    if (options.layouts?.length) await saveLayouts(job, layouts, options.layouts.includes(""));
    if (
      pathPattern !== undefined &&
      pathPattern !== (await savedPattern(store, catalog.lastSeen, baseUri))
    ) {
      await (await import("./adopt-pattern.js")).adoptPattern(job, pathPattern);
    }
    return await work(job);
  } finally {
    catalog?.close();
    await Promise.all([pool.close(), archive.close()]);
  }
}

function checkedBaseUri({ baseUri, moved }: ArchiveOptions): string | undefined {
  if (baseUri === undefined) return undefined;
  if (moved) throw invalidInput("An archive has either --moved or a --base-uri, not both.");
  // With a slash and without one, the same archive would be indexed twice.
  const trimmed = baseUri.replace(/(?<=[^/:])\/+$/, "");
  if (trimmed === "") throw invalidInput("The base URI is empty.");
  try {
    checkRecord({ base_uri: trimmed, source_path: ROOT });
  } catch (error) {
    throw invalidInput(messageOf(error).replace(/^.*base_uri:/, "The base URI"));
  }
  return trimmed;
}

/** From the archive's root. It starts with ".." if it is outside. */
export function pathInArchive({ root }: Archive, given: string): string {
  if (isHttpUrl(given)) return pathInUrl(root, given);
  const isInside = `${given}/`.startsWith(`${root}/`);
  if (isS3Url(given) && !isInside) return `../${given}`;
  let path = given;
  if (isAbsolute(given)) path = isRemote(root) ? `..${given}` : relative(root, given);
  else if (isInside) path = given.slice(root.length + 1);
  return posix.normalize(path.replaceAll(sep, "/")).replace(/\/$/, "");
}

/** As a path in the archive, or undefined for all of it. */
function checkedUnder(archive: Archive, given = ROOT): string | undefined {
  const { root } = archive;
  const path = pathInArchive(archive, given);
  if (path === ROOT) return undefined;
  if (isHidden(path)) {
    throw invalidInput(`--under ${quoted(given)} is outside ${root}, or is hidden in it.`);
  }
  if (MARKERS.includes(posix.basename(path))) {
    throw invalidInput(`--under ${quoted(given)} may be part of a folder source. Name its folder.`);
  }
  return path;
}

function indexLocation({ root }: Archive, given: string | undefined): string {
  const isOwn = given === undefined || isSamePlace(given.replace(/(?<=.)\/$/, ""), root);
  return isOwn ? `${root}/${INDEX_FOLDER}` : given;
}

/** Whether the root exists. It runs before the index is opened, so that a typo creates nothing. */
async function checkPresence(
  operation: Operation,
  archive: Archive,
  { under, index }: Scope & { index: string },
  force = false,
): Promise<boolean> {
  const { root } = archive;
  const place = locationOf(archive, under ?? ROOT);
  const exists = isRemote(root) || isFolder(root);
  if (operation === "update") {
    if (isRemote(root) || statSync(place, { throwIfNoEntry: false })) return true;
    throw invalidInput(`${place} does not exist. Check the path, and that its disk is mounted.`);
  }
  const scope = { under, index: isS3Url(index) ? index : resolve(index) };
  if (force || (exists && (await holdsFiles(archive, scope)))) return exists;
  throw new SpoolhouseError(
    "unavailable",
    `${place} ${exists ? "holds no files" : "is missing"}, so it may be unmounted. Nothing was ` +
      "changed. Add --force if its files really have gone.",
  );
}

/** False if nothing is there. */
function isFolder(root: string): boolean {
  const stats = statSync(root, { throwIfNoEntry: false });
  if (!stats || stats.isDirectory()) return stats !== undefined;
  throw invalidInput(
    `${root} is not a folder. Give the archive's folder, or use \`scan\` on a file.`,
  );
}

async function holdsFiles(archive: Archive, scope: Scope): Promise<boolean> {
  for await (const { files } of archive.list(scope)) if (files.length > 0) return true;
  return false;
}

async function openIndexOf(
  index: string,
  create: boolean,
  { openCatalog = Catalog.open }: ArchiveOptions,
): Promise<Catalog> {
  try {
    return await openCatalog(index, { create });
  } catch (cause) {
    // On a file system the message already gives this advice.
    if (!(cause instanceof WriteRefused && isS3Url(index))) throw cause;
    const message = `${cause.message} Or keep the index somewhere else with --index.`;
    throw new SpoolhouseError(cause.code, message, { cause });
  }
}

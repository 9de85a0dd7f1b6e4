import { statSync } from "node:fs";
import { posix, resolve, sep } from "node:path";
import { invalidInput, SpoolhouseError } from "../errors.js";
import { type LayoutOptions, loadLayouts } from "../formats/layouts/load.js";
import { covers } from "../formats/layouts/patterns.js";
import { inTimeZone, parseTimeZone } from "../model/local-time.js";
import type { PatchRecord } from "../model/record.js";
import { type AccessOptions, isHttpUrl, isS3Url } from "../store/store.js";
import type { Archive, ListedSource } from "./archive.js";
import { withFolderSources } from "./folder-sources.js";
import { openArchive } from "./open-archive.js";
import { pathAttrsFor } from "./path-attrs.js";
import { pathInUrl } from "./remote/web-archive.js";
import { type PoolOptions, ScanPool } from "./scan-pool.js";
import { type Problem, type Target, targetOf } from "./target.js";
import { layoutWatcher, type WarningOptions, warner } from "./warnings.js";

export interface ScanOptions extends PoolOptions, LayoutOptions, WarningOptions {
  /** Takes attrs from each `source_path`, as in `arm_{arm}/{year}`. */
  pathPattern?: string;
  /** Of the files that keep local time, as in `Europe/Amsterdam` or `+01:00`. */
  timeZone?: string;
  /**
   * Told of each broken or unreadable file, and of each named file of no known format. Without
   * it, the first of these ends the scan with an error.
   */
  onProblem?: (problem: Problem) => void;
}

/** Its `path` starts as the user gave it. `isNamed` if they gave the file itself. */
interface FoundSource extends ListedSource {
  isNamed: boolean;
  locate(): Target | Promise<Target>;
}

interface Search {
  pool: ScanPool;
  access: AccessOptions;
  report(problem: Problem): void;
  /** Each stays open until the scan ends, since a folder source is listed again when its turn comes. */
  archives: Map<string, Archive>;
}

/** The records of these files, and of the sources in these folders. Paths come out as given. */
export async function* scanFiles(
  paths: string | readonly string[],
  options: ScanOptions = {},
): AsyncIterable<PatchRecord> {
  const given = [...new Set([paths].flat())];
  const pathAttrs = pathAttrsFor(options.pathPattern);
  const zone = options.timeZone ? parseTimeZone(options.timeZone) : undefined;
  const warnOf = warner(options);
  const layouts = loadLayouts(options);
  const watcher = layoutWatcher(layouts, options);
  const coverage = layouts.map(covers);
  async function locate({ path, locate }: FoundSource): Promise<Target> {
    watcher.see(path);
    const layout = layouts.findLast((_, at) => coverage[at]!(path));
    return { ...(await locate()), described: layout && { layout, path } };
  }
  const pool = new ScanPool(options, given);
  const search: Search = {
    pool,
    access: options,
    report: options.onProblem ?? refuse,
    archives: new Map(),
  };
  try {
    for await (const chunk of pool.scan(find(given, search), locate)) {
      for (const [{ path, size, mtimeNs, isFolder, isNamed }, outcome] of chunk) {
        if (outcome.status === "scanned") {
          const stamp = { source_path: path, mtime_ns: mtimeNs, size_bytes: size };
          for (const record of outcome.records as PatchRecord[]) {
            const own = inTimeZone({ ...record, ...stamp }, zone);
            warnOf(own);
            yield { ...own, attrs: { ...own.attrs, ...pathAttrs(path, isFolder) } };
          }
        } else if ("reason" in outcome && (isNamed || outcome.status !== "unknown")) {
          search.report({ path, kind: outcome.status, reason: outcome.reason });
        }
      }
    }
    watcher.end(given[0] ?? ".");
  } finally {
    await pool.close();
    for (const archive of search.archives.values()) await archive.close();
  }
}

function refuse({ path, kind, reason }: Problem): never {
  const code = kind === "unreadable" ? "unavailable" : "invalid-input";
  throw new SpoolhouseError(code, `Cannot scan ${path}: ${reason}`);
}

const missing = (path: string) => invalidInput(`${path} does not exist.`);

async function* find(paths: string[], search: Search): AsyncIterable<FoundSource[]> {
  for (const path of paths) {
    if (isS3Url(path)) yield* findOnS3(path, search);
    else if (isHttpUrl(path)) yield* findOnWeb(path, search);
    else yield* findOnDisk(path, search);
  }
}

async function* findOnDisk(given: string, search: Search): AsyncIterable<FoundSource[]> {
  const shown = (path: string) => posix.join(given.replaceAll(sep, "/"), path);
  const stats = statSync(given, { bigint: true, throwIfNoEntry: false });
  if (!stats) throw missing(given);
  if (stats.isDirectory()) yield* findIn(given, undefined, shown, search);
  else if (stats.isFile()) {
    const size = Number(stats.size);
    const locate = () => ({ location: resolve(given), size });
    yield [{ path: shown("."), size, mtimeNs: stats.mtimeNs, isNamed: true, locate }];
  } else search.report({ path: given, kind: "unknown", reason: "it is not a regular file" });
}

async function* findOnS3(url: string, search: Search): AsyncIterable<FoundSource[]> {
  const { bucket, key } = (await import("../store/s3-client.js")).parseS3Url(url);
  const root = `s3://${bucket}`;
  let count = 0;
  for await (const page of findIn(root, key || undefined, (path) => `${root}/${path}`, search)) {
    count += page.length;
    yield page;
  }
  if (count === 0) throw missing(url);
}

function findOnWeb(url: string, search: Search): AsyncIterable<FoundSource[]> {
  const root = URL.canParse(url) ? new URL(url).origin : "";
  return findIn(root, pathInUrl(root, url) || undefined, () => url, search);
}

async function* findIn(
  root: string,
  under: string | undefined,
  shown: (path: string) => string,
  { pool, access, report, archives }: Search,
): AsyncIterable<FoundSource[]> {
  const archive = archives.get(root) ?? (await openArchive(root, access));
  archives.set(root, archive);
  for await (const page of withFolderSources(archive.list({ under }), { archive, pool })) {
    for (const { path, reason } of page.unreadable ?? []) {
      report({ path: shown(path), kind: "unreadable", reason });
    }
    yield page.files.map((source) => ({
      ...source,
      path: shown(source.path),
      isNamed: source.path === under,
      locate: () => targetOf(archive, source),
    }));
  }
}

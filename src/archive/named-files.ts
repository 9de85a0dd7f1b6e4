/** `update --files`: lists the paths that are named, and finds their rows, and looks at nothing else. */

import { existsSync } from "node:fs";
import { isAbsolute, join, posix, resolve } from "node:path";
import { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import pMap from "p-map";
import type { Snapshot } from "../catalog/snapshot.js";
import { pathRanges } from "../encode/paths.js";
import { queryRows } from "../engine/duckdb.js";
import { allOf, anyOf, oneOf, type Predicate, within } from "../engine/predicate.js";
import { relationSql } from "../engine/relation.js";
import { SQL } from "../engine/sql.js";
import { invalidInput } from "../errors.js";
import { hullOf } from "../model/interval.js";
import { childPath, isHidden, locationOf, type Page, ROOT } from "../scan/archive.js";
import { MARKERS } from "../scan/format-lists.js";
import { isS3Url } from "../store/store.js";
import { quoted } from "../wording.js";
import { rowsOfArchive } from "./comparison.js";
import { type Job, pathInArchive } from "./job.js";

/** Some of an archive, and the rows that it is to be compared with. */
export interface Listing {
  pages: Page[];
  rows: Predicate;
}

const PATHS_A_PASS = 10_000;
const GATHER_MS = 20;
const LISTINGS_AT_ONCE = 16;

/**
 * Each step gives all the paths that have arrived so far, so that a list which never ends is still
 * indexed.
 */
export async function* bursts(paths: Iterable<string> | AsyncIterable<string>) {
  const stream = Readable.from(paths, { highWaterMark: PATHS_A_PASS });
  for await (const first of stream) {
    await sleep(GATHER_MS);
    const burst: string[] = [first];
    while (burst.length < PATHS_A_PASS && stream.readableLength > 0) burst.push(stream.read());
    yield burst;
  }
}

/** Undefined if the paths come to the whole archive. */
export async function listNamed(
  job: Job,
  snapshot: Snapshot,
  names: readonly string[],
): Promise<Listing | undefined> {
  const given = new Set(names.map((name) => namedPath(job, name)));
  const outside = [...given].filter((path) => `${path}/`.startsWith("../"));
  // Watchers also report the index's own files, and the temporary names of rsync.
  const paths = [...given].filter((path) => path === ROOT || !isHidden(path));
  const named = await listPaths(job, await withFolders(job, paths));
  if (!named) return undefined;
  const isAbsent = (path: string) =>
    isS3Url(job.archive.root) || !existsSync(locationOf(job.archive, path));
  const unreadable = [
    ...outside.map((path) => ({ path, reason: `it is outside ${job.archive.root}` })),
    ...named.empty.filter(isAbsent).map((path) => ({ path, reason: "it does not exist" })),
  ];
  const oldNames = await invalidLookalikes(job, snapshot, named.pages);
  const all = oldNames.length > 0 ? await listPaths(job, [...named.paths, ...oldNames]) : named;
  return all && { pages: [...all.pages, { files: [], unreadable }], rows: all.rows };
}

function namedPath({ archive }: Job, name: string): string {
  if (typeof name !== "string" || name.includes("\0")) {
    throw invalidInput(
      `The list of files has ${quoted(String(name))}. Give one path a line, in UTF-8.`,
    );
  }
  // `find archive` gives paths from the current folder.
  const isFromHere =
    !isS3Url(archive.root) && !isAbsolute(name) && !existsSync(join(archive.root, name));
  const fromHere = isFromHere ? pathInArchive(archive, resolve(name)) : undefined;
  return fromHere && (fromHere === ROOT || !isHidden(fromHere)) && existsSync(name)
    ? fromHere
    : pathInArchive(archive, name);
}

async function pagesOf({ archive, scope }: Job, under: string): Promise<Page[]> {
  const pages: Page[] = [];
  for await (const page of archive.list({ ...scope, under })) pages.push(page);
  return pages.filter(({ files, unreadable = [] }) => files.length + unreadable.length > 0);
}

/** A file beside a marker may be part of a folder source, so it stands for its folder. */
async function withFolders(job: Job, paths: readonly string[]): Promise<string[]> {
  const marked = new Set<string>();
  async function check(folder: string): Promise<void> {
    for (const marker of MARKERS) {
      if ((await pagesOf(job, childPath(folder, marker))).length > 0) marked.add(folder);
    }
  }
  await pMap(new Set(paths.map(posix.dirname)), check, { concurrency: LISTINGS_AT_ONCE });
  return paths.map((path) => (marked.has(posix.dirname(path)) ? posix.dirname(path) : path));
}

async function listPaths(job: Job, given: readonly string[]) {
  const all = new Set(given);
  if (all.has(ROOT)) return undefined;
  const isCovered = (path: string): boolean =>
    path.includes("/") && (all.has(posix.dirname(path)) || isCovered(posix.dirname(path)));
  const paths = [...all].filter((path) => !isCovered(path));
  const listed = await pMap(paths, (path) => pagesOf(job, path), { concurrency: LISTINGS_AT_ONCE });
  const isFolder = (path: string, i: number) =>
    listed[i]!.some(({ files }) => files.some((file) => file.path !== path));
  const plain = listed.flat().filter((page) => !page.folder);
  const rows = anyOf([
    allOf([
      rowsOfArchive(job.baseUri),
      // A few ranges rule most parts out far sooner than thousands of paths do.
      anyOf(pathRanges(paths).map(([first, last]) => within("source_path", first, last))),
      oneOf("source_path", paths),
    ]),
    ...paths.filter(isFolder).map((folder) => rowsOfArchive(job.baseUri, folder)),
  ]);
  const pages: Page[] = [
    {
      files: plain.flatMap(({ files }) => files),
      unreadable: plain.flatMap(({ unreadable = [] }) => unreadable),
    },
    ...listed.flat().filter((page) => page.folder),
  ];
  return { paths, pages, rows, empty: paths.filter((_, i) => listed[i]!.length === 0) };
}

/**
 * A named file may be a renamed source of an invalid set. Finds those sources, so that the new name
 * does not bring their patches back.
 */
async function invalidLookalikes(job: Job, snapshot: Snapshot, pages: Page[]): Promise<string[]> {
  const { store } = job.catalog;
  const sources = pages.flatMap(({ files, folder }) => (folder ? [folder, ...files] : files));
  if (snapshot.invalidSets.size === 0 || sources.length === 0 || isS3Url(job.archive.root))
    return [];
  const times = hullOf(sources.map(({ mtimeNs }) => ({ start: mtimeNs, end: mtimeNs })))!;
  const where = allOf([
    rowsOfArchive(job.baseUri),
    oneOf("set", [...snapshot.invalidSets]),
    within("mtime_ns", times.start, times.end),
  ]);
  const columns = ["source_path", "size_bytes", "mtime_ns"];
  const sql = SQL`SELECT DISTINCT * FROM (${relationSql(store, snapshot, { columns, where })})`;
  const rows = await queryRows<{ source_path: string; size_bytes: bigint; mtime_ns: bigint }>(
    store,
    sql,
  );
  const stamps = new Set(sources.map(({ size, mtimeNs }) => `${size} ${mtimeNs}`));
  return rows
    .filter((row) => stamps.has(`${row.size_bytes} ${row.mtime_ns}`))
    .map((row) => row.source_path)
    .filter(
      (path) => !isHidden(path) && !isAbsolute(path) && !existsSync(locationOf(job.archive, path)),
    );
}

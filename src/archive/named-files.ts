/** `update --files`: lists the paths that are named, and finds their rows, and looks at nothing else. */

import { existsSync } from "node:fs";
import { isAbsolute, join, posix, resolve } from "node:path";
import { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import pMap from "p-map";
import { anyOf, type Predicate } from "../engine/predicate.js";
import { invalidInput } from "../errors.js";
import { childPath, isHidden, locationOf, type Page, ROOT } from "../scan/archive.js";
import { MARKERS } from "../scan/format-lists.js";
import { WEB_REQUESTS_AT_ONCE } from "../scan/remote/remote-ranges.js";
import { isHttpUrl, isRemote } from "../store/store.js";
import { quoted } from "../wording.js";
import { rowsAt, rowsOfArchive } from "./archive-rows.js";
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
export async function listNamed(job: Job, names: readonly string[]): Promise<Listing | undefined> {
  const given = new Set(names.map((name) => namedPath(job, name)));
  const outside = [...given].filter((path) => `${path}/`.startsWith("../"));
  // Watchers also report the index's own files, and the temporary names of rsync.
  const paths = [...given].filter((path) => path === ROOT || !isHidden(path));
  const named = await listPaths(
    job,
    isHttpUrl(job.archive.root) ? paths : await withFolders(job, paths),
  );
  if (!named) return undefined;
  const isAbsent = (path: string) =>
    isRemote(job.archive.root) || !existsSync(locationOf(job.archive, path));
  const unreadable = [
    ...outside.map((path) => ({ path, reason: `it is outside ${job.archive.root}` })),
    ...named.empty.filter(isAbsent).map((path) => ({ path, reason: "it does not exist" })),
  ];
  return { pages: [...named.pages, { files: [], unreadable }], rows: named.rows };
}

function namedPath({ archive }: Job, name: string): string {
  if (typeof name !== "string" || name.includes("\0")) {
    throw invalidInput(
      `The list of files has ${quoted(String(name))}. Give one path a line, in UTF-8.`,
    );
  }
  // `find archive` gives paths from the current folder.
  const isFromHere =
    !isRemote(archive.root) && !isAbsolute(name) && !existsSync(join(archive.root, name));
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
  const concurrency = isHttpUrl(job.archive.root) ? WEB_REQUESTS_AT_ONCE : LISTINGS_AT_ONCE;
  const listed = await pMap(paths, (path) => pagesOf(job, path), { concurrency });
  const isFolder = (path: string, i: number) =>
    listed[i]!.some(({ files }) => files.some((file) => file.path !== path));
  const plain = listed.flat().filter((page) => !page.folder);
  const rows = anyOf([
    rowsAt(job.baseUri, paths),
    ...paths.filter(isFolder).map((folder) => rowsOfArchive(job.baseUri, folder)),
  ]);
  const pages: Page[] = [
    {
      files: plain.flatMap(({ files }) => files),
      unreadable: plain.flatMap(({ unreadable = [] }) => unreadable),
    },
    ...listed.flat().filter((page) => page.folder),
  ];
  return { pages, rows, empty: paths.filter((_, i) => listed[i]!.length === 0) };
}

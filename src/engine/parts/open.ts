/**
 * DuckDB may read a flipped bit as a value, so it is given only bytes that have met their checksums:
 * a part in a folder, or a temporary copy of the columns and row groups needed of a remote one.
 */
import { closeSync, mkdirSync, openSync, rmSync, writeSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import pMap from "p-map";
import type { PartEntry, PartSummary } from "../../encode/summary.js";
import { messageOf } from "../../errors.js";
import { removeAtExit, temporaryFolderFailure, temporaryPath } from "../../host/temporary.js";
import { isRemote, type Store } from "../../store/store.js";
import { escapeGlob, type PartScan, type Sql, scansOf, textOf } from "../sql.js";
import { checkedPath } from "./local.js";
import type { Need, SparseFile } from "./remote.js";
import { rowGroupSummary } from "./row-groups.js";

const LOCAL_PARTS_AT_ONCE = 3;
const REMOTE_PARTS_AT_ONCE = 8;

/** A query that is ready to run. */
export interface OpenedSql {
  text: string;
  /** How much of remote parts it needs. */
  remoteBytes: number;
  /** Deletes the temporary copies. */
  close(): void;
}

/** A part, and each scan of one query that reads it. */
interface Wanted {
  store: Store;
  part: PartEntry;
  /** Two scans may describe one file differently, as when one undoes corrections. */
  uses: { part: PartEntry; scan: PartScan }[];
  path?: string;
}

const nameOf = (store: Store, part: PartEntry) => `${store.location}/${part.file}`;

function wantedBy(sql: Sql): Map<string, Wanted> {
  const wanted = new Map<string, Wanted>();
  for (const scan of scansOf(sql)) {
    for (const part of scan.parts) {
      const name = nameOf(scan.store, part);
      if (!wanted.has(name)) wanted.set(name, { store: scan.store, part, uses: [] });
      wanted.get(name)!.uses.push({ part, scan });
    }
  }
  return wanted;
}

const needOf = ({ uses }: Wanted): Need => ({
  hasColumn: (name) => uses.some(({ scan }) => scan.columns?.has(name) ?? true),
  hasRowGroup: (chunks) =>
    uses.some(({ part, scan }) => scan.mayNeed?.(rowGroupSummary(part, chunks)) ?? true),
});

/** It blocks, because queries that are running may hold every thread of Node's pool. */
function writeCopy(folder: string, name: string, file: SparseFile): string {
  const path = join(folder, name);
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const descriptor = openSync(path, "w");
    try {
      for (const { offset, bytes } of file) {
        for (let done = 0; done < bytes.length; ) {
          done += writeSync(descriptor, bytes, done, bytes.length - done, offset + done);
        }
      }
    } finally {
      closeSync(descriptor);
    }
  } catch (error) {
    throw temporaryFolderFailure(`cannot take the parts that a query reads (${messageOf(error)})`);
  }
  return path;
}

/** Throws "damaged" unless all that the query reads is as the log says. The caller closes it. */
export async function openSql(sql: Sql, signal?: AbortSignal): Promise<OpenedSql> {
  const wanted = wantedBy(sql);
  const all = [...wanted.values()];
  async function check(each: Wanted): Promise<void> {
    each.path = await checkedPath(each.store, each.part);
  }
  const local = all.filter(({ store }) => !isRemote(store.location));
  await pMap(local, check, { concurrency: LOCAL_PARTS_AT_ONCE, signal });
  const copies = await copyRemote(
    all.filter(({ store }) => isRemote(store.location)),
    signal,
  );
  const pathsOf = ({ store, parts }: PartScan) =>
    parts.map((part) => escapeGlob(wanted.get(nameOf(store, part))!.path!));
  return { ...copies, text: textOf(sql, pathsOf) };
}

async function copyRemote(wanted: readonly Wanted[], signal: AbortSignal | undefined) {
  if (wanted.length === 0) return { remoteBytes: 0, close() {} };
  const { fetchPart } = await import("./remote.js");
  const folder = temporaryPath();
  const forget = removeAtExit(folder);
  let [remoteBytes, isClosed] = [0, false];
  function close(): void {
    isClosed = true;
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
    forget();
  }
  async function copy(each: Wanted, number: number): Promise<void> {
    const file = await fetchPart(each.store, each.part, needOf(each));
    if (isClosed) return;
    remoteBytes += file.reduce((sum, { bytes }) => sum + bytes.length, 0);
    each.path = writeCopy(folder, `${number}.parquet`, file);
  }
  try {
    await pMap(wanted, copy, { concurrency: REMOTE_PARTS_AT_ONCE, signal });
  } catch (error) {
    close();
    throw error;
  }
  return { remoteBytes, close };
}

/** Each row group of a part, as if it were a part. */
export async function rowGroupsOf(store: Store, part: PartEntry): Promise<PartSummary[]> {
  const { chunkPlaces } = await import("../../encode/chunks/parquet-chunks.js");
  const { fetchTail, fetchWhole } = await import("./remote.js");
  const end = isRemote(store.location)
    ? ((await fetchTail(store, part))?.bytes ?? (await fetchWhole(store, part)))
    : await readFile(await checkedPath(store, part));
  return chunkPlaces(end).map((chunks) => rowGroupSummary(part, chunks));
}

/** The sources that a set was made from, and whether they are still what they were. */

import type { InputSource, SourceName } from "../../catalog/sets/definition.js";
import { overlapping, pathRanges } from "../../encode/paths.js";
import { allOf, oneOf, type Predicate } from "../../engine/predicate.js";
import { type LiveRows, relationSql } from "../../engine/relation.js";
import { sourceIsIn } from "../../engine/sources.js";
import { SQL, sqlText } from "../../engine/sql.js";
import { invalidInput } from "../../errors.js";
import type { Store } from "../../store/store.js";
import { quoted } from "../../wording.js";

interface LiveSource {
  batch: bigint;
  formerBatch: unknown;
  /** Its fingerprint, and then its size and mtime, as far as it has them. */
  contents: string[];
  sets: string[];
}

export type LiveSources = Map<string, LiveSource>;

/** Most commands that write sets name no source, and never load DuckDB. */
const engine = () => import("../../engine/duckdb.js");

export const identify = ({ baseUri, sourcePath }: SourceName) =>
  JSON.stringify([baseUri, sourcePath]);

export async function findSources(
  store: Store,
  snapshot: LiveRows,
  names: readonly SourceName[],
  where?: Predicate,
): Promise<LiveSources> {
  const live: LiveSources = new Map();
  if (names.length === 0) return live;
  const wanted = [{ paths: pathRanges(names.map((name) => name.sourcePath)) }];
  const parts = overlapping(snapshot.parts, wanted);
  if (parts.length === 0) return live;

  const columns = [
    "base_uri",
    "source_path",
    "batch",
    "former_batch",
    "set",
    "fingerprint",
    "size_bytes",
    "mtime_ns",
  ];
  const retractions = overlapping(snapshot.retractions, wanted);
  const relation = relationSql(store, { parts, retractions }, { columns, where });
  const values = names.map(
    ({ baseUri, sourcePath }) =>
      `(${baseUri === undefined ? "NULL::VARCHAR" : sqlText(baseUri)}, ${sqlText(sourcePath)})`,
  );
  const named = SQL`FROM (VALUES ${values.join(", ")}) AS named (base_uri, source_path)`;
  const sql = SQL`SELECT DISTINCT base_uri, source_path, batch, former_batch, "set", fingerprint,
      size_bytes || '@' || mtime_ns AS stamp
    FROM (${relation}) AS live WHERE ${sourceIsIn(named)} ORDER BY fingerprint, stamp`;
  for (const row of await (await engine()).queryRows(store, sql)) {
    const identity = JSON.stringify([row.base_uri, row.source_path]);
    const source = live.get(identity) ?? {
      batch: row.batch as bigint,
      formerBatch: row.former_batch,
      contents: [],
      sets: [],
    };
    for (const content of [row.fingerprint, row.stamp]) {
      if (content !== null) source.contents.push(content as string);
    }
    if (row.set !== null) source.sets.push(row.set as string);
    live.set(identity, source);
  }
  return live;
}

/** For each of these fingerprints that some live source has, the sets that hold it. */
export async function findFingerprints(
  store: Store,
  snapshot: LiveRows,
  fingerprints: readonly string[],
  among: Predicate = true,
): Promise<Map<string, string[]>> {
  if (fingerprints.length === 0) return new Map();
  const where = allOf([among, oneOf("fingerprint", [...new Set(fingerprints)])]);
  const rows = await (await engine()).queryRows<{ fingerprint: string; set: string | null }>(
    store,
    SQL`SELECT DISTINCT * FROM (${relationSql(store, snapshot, { columns: ["fingerprint", "set"], where })})`,
  );
  const holders = new Map<string, string[]>();
  for (const { fingerprint, set } of rows) {
    holders.set(fingerprint, (holders.get(fingerprint) ?? []).concat(set ?? []));
  }
  return holders;
}

/** The input sources that are among these rows with the same content, under any name, and their sets. */
export async function locateInputs(
  store: Store,
  rows: LiveRows,
  sources: readonly InputSource[],
  where?: Predicate,
): Promise<Map<InputSource, string[]>> {
  const live = await findSources(store, rows, sources, where);
  const absent = sources.filter((source) => !live.has(identify(source)));
  const moved = await findFingerprints(
    store,
    rows,
    absent.flatMap(({ content }) => content ?? []),
    where,
  );
  const located = new Map<InputSource, string[]>();
  for (const source of sources) {
    const here = live.get(identify(source));
    const isSame =
      [here?.batch, here?.formerBatch].includes(source.batch) ||
      here?.contents.includes(source.content!);
    const sets = here ? isSame && here.sets : moved.get(source.content!);
    if (sets) located.set(source, sets);
  }
  return located;
}

/** The named sources as they are now. */
export function pinSources(live: LiveSources, names: readonly SourceName[]): InputSource[] {
  const distinct = new Map(names.map((name) => [identify(name), name]));
  return [...distinct].map(([identity, { baseUri, sourcePath }]) => {
    const source = live.get(identity);
    if (source) return { baseUri, sourcePath, batch: source.batch, content: source.contents[0] };
    throw invalidInput(
      `The index has no source ${quoted(sourcePath)}${baseUri ? ` under ${quoted(baseUri)}` : ""}. ` +
        "Give its source_path as `spoolhouse select` shows it.",
    );
  });
}

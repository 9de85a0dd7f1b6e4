/** Which samples of which files make each session, in columns, since a session may have millions. */

import { patchRecords } from "../../encode/records/records-from-rows.js";
import { type RowBatch, type Vector, valueAt } from "../../encode/records/rows.js";
import { queryRows } from "../../engine/duckdb.js";
import { mergedBatches } from "../../engine/sorted.js";
import { sqlName } from "../../engine/sql.js";
import type { Window } from "../../model/interval.js";
import { roleOf } from "../../model/keys.js";
import type { PatchRecord } from "../../model/record.js";
import { arrayOf } from "../../model/runs.js";
import { archiveRootOf, usablePath } from "../../read/paths.js";
import type { Query, SnapshotParts } from "../../read/query.js";
import { filteredSql } from "../../read/select.js";
import { pinWhole } from "../../sessions/answer.js";
import { findStreams } from "../../sessions/lines/across-sets.js";
import { inLineOrder } from "../../sessions/lines/line-order.js";
import type { SessionRules } from "../../sessions/rules.js";
import {
  maxJoinGapOf,
  type OpensSession,
  sessionBreaks,
} from "../../sessions/runs/session-break.js";
import {
  ABSOLUTE_TIME,
  type Axis,
  extentKeys,
  RELATIVE_TIME,
} from "../../sessions/streams/axis.js";
import { inStreams, narrowed } from "../../sessions/streams/find-streams.js";
import { neverJoins } from "../../sessions/streams/streams.js";
import type { Table, TableColumn } from "../../tables/table.js";
import { cutsFor } from "../cuts.js";
import { evenSamples, unusedSamples } from "../samples.js";
import { memberMaker, type SpoolMember } from "./pieces.js";

export interface StreamFiles {
  line: number;
  /** Its first patch, with only the attrs that all its patches share. */
  first: SpoolMember;
  /** Absent unless it is evenly sampled, and its times rise. */
  files: Table | undefined;
}

/** `first`, `last` and `count` are of the whole patch, which gives its session `from` up to `to`. */
const WORKED_OUT = ["session", "first", "last", "count", "from", "to", "run"] as const;
const COPIED: TableColumn[] = [
  { name: "source_format", type: "str" },
  { name: "size_bytes", type: "int" },
  { name: "mtime_ns", type: "int" },
  { name: "array_address", type: "json" },
];
const COLUMNS: TableColumn[] = [
  ...WORKED_OUT.map((name): TableColumn => ({ name, type: "int" })),
  { name: "path", type: "str" },
  { name: "array_id", type: "str" },
  ...COPIED,
];

async function firstPatch(filtered: SnapshotParts): Promise<PatchRecord> {
  const batches: RowBatch[] = [];
  for await (const batch of mergedBatches([filtered], { limit: 1 })) batches.push(batch);
  const record = patchRecords(batches[0]!)[0]!;
  const roles = [...batches[0]!.columns]
    .flatMap(([key, vector]) => (valueAt(vector, 0) === null ? [] : roleOf(key)))
    .filter(({ scope }) => scope === "attr" || scope === "path");
  if (roles.length === 0) return record;
  const keys = roles.map(({ key }) => key);
  const tests = keys
    .map(sqlName)
    .map((name, i) => `min(${name}) = max(${name}) AND count(${name}) = count(*) AS is_${i}`);
  const sql = `SELECT ${tests.join(", ")} FROM (${filteredSql(filtered, keys)})`;
  const [shared] = await queryRows(filtered.store, sql);
  for (const [i, { name }] of roles.entries()) if (!shared![`is_${i}`]) delete record.attrs[name];
  return record;
}

interface Joining {
  axis: Axis;
  timeDim: number;
  window: Window<bigint>;
  opens: OpensSession;
}

function textVector(dictionary: string[]): Vector {
  return { layout: "text", dictionary, codes: Int32Array.from(dictionary.keys()) };
}

async function* fileBatches(filtered: SnapshotParts, joining: Joining): AsyncIterable<RowBatch> {
  const { axis, timeDim, window, opens } = joining;
  const root = archiveRootOf(filtered);
  const read = [...extentKeys(axis), "shape", "base_uri", "source_path", "source_patch_id"];
  const wanted = { columns: [...read, ...COPIED.map(({ name }) => name)] };
  let [session, latest]: [bigint, bigint | undefined] = [-1n, undefined];
  for await (const { rows, columns } of mergedBatches([filtered], wanted)) {
    const [min, max, steps, counts, shapes, bases, sources, ids] = read.map((k) => columns.get(k));
    const ints = WORKED_OUT.map(() => new BigInt64Array(rows));
    const isRun = new Uint8Array(rows);
    const [paths, arrayIds]: [string[], string[]] = [[], []];
    for (let row = 0; row < rows; row++) {
      const first = valueAt(min, row) as bigint;
      const last = (valueAt(max, row) ?? first) as bigint;
      const step = (valueAt(steps, row) ?? 0n) as bigint;
      const stated = valueAt(counts, row) ?? JSON.parse(String(valueAt(shapes, row)))?.[timeDim];
      const samples = evenSamples({ first, last, step, count: stated ? Number(stated) : null })!;
      if (opens(first, last, step)) [session, latest] = [session + 1n, undefined];
      const { from, to } = unusedSamples(samples, window, latest);
      if (from < to) latest = samples.at(to - 1) as bigint;
      const { arrayId, rows: run } = arrayOf(valueAt(ids, row) as string);
      const values = [session, first, last, samples.count, from, to, run?.from ?? 0];
      for (let i = 0; i < ints.length; i++) ints[i]![row] = BigInt(values[i]!);
      isRun[row] = run ? 1 : 0;
      const base_uri = valueAt(bases, row) as string | null;
      paths.push(usablePath(root, { base_uri, source_path: valueAt(sources, row) as string }));
      arrayIds.push(arrayId);
    }
    const made = new Map(columns).set("path", textVector(paths));
    made.set("array_id", textVector(arrayIds));
    for (const [i, name] of WORKED_OUT.entries()) {
      made.set(name, {
        layout: "int64",
        values: ints[i]!,
        valid: name === "run" ? isRun : undefined,
      });
    }
    yield { rows, columns: made };
  }
}

export async function* sessionFiles(query: Query, rules: SessionRules): AsyncIterable<StreamFiles> {
  const maxJoinGap = maxJoinGapOf(rules);
  const { names, filter } = await pinWhole(query);
  const { selectors } = query;
  const perIndex = await filter(selectors, rules);
  const memberOf = memberMaker({ perIndex }, selectors);
  let firstLine = 0;
  for (const axis of [ABSOLUTE_TIME, RELATIVE_TIME]) {
    const found = await inLineOrder(await findStreams(perIndex, { ...rules, axis, names }), rules);
    const cuts = await cutsFor(found, { perIndex, selectors });
    for (const one of found.streams) {
      const { stream } = one;
      const window = cuts.get(stream)?.window as Window<bigint> | undefined;
      if (!window) continue;
      const own = found.streams.length === 1 || inStreams(found, [one]);
      const filtered = narrowed(found.perIndex, own)[0] as SnapshotParts;
      const opens = neverJoins(stream, axis) ? () => true : sessionBreaks(maxJoinGap);
      const joining = { axis, timeDim: stream.dims?.indexOf(axis.name) ?? -1, window, opens };
      const files = { columns: COLUMNS, batches: fileBatches(filtered, joining) };
      yield {
        line: firstLine + stream.line,
        first: await memberOf(await firstPatch(filtered)),
        files: Number(stream.step) > 0 ? files : undefined,
      };
    }
    firstLine += found.streams.length;
  }
}

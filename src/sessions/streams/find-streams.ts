/** A first pass over the patches, which finds their streams. */
import type { Relabelling } from "../../catalog/features/rescans.js";
import { patchRecords } from "../../encode/records/records-from-rows.js";
import { constantVector, valueAt } from "../../encode/records/rows.js";
import { queryBatches } from "../../engine/duckdb.js";
import { allOf, type Predicate, present, prune } from "../../engine/predicate.js";
import { relationSql, unionAll } from "../../engine/relation.js";
import type { FilteredParts } from "../../engine/sorted.js";
import { SQL, type Sql, sqlName } from "../../engine/sql.js";
import { cellsOf } from "../../engine/summaries.js";
import { invalidInput } from "../../errors.js";
import { groupBy } from "../../model/group-by.js";
import { earlier, later, type Position } from "../../model/interval.js";
import { roleOf } from "../../model/keys.js";
import { ACQUISITION_ATTR } from "../../model/stream-attrs.js";
import { compareValues } from "../../model/text-order.js";
import { layoutOf } from "../../model/types.js";
import type { Names } from "../../read/selectors/names.js";
import { counted } from "../../wording.js";
import type { SessionRules } from "../rules.js";
import { groupExtentsSql, mergedExtents, splitParts } from "../runs/summarised.js";
import { type Axis, axisKey, extentKeys, extentSql } from "./axis.js";
import {
  acquisitionKeys,
  acquisitionSql,
  attrGrouping,
  gridGrouping,
  groupingKeys,
  samplingGrouping,
  signatureHashSql,
  storedRoles,
} from "./grouping-columns.js";
import { LoggedSignatures, type Signatures, signatureSql } from "./logged-signatures.js";
import { withOlderLabels } from "./relabelled.js";
import { sortByStream } from "./stream-columns.js";
import {
  acquisitionOf,
  groupIntoStreams,
  type Signature,
  type Stream,
  signatureOf,
} from "./streams.js";

export interface FoundStream {
  stream: Stream;
  /** The hashes of its signatures. */
  hashes: bigint[];
  /** Its first sample, its last, and its last plus one step. */
  start: Position;
  last: Position;
  end: Position;
  /** Its patches have more than one `acquisition_id`, or only some have one. */
  hasRestarts: boolean;
  /** Streams that differ only in their sets share this number. */
  family: number;
}

/** From `start`, a line is recorded by this stream. */
export interface Turn {
  stream: Stream;
  start: bigint;
}

export interface FoundStreams extends Signatures {
  axis: Axis;
  /** The patches that have the axis. */
  perIndex: FilteredParts[];
  acquisitionKeys: string[];
  relabellings?: readonly Relabelling[] | undefined;
  streams: FoundStream[];
  /** By line, then in time order. Set only if some line goes back to a stream that it had left. */
  turns?: Turn[];
}

export interface FindOptions extends SessionRules {
  axis: Axis;
  names: Names;
  /** Only the attrs and the sampling tell streams apart. */
  anyGrid?: boolean;
  /** Do without DuckDB where the log allows. Each query of rows that follows takes longer to plan. */
  triesLog?: boolean;
  /** What newer scanners change in streams that are only partly scanned again. */
  relabellings?: readonly Relabelling[];
}

const MAX_SIGNATURES = 250_000;

export const narrowed = <Parts extends FilteredParts>(
  perIndex: readonly Parts[],
  condition: Predicate,
): Parts[] =>
  perIndex.map((filtered) => {
    const where = allOf([filtered.where, condition]);
    return { ...filtered, where, parts: prune(filtered.parts, where) };
  });

export const storesOf = (perIndex: readonly FilteredParts[]) => perIndex.map(({ store }) => store);

const hasParts = (perIndex: readonly FilteredParts[]): boolean =>
  perIndex.some(({ parts }) => parts.length > 0);

/** A SELECT of each patch's extent and grouping columns, and of any more keys. */
export function patchesSql(
  { axis, perIndex, grouping }: Omit<FoundStreams, "streams">,
  more: readonly string[] = [],
): Sql {
  const keys = [...extentKeys(axis), ...groupingKeys(grouping), ...more];
  const columns = [...new Set(keys)];
  return unionAll(
    perIndex.map((filtered) =>
      relationSql(filtered.store, filtered, { columns, where: filtered.where }),
    ),
  );
}

export interface FoundSignature {
  signature: Signature;
  hash: bigint;
  start: Position;
  last: Position;
  end: Position;
  /** The least of its patches' acquisition ids, and whether any has another. */
  acquisition: string | null;
  varies: boolean | null;
}

const AGGREGATES = ["hash", "start", "last", "end", "acquisition", "varies"];

/** A SELECT of the grouping columns and the extent of each patch, or of many if they are summarised. */
function extentsSql(found: Omit<FoundStreams, "streams">): Sql {
  const { axis, grouping, acquisitionKeys } = found;
  const { groups, unsummarised } = splitParts(found);
  const { first, last, step } = extentSql(axis);
  const ofPatches = SQL`SELECT ${groupingKeys(grouping).map(sqlName).join(", ")}, ${first} AS start_ns,
      ${last} AS last_ns, ${last} + ${step} AS end_ns, ${acquisitionSql(acquisitionKeys)} AS acquisition,
      false AS has_restarts
    FROM (${patchesSql({ ...found, perIndex: unsummarised }, acquisitionKeys)})`;
  if (groups.length === 0) return ofPatches;
  const ofGroups = groupExtentsSql(groups, grouping);
  return hasParts(unsummarised) ? unionAll([ofPatches, ofGroups]) : ofGroups;
}

async function readSignatures(found: Omit<FoundStreams, "streams">) {
  const { axis, perIndex, grouping } = found;
  const values = grouping.map(({ key, sql, unrounded }) => {
    return `${unrounded ? `min(${unrounded(sqlName)})` : sql(sqlName)} AS ${sqlName(`=${key}`)}`;
  });
  const sql = SQL`SELECT ${signatureHashSql(grouping, sqlName)} AS hash, min(start_ns) AS start,
      max(end_ns) AS "end", max(last_ns) AS last, min(acquisition) AS acquisition,
      min(acquisition) <> max(acquisition) OR count(acquisition) NOT IN (0, count(*))
        OR bool_or(has_restarts) AS varies,
      ${values.join(", ")}
    FROM (${extentsSql(found)}) GROUP BY ${grouping.map(({ sql }) => sql(sqlName)).join(", ")}
    ORDER BY start, hash`;
  const signatures: FoundSignature[] = [];
  for await (const { rows, columns } of queryBatches(storesOf(perIndex), sql)) {
    const byKey = new Map(grouping.map(({ key }) => [key, columns.get(`=${key}`)!]));
    patchRecords({ rows, columns: byKey }).forEach((record, row) => {
      const cells = AGGREGATES.map((name) => [name, valueAt(columns.get(name), row)]);
      signatures.push({ signature: signatureOf(record, axis), ...Object.fromEntries(cells) });
    });
    if (signatures.length > MAX_SIGNATURES) {
      throw invalidInput(
        `The patches have more than ${counted(MAX_SIGNATURES, "combination")} of attrs, sampling ` +
          "and other coords. Select fewer, or group by fewer attrs with --by.",
      );
    }
  }
  return withOlderLabels(signatures, found.relabellings);
}

/** What `readSignatures` gives, if every part is summarised. */
function signaturesInLog(found: Omit<FoundStreams, "streams">) {
  const { axis, grouping } = found;
  const { groups, unsummarised } = splitParts(found);
  const extents = hasParts(unsummarised) ? undefined : mergedExtents(groups);
  const logged = extents && LoggedSignatures.of(grouping, extents);
  if (!logged) return undefined;
  const signatures = groupBy(extents, (extent) => String(logged.numberOf(extent))).map((alike) => {
    const cells = alike.map(cellsOf);
    const columns = grouping.map(({ key, value, unrounded }) => {
      const grouped = value(cells[0]!);
      const own =
        unrounded && grouped !== null ? Math.min(...cells.map((at) => at(key) as number)) : grouped;
      return [key, constantVector(layoutOf(roleOf(key).type), own, 1)] as const;
    });
    const ids = alike.map(({ acquisition }) => acquisition);
    return {
      signature: signatureOf(patchRecords({ rows: 1, columns: new Map(columns) })[0]!, axis),
      hash: logged.numberOf(alike[0]!)!,
      start: alike.map(({ start }) => start).reduce((a, b) => earlier(a, b)),
      last: alike.map(({ last }) => last).reduce((a, b) => later(a, b)),
      end: alike.map(({ end }) => end).reduce((a, b) => later(a, b)),
      acquisition: ids.filter((id) => id !== null).sort(compareValues)[0] ?? null,
      varies: new Set(ids).size > 1 || alike.some(({ hasRestarts }) => hasRestarts),
    };
  });
  signatures.sort((a, b) => compareValues(a.start, b.start));
  return { logged, signatures: withOlderLabels(signatures, found.relabellings) };
}

function toStream(group: readonly FoundSignature[], family: number): FoundStream {
  const { signature, start, acquisition } = group[0]!;
  const hasRestarts = group.some((other) => other.varies || other.acquisition !== acquisition);
  const shared = !hasRestarts && acquisition !== null && { [ACQUISITION_ATTR]: acquisition };
  const latest = (field: "last" | "end"): Position =>
    group.map((one) => one[field]).reduce((a, b) => later(a, b));
  return {
    stream: { id: 0, line: 0, ...signature, attrs: { ...shared, ...signature.attrs } },
    hashes: group.map(({ hash }) => hash),
    start,
    last: latest("last"),
    end: latest("end"),
    hasRestarts,
    family,
  };
}

const withoutAttrs = <S extends Signature>(signature: S, names: readonly string[]): S => ({
  ...signature,
  attrs: Object.fromEntries(
    Object.entries(signature.attrs).filter(([name]) => !names.includes(name)),
  ),
});

const numbered = (streams: readonly FoundStream[]): FoundStream[] =>
  sortByStream(streams.map((found) => ({ found, signature: found.stream }))).map(
    ({ found }, id) => ({ ...found, stream: { ...found.stream, id, line: id } }),
  );

/** Makes one stream of each group, whose streams differ only in their sets. */
export function joinStreams(groups: readonly FoundStream[][]): FoundStream[] {
  const joined = groups.map((group): FoundStream => {
    const first = group.toSorted((a, b) => compareValues(a.start, b.start))[0]!;
    if (group.length === 1) return first;
    const hasRestarts = group.some(
      (other) => other.hasRestarts || acquisitionOf(other.stream) !== acquisitionOf(first.stream),
    );
    return {
      ...first,
      stream: withoutAttrs(first.stream, hasRestarts ? ["set", ACQUISITION_ATTR] : ["set"]),
      hashes: group.flatMap(({ hashes }) => hashes),
      last: group.map(({ last }) => last).reduce((a, b) => later(a, b)),
      end: group.map(({ end }) => end).reduce((a, b) => later(a, b)),
      hasRestarts,
    };
  });
  return numbered(joined);
}

/** The patches that have the axis, and the columns that tell their streams apart. */
export function groupPatches(
  all: readonly FilteredParts[],
  options: FindOptions,
): Omit<FoundStreams, "streams"> {
  const { axis, names, by, anyGrid, relabellings } = options;
  const perIndex = narrowed(all, present(axisKey(axis, "min")));
  const roles = storedRoles(perIndex.flatMap(({ parts }) => parts));
  const grid = anyGrid ? [] : gridGrouping(roles, axis);
  const wanted = [...attrGrouping(roles, names, by), ...samplingGrouping(axis), ...grid];
  const grouping = [...new Map(wanted.map((grouped) => [grouped.key, grouped])).values()];
  return { axis, perIndex, grouping, acquisitionKeys: acquisitionKeys(roles), relabellings };
}

/** Each set has streams of its own here, unless `by` leaves sets out. */
export async function findStreamsBySet(
  all: readonly FilteredParts[],
  options: FindOptions,
): Promise<FoundStreams> {
  const source = groupPatches(all, options);
  if (!hasParts(source.perIndex)) return { ...source, streams: [] };
  const { logged, signatures = await readSignatures(source) } =
    (options.triesLog && signaturesInLog(source)) || {};
  return { ...source, logged, streams: streamsBySet(signatures) };
}

/** The signatures are in order of their start. */
export function streamsBySet(signatures: readonly FoundSignature[]): FoundStream[] {
  const families = groupIntoStreams(
    signatures.map((own) => ({ own, signature: withoutAttrs(own.signature, ["set"]) })),
  );
  const streams = families.flatMap((siblings, family) =>
    groupBy(
      siblings.map(({ own }) => own),
      ({ signature }) => JSON.stringify([signature.attrs.set]),
    ).map((group) => toStream(group, family)),
  );
  return numbered(streams);
}

/** Holds for the patches of these streams, among those found. */
export function inStreams(found: FoundStreams, streams: readonly FoundStream[]): Predicate {
  const { axis, grouping } = found;
  const hashes = streams.flatMap(({ hashes }) => hashes);
  const sql = (column: (key: string) => string): string =>
    `${signatureSql(found, column)} IN (${hashes.join(", ")})`;
  return (
    hashes.length > 0 && {
      op: "sql",
      key: axisKey(axis, "min"),
      reads: groupingKeys(grouping),
      sql,
    }
  );
}

/** Decides which parts to rewrite, from the log's summaries alone. See spec/compaction.md. */

import { LEAST_BYTES_WITH_TAIL } from "../../catalog/features/chunk-checksums.js";
import { holdsProduct } from "../../catalog/features/products.js";
import { boundsOf, schemaOf } from "../../encode/schema.js";
import type { PartEntry, PartSummary } from "../../encode/summary.js";
import { groupBy } from "../../model/group-by.js";
import { TIME_MIN_KEY } from "../../model/keys.js";
import { MAX_OWN_COLUMNS, PART_CELLS, PART_ROWS } from "../../model/limits.js";
import { compareValues } from "../../model/text-order.js";
import { type Encodings, versionToWrite } from "../../model/types.js";
import { ownTypes } from "./encodings.js";

export interface ChoiceOptions<Part> {
  /** How many rows the live retractions cancel, for each part that has any. */
  cancelled?: ReadonlyMap<Part, number>;
  full?: boolean;
  /** Rewrite the parts that hold any other version of a type, or lack a summary of runs or chunk checksums. */
  upgradeTo?: Encodings;
  partRows?: number;
}

export interface ChosenParts<Part> {
  /** Each group is merged into as few parts as will hold its live rows. */
  groups: Part[][];
  /** Parts with no live row. */
  emptied: Part[];
  /** Large parts that are left alone, though they have lost a few rows. */
  spared: Part[];
}

interface Candidate<Part = PartSummary> {
  part: Part;
  liveRows: number;
  isSmall: boolean;
  /** It must be rewritten, whatever its size. */
  isDue: boolean;
}

/** A part that has been merged before waits until merging would make it this many times larger. */
const GROWTH = 4;
/**
 * A large part may keep this share of its rows though they are cancelled. The next limit is for all
 * such parts together.
 */
const SPARED_SHARE = 0.01;
const SPARED_ROWS = 16_384;
/** One commit rewrites about this many parts' worth of rows. */
const STEP_PARTS = 32;
/** Of a step's rows, the share that a later step may have to write again. */
const REWRITTEN_SHARE = 1 / 8;
/** Later than any time: rows with no absolute time sort last. */
const UNTIMED = 2n ** 63n;

export function chooseParts<Part extends PartSummary>(
  parts: readonly Part[],
  { cancelled = new Map(), full, upgradeTo, partRows = PART_ROWS }: ChoiceOptions<Part> = {},
): ChosenParts<Part> {
  const isOutdated = (part: Part) =>
    upgradeTo !== undefined &&
    (differsFrom(upgradeTo, part) || lacksSummary(part) || lacksTail(part));
  const inScope = upgradeTo && !full ? parts.filter(isOutdated) : parts;
  const spared = full ? [] : sparedParts(cancelled, partRows).filter((part) => !isOutdated(part));
  const all = inScope.map((part): Candidate<Part> => {
    const liveRows = part.rows - (cancelled.get(part) ?? 0);
    const isDue = (cancelled.has(part) && !spared.includes(part)) || isOutdated(part);
    return { part, liveRows, isSmall: isSmall(part, liveRows, partRows), isDue };
  });
  const live = all.filter(({ liveRows }) => liveRows > 0);
  const groups = groupBy(live, ({ part }) => productIn(part)).flatMap((alike) =>
    full ? groupByTime(alike) : groupBySize(alike),
  );
  return {
    groups: groups
      .filter((group) => group.length > 1 || group[0]?.isDue)
      .map((group) => group.map(({ part }) => part)),
    emptied: all.filter(({ liveRows }) => liveRows === 0).map(({ part }) => part),
    spared,
  };
}

/** A product's rows are never merged with other rows, so that a query can leave out its parts whole. */
const productIn = (part: PartSummary): string =>
  holdsProduct(part) ? String(schemaOf(part).get("set")?.stored.units) : "";

/**
 * Spare the parts with the fewest cancelled rows first, because every reader has to filter those
 * rows out.
 */
function sparedParts<Part extends PartSummary>(
  cancelled: ReadonlyMap<Part, number>,
  partRows: number,
): Part[] {
  let room = SPARED_ROWS;
  return [...cancelled]
    .filter(([part, rows]) => rows <= part.rows * SPARED_SHARE)
    .filter(([part, rows]) => !isSmall(part, part.rows - rows, partRows))
    .sort((a, b) => a[1] - b[1])
    .filter(([, rows]) => {
      room -= rows;
      return room >= 0;
    })
    .map(([part]) => part);
}

/** The groups, or the start of a group, that one commit takes on. It may be all of them. */
export function firstStep<Part extends PartSummary>(
  groups: readonly Part[][],
  partRows = PART_ROWS,
): Part[][] {
  const step: Part[][] = [];
  let room = STEP_PARTS * partRows;
  for (const group of groups) {
    if (step.length > 0 && rowsIn(group) > room) break;
    step.push(earliestParts(group, room));
    room -= rowsIn(step.at(-1)!);
  }
  return step;
}

const rowsIn = (parts: readonly PartSummary[]) => parts.reduce((sum, part) => sum + part.rows, 0);

/**
 * The earliest parts that hold `rows` rows. More are taken while too many of those rows overlap in
 * time with the parts that are left.
 */
function earliestParts<Part extends PartSummary>(group: Part[], rows: number): Part[] {
  if (rowsIn(group) <= rows) return group;
  const spans = inTimeOrder(group.map((part) => ({ part })));
  let open: typeof spans = [];
  let taken = 0;
  const end = spans.findIndex((span) => {
    open = open.filter(({ last }) => last > span.first);
    const overlap = rowsIn(open.map(({ candidate }) => candidate.part));
    if (taken >= rows && overlap <= taken * REWRITTEN_SHARE) return true;
    open.push(span);
    taken += span.candidate.part.rows;
    return false;
  });
  return end < 0 ? group : spans.slice(0, end).map(({ candidate }) => candidate.part);
}

const isSmall = (part: PartSummary, liveRows: number, partRows: number): boolean =>
  liveRows * 2 < capacityOf(part, partRows);

/** How many such rows fill a part: fewer if they are wide, or hold much text. */
function capacityOf({ full, rows, columns }: PartSummary, partRows: number): number {
  return full ? rows : Math.min(partRows, PART_CELLS / Math.min(columns.length, MAX_OWN_COLUMNS));
}

const lacksSummary = (part: PartSummary) => !part.runSummary && schemaOf(part).has(TIME_MIN_KEY);

const lacksTail = ({ tail, bytes = 0 }: Partial<PartEntry>) =>
  !tail && bytes >= LEAST_BYTES_WITH_TAIL;

const differsFrom = (encodings: Encodings, part: PartSummary) =>
  ownTypes(part).some((type) => type !== versionToWrite(type.type, encodings));

/** Large parts stand alone, so that rewriting one does not widen its span of time. */
function groupBySize<C extends Candidate>(candidates: readonly C[]): C[][] {
  const small = candidates.filter(({ isSmall }) => isSmall);
  const isEager = ({ isDue, part }: C) => isDue || isOneBatch(part);
  const eager = small.filter(isEager);
  const settled = small.filter((one) => !isEager(one)).sort((a, b) => a.liveRows - b.liveRows);

  let rows = eager.reduce((sum, { liveRows }) => sum + liveRows, 0);
  let taken = 0;
  settled.forEach(({ liveRows }, i) => {
    rows += liveRows;
    if (rows >= GROWTH * liveRows) taken = i + 1;
  });
  const large = candidates.filter(({ isSmall }) => !isSmall);
  return [[...eager, ...settled.slice(0, taken)], ...large.map((one) => [one])];
}

/**
 * Each row is in such a part only until its first merge. So merging all these parts writes each row
 * just once.
 */
function isOneBatch(part: PartSummary): boolean {
  const column = schemaOf(part).get("indexed_ns");
  const bounds = column && boundsOf(part, column);
  return bounds !== undefined && bounds[0] === bounds[1];
}

/** Groups the parts, in time order, that lie between the large parts that overlap nothing. */
function groupByTime<C extends Candidate>(candidates: readonly C[]): C[][] {
  const groups: C[][] = [[]];
  for (const cluster of overlapClusters(candidates)) {
    if (cluster.length === 1 && !cluster[0]!.isSmall) groups.push(cluster, []);
    else for (const one of cluster) groups.at(-1)!.push(one);
  }
  return groups;
}

const inTimeOrder = <C extends { part: PartSummary }>(candidates: readonly C[]) =>
  candidates
    .map((candidate) => ({ candidate, ...startTimes(candidate.part) }))
    .sort((a, b) => compareValues(a.first, b.first) || compareValues(a.last, b.last));

function overlapClusters<C extends Candidate>(candidates: readonly C[]): C[][] {
  const spans = inTimeOrder(candidates);
  const clusters: C[][] = [];
  let latestStart = -UNTIMED;
  for (const { candidate, first, last } of spans) {
    // Parts that only touch do not overlap: one may end and the next start between two rows with
    // the same time.
    if (first >= latestStart) clusters.push([]);
    clusters.at(-1)!.push(candidate);
    if (last > latestStart) latestStart = last;
  }
  return clusters;
}

function startTimes(part: PartSummary): { first: bigint; last: bigint } {
  const column = schemaOf(part).get(TIME_MIN_KEY);
  if (!column) return { first: UNTIMED, last: UNTIMED };
  const [first, last] = (boundsOf(part, column) ?? [-UNTIMED, UNTIMED]) as [bigint, bigint];
  return { first, last: part.counts[column.position] === part.rows ? last : UNTIMED };
}

/**
 * Recognises coords that a correction has moved already, in an export or in a file that was mended,
 * so that no rule moves them twice. See "Coords that are moved already" in spec/corrections.md.
 */
import { coordsMovedBy, type NumberedRule } from "../catalog/features/corrections.js";
import { allRows, hasRows, noRows, type RowMask, rowsThat } from "../encode/masks.js";
import { type RowBatch, textVector, valueAt } from "../encode/records/rows.js";
import { coordKey } from "../model/keys.js";
import { applyAfresh, applyRule, rowsCorrectedBy } from "./apply.js";
import { COORD_KINDS, type MovedThrough } from "./coords.js";

/** For each coord and row, the id of the last rule whose move it holds, or 0. */
export type Marks = Map<string, Int32Array>;

/** A coord holds a move if it is within this share of the move from where the move put it. */
const NEARNESS = 0.1;

type Position = bigint | number;

function mark(marks: Marks, coord: string, rows: RowMask, id: (row: number) => number): void {
  if (!hasRows(rows)) return;
  const ids = marks.get(coord) ?? new Int32Array(rows.length);
  marks.set(
    coord,
    ids.map((known, row) => (rows[row] ? Math.max(known, id(row)) : known)),
  );
}

function marksIn({ rows, columns }: RowBatch): Marks {
  const marks: Marks = new Map();
  const vector = columns.get("moved_through");
  for (let row = 0; vector && row < rows; row++) {
    const listed: MovedThrough = JSON.parse((valueAt(vector, row) as string | null) ?? "[]");
    for (const [coord, id] of listed) {
      if (!marks.has(coord)) marks.set(coord, new Int32Array(rows));
      marks.get(coord)![row] = id;
    }
  }
  return marks;
}

/** Adds the moves of the rules that the rows name in their `correction_ids`. */
export function markNamed(marks: Marks, rules: readonly NumberedRule[], batch: RowBatch): Marks {
  for (const { id, rule } of batch.columns.has("correction_ids") ? rules : []) {
    for (const coord of coordsMovedBy(rule))
      mark(marks, coord, rowsCorrectedBy(batch, id), () => id);
  }
  return marks;
}

export function withMarks(batch: RowBatch, marks: Marks): RowBatch {
  if (marks.size === 0) return batch;
  const coords = [...marks.keys()].sort();
  const vector = textVector(batch.rows, (row) => {
    const listed = coords.map((coord) => [coord, marks.get(coord)![row]]).filter(([, id]) => id);
    return listed.length > 0 ? JSON.stringify(listed) : null;
  });
  return { ...batch, columns: new Map(batch.columns).set("moved_through", vector) };
}

/** Reads a row's start, step and end along a coord of any kind. */
function axisReader({ columns }: RowBatch, coord: string): (row: number) => (Position | null)[] {
  const kinds = COORD_KINDS.filter((kind) => kind !== "str").map((kind) =>
    (["min", "step", "max"] as const).map((field) => columns.get(coordKey(coord, kind, field))),
  );
  return (row) => {
    const vectors = kinds.find(([min]) => valueAt(min, row) !== null) ?? kinds[0]!;
    return vectors.map((vector) => valueAt(vector, row) as Position | null);
  };
}

const distance = (a: Position | null, b: Position | null): number =>
  a === null || typeof a !== typeof b ? Infinity : Math.abs(Number((a as number) - (b as number)));

/** Whether `given` lies at `target`, judged by the fields in which `other` differs from it. */
function liesAt(given: (Position | null)[], target: typeof given, other: typeof given): boolean {
  const differing = [0, 1, 2].filter((field) => target[field] !== other[field]);
  // A file that has grown has another end, so the end counts only if nothing else moved.
  const fields = differing.length > 1 ? differing.filter((field) => field < 2) : differing;
  const isNear = (field: number) =>
    distance(given[field]!, target[field]!) <= NEARNESS * distance(other[field]!, target[field]!);
  return fields.length > 0 && fields.every(isNear);
}

export interface HeldMoves {
  marks: Marks;
  /** Rows that hold a move which their earlier own values did not. */
  moved: RowMask;
  /** Rows with a coord that a rule had moved, and that now lies where neither file nor rule put it. */
  strayed: RowMask;
  /** Rows whose coords are as their earlier own values had them. */
  unchanged: RowMask;
}

/** `earlier` has, for each row, the own values of the patch that it replaces. */
export async function heldMoves(
  rules: readonly NumberedRule[],
  batch: RowBatch,
  earlier: RowBatch,
): Promise<HeldMoves> {
  const marks = marksIn(batch);
  const [moved, strayed] = [noRows(batch.rows), noRows(batch.rows)];
  const paths = earlier.columns.get("source_path");
  const replacing = rowsThat(allRows(batch.rows), (row) => valueAt(paths, row) !== null);
  const unchanged = replacing.slice();
  const changedBy = new Map<string, RowMask>();
  for (const coord of new Set(rules.flatMap(({ rule }) => coordsMovedBy(rule)))) {
    const [given, own] = [axisReader(batch, coord), axisReader(earlier, coord)];
    const changed = rowsThat(replacing, (row) => {
      const [a, b] = [given(row), own(row)];
      return a[0] !== b[0] || a[1] !== b[1] || (a[1] === null && a[2] !== b[2]);
    });
    changedBy.set(coord, changed);
    for (let row = 0; row < batch.rows; row++) if (changed[row]) unchanged[row] = 0;
  }

  const inherited = markNamed(marksIn(earlier), rules, earlier);
  if (inherited.size > 0) {
    const columns = new Map(earlier.columns);
    for (const key of ["moved_through", "correction_ids"]) columns.delete(key);
    const movedTwice = await applyAfresh(rules, { ...earlier, columns }, () => {});
    for (const [coord, ids] of inherited) {
      const [given, own, twice] = [batch, earlier, movedTwice].map((each) =>
        axisReader(each, coord),
      );
      const stays = (row: number) =>
        !changedBy.get(coord)?.[row] || liesAt(given!(row), own!(row), twice!(row));
      mark(
        marks,
        coord,
        rowsThat(replacing, (row) => ids[row]! > 0 && stays(row)),
        (row) => ids[row]!,
      );
    }
  }

  let before = earlier;
  for (const correction of [...changedBy.values()].some(hasRows) ? rules : []) {
    const after = await applyRule(correction, before, () => {});
    for (const coord of after === before ? [] : coordsMovedBy(correction.rule)) {
      const [given, target, other] = [batch, after, before].map((each) => axisReader(each, coord));
      const taken = rowsCorrectedBy(after, correction.id, changedBy.get(coord));
      const holding = rowsThat(taken, (row) => liesAt(given!(row), target!(row), other!(row)));
      for (let row = 0; row < batch.rows; row++) {
        if (holding[row] && (marks.get(coord)?.[row] ?? 0) < correction.id) moved[row] = 1;
        if (taken[row]) strayed[row] = 1;
      }
      mark(marks, coord, holding, () => correction.id);
    }
    before = after;
  }
  const isMarked = (row: number) => [...marks.values()].some((ids) => ids[row]! > 0);
  return { marks, moved, unchanged, strayed: rowsThat(strayed, (row) => !isMarked(row)) };
}

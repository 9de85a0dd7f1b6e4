/** Corrects the rows of a scan or an append, none of them twice. See "Writing" in spec/corrections.md. */
import {
  type CorrectionRecord,
  coordsMovedBy,
  type NumberedRule,
} from "../catalog/features/corrections.js";
import { countRows, hasRows, type RowMask, without } from "../encode/masks.js";
import { blend, columnOrNulls, rowsWhoseJson, withOwnValues } from "../encode/own-values.js";
import { nullVector, type RowBatch, valueAt } from "../encode/records/rows.js";
import { invalidInput } from "../errors.js";
import { counted, quoted } from "../wording.js";
import { applyAfresh, type OnProblem, rowsCorrectedBy } from "./apply.js";
import { undoNamed, withKnownIds } from "./exported.js";
import { heldMoves, markNamed, withMarks } from "./held-moves.js";

export interface Incoming {
  /** The rows are a scan's, so their values are their files' own. */
  isScan: boolean;
  /** The writer says that the records' `correction_ids` are this index's. */
  corrected?: boolean | undefined;
}

const WARNINGS = {
  mended: (patches: string) =>
    `The files of ${patches} now hold what a correction had shifted or scaled them to, so it no ` +
    "longer moves them, and a revert leaves them as they are.",
  strayed: (patches: string) =>
    `The files of ${patches} have changed a coord that a correction moves, and it moves the new ` +
    "values too. If the files are right as they are, revert the correction.",
  untraced: (patches: string) =>
    `The records of ${patches} hold corrected values that cannot be traced to their files' own. ` +
    "They count as the files' values from now on, so a revert will not undo them.",
};

const pathOfFirst = (batch: RowBatch, rows: RowMask): string =>
  quoted(valueAt(batch.columns.get("source_path"), rows.indexOf(1)) as string);

const namingRules = (batch: RowBatch): RowMask =>
  rowsWhoseJson(batch, "correction_ids", () => true);

/** An id says nothing of which index it is from, and the two answers give different times. */
function checkNoneMovedAgain(
  rules: readonly NumberedRule[],
  { named, result, doubtful }: { named: RowBatch; result: RowBatch; doubtful: RowMask },
): void {
  for (const { id, rule } of hasRows(doubtful) ? rules : []) {
    if (coordsMovedBy(rule).length === 0) continue;
    const rows = rowsCorrectedBy(result, id, rowsCorrectedBy(named, id, doubtful));
    if (!hasRows(rows)) continue;
    throw invalidInput(
      `The record of ${pathOfFirst(named, rows)} has ${id} among its correction_ids, and this ` +
        `index's correction ${id} would move it, perhaps for the second time. If the records were ` +
        "exported from this index, append them with --corrected. If they are from another, leave " +
        "out correction_ids. Nothing was changed.",
    );
  }
}

/** Corrects one batch's rows, and gathers what its writer should be told. */
export class IncomingRows {
  readonly #all: readonly CorrectionRecord[];
  readonly #rules: readonly CorrectionRecord[];
  readonly #incoming: Incoming;
  readonly #onProblem: OnProblem;
  readonly #noted = new Map<keyof typeof WARNINGS, { rows: number; path: string }>();

  constructor(all: readonly CorrectionRecord[], incoming: Incoming, onProblem: OnProblem) {
    this.#all = all;
    this.#rules = all.filter(({ reverted }) => !reverted);
    this.#incoming = incoming;
    this.#onProblem = onProblem;
  }

  /** `replaced` has, for each row, the indexed patch that it replaces, or nulls. */
  correct(given: RowBatch, replaced: RowBatch): Promise<RowBatch> {
    let own = withOwnValues(given);
    // No export shows this column, so a record takes it from the patch that it replaces.
    const kept = this.#incoming.isScan ? undefined : replaced.columns.get("kept_corrections");
    if (kept) own = { ...own, columns: new Map(own.columns).set("kept_corrections", kept) };
    return this.#incoming.isScan ? this.#scanned(own, replaced) : this.#appended(own, replaced);
  }

  warnings(): string[] {
    return [...this.#noted].map(([kind, { rows, path }]) =>
      WARNINGS[kind](`${counted(rows, "patch")}, such as ${path},`),
    );
  }

  async #scanned(batch: RowBatch, replaced: RowBatch): Promise<RowBatch> {
    const { marks, moved, strayed } = await heldMoves(this.#rules, batch, withOwnValues(replaced));
    this.#note("mended", batch, moved);
    this.#note("strayed", batch, strayed);
    return applyAfresh(this.#rules, withMarks(batch, marks), this.#onProblem);
  }

  async #appended(given: RowBatch, replaced: RowBatch): Promise<RowBatch> {
    const earlier = withOwnValues(replaced);
    let batch = withKnownIds(given, this.#all.length);
    let held = await heldMoves(this.#rules, batch, earlier);
    // An export that has lost its ids is known by its coords.
    const unnamed = without(held.moved, namingRules(batch));
    const [theirs, ours] = [replaced, batch].map((each) => columnOrNulls(each, "correction_ids"));
    batch.columns.set("correction_ids", blend(unnamed, theirs!, ours!));
    if (hasRows(namingRules(batch))) {
      batch = await undoNamed(this.#all, batch, earlier);
      held = await heldMoves(this.#rules, batch, earlier);
    }

    const untraced = without(namingRules(batch), held.unchanged);
    this.#note("untraced", batch, untraced);
    const doubtful = without(untraced, held.moved);
    const ids = blend(
      doubtful,
      columnOrNulls(batch, "correction_ids"),
      nullVector("text", batch.rows),
    );
    const named = { ...batch, columns: new Map(batch.columns).set("correction_ids", ids) };
    batch.columns.delete("correction_ids");
    if (this.#incoming.corrected) markNamed(held.marks, this.#rules, named);
    const result = await applyAfresh(this.#rules, withMarks(batch, held.marks), this.#onProblem);
    if (!this.#incoming.corrected) checkNoneMovedAgain(this.#rules, { named, result, doubtful });
    const isAsGiven = result === batch && !given.columns.has("correction_ids") && !hasRows(unnamed);
    return isAsGiven ? given : result;
  }

  #note(kind: keyof typeof WARNINGS, batch: RowBatch, rows: RowMask): void {
    if (!hasRows(rows)) return;
    const known = this.#noted.get(kind) ?? { rows: 0, path: pathOfFirst(batch, rows) };
    this.#noted.set(kind, { ...known, rows: known.rows + countRows(rows) });
  }
}

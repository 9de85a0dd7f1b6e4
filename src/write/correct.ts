/** Records a correction, or reverts one, and rewrites the rows to suit, in one commit. */

import type { Catalog } from "../catalog/catalog.js";
import type { Change } from "../catalog/commit.js";
import {
  type CorrectionChange,
  correctionsInForce,
  correctionsOf,
  countRuleChanges,
} from "../catalog/features/corrections.js";
import type { Snapshot } from "../catalog/snapshot.js";
import { applyAfresh, applyRule, firstOnly, rowsCorrectedBy } from "../corrections/apply.js";
import { moveAlike } from "../corrections/coords.js";
import { addExamples, type BeforeAndAfter } from "../corrections/examples.js";
import {
  alreadyDone,
  checkLaterRules,
  checkNotMovedBy,
  movedTwice,
  selectAlike,
} from "../corrections/guards.js";
import { partsThatMayMatch } from "../corrections/matching.js";
import { type Changes, lastingSelectors, makeRule } from "../corrections/rule.js";
import { correctedBy, setsMadeFrom } from "../corrections/stale-sets.js";
import { geometriesMovedUnder } from "../corrections/under-geometry.js";
import { allRows, countRows } from "../encode/masks.js";
import { differing } from "../encode/own-values.js";
import { type RowBatch, soleValue, valueAt } from "../encode/records/rows.js";
import type { PartEntry } from "../encode/summary.js";
import { prune } from "../engine/predicate.js";
import { sortedBatches } from "../engine/sorted.js";
import { invalidInput } from "../errors.js";
import { countCutPatches } from "../read/cut-patches.js";
import { resolveQuery } from "../read/pin-query.js";
import type { Query } from "../read/query.js";
import { namesIn } from "../read/selectors/names.js";
import { counted } from "../wording.js";
import { partRewriter, publishing, type Rewritten } from "./rewrites.js";
import { SetFiller } from "./sets/matching.js";
import { checkNote } from "./sets.js";

export interface RevertOptions {
  /** Why, for the record. */
  reason?: string | undefined;
  dryRun?: boolean | undefined;
  /** Go ahead even if patches are moved by the same amount again, or later corrections would take others. */
  force?: boolean | undefined;
  onProgress?: ((partsDone: number, parts: number) => void) | undefined;
}

export interface CorrectOptions extends Changes, RevertOptions {
  reason: string;
}

/** What was done, or in a dry run what would be. */
export interface RevertResult {
  id: number;
  /** The new version; the latest if nothing was committed. */
  version: number;
  /** The indexed patches that changed. */
  patches: number;
  /** A few of them. */
  examples: BeforeAndAfter[];
  /** The sets that became stale. Unknown in a dry run, and so empty. */
  staleSets: string[];
  /** The geometries under which it moved or renamed channels, so that those have other places or none. */
  movedUnderGeometries: number[];
  /** It had been done already, so nothing was committed. */
  skipped: boolean;
}

export interface CorrectResult extends RevertResult {
  /** Patches that lie partly outside a selector's range, and were taken whole. */
  cutPatches: number;
}

/** One attempt's change of the rules, with all that follows from it. */
interface Step {
  change: Pick<CorrectionChange, "id" | "rule">;
  parts: PartEntry[];
  edit(batch: RowBatch): Promise<RowBatch>;
  staleSets(rewritten: Rewritten): Promise<string[]>;
}

/** `decide` gives the id of a correction instead, if there is nothing left to do for it. */
async function commitStep(
  catalog: Catalog,
  { reason, dryRun, onProgress }: RevertOptions,
  decide: (snapshot: Snapshot) => Promise<Step | number>,
  start?: Snapshot,
): Promise<RevertResult> {
  const rewrite = partRewriter(catalog);
  const filler = new SetFiller(catalog);
  const result = { id: 0, patches: 0, examples: [], staleSets: [] as string[], skipped: false };

  const geometries = new Set<number>();

  async function propose(snapshot: Snapshot): Promise<Change | undefined> {
    const step = await decide(snapshot);
    if (typeof step === "number") {
      Object.assign(result, { id: step, patches: 0, examples: [], staleSets: [], skipped: true });
      return undefined;
    }
    const { change, parts, edit: editRows } = step;
    result.id = change.id;
    async function edit(before: RowBatch) {
      const after = await editRows(before);
      const [was, is] = [before, after].map(({ columns }) => columns.get("correction_ids"));
      const changed = differing(allRows(before.rows), was, is);
      addExamples(result.examples, { before, after, changed });
      for (const id of await geometriesMovedUnder(snapshot, { before, after, changed }))
        geometries.add(id);
      return { batch: after, changedRows: countRows(changed) };
    }
    if (dryRun) {
      for await (const batch of sortedBatches(catalog.store, { ...snapshot, parts })) {
        result.patches += (await edit(batch)).changedRows;
      }
      return undefined;
    }
    const conditions = String(countRuleChanges(snapshot));
    const rewritten = await rewrite(snapshot, { parts, conditions, edit, onProgress });
    const outcome = { patches: rewritten.changedRows, staleSets: await step.staleSets(rewritten) };
    Object.assign(result, outcome);
    return filler.after(snapshot, {
      operation: change.rule ? "correct" : "revert-correction",
      ...publishing(rewritten),
      reason,
      featureChanges: { corrections: { ...change, ...outcome, reason } },
    });
  }
  const { version } = await catalog.commit(propose, start);
  return { ...result, version, movedUnderGeometries: [...geometries].sort((a, b) => a - b) };
}

/** For a change that is made to the patches of one index as they are now. */
export function checkPlainQuery(query: Query, what: string): void {
  const { catalogs, selectors, asOf, limit, maxSamples, uncorrected } = query;
  if (selectors.length === 0) {
    throw invalidInput("Give at least one selector. To take every patch, use 'source_path=*'.");
  }
  if (catalogs.length === 1 && !uncorrected && (asOf ?? limit ?? maxSamples) === undefined) return;
  throw invalidInput(
    `${what} takes the latest, corrected patches of one index, with no limit on patches or samples.`,
  );
}

function refuse(message: string): never {
  throw invalidInput(
    `${message.replace(/^Correction \d+/, "This correction")} Nothing was changed.`,
  );
}

export async function correct(query: Query, options: CorrectOptions): Promise<CorrectResult> {
  const { reason } = options;
  checkPlainQuery(query, "A correction");
  checkNote("The reason", reason);
  if (!reason?.trim()) throw invalidInput("Give a reason, for those who come after you.");
  const catalog = query.catalogs[0]!;
  const start = await catalog.snapshot();
  const now = catalog.runtime.now();
  const selectors = await lastingSelectors("A correction", query.selectors, start, now);
  const rule = makeRule(selectors, options, namesIn(start.parts));
  const resolved = await resolveQuery({ ...query, includeInvalid: true });
  const cutPatches = await countCutPatches(resolved, query.selectors);

  async function decide(snapshot: Snapshot): Promise<Step | number> {
    const inForce = correctionsInForce(snapshot);
    const done = alreadyDone(inForce, rule, reason);
    if (done !== undefined) return done;
    const alike = options.force ? [] : inForce.filter((other) => moveAlike(other.rule, rule));
    const same = alike.find((other) => selectAlike(other.rule, rule));
    if (same) throw movedTwice(same, "has the same selectors");
    const change = { id: correctionsOf(snapshot).length + 1, rule };
    return {
      change,
      parts: await partsThatMayMatch(rule, snapshot.parts),
      async edit(before) {
        const after = await applyRule(change, before, refuse);
        if (after !== before) checkNotMovedBy(alike, after, rowsCorrectedBy(after, change.id));
        return after;
      },
      staleSets: ({ added }) => setsMadeFrom(catalog, snapshot, { id: change.id, parts: added }),
    };
  }
  const result = await commitStep(catalog, options, decide, start);
  return { ...result, cutPatches: result.skipped ? 0 : cutPatches };
}

/** Whether some row now has a correction that it did not have. */
function gainsCorrections(before: RowBatch, after: RowBatch): boolean {
  const [was, is] = [before, after].map(({ columns }) => columns.get("correction_ids"));
  if (!is || soleValue(is) === null) return false;
  const pairs = new Set<string>();
  for (let row = 0; row < after.rows; row++) {
    const ids = valueAt(is, row);
    if (ids !== null) pairs.add(`[${valueAt(was, row) ?? "[]"},${ids}]`);
  }
  return [...pairs].some((pair) => {
    const [old, now]: number[][] = JSON.parse(pair);
    return now!.some((id) => !old!.includes(id));
  });
}

/** Leaves every patch as it would have been without the correction. */
export function revertCorrection(
  catalog: Catalog,
  id: number,
  options: RevertOptions = {},
): Promise<RevertResult> {
  checkNote("The reason", options.reason);
  const warn = firstOnly(catalog.runtime.warn);
  let wakesOthers = false;
  return commitStep(catalog, options, async (snapshot) => {
    const all = correctionsOf(snapshot);
    const target = all.find((each) => each.id === id);
    if (!target) {
      throw invalidInput(
        `There is no correction ${id}: the index has ${counted(all.length, "correction")}.`,
      );
    }
    if (target.reverted) return id;
    const others = correctionsInForce(snapshot).filter((each) => each !== target);
    // Rewrite only the rows that this rule changed. In any other row it had no effect, even on
    // later rules.
    const where = correctedBy(id, snapshot.parts);
    const parts = prune(snapshot.parts, where);
    if (!options.force) {
      const rows = () => sortedBatches(catalog.store, { ...snapshot, parts }, { where });
      await checkLaterRules(target, others, rows);
    }
    return {
      change: { id },
      parts,
      async edit(before) {
        const after = await applyAfresh(others, before, warn);
        wakesOthers ||= gainsCorrections(before, after);
        return after;
      },
      // An older set was made from what the patches go back to, unless other rules now take them.
      staleSets: ({ removed }) =>
        setsMadeFrom(
          catalog,
          snapshot,
          { id, parts: removed },
          ({ created }) => wakesOthers || created.version > target.made.version,
        ),
    };
  });
}

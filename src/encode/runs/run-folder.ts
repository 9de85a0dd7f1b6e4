/** Folds a part's rows into its summary of runs. See spec/run-summaries.md. */

import { periodOf } from "../../model/fdsn/sample-spans.js";
import { attrKey, pathAttrKey, TIME_MAX_KEY, TIME_MIN_KEY } from "../../model/keys.js";
import { ACQUISITION_ATTR } from "../../model/stream-attrs.js";
import { type Value, valueToText } from "../../model/types.js";
import { overflowType } from "../overflow.js";
import { type RowBatch, type Vector, valueAt } from "../records/rows.js";
import type { RunSummary } from "../summary.js";
import {
  type EndPatch,
  paceOf,
  packRuns,
  RUN_JITTER,
  RUN_TOLERANCES,
  type SummaryRun,
  TIME_COUNT_KEY,
  TIME_STEP_KEY,
  textOrNull,
} from "./run-summary.js";

/** One from the path comes first, as it hides the file's. */
export const ACQUISITION_KEYS = [
  pathAttrKey(ACQUISITION_ATTR),
  attrKey(ACQUISITION_ATTR, "int"),
  attrKey(ACQUISITION_ATTR, "str"),
];

const PATCH_KEYS = [TIME_MIN_KEY, TIME_MAX_KEY, TIME_STEP_KEY, TIME_COUNT_KEY, "indexed_ns"];

/** The columns that every fold reads. */
export const FOLDED_KEYS = [...PATCH_KEYS, ...ACQUISITION_KEYS];

interface Sampling {
  pace: number;
  period: number;
}

interface Group {
  values: Map<string, Value | null>;
  firstStep: bigint | null;
  steps: Set<bigint | null>;
  runs: SummaryRun[];
  /** Those of the first and the last patch of its latest run. */
  first: Sampling;
  last: Sampling;
  /** How long after the one before it that last patch starts, if the two are alike. */
  stride: bigint | undefined;
}

/** A tree by the values of the keys, which is quicker than making a text of each row's. */
interface Branch {
  next: Map<Value | null, Branch>;
  groups: Group[];
}

const newBranch = (): Branch => ({ next: new Map(), groups: [] });

const isNear = (value: number, first: number): boolean =>
  Math.abs(value - first) <= RUN_JITTER * Math.abs(first);

const takesStep = ({ firstStep }: Group, step: bigint | null): boolean =>
  step === firstStep ||
  (step !== null && firstStep !== null && isNear(Number(step), Number(firstStep)));

function groupTaking({ groups }: Branch, step: bigint | null): Group | undefined {
  for (const group of groups) if (takesStep(group, step)) return group;
  return undefined;
}

const samplingOf = (patch: EndPatch): Sampling => ({
  pace: Number(paceOf(patch)),
  period: periodOf(Number(patch.max - patch.min), Number(patch.step), Number(patch.count)),
});

const areAlike = (a: EndPatch, b: EndPatch): boolean =>
  a.step === b.step &&
  a.count === b.count &&
  a.acquisition === b.acquisition &&
  a.max - a.min === b.max - b.min;

function append(run: SummaryRun, patch: EndPatch, indexedNs: bigint): void {
  if (indexedNs > run.indexedNs) run.indexedNs = indexedNs;
  run.last = patch;
  run.patches++;
}

/** False if the patch does not continue the group's latest run. */
function extendRun(group: Group, patch: EndPatch, sampling: Sampling, indexedNs: bigint): boolean {
  const run = group.runs.at(-1);
  if (!run || sampling.pace === 0 || !isNear(sampling.pace, group.first.pace)) return false;
  const { pace, period } = group.last;
  const distance = Number(patch.min - run.last.max);
  const advances = patch.min > run.last.min && Number(patch.max - run.last.max) >= pace / 2;
  if (!advances || distance > Math.floor(RUN_TOLERANCES.least * pace)) return false;
  run.isRegular &&=
    distance >= period / 2 &&
    distance <= 1.5 * period &&
    isNear(sampling.period, group.first.period);
  run.hasRestarts ||= patch.acquisition !== run.first.acquisition;
  append(run, patch, indexedNs);
  return true;
}

function acquisitionAt(vectors: readonly Vector[], row: number): string | null {
  for (const vector of vectors) {
    const id = valueAt(vector, row);
    if (id !== null) return String(id);
  }
  return null;
}

/** The vectors of one batch, looked up once. */
type FoldedColumns = Pick<RowBatch, "columns"> &
  Record<"mins" | "maxes" | "steps" | "counts" | "indexed", Vector | undefined> & {
    ids: Vector[];
    keyed: (Vector | undefined)[];
  };

export interface FoldOptions {
  /** Rows that differ in any of these are in different groups. */
  keys: readonly string[];
  /** These are kept too, unless they vary within a group. */
  optionalKeys?: readonly string[];
  /** Past this many runs, it gives up. */
  maxRuns?: number;
}

/** Takes rows in a part's order. */
export class RunFolder {
  readonly #keys: readonly string[];
  readonly #maxRuns: number;
  readonly #root = newBranch();
  readonly #groups: Group[] = [];
  #optionalKeys: readonly string[];
  #runs = 0;

  constructor({ keys, optionalKeys = [], maxRuns = Infinity }: FoldOptions) {
    this.#keys = keys;
    this.#optionalKeys = optionalKeys;
    this.#maxRuns = maxRuns;
  }

  add({ rows, columns }: RowBatch): void {
    const [mins, maxes, steps, counts, indexed] = PATCH_KEYS.map((key) => columns.get(key));
    const ids = ACQUISITION_KEYS.flatMap((key) => columns.get(key) ?? []);
    const keyed = this.#keys.map((key) => columns.get(key));
    const read = { columns, mins, maxes, steps, counts, indexed, ids, keyed };
    for (let row = 0; row < rows && this.#runs <= this.#maxRuns; row++) this.#addRow(read, row);
  }

  #addRow(
    { columns, mins, maxes, steps, counts, indexed, ids, keyed }: FoldedColumns,
    row: number,
  ): void {
    const min = valueAt(mins, row) as bigint | null;
    if (min === null) return;
    const patch = {
      min,
      max: valueAt(maxes, row) as bigint,
      step: valueAt(steps, row) as bigint | null,
      count: valueAt(counts, row) as bigint | null,
      acquisition: acquisitionAt(ids, row),
    };
    let branch = this.#root;
    for (const vector of keyed) {
      const value = valueAt(vector, row);
      branch = branch.next.get(value) ?? branch.next.set(value, newBranch()).get(value)!;
    }
    const group = groupTaking(branch, patch.step) ?? this.#newGroup(branch, patch, columns, row);
    for (const key of this.#optionalKeys) {
      if (Object.is(valueAt(columns.get(key), row), group.values.get(key))) continue;
      this.#optionalKeys = this.#optionalKeys.toSpliced(this.#optionalKeys.indexOf(key), 1);
    }
    this.#addPatch(group, patch, (valueAt(indexed, row) as bigint | null) ?? 0n);
  }

  summary(): RunSummary {
    if (this.#runs > this.#maxRuns) return { keys: [] };
    const keys = [...this.#keys, ...this.#optionalKeys];
    const groups = this.#groups.map(({ values, steps, runs }) => ({
      values: keys.map((key) => {
        const value = values.get(key)!;
        return value === null ? null : valueToText(value, overflowType(key));
      }),
      steps: [...steps].map(textOrNull),
      ...packRuns(runs),
    }));
    return { keys, groups };
  }

  #newGroup(branch: Branch, patch: EndPatch, columns: RowBatch["columns"], row: number): Group {
    const cell = (key: string) => valueAt(columns.get(key), row);
    const values = new Map([...this.#keys, ...this.#optionalKeys].map((key) => [key, cell(key)]));
    const { step } = patch;
    const first = samplingOf(patch);
    const steps = new Set([step]);
    const group = {
      values,
      firstStep: step,
      steps,
      runs: [],
      first,
      last: first,
      stride: undefined,
    };
    branch.groups.push(group);
    this.#groups.push(group);
    return group;
  }

  #addPatch(group: Group, patch: EndPatch, indexedNs: bigint): void {
    const run = group.runs.at(-1);
    const stride = run && areAlike(patch, run.last) ? patch.min - run.last.min : undefined;
    // The last patch passed every test with the same figures.
    if (stride !== undefined && stride === group.stride) {
      append(run!, patch, indexedNs);
      return;
    }
    group.stride = stride;
    const sampling = stride === undefined ? samplingOf(patch) : group.last;
    if (patch.step !== group.firstStep) group.steps.add(patch.step);
    if (!extendRun(group, patch, sampling, indexedNs)) {
      const flags = { hasRestarts: false, isRegular: true };
      group.runs.push({ first: patch, last: patch, patches: 1, indexedNs, ...flags });
      group.first = sampling;
      group.stride = undefined;
      this.#runs++;
    }
    group.last = sampling;
  }
}

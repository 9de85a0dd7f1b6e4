/** A part's runs of touching patches, as the log keeps them. See spec/run-summaries.md. */
import type { ColumnRole } from "../../model/keys.js";
import { coordKey } from "../../model/keys.js";
import { schemaOf } from "../schema.js";
import type { PartSummary, RunGroup } from "../summary.js";

export const TIME_STEP_KEY = coordKey("time", "time", "step");
export const TIME_COUNT_KEY = coordKey("time", "time", "count");

/** Within a run, steps and sample periods differ from the first by at most this share. */
export const RUN_JITTER = 2e-5;

/** A run holds for any tolerance between these, in steps. */
export const RUN_TOLERANCES = { least: 1.5, most: 1000 };

/** The first or the last patch of a run. */
export interface EndPatch {
  min: bigint;
  max: bigint;
  step: bigint | null;
  count: bigint | null;
  acquisition: string | null;
}

export interface SummaryRun {
  first: EndPatch;
  last: EndPatch;
  patches: number;
  /** The latest of its patches. */
  indexedNs: bigint;
  /** Its patches do not all have the same acquisition id. */
  hasRestarts: boolean;
  /** Its samples go on at one rate, with no overlap, as FDSN asks of a span. */
  isRegular: boolean;
}

/** The step, or the mean step if it is uneven, or else 0. `extentSql` says the same in SQL. */
export function paceOf({ min, max, step, count }: EndPatch): bigint {
  if (step) return step < 0n ? -step : step;
  return count !== null && count > 1n ? (max - min) / (count - 1n) : 0n;
}

const intOrNull = (text: string | null): bigint | null => (text === null ? null : BigInt(text));

export const textOrNull = (value: bigint | null): string | null =>
  value === null ? null : String(value);

export function packRuns(runs: readonly SummaryRun[]): Pick<RunGroup, "forms" | "runs"> {
  const forms: RunGroup["forms"] = [];
  const places = new Map<string, number>();
  const placeOf = ({ min, max, step, count, acquisition }: EndPatch): number => {
    const form: RunGroup["forms"][number] = [
      String(max - min),
      textOrNull(step),
      textOrNull(count),
      acquisition,
    ];
    const identity = JSON.stringify(form);
    if (!places.has(identity)) places.set(identity, forms.push(form) - 1);
    return places.get(identity)!;
  };
  return {
    forms,
    runs: runs.map(({ first, last, patches, indexedNs, hasRestarts, isRegular }) => [
      String(first.min),
      placeOf(first),
      String(last.min),
      placeOf(last),
      patches,
      String(indexedNs),
      hasRestarts,
      isRegular,
    ]),
  };
}

export function unpackRuns({ forms, runs }: RunGroup): SummaryRun[] {
  const patchAt = (start: string, form: number): EndPatch => {
    const [length, step, count, acquisition] = forms[form]!;
    const min = BigInt(start);
    const max = min + BigInt(length);
    return { min, max, step: intOrNull(step), count: intOrNull(count), acquisition };
  };
  return runs.map(([from, first, to, last, patches, indexed, hasRestarts, isRegular]) => ({
    first: patchAt(from, first),
    last: patchAt(to, last),
    patches,
    indexedNs: BigInt(indexed),
    hasRestarts,
    isRegular,
  }));
}

/**
 * Whether the field belongs to a coord that varies along time, such as a temperature log. It
 * differs in every patch, so it does not start a new stream.
 */
export function isAlongTime(role: ColumnRole, part: PartSummary): boolean {
  if (role.scope !== "coord" || role.field === "dims") return false;
  const at = schemaOf(part).get(coordKey(role.name, role.kind, "dims"))?.position;
  if (at === undefined || part.min[at] !== part.max[at]) return false;
  const own = schemaOf(part).get(role.key)!.position;
  return Boolean(part.min[at]?.includes('"time"')) && part.counts[at] === part.counts[own];
}

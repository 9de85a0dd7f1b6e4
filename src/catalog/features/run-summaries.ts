/** Parts' runs, kept in their entries. See spec/run-summaries.md. */
import type { RunGroup, RunSummary } from "../../encode/summary.js";
import { fields, isWhole, listOf, optional, plain, text, whole } from "../log/json-schema.js";
import type { Feature } from "./feature.js";

/**
 * A reader may ignore this feature. A writer may not, or its next checkpoint would drop the
 * summaries.
 */
export const runSummaries: Feature = { neededTo: "write" };

type Check = (value: unknown) => boolean;

const isText: Check = (value) => typeof value === "string";
const isInt: Check = (value) => isText(value) && /^-?\d{1,20}$/.test(value as string);
const isFlag: Check = (value) => typeof value === "boolean";
const orNull =
  (check: Check): Check =>
  (value) =>
    value === null || check(value);
const listWhere = (value: unknown, check: Check): value is unknown[] =>
  Array.isArray(value) && value.every(check);
const tuple =
  (...checks: Check[]): Check =>
  (value) =>
    Array.isArray(value) && checks.every((check, i) => check(value[i]));

const isForm = tuple(isInt, orNull(isInt), orNull(isInt), orNull(isText));

function isGroup(group: Partial<RunGroup> | null, width: number): boolean {
  const { values, steps, forms, runs } = group ?? {};
  const isPlace: Check = (value) => isWhole(value) && value < forms!.length;
  return (
    listWhere(values, orNull(isText)) &&
    listWhere(steps, orNull(isInt)) &&
    listWhere(forms, isForm) &&
    listWhere(runs, tuple(isInt, isPlace, isInt, isPlace, isWhole, isInt, isFlag, isFlag)) &&
    values.length === width &&
    steps.length * runs.length > 0
  );
}

/** Checked in place, since a checkpoint may hold tens of thousands of runs. */
export const runSummarySchema = plain((value): value is RunSummary => {
  const { keys, groups = [] } = (value ?? {}) as Partial<RunSummary>;
  return (
    listWhere(keys, isText) && listWhere(groups, (group) => isGroup(group as RunGroup, keys.length))
  );
});

export const remainingSchema = listOf(
  fields({ file: text, retractions: whole, runSummary: optional(runSummarySchema) }),
);

/** Rules that mend what the files got wrong. See spec/corrections.md. */
import { schemaOf } from "../../encode/schema.js";
import type { PartSummary } from "../../encode/summary.js";
import { ATTR_TYPES } from "../../model/keys.js";
import type { AttrKind } from "../../model/record.js";
import {
  converted,
  fields,
  flag,
  int64,
  listOf,
  nullable,
  optional,
  text,
  textThat,
  type ValueOf,
  whole,
} from "../log/json-schema.js";
import type { Feature, FeatureWithState } from "./feature.js";

const attrKind = converted(
  textThat((kind) => Object.hasOwn(ATTR_TYPES, kind)),
  (kind) => kind as AttrKind,
  (kind) => kind,
);

export const ruleSchema = fields({
  /** As they are typed at a shell. */
  selectors: listOf(text),
  /** Each `value` is written as in a part's overflow. */
  attrs: listOf(fields({ name: text, kind: attrKind, value: text, units: nullable(text) })),
  drop: listOf(text),
  scale: listOf(fields({ coord: text, factor: text })),
  shift: listOf(fields({ coord: text, amount: text })),
  withdraw: optional(flag),
});

export type Rule = ValueOf<typeof ruleSchema>;

const eventFields = {
  reason: nullable(text),
  /** How many indexed patches it changed. */
  patches: whole,
  /** The sets that had been made from those patches. */
  staleSets: listOf(text),
};

/** With a `rule` it adds a correction, and without one it reverts that of its `id`. */
const changeSchema = fields({ id: whole, rule: nullable(ruleSchema), ...eventFields });
const eventSchema = fields({ version: whole, timeNs: int64, ...eventFields });

export const correctionSchema = fields({
  id: whole,
  rule: ruleSchema,
  made: eventSchema,
  reverted: nullable(eventSchema),
});

export type CorrectionChange = ValueOf<typeof changeSchema>;
export type CorrectionRecord = ValueOf<typeof correctionSchema>;
export type NumberedRule = Pick<CorrectionRecord, "id" | "rule">;

export const corrections: FeatureWithState<CorrectionChange, readonly CorrectionRecord[]> = {
  neededTo: "read",
  change: changeSchema,
  state: listOf(correctionSchema),
  apply(state = [], { id, rule, ...outcome }, { version, timeNs }) {
    const event = { version, timeNs, ...outcome };
    if (rule) return [...state, { id, rule, made: event }];
    return state.map((each) => (each.id === id ? { ...each, reverted: event } : each));
  },
};

interface HasState {
  featureState?: { corrections?: readonly CorrectionRecord[] };
}

/** In order of id, which counts from 1. Those that were reverted too. */
export const correctionsOf = ({ featureState }: HasState) => featureState?.corrections ?? [];

export const correctionsInForce = (snapshot: HasState) =>
  correctionsOf(snapshot).filter(({ reverted }) => !reverted);

/** It grows whenever the rules in force change. */
export const countRuleChanges = (snapshot: HasState): number =>
  2 * correctionsOf(snapshot).length - correctionsInForce(snapshot).length;

/** The coords that a rule scales or shifts. */
export const coordsMovedBy = ({ scale, shift }: Rule): string[] => [
  ...new Set([...scale, ...shift].map(({ coord }) => coord)),
];

/** The column `moved_through`, for coords that a file has corrected itself. */
export const mendedCoords: Feature = { neededTo: "read", columns: ["moved_through"] };

export const hasMendedRows = (part: PartSummary): boolean => schemaOf(part).has("moved_through");

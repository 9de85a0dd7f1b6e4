/** Rules that mend what the files got wrong. See spec/corrections.md. */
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
import type { FeatureWithState } from "./feature.js";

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

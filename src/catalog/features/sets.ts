/** What the log keeps about the members of sets. See spec/sets.md. */
import type { SetRange } from "../../encode/summary.js";
import {
  fields,
  flag,
  int64,
  listOf,
  nullable,
  optional,
  type Schema,
  text,
  type ValueOf,
  whole,
} from "../log/json-schema.js";
import type { Feature, FeatureWithState } from "./feature.js";

const matchingSchema = listOf(fields({ name: text, selectors: listOf(text) }));

type MatchingSets = ValueOf<typeof matchingSchema>;

export type MatchingSet = MatchingSets[number];

export const matchingSets: FeatureWithState<MatchingSets, MatchingSets> = {
  neededTo: "write",
  change: matchingSchema,
  state: matchingSchema,
  apply: (state = [], change) => [...state, ...change],
};

const lostSourceSchema = fields({
  version: whole,
  baseUri: nullable(text),
  sourcePath: text,
  /** If the set has a source with this fingerprint, the file was only moved. */
  fingerprint: nullable(text),
});

export const setLossesSchema = listOf(fields({ name: text, sources: listOf(lostSourceSchema) }));

export type LostSource = ValueOf<typeof lostSourceSchema>;
export type SetLosses = ValueOf<typeof setLossesSchema>;

/** A change replaces the lists of the sets that it names. */
export const setContents: FeatureWithState<SetLosses, SetLosses> = {
  neededTo: "write",
  change: setLossesSchema,
  state: setLossesSchema,
  apply: (state = [], change) => [
    ...new Map([...state, ...change].map((entry) => [entry.name, entry])).values(),
  ],
};

export const setRangesSchema: Schema<readonly SetRange[]> = listOf(
  fields({ set: nullable(text), baseUri: nullable(text), first: text, last: text }),
);

/** `set_ranges` in part entries. */
export const setRanges: Feature = { neededTo: "write" };

const repairFields = {
  /** Which set the dropped sources were in, as far as the log could tell. */
  ranges: setRangesSchema,
  /** Some of the dropped rows may have come from appends. */
  lostAppends: optional(flag),
};
const repairSchema = fields(repairFields);
const repairsSchema = listOf(fields({ version: whole, timeNs: int64, ...repairFields }));

export type Repair = ValueOf<typeof repairsSchema>[number];

export const repairs: FeatureWithState<ValueOf<typeof repairSchema>, readonly Repair[]> = {
  neededTo: "write",
  change: repairSchema,
  state: repairsSchema,
  apply: (state = [], change, { version, timeNs }) => [...state, { version, timeNs, ...change }],
};

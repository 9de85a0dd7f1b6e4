/** What the rules in force make of a source, whose own distance is always 0. */
import type { Catalog } from "../../src/catalog/catalog.js";
import { toSelectors } from "../../src/read/selectors/typed.js";
import { correct } from "../../src/write/correct.js";
import type { Model, Source } from "./model.js";

/** With `ifUnmoved` it takes only what earlier rules have left at 0. A shift of 0 withdraws. */
export interface SimulatedRule {
  paths: string[];
  ifUnmoved: boolean;
  shift: number;
}

export const OWN_COORDS = {
  distance: { kind: "numeric" as const, min: 0, max: 0 },
  // Only rows with a time are in summaries of runs.
  time: { kind: "time" as const, min: 0n, max: 0n },
};

export function correctedText({ rules }: Model, path: string, source: Source): string {
  let distance = 0;
  for (const { paths, ifUnmoved, shift, isReverted } of source.isObservation ? [] : rules) {
    if (isReverted || !paths.includes(path) || (ifUnmoved && distance !== 0)) continue;
    if (shift === 0) return `at ${distance} withdrawn`;
    distance += shift;
  }
  return `at ${distance} `;
}

export function runCorrection(catalog: Catalog, rule: SimulatedRule, reason: string) {
  const selectors = [`source_path=${rule.paths}`, ...(rule.ifUnmoved ? ["distance=..0"] : [])];
  const changes = rule.shift === 0 ? { withdraw: true } : { shift: { distance: rule.shift } };
  return correct(
    { catalogs: [catalog], selectors: toSelectors(selectors) },
    { ...changes, reason, force: true },
  );
}

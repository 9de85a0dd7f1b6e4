import { counted } from "../../src/wording.js";

export interface SetRow {
  name: string;
  status: "valid" | "stale" | "invalid";
  patches: number;
  observations: number;
  analyser: string | null;
  analyser_version: string | null;
  parameters: unknown;
  inputs: string[];
  outputs: string[];
  stale_inputs: string[];
  stale_sources: number;
  /** Null unless it is a derived product. */
  outdated_windows: number | null;
  created: string;
  invalidated: string | null;
  cause: string | null;
  reason: string | null;
}

export const contentOf = ({ patches, observations }: SetRow): string =>
  observations > 0 && patches === 0
    ? counted(observations, "observation")
    : counted(patches, "patch");

/** The names of all that derives from a set, or that it derives from, nearest first. */
export function relativesOf(sets: readonly SetRow[], start: SetRow, way: "inputs" | "outputs") {
  const byName = new Map(sets.map((set) => [set.name, set]));
  const names = new Set(start[way]);
  // A set's iterator goes on to the names that are added.
  for (const name of names) for (const next of byName.get(name)?.[way] ?? []) names.add(next);
  return [...names];
}

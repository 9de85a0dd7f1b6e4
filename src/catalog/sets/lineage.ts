import type { SetRecord } from "../checkpoints/ledger.js";

export type Sets = ReadonlyMap<string, SetRecord>;

/** For each set, the sets that name it as an input. */
export function outputsOf(sets: Sets): Map<string, string[]> {
  const outputs = new Map<string, string[]>();
  for (const { name, inputs } of sets.values()) {
    outputs.set(name, []);
    for (const input of inputs) outputs.get(input)!.push(name);
  }
  return outputs;
}

/** The set and all that derives from it, in order of creation. */
export function withDescendants(sets: Sets, name: string): string[] {
  const tainted = new Set([name]);
  // One pass is enough, since a set comes after its inputs.
  for (const set of sets.values()) {
    if (set.inputs.some((input) => tainted.has(input))) tainted.add(set.name);
  }
  return [...tainted];
}

/** The sets as they stood at an earlier version. */
export function setsAt(sets: Sets, version: number): Sets {
  const then = new Map<string, SetRecord>();
  for (const { invalidated, ...set } of sets.values()) {
    if (set.created.version > version) break;
    const wasInvalid = invalidated && invalidated.version <= version;
    then.set(set.name, wasInvalid ? { ...set, invalidated } : set);
  }
  return then;
}

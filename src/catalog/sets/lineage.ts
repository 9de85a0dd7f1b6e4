import type { SetRecord } from "../checkpoints/ledger.js";

export type Sets = ReadonlyMap<string, SetRecord>;

/** For each set, the sets that name it as an input. */
export function outputsOf(
  sets: Sets,
  inputsOf = (set: SetRecord): readonly string[] => set.inputs,
): Map<string, string[]> {
  const outputs = new Map([...sets.keys()].map((name): [string, string[]] => [name, []]));
  for (const set of sets.values()) {
    for (const input of inputsOf(set)) outputs.get(input)!.push(set.name);
  }
  return outputs;
}

/** These sets, and all that derive from them by `inputsOf`, which may have cycles. */
export function reachableFrom(
  names: readonly string[],
  sets: Sets,
  inputsOf: (set: SetRecord) => readonly string[],
): Set<string> {
  const outputs = outputsOf(sets, inputsOf);
  const reached = new Set(names);
  // A set's iterator goes on to the items that are added, which makes it a queue.
  for (const name of reached) for (const output of outputs.get(name)!) reached.add(output);
  return reached;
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

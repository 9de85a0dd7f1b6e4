import { patchesOf } from "../catalog/patches.js";

export const batchId = (writer: number, sequence: number) => `${writer}-${sequence}`;

/** A source of its own, and one of three that every writer keeps replacing. */
export function batchOf(id: string) {
  const sequence = Number(id.split("-")[1]);
  return [patchesOf(`own/${id}`, id, 3), patchesOf(`shared/${sequence % 3}`, id, 2)];
}

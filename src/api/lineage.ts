import type { SetInfo } from "../read/sets/sets.js";
import { lineageMermaid, lineageTree } from "../render/lineage.js";

/** The lines of a drawing of these sets and the links between them. */
export function drawLineage(
  sets: readonly SetInfo[],
  format: "tree" | "mermaid",
): Iterable<string> {
  if (format === "mermaid") return lineageMermaid(sets);
  const names = new Set(sets.map(({ name }) => name));
  const roots = sets.filter(({ inputs }) => !inputs.some((input) => names.has(input)));
  return lineageTree(
    sets,
    roots.map(({ name }) => name),
    "outputs",
  );
}

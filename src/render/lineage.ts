/** Draws lineage. Both drawings grow only with the number of sets and of links between them. */

import type { SetInfo } from "../read/sets/sets.js";
import { printable } from "../wording.js";

type Drawn = Pick<SetInfo, "name" | "status" | "inputs" | "outputs">;

/** Deeper sets give their depth as a number: indenting a chain of 10,000 would take 200 MB. */
const DEEPEST_INDENT = 20;

/**
 * The lines of a tree from each root, following `direction` among the given sets. A set that can be
 * reached in several ways has its branches drawn only the first time.
 */
export function* lineageTree(
  sets: readonly Drawn[],
  roots: readonly string[],
  direction: "inputs" | "outputs",
): Iterable<string> {
  const byName = new Map(sets.map((set) => [set.name, set]));
  const drawn = new Set<string>();
  const pending = roots.toReversed().map((name) => ({ name, depth: 0, indent: "", isLast: true }));
  for (let next = pending.pop(); next; next = pending.pop()) {
    const { name, depth, indent, isLast } = next;
    const set = byName.get(name)!;
    const branches = set[direction].filter((other) => byName.has(other));
    const isRepeat = drawn.has(name) && branches.length > 0;
    const isDeep = depth > DEEPEST_INDENT;
    const joint = depth === 0 ? "" : isDeep ? `[${depth}] ` : isLast ? "└─ " : "├─ ";
    const status = set.status === "valid" ? "" : ` (${set.status})`;
    yield `${indent}${joint}${printable(name)}${status}${isRepeat ? " (see above)" : ""}\n`;
    if (isRepeat) continue;

    drawn.add(name);
    const inner = depth === 0 || isDeep ? indent : indent + (isLast ? "   " : "│  ");
    branches.reverse().forEach((branch, i) => {
      pending.push({ name: branch, depth: depth + 1, indent: inner, isLast: i === 0 });
    });
  }
}

/** Mermaid reads HTML, Markdown and its own directives in a label, but not through entity codes. */
const mermaidText = (text: string) =>
  text.replace(/[^\p{L}\p{N}._-]|(?<![\p{L}\p{N}])_/gu, (letter) => `#${letter.codePointAt(0)};`);

/** The lines of a Mermaid flowchart, with an arrow from each input to what was made from it. */
export function* lineageMermaid(sets: readonly Drawn[]): Iterable<string> {
  const ids = new Map(sets.map(({ name }, i) => [name, `s${i}`]));
  yield "flowchart LR\n";
  for (const { name, status, inputs } of sets) {
    const [note, style] = status === "valid" ? ["", ""] : [`<br>(${status})`, `:::${status}`];
    yield `  ${ids.get(name)}["${mermaidText(name)}${note}"]${style}\n`;
    for (const input of inputs) {
      if (ids.has(input)) yield `  ${ids.get(input)} --> ${ids.get(name)}\n`;
    }
  }
  yield "  classDef stale stroke:#b58900,stroke-width:2px\n";
  yield "  classDef invalid stroke:#dc322f,stroke-width:2px,stroke-dasharray:4\n";
}

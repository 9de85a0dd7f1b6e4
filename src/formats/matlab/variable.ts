import type { StoredArray } from "../common/array-patches.js";

/** A variable of a MATLAB file, of either version. Nothing is read until it is asked for. */
export interface Variable {
  /** Only if it holds real numbers. MATLAB stores columns first, so this shape is its own, reversed. */
  array?: StoredArray | undefined;
  /** Its numbers, or the rows of its characters, or the texts of its cells. Empty for anything else. */
  values(): ArrayLike<number | string>;
}

export interface Workspace {
  version: "5" | "7.3";
  variables: ReadonlyMap<string, Variable>;
}

/** Characters are stored column by column too, and short rows are padded. */
export function rowsOfText(characters: string, rows: number): string[] {
  const lines = Array.from({ length: Math.min(rows, characters.length) }, () => "");
  for (let at = 0; at < characters.length; at++) lines[at % rows] += characters[at]!;
  return lines.map((line) => line.replaceAll("\0", "").trimEnd());
}

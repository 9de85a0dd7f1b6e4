/** An attr taken from the path hides the file's own attr of that name, whatever its kind. */
import { type RowBatch, takeRows, valueAt } from "./records/rows.js";

/** The key of the path attr that would hide this column. Undefined unless it is a file's attr. */
export function pathKeyOver(key: string): string | undefined {
  const name = /^attr:([^:]*):/.exec(key)?.[1];
  return name === undefined ? undefined : `path:${name}:str`;
}

/** Users see a path attr as the text attr of its name. Other keys stay as they are. */
export const shownKey = (key: string): string => key.replace(/^path:/, "attr:");

/** The batch, with null for each value that a path attr hides. */
export function withoutHiddenAttrs({ rows, columns }: RowBatch): RowBatch {
  const shown = new Map(columns);
  for (const [key, vector] of columns) {
    const fromPath = columns.get(pathKeyOver(key) ?? "");
    if (!fromPath) continue;
    const kept = new Int32Array(rows).map((_, row) => (valueAt(fromPath, row) === null ? row : -1));
    shown.set(key, takeRows(vector, kept));
  }
  return { rows, columns: shown };
}

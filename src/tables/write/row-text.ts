/** Writes rows as text by the column, so that a value that repeats is spelt once. */
import { soleValue, type Vector, valueAt } from "../../encode/records/rows.js";
import type { Value } from "../../model/types.js";

/** A stretch of each row's text: the same in all, or one for each. */
export type Stretch = string | ((row: number) => string);

export function cellStretch(
  vector: Vector | undefined,
  spell: (value: Value) => string,
  nullText: string,
): Stretch {
  const textOf = (value: Value | null): string => (value === null ? nullText : spell(value));
  const sole = vector ? soleValue(vector) : null;
  if (sole !== undefined) return textOf(sole);
  if (vector!.layout === "text") {
    const { codes, dictionary } = vector!;
    const texts = dictionary.map(spell);
    return (row) => (codes[row]! < 0 ? nullText : texts[codes[row]!]!);
  }
  let last: Value | null = null;
  let text = nullText;
  return (row) => {
    const value = valueAt(vector, row);
    if (!Object.is(value, last)) text = textOf(value);
    last = value;
    return text;
  };
}

export function rowText(stretches: readonly Stretch[]): (row: number) => string {
  const constants = [""];
  const cells: ((row: number) => string)[] = [];
  for (const stretch of stretches) {
    // Joined rather than added, which would leave a tree of strings to be walked for each row.
    if (typeof stretch === "string") constants.push([constants.pop(), stretch].join(""));
    else {
      cells.push(stretch);
      constants.push("");
    }
  }
  return (row) => {
    let text = constants[0]!;
    for (let i = 0; i < cells.length; i++) text += cells[i]!(row) + constants[i + 1]!;
    return text;
  };
}

export function rowTexts(rows: number, textOf: (row: number) => string): string[] {
  const texts = new Array<string>(rows);
  for (let row = 0; row < rows; row++) texts[row] = textOf(row);
  return texts;
}

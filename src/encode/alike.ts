import { presence, soleValue, type Vector } from "./records/rows.js";

/** Sorts rows into groups, so that work on the first row of a group serves for all of it. */
export class AlikeRows {
  /** The group of each row, numbered in order of appearance. */
  readonly groups: Int32Array;
  /** The first row of each group. */
  firsts = [0];

  constructor(rows: number) {
    this.groups = new Int32Array(rows);
  }

  /** Separates the rows whose keys differ. */
  splitBy(keyOf: (row: number) => unknown): void {
    const { groups } = this;
    const known = this.firsts.map(() => new Map<unknown, number>());
    const firsts: number[] = [];
    for (let row = 0; row < groups.length; row++) {
      const byKey = known[groups[row]!]!;
      const key = keyOf(row);
      let group = byKey.get(key);
      if (group === undefined) {
        group = firsts.push(row) - 1;
        byKey.set(key, group);
      }
      groups[row] = group;
    }
    this.firsts = firsts;
  }

  /** Separates the rows that have a value from those that have none. */
  splitByPresence(vector: Vector): void {
    const isPresent = presence(vector);
    if (isPresent && soleValue(vector) !== null) this.splitBy(isPresent);
  }

  splitByValue(vector: Vector): void {
    if (soleValue(vector) !== undefined) return;
    this.splitByPresence(vector);
    if (vector.layout === "text") this.splitBy((row) => vector.dictionary[vector.codes[row]!]);
    // A Map treats 0 and -0 as one key.
    else this.splitBy((row) => (Object.is(vector.values[row], -0) ? "-0" : vector.values[row]));
  }
}

/** A value as typed at a shell. What it means depends on the kind of column that it meets. */
export interface Operand {
  text: string;
  /** Set if the library was given something other than a string, which never equals text. */
  typed?: "bigint" | "other";
}

export type Term =
  | { type: "value"; value: Operand }
  /** `pattern` keeps its backslashes. */
  | { type: "glob"; pattern: string }
  | { type: "regex"; source: string; flags: string }
  | { type: "range"; min: Operand | undefined; max: Operand | undefined }
  /**
   * Two strings from the library. They are the ends of a range, except that a column of text must
   * equal one of them.
   */
  | { type: "pair"; terms: [Term, Term]; range: Term };

/** Holds if any term matches or, when negated, if the patch has the name and none does. */
export interface Selector {
  name: string;
  negated: boolean;
  terms: Term[];
}

/**
 * An array with gaps inside is indexed as one patch for each unbroken run. The run's rows are kept
 * in its `source_patch_id`, which needs no new column and so suits every format. See spec/parts.md.
 */

/** Rows `from` up to, but not including, `to`, along time. */
export interface RunRows {
  from: number;
  to: number;
}

/** Valid in JavaScript and in DuckDB. Its groups are the array's id, `from` and `to`. */
const RUN_ID_PATTERN = "^([\\s\\S]*)#(\\d{1,15}):(\\d{1,15})$";
const RUN_ID = new RegExp(RUN_ID_PATTERN);

export const runId = (arrayId: string, { from, to }: RunRows): string => `${arrayId}#${from}:${to}`;

/** The array that a patch lies in, and its rows if it is only one run of that array. */
export function arrayOf(sourcePatchId: string): { arrayId: string; rows?: RunRows } {
  const [, arrayId, from, to] = RUN_ID.exec(sourcePatchId) ?? [];
  if (arrayId === undefined) return { arrayId: sourcePatchId };
  return { arrayId, rows: { from: Number(from), to: Number(to) } };
}

/** Sets of a batch's rows. Most hold every row or none, which is quick to find out. */

/** One byte a row: 1 for those that are meant. Never changed once made. */
export type RowMask = Uint8Array;

export const allRows = (rows: number): RowMask => new Uint8Array(rows).fill(1);

export const noRows = (rows: number): RowMask => new Uint8Array(rows);

export const hasRows = (mask: RowMask): boolean => mask.includes(1);

export const isEveryRow = (mask: RowMask): boolean => !mask.includes(0);

/** Those of the rows `among` that pass. */
export function rowsThat(among: RowMask, passes: (row: number) => boolean): RowMask {
  const mask = noRows(among.length);
  for (let row = 0; row < among.length; row++) if (among[row] && passes(row)) mask[row] = 1;
  return mask;
}

export function without(mask: RowMask, others: RowMask): RowMask {
  if (!hasRows(others)) return mask;
  return isEveryRow(others) ? noRows(mask.length) : rowsThat(mask, (row) => !others[row]);
}

export function either(a: RowMask, b: RowMask): RowMask {
  if (isEveryRow(a) || !hasRows(b)) return a;
  return hasRows(a) ? a.map((isIn, row) => isIn | b[row]!) : b;
}

export const countRows = (mask: RowMask): number =>
  isEveryRow(mask) ? mask.length : mask.reduce((sum, isIn) => sum + isIn, 0);

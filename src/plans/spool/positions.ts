/** Which pieces of a plan are wanted: a slice, or a rising list. */
export type Positions = { start: number; stop?: number | undefined; step: number } | number[];

export const ALL: Positions = { start: 0, step: 1 };

/** No position lies outside these two. */
export const boundsOf = (positions: Positions): [first: number, last: number] =>
  Array.isArray(positions)
    ? [positions[0] ?? 0, positions.at(-1) ?? -1]
    : [positions.start, (positions.stop ?? Infinity) - 1];

/** The groups begin at position `from`. It stops reading once no more is wanted. */
export async function* atPositions<T>(
  groups: AsyncIterable<T[]> | Iterable<T[]>,
  positions: Positions,
  from = 0,
): AsyncIterable<T[]> {
  const nth = (n: number): number => {
    if (Array.isArray(positions)) return positions[n] ?? Infinity;
    const { start, stop = Infinity, step } = positions;
    return start + n * step < stop ? start + n * step : Infinity;
  };
  let [taken, passed] = [0, from];
  for await (const group of groups) {
    const wanted: T[] = [];
    while (nth(taken) < passed + group.length) wanted.push(group[nth(taken++) - passed]!);
    passed += group.length;
    if (wanted.length > 0) yield wanted;
    if (nth(taken) === Infinity) return;
  }
}

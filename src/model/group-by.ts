/** In order of first appearance. Node 20 has no `Map.groupBy`. */
export function groupBy<T>(items: readonly T[], keyOf: (item: T, i: number) => string): T[][] {
  const groups = new Map<string, T[]>();
  items.forEach((item, i) => {
    const key = keyOf(item, i);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  });
  return [...groups.values()];
}

/** Test files may share a process, and then a helper's own `afterAll` would run for the first only. */
const tidyUps: (() => unknown)[] = [];

export const afterEachFile = (tidyUp: () => unknown): void => void tidyUps.push(tidyUp);

export async function tidyUpAfterFile(): Promise<void> {
  for (const tidyUp of tidyUps.toReversed()) await tidyUp();
}

/** The items of each generator in turn. One that `startsEarly` begins with the one before it. */
export async function* inTurn<T>(
  generators: readonly AsyncGenerator<T>[],
  startsEarly: (position: number) => boolean,
): AsyncIterable<T> {
  let early: Promise<IteratorResult<T>> | undefined;
  for (const [at, generator] of generators.entries()) {
    const first = early ?? generator.next();
    const next = generators[at + 1];
    early = next && startsEarly(at + 1) ? next.next() : undefined;
    // It is awaited in its turn, and must not count as unhandled before then.
    early?.catch(() => {});
    let isRead = false;
    try {
      for (let item = await first; !item.done; item = await generator.next()) yield item.value;
      isRead = true;
    } finally {
      if (!isRead) await Promise.all([generator.return(undefined), next?.return(undefined)]);
    }
  }
}

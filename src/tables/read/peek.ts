/** The first items of a stream, until they are `enough`, and the stream again from its start. */
export async function peek<T>(
  stream: AsyncIterable<T>,
  enough: (head: T[]) => boolean,
): Promise<{ head: T[]; all: AsyncIterable<T> }> {
  const iterator = stream[Symbol.asyncIterator]();
  const head: T[] = [];
  while (!enough(head)) {
    const next = await iterator.next();
    if (next.done) break;
    head.push(next.value);
  }
  async function* all(): AsyncIterable<T> {
    try {
      yield* head;
      yield* { [Symbol.asyncIterator]: () => iterator };
    } finally {
      await iterator.return?.();
    }
  }
  return { head, all: all() };
}

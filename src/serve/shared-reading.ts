/**
 * Lets callers share readings of something that changes. Each gets one that began after it asked,
 * so a client that has just committed sees its commit.
 */
export function sharedReading<T>(read: () => Promise<T>): () => Promise<T> {
  let current: Promise<unknown> = Promise.resolve();
  let next: Promise<T> | undefined;
  return () => {
    next ??= current.then(() => {
      next = undefined;
      const reading = read();
      current = reading.catch(() => {});
      return reading;
    });
    return next;
  };
}

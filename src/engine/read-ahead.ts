/**
 * Gives the items of each job in order. A job that `startsEarly` is started together with the one
 * before it.
 */
export async function* inTurn<Job, T>(
  jobs: Iterator<Job, void>,
  start: (job: Job) => AsyncGenerator<T>,
  startsEarly: (job: Job) => boolean,
): AsyncIterable<T> {
  const take = () => {
    const job = jobs.next();
    return job.done ? undefined : { job: job.value, items: start(job.value) };
  };
  let early: Promise<IteratorResult<T>> | undefined;
  for (let next = take(); next; ) {
    const { items } = next;
    const first = early ?? items.next();
    next = take();
    early = next && startsEarly(next.job) ? next.items.next() : undefined;
    // It is awaited in its turn, and must not count as unhandled before then.
    early?.catch(() => {});
    let isRead = false;
    try {
      for (let item = await first; !item.done; item = await items.next()) yield item.value;
      isRead = true;
    } finally {
      if (!isRead) await Promise.all([items.return(undefined), next?.items.return(undefined)]);
    }
  }
}

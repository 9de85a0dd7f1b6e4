/** Aborts at the first Ctrl-C or SIGTERM. A second ends the process at once. */
export function stopSignal(): AbortSignal {
  const stopper = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => stopper.abort());
  return stopper.signal;
}

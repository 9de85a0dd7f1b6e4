import { cancellable as interruptible } from "../engine/duckdb.js";

/**
 * Runs `work`, and interrupts every query that it starts once the signal aborts. Those then fail
 * with the signal's reason. A stream must be read inside `work`, since its queries start then.
 */
export async function cancellable<T>(signal: AbortSignal, work: () => Promise<T>): Promise<T> {
  signal.throwIfAborted();
  return interruptible(signal, work);
}

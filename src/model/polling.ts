import { setTimeout as sleep } from "node:timers/promises";
import { SpoolhouseError } from "../errors.js";

/** A timer set for longer, which is about 24 days, fires at once. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

export interface Polling {
  /** The pause between the end of one pass and the start of the next. */
  pauseMs: number;
  signal: AbortSignal;
  /** Whether the next pass should go ahead after this failure. */
  mayPass: (error: SpoolhouseError) => boolean;
  onError?: ((error: SpoolhouseError) => void) | undefined;
}

/** Runs `work` now, and again after each pause, until the signal aborts. */
export async function poll(work: () => Promise<void>, polling: Polling): Promise<void> {
  const { pauseMs, signal, mayPass, onError } = polling;
  while (!signal.aborted) {
    try {
      await work();
    } catch (error) {
      if (error === signal.reason) return;
      if (!(error instanceof SpoolhouseError && mayPass(error))) throw error;
      onError?.(error);
    }
    await sleep(pauseMs, undefined, { signal }).catch(() => {});
  }
}

import type { Catalog } from "../../catalog/catalog.js";
import { type ErrorCode, invalidInput, type SpoolhouseError } from "../../errors.js";
import { LONGEST_TIMER_MS, poll } from "../../model/polling.js";
import type { Nanoseconds } from "../../model/record.js";
import { NS_PER_MS } from "../../model/time.js";
import { type CompactOptions, type CompactResult, compact } from "./compact.js";

export interface CompactEveryOptions extends CompactOptions {
  /** The pause between the end of one pass and the start of the next. */
  everyNs: Nanoseconds;
  signal: AbortSignal;
  onResult?: (result: CompactResult) => void;
  /** Called for a failure that may be temporary. The next pass goes ahead. */
  onError?: (error: SpoolhouseError) => void;
}

const MAY_PASS: readonly ErrorCode[] = ["conflict", "unavailable", "unknown-outcome"];

/** Compacts now, and then after each pause, until the signal aborts. Damage ends it. */
export async function compactEvery(catalog: Catalog, options: CompactEveryOptions): Promise<void> {
  const { everyNs, signal, onResult, onError } = options;
  const pauseMs = Number(everyNs / NS_PER_MS);
  if (pauseMs < 1 || pauseMs > LONGEST_TIMER_MS) {
    throw invalidInput("The time between compactions must be from 1 ms to 24 days.");
  }
  async function run(): Promise<void> {
    const result = await compact(catalog, options);
    onResult?.(result);
  }
  await poll(run, { pauseMs, signal, mayPass: ({ code }) => MAY_PASS.includes(code), onError });
}

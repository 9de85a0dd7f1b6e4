import { randomBytes } from "node:crypto";
import { setTimeout } from "node:timers/promises";
import type { Nanoseconds } from "../model/record.js";
import { NS_PER_MS } from "../model/time.js";

/** All that the protocol takes from the outside world, so that a simulation can supply it. */
export interface Runtime {
  now(): Nanoseconds;
  randomBytes(count: number): Buffer;
  sleep(ms: number): Promise<void>;
  /** Reports a failure that must not fail the operation, because its commit has landed. */
  warn(message: string): void;
}

export const systemRuntime: Runtime = {
  now: () => BigInt(Date.now()) * NS_PER_MS,
  randomBytes,
  sleep: (ms) => setTimeout(ms),
  warn: (message) => process.emitWarning(message, "SpoolhouseWarning"),
};

export const randomId = (runtime: Runtime) => runtime.randomBytes(16).toString("hex");

export const latestOf = (...times: Nanoseconds[]) => BigInt64Array.from(times).sort().at(-1)!;

/**
 * Waits for a random time, so that racing writers do not collide again. The longest wait doubles
 * with each attempt.
 */
export function backOff(runtime: Runtime, attempt: number, longestMs: number): Promise<void> {
  const jitter = runtime.randomBytes(2).readUInt16BE() / 2 ** 16;
  return runtime.sleep(jitter * Math.min(longestMs, 10 * 2 ** attempt));
}

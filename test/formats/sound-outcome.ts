import { createContext, Script } from "node:vm";
import { expect } from "vitest";
import { bytesNeeded, readArrayAddress } from "../../src/model/array-address.js";
import type { ScannedSource } from "../../src/model/scanner.js";

/** A scan is synchronous, so only a script's timeout can stop one that hangs. */
const CALL = new Script("work()");
const CONTEXT = createContext();
const HANG_MS = 20_000;

/** It starts a thread, which is too slow for the thousands of runs that change bytes. */
export const unlessItHangs = <T>(work: () => T): T =>
  CALL.runInContext(Object.assign(CONTEXT, { work }), { timeout: HANG_MS });

/**
 * A result must make sense, with addresses that stay in the file's `size` bytes, and a failure must
 * be a reason of ours rather than a crash.
 */
export function expectResultOrReason(size: number, work: () => ScannedSource | undefined): void {
  let source: ScannedSource | undefined;
  try {
    source = work();
  } catch (error) {
    expect((error as { code?: string }).code).not.toBe("ERR_SCRIPT_EXECUTION_TIMEOUT");
    expect((error as Error).constructor, (error as Error).stack).toBe(Error);
    expect((error as Error).message).not.toMatch(/\[object /);
  }
  for (const patch of source?.patches ?? []) {
    const { source_patch_id = "0", dims, shape, coords, array_address } = patch;
    for (const [axis, dim] of dims.entries()) {
      if (Object.hasOwn(coords, dim)) expect(coords[dim]!.count).toBe(shape[axis]);
    }
    for (const { kind, min, max } of Object.values(coords)) {
      if (kind !== "str" && min !== undefined) expect(min <= max!).toBe(true);
    }
    if (!array_address) continue;
    const needed = bytesNeeded(readArrayAddress(array_address), { source_patch_id, dims, shape });
    expect(needed).toBeLessThanOrEqual(size);
  }
}

/** A batch's number is random, except for a mark that tells appended rows from scanned ones. */
import type { Runtime } from "../catalog/runtime.js";

const MARK_BITS = 0xffffn;
const APPENDED = 0xadd0n;

export const isAppended = (batch: bigint): boolean => (batch & MARK_BITS) === APPENDED;

export const isAppendedSql = (batch: string): string => `${batch} & ${MARK_BITS} = ${APPENDED}`;

export function newBatchNumber(runtime: Runtime, isScan: boolean): bigint {
  const random = runtime.randomBytes(8).readBigUInt64BE() >> 1n;
  return isScan ? random | 1n : (random & ~MARK_BITS) | APPENDED;
}

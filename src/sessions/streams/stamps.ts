/**
 * Some instruments stamp a block of samples at a time, by a computer whose clock jitters by many
 * steps. Between their files, as between their blocks, only half a block is a gap.
 */
import type { Attr } from "../../model/record.js";
import { STAMP_INTERVAL_ATTR } from "../../model/stream-attrs.js";

/** In nanoseconds. It is 0 if the times are those of the samples themselves. */
export function stampInterval({ attrs }: { attrs: Record<string, Attr> }): bigint {
  const attr = attrs[STAMP_INTERVAL_ATTR];
  return typeof attr === "object" && attr.kind === "duration" && attr.value > 0n ? attr.value : 0n;
}

/** How far a stamp may be from where the samples before it lead. */
export const stampJitter = (of: { attrs: Record<string, Attr> }): bigint => stampInterval(of) / 2n;

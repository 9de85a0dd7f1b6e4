import type { Nanoseconds } from "./record.js";

export const MAX_WINDOWS = 1_000_000;

/** Both ends count. */
export interface TimeWindow {
  /** By default its position, from 1. */
  id?: string | undefined;
  start: Nanoseconds | string;
  end: Nanoseconds | string;
}

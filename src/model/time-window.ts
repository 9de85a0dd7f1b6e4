/** The windows of a catalogue of events. */
import { invalidInput } from "../errors.js";
import { counted, quoted } from "../wording.js";
import { byStart, type Span } from "./interval.js";
import type { Attr, Nanoseconds } from "./record.js";
import { parseDuration } from "./time.js";
import { describe, readTime, ValueError } from "./values.js";

export const MAX_WINDOWS = 1_000_000;

/** Where an event was, in degrees on WGS84. */
interface Epicentre {
  latitude?: number | undefined;
  longitude?: number | undefined;
}

/** Patches are matched against both its ends. A plan of samples leaves out `end`. */
export interface TimeWindow extends Epicentre {
  /** By default its position, from 1. */
  id?: string | undefined;
  start: Nanoseconds | string;
  end: Nanoseconds | string;
}

/** A window of no length, until `before` and `after` give it one. */
export interface TimeEvent extends Epicentre {
  /** By default its position, from 1. */
  id?: string | undefined;
  time: Nanoseconds | string;
}

/** Nanoseconds, or text such as `5s`. A negative length narrows the window. */
export interface WindowMargins {
  /** Each window starts this much earlier. */
  before?: Nanoseconds | string | undefined;
  /** Each window ends this much later. */
  after?: Nanoseconds | string | undefined;
}

export interface NamedWindow extends Span {
  id: string;
  /** Its row of the catalogue, if that was kept. */
  columns?: Record<string, Attr>;
  /** Its epicentre, if channels are to be chosen by that. */
  place?: { latitude: number; longitude: number };
}

function marginOf(name: keyof WindowMargins, given: Nanoseconds | string = 0n): bigint {
  const length = typeof given === "string" ? parseDuration(given === "0" ? "0s" : given) : given;
  if (typeof length === "bigint") return length;
  throw invalidInput(`${name} must be a length of time, such as 30s, not ${describe(given)}.`);
}

/** Checks the windows, names them, adds the margins, and sorts them by their start. */
export function namedWindows(
  windows: readonly (TimeWindow | TimeEvent)[],
  margins: WindowMargins & { within?: unknown } = {},
): NamedWindow[] {
  if (windows.length > MAX_WINDOWS) {
    throw invalidInput(`A query may have at most ${counted(MAX_WINDOWS, "window")}.`);
  }
  const [before, after] = [marginOf("before", margins.before), marginOf("after", margins.after)];
  const named = windows.map((window, i) => {
    const { id, columns } = window as Partial<NamedWindow>;
    const { latitude, longitude } = window;
    const isPlaced =
      margins.within !== undefined && latitude !== undefined && longitude !== undefined;
    const more = {
      ...(columns && { columns }),
      ...(isPlaced && { place: { latitude, longitude } }),
    };
    const [first, last] =
      "start" in window ? [window.start, window.end] : [window.time, window.time];
    try {
      const [start, end] = [readTime(readTime(first) - before), readTime(readTime(last) + after)];
      if (start > end) throw new ValueError("it ends before it starts");
      return { id: id ?? String(i + 1), start, end, ...more };
    } catch (error) {
      if (!(error instanceof ValueError)) throw error;
      throw invalidInput(`Window ${id === undefined ? i + 1 : quoted(id)}: ${error.message}.`);
    }
  });
  return named.sort(byStart);
}

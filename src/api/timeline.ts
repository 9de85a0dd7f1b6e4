import { invalidInput } from "../errors.js";
import type { Nanoseconds } from "../model/record.js";
import type { Query } from "../read/query.js";
import { calendarView } from "../render/calendar-view.js";
import { timelineView } from "../render/timeline-view.js";
import type { CalendarView, TimelineView } from "../render/views.js";
import { recordedLines, type TimelineOptions } from "../sessions/recorded-lines.js";

/** Every line's sessions, in memory, so that its views read nothing. */
export interface Timeline {
  /** About how much memory it holds. */
  bytes: number;
  /** A lane for each line, in a window of `bins` equal parts; by default all time, in 500. */
  view(options?: { start?: Nanoseconds; end?: Nanoseconds; bins?: number }): TimelineView;
  /** The coverage of each day of a year, by default the latest. */
  calendar(year?: number): CalendarView;
}

const isWithin = (value: number | undefined, least: number, most: number): boolean =>
  value === undefined || (Number.isInteger(value) && value >= least && value <= most);

/** @internal */
export async function readTimeline(query: Query, options?: TimelineOptions): Promise<Timeline> {
  const { value: lines, bytes } = await recordedLines(query, options);
  return {
    bytes,
    view({ bins, ...window } = {}) {
      if (isWithin(bins, 1, Infinity)) return timelineView(lines, window, bins);
      throw invalidInput(`The number of bins is a whole number from 1, not ${bins}.`);
    },
    calendar(year) {
      if (isWithin(year, 1678, 2261)) return calendarView(lines, year);
      throw invalidInput(`The year is a whole number from 1678 to 2261, not ${year}.`);
    },
  };
}

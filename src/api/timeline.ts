import { invalidInput } from "../errors.js";
import type { Nanoseconds } from "../model/record.js";
import type { Query } from "../read/query.js";
import { calendarView } from "../render/calendar-view.js";
import { type GapStep, gapStepView } from "../render/gap-steps.js";
import { timelineView } from "../render/timeline-view.js";
import type { CalendarView, GapStepView, TimelineView } from "../render/views.js";
import { recordedLines, type TimelineOptions } from "../sessions/coverage/recorded-lines.js";
import { ABSOLUTE_TIME } from "../sessions/streams/axis.js";
import { windowOn } from "../sessions/window.js";

/** Every line's sessions, in memory, so that its views read nothing. */
export interface Timeline {
  /** About how much memory it holds. */
  bytes: number;
  /**
   * A lane for each of the first 100 lines, and for the one whose label or id is `lane`. The window is divided
   * into `bins`; by default it is all time, in 500.
   */
  view(options?: {
    start?: Nanoseconds;
    end?: Nanoseconds;
    bins?: number;
    lane?: string;
  }): TimelineView;
  /** One gap, or the next or the one before. Steps reach every gap of every line, in order of start. */
  gap(options: GapStep): GapStepView;
  /** The coverage of each day of a year, by default the latest. */
  calendar(year?: number): CalendarView;
}

const isWithin = (value: number | undefined, least: number, most: number): boolean =>
  value === undefined || (Number.isInteger(value) && value >= least && value <= most);

/** @internal */
export async function readTimeline(query: Query, options?: TimelineOptions): Promise<Timeline> {
  const { value: lines, bytes } = await recordedLines(query, options);
  const selected = (await windowOn(ABSOLUTE_TIME, query.selectors)) ?? {};
  return {
    bytes,
    gap: (asked) => gapStepView(lines, asked),
    view({ bins, ...window } = {}) {
      if (isWithin(bins, 1, Infinity)) return timelineView(lines, window, bins, selected);
      throw invalidInput(`The number of bins is a whole number from 1, not ${bins}.`);
    },
    calendar(year) {
      if (isWithin(year, 1678, 2261)) return calendarView(lines, year, selected);
      throw invalidInput(`The year is a whole number from 1678 to 2261, not ${year}.`);
    },
  };
}

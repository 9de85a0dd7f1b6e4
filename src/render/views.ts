/** Timelines and calendars, reduced for drawing. Times are ISO 8601. */

export interface SpanView {
  start: string;
  end: string;
}

/** One gap or, where gaps are too small and close to tell apart, several. */
export interface GapView extends SpanView {
  count: number;
  /** Nanoseconds. */
  missing: string;
}

export interface LaneView {
  label: string;
  /** Of the window. */
  fraction: number;
  /** Sessions that meet the window, joined across gaps narrower than a bin. */
  spans: SpanView[];
  /** Every gap that meets the window, however narrow. */
  gaps: GapView[];
}

export interface TimelineView {
  /** Of all the matching streams; null if there are none. */
  extent: SpanView | null;
  /** There may be more streams than lanes. */
  streams: number;
  lanes: LaneView[];
  /** The nearest on each side of the window's middle. */
  previous_gap: SpanView | null;
  next_gap: SpanView | null;
}

export interface DayView {
  day: string;
  /** The mean over the streams that had begun and not yet ended. */
  fraction: number;
  streams: number;
  gaps: number;
}

export interface CalendarView {
  year: number | null;
  /** Those in which some stream runs. */
  years: number[];
  days: DayView[];
}

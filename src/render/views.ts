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
  /** The line has not recorded since. */
  open: boolean;
}

export interface LaneView {
  label: string;
  /** It names the same line under other selectors, which the label may not. */
  id: string;
  /** With the query's own, these pick the line's patches. */
  selectors: string[];
  /** Nanoseconds between samples, with the settings that it has last. Null if they are uneven. */
  step: string | null;
  /** Other lines have gone on recording since its last sample. */
  stopped: boolean;
  /** Of the window, up to the present. */
  fraction: number;
  /** Sessions that meet the window, joined across gaps narrower than a bin. */
  spans: SpanView[];
  /** Every gap that meets the window, however narrow. */
  gaps: GapView[];
}

export interface TimelineView {
  /** Of all the matching lines; null if there are none. */
  extent: SpanView | null;
  /** How many lines match. There may be more than there are lanes. */
  streams: number;
  lanes: LaneView[];
  /** The nearest on each side of the window's middle. */
  previous_gap: SpanView | null;
  next_gap: SpanView | null;
}

export interface GapStepView {
  /** How many all the lines have. */
  gaps: number;
  /** Null if there is none. They are numbered from 1, in order of start. */
  gap: (SpanView & { lane: string; lane_id: string; open: boolean; number: number }) | null;
}

export interface DayView {
  day: string;
  /** The mean over the lines that had begun, those that have stopped too. */
  fraction: number;
  streams: number;
  gaps: number;
}

export interface CalendarView {
  year: number | null;
  /** Those in which some line runs. */
  years: number[];
  days: DayView[];
}

import { clipped, later, type Span, type Window } from "../model/interval.js";
import { formatTime, parseTime } from "../model/time.js";
import { periodEdges } from "../sessions/coverage/bins.js";
import { fractionOf, gapsIn, recordedIn } from "../sessions/coverage/recorded.js";
import type { RecordedLine } from "../sessions/coverage/recorded-lines.js";
import type { CalendarView, DayView } from "./views.js";

const yearOf = (time: bigint): number => Number(formatTime(time).slice(0, 4));

/** A line that ends at midnight has nothing in the next day. */
const lastInstant = ({ start, end }: Span): bigint => later(start, end - 1n);

function dayView(all: readonly RecordedLine[], day: Span): DayView[] {
  const lines = all.filter((line) => line.start < day.end && lastInstant(line) >= day.start);
  if (lines.length === 0) return [];
  let [recorded, gaps] = [0n, 0];
  for (const line of lines) {
    const [from, to] = gapsIn(line, day);
    recorded += recordedIn(line, day);
    gaps += to - from;
  }
  const possible = { start: 0n, end: (day.end - day.start) * BigInt(lines.length) };
  const fraction = fractionOf(recorded, possible);
  return [{ day: formatTime(day.start).slice(0, 10), fraction, streams: lines.length, gaps }];
}

/** Days are trimmed to the `selected` window, as those of `coverage` are. */
export function calendarView(
  lines: readonly RecordedLine[],
  asked: number | undefined,
  selected: Window,
): CalendarView {
  const running = new Set<number>();
  for (const line of lines) {
    const last = yearOf(lastInstant(line));
    for (let year = yearOf(line.start); year <= last; year++) running.add(year);
  }
  const years = [...running].sort((a, b) => a - b);
  const year = asked ?? years.at(-1);
  if (year === undefined) return { year: null, years, days: [] };
  const whole = { start: parseTime(`${year}-01-01`)!, end: parseTime(`${year + 1}-01-01`)! };
  const edges = periodEdges(whole, "day", whole);
  const days = edges.slice(1).flatMap((end, i) => {
    const day = clipped({ start: edges[i]!, end }, selected);
    return day.start < day.end ? dayView(lines, day) : [];
  });
  return { year, years, days };
}

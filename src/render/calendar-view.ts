import { clipped, later, type Span, type Window } from "../model/interval.js";
import { currentTime, formatTime, parseTime } from "../model/time.js";
import { periodEdges } from "../sessions/coverage/bins.js";
import { fractionOf, gapsIn, recordedIn } from "../sessions/coverage/recorded.js";
import type { RecordedLine } from "../sessions/coverage/recorded-lines.js";
import { dueUntil } from "../sessions/lines/horizon.js";
import type { CalendarView, DayView } from "./views.js";

const yearOf = (time: bigint): number => Number(formatTime(time).slice(0, 4));

/** A line that ends at midnight has nothing in the next day. */
const lastInstant = ({ start, end }: Span): bigint => later(start, end - 1n);

function dayView(all: readonly RecordedLine[], day: Span, now: bigint): DayView[] {
  const lines = all.filter((line) => line.start < day.end && lastInstant(line) >= day.start);
  if (lines.length === 0) return [];
  let [recorded, due, gaps] = [0n, 0n, 0];
  for (const line of lines) {
    const [from, to] = gapsIn(line, day);
    recorded += recordedIn(line, day);
    due += clipped(day, { end: dueUntil(line.soFar, now) }).end - day.start;
    gaps += to - from;
  }
  const fraction = fractionOf(recorded, { start: 0n, end: due });
  return [{ day: formatTime(day.start).slice(0, 10), fraction, streams: lines.length, gaps }];
}

/** Days are trimmed to the `selected` window and to the present, as those of `coverage` are. */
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
  const now = currentTime();
  const days = edges.slice(1).flatMap((end, i) => {
    const day = clipped({ start: edges[i]!, end }, selected);
    return day.start < day.end ? dayView(lines, day, now) : [];
  });
  return { year, years, days };
}

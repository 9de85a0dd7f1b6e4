import { later, type Span } from "../model/interval.js";
import { formatTime, parseTime } from "../model/time.js";
import { periodEdges } from "../sessions/bins.js";
import { fractionOf, gapsIn, recordedIn } from "../sessions/recorded.js";
import type { RecordedStream } from "../sessions/recorded-streams.js";
import type { CalendarView, DayView } from "./views.js";

const yearOf = (time: bigint): number => Number(formatTime(time).slice(0, 4));

/** A stream that ends at midnight has nothing in the next day. */
const lastInstant = ({ start, end }: Span): bigint => later(start, end - 1n);

function dayView(all: readonly RecordedStream[], day: Span): DayView[] {
  const streams = all.filter(
    (stream) => stream.start < day.end && lastInstant(stream) >= day.start,
  );
  if (streams.length === 0) return [];
  let [recorded, gaps] = [0n, 0];
  for (const stream of streams) {
    const [from, to] = gapsIn(stream, day);
    recorded += recordedIn(stream, day);
    gaps += to - from;
  }
  const possible = { start: 0n, end: (day.end - day.start) * BigInt(streams.length) };
  const fraction = fractionOf(recorded, possible);
  return [{ day: formatTime(day.start).slice(0, 10), fraction, streams: streams.length, gaps }];
}

export function calendarView(streams: readonly RecordedStream[], asked?: number): CalendarView {
  const running = new Set<number>();
  for (const stream of streams) {
    const last = yearOf(lastInstant(stream));
    for (let year = yearOf(stream.start); year <= last; year++) running.add(year);
  }
  const years = [...running].sort((a, b) => a - b);
  const year = asked ?? years.at(-1);
  if (year === undefined) return { year: null, years, days: [] };
  const whole = { start: parseTime(`${year}-01-01`)!, end: parseTime(`${year + 1}-01-01`)! };
  const edges = periodEdges(whole, "day", whole);
  const days = edges.slice(1).flatMap((end, i) => dayView(streams, { start: edges[i]!, end }));
  return { year, years, days };
}

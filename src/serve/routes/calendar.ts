import { later, type Span } from "../../model/interval.js";
import { formatTime, parseTime } from "../../model/time.js";
import { periodEdges } from "../../sessions/bins.js";
import { fractionOf, gapsIn, recordedIn } from "../../sessions/recorded.js";
import type { Lane } from "./read-lanes.js";
import type { CalendarView, DayView } from "./views.js";

const yearOf = (time: bigint): number => Number(formatTime(time).slice(0, 4));

/** A stream that ends at midnight has nothing in the next day. */
const lastInstant = ({ start, end }: Span): bigint => later(start, end - 1n);

function dayView(all: readonly Lane[], day: Span): DayView[] {
  const lanes = all.filter((lane) => lane.start < day.end && lastInstant(lane) >= day.start);
  if (lanes.length === 0) return [];
  let [recorded, gaps] = [0n, 0];
  for (const lane of lanes) {
    const [from, to] = gapsIn(lane, day);
    recorded += recordedIn(lane, day);
    gaps += to - from;
  }
  const possible = { start: 0n, end: (day.end - day.start) * BigInt(lanes.length) };
  const fraction = fractionOf(recorded, possible);
  return [{ day: formatTime(day.start).slice(0, 10), fraction, streams: lanes.length, gaps }];
}

export function calendarView(lanes: readonly Lane[], asked?: number): CalendarView {
  const running = new Set<number>();
  for (const lane of lanes) {
    const last = yearOf(lastInstant(lane));
    for (let year = yearOf(lane.start); year <= last; year++) running.add(year);
  }
  const years = [...running].sort((a, b) => a - b);
  const year = asked ?? years.at(-1);
  if (year === undefined) return { year: null, years, days: [] };
  const whole = { start: parseTime(`${year}-01-01`)!, end: parseTime(`${year + 1}-01-01`)! };
  const edges = periodEdges(whole, "day", whole);
  const days = edges.slice(1).flatMap((end, i) => dayView(lanes, { start: edges[i]!, end }));
  return { year, years, days };
}

import type { ScaleTime } from "d3-scale";
import { PHONE, useMedia } from "../state/use-media.js";

export type Scale = ScaleTime<number, number>;

export const ticksOf = (scale: Scale): Date[] =>
  scale.ticks(Math.max(2, Math.floor(scale.range()[1]! / 96)));

export const monthName = (time: Date | number): string =>
  new Date(time).toLocaleString("en-US", { month: "short", timeZone: "UTC" });

/** The largest unit that starts at this time. */
function labelOf(tick: Date): string {
  const [day = "", clock = ""] = tick.toISOString().slice(0, -1).split("T");
  if (!clock.endsWith(".000")) return clock.slice(3);
  if (clock !== "00:00:00.000") return clock.slice(0, clock.endsWith(":00.000") ? 5 : 8);
  if (day.endsWith("-01-01")) return day.slice(0, 4);
  return day.endsWith("-01") ? monthName(tick) : `${tick.getUTCDate()} ${monthName(tick)}`;
}

/** Pixels. On a phone the plot fills the card, which would cut a label nearer its edge than this. */
const EDGE = 16;

export function Axis({ scale }: { scale: Scale }) {
  const edge = useMedia(PHONE) ? EDGE : 0;
  const width = scale.range()[1]!;
  const ticks = ticksOf(scale).filter((tick) => scale(tick) >= edge && scale(tick) <= width - edge);
  return (
    <svg class="axis" aria-hidden="true">
      {ticks.map((tick) => (
        <text key={tick.getTime()} x={scale(tick)} y={14}>
          {labelOf(tick)}
        </text>
      ))}
    </svg>
  );
}

import type { ScaleTime } from "d3-scale";

export type Scale = ScaleTime<number, number>;

export const ticksOf = (scale: Scale): Date[] =>
  scale.ticks(Math.max(2, Math.floor(scale.range()[1]! / 80)));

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

export function Axis({ scale }: { scale: Scale }) {
  return (
    <svg class="axis" aria-hidden="true">
      {ticksOf(scale).map((tick) => (
        <text key={tick.getTime()} x={scale(tick)} y={14}>
          {labelOf(tick)}
        </text>
      ))}
    </svg>
  );
}

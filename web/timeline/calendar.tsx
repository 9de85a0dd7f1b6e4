/** A year as weeks side by side, with each day shaded by how much of it was recorded. */
import { useState } from "preact/hooks";
import type { CalendarView, DayView } from "../../src/render/views.js";
import { counted } from "../../src/wording.js";
import { urlOf } from "../api.js";
import { percentage } from "../format.js";
import { Loaded } from "../panels/states.js";
import { useAnswer } from "../state/use-answer.js";
import { laneParams, type Scope } from "../state/view.js";
import { limited, type Window } from "../state/window.js";
import { monthName } from "./axis.js";

const DAY_MS = 86_400_000;
const STEPS: Partial<Record<string, number>> = {
  ArrowUp: -1,
  ArrowDown: 1,
  ArrowLeft: -7,
  ArrowRight: 7,
};

const SHADES = { none: "none", low: "under 50%", high: "under 99%", full: "99% or more" };

const shadeOf = ({ fraction }: DayView): keyof typeof SHADES =>
  fraction === 0 ? "none" : fraction < 0.5 ? "low" : fraction < 0.99 ? "high" : "full";

function describe({ day, fraction, streams, gaps }: DayView): string {
  const recorded = `${percentage(fraction)} recorded by ${counted(streams, "stream")}`;
  return `${day}: ${recorded}${gaps > 0 ? `, ${counted(gaps, "gap")}` : ""}`;
}

/** Arrows lead to the nearest day with a stream, at least a day or a week away. */
function moveFocus(event: KeyboardEvent): void {
  const step = STEPS[event.key];
  if (step === undefined) return;
  event.preventDefault();
  const current = event.currentTarget as HTMLButtonElement;
  const days = [...current.parentElement!.querySelectorAll("button")];
  const target = Number(current.value) + step * DAY_MS;
  const next =
    step > 0
      ? days.find(({ value }) => Number(value) >= target)
      : days.findLast(({ value }) => Number(value) <= target);
  next?.focus();
}

function Year({ scope, year, days }: { scope: Scope; year: number; days: DayView[] }) {
  const first = Date.UTC(year, 0);
  const byTime = new Map(days.map((day) => [Date.parse(day.day), day]));
  const [focused, setFocused] = useState(0);
  const tabStop = byTime.has(focused) ? focused : [...byTime.keys()][0];
  const [start = 0, end = 0] = scope.view.window ?? [];
  const place = (time: number) => {
    const sinceMonday = (time - first) / DAY_MS + ((new Date(first).getUTCDay() + 6) % 7);
    return { gridColumn: Math.floor(sinceMonday / 7) + 1, gridRow: (sinceMonday % 7) + 2 };
  };
  const cell = (time: number) => {
    const day = byTime.get(time);
    if (!day) return <i key={time} style={place(time)} />;
    return (
      <button
        key={time}
        type="button"
        class={`day ${shadeOf(day)} ${day.gaps > 0 ? "gappy" : ""}`}
        style={place(time)}
        value={time}
        title={describe(day)}
        aria-label={describe(day)}
        aria-current={end - start <= 7 * DAY_MS && time < end && time + DAY_MS > start}
        tabIndex={time === tabStop ? 0 : -1}
        onFocus={() => setFocused(time)}
        onKeyDown={moveFocus}
        onClick={() => scope.change({ window: limited([time, time + DAY_MS]) })}
      />
    );
  };
  const months = Array.from({ length: 12 }, (_, month) => Date.UTC(year, month));
  const length = (Date.UTC(year + 1, 0) - first) / DAY_MS;
  return (
    <div class="year">
      {months.map((time) => (
        <span key={time} style={{ gridColumn: `${place(time).gridColumn} / span 3` }}>
          {monthName(time)}
        </span>
      ))}
      {Array.from({ length }, (_, i) => cell(first + i * DAY_MS))}
    </div>
  );
}

/** It shows the year in the middle of the timeline. */
export function Calendar({ scope, shown }: { scope: Scope; shown: Window }) {
  const middle = new Date((shown[0] + shown[1]) / 2).getUTCFullYear();
  const answer = useAnswer<CalendarView>(urlOf("calendar", { ...laneParams(scope), year: middle }));
  const showYear = (year: number): void =>
    scope.change({ window: limited([Date.UTC(year, 0), Date.UTC(year + 1, 0)]) });
  const years = [...new Set([...(answer.data?.years ?? []), middle])].sort();
  return (
    <section class="calendar" aria-label="Daily coverage">
      <div class="side">
        <h3>Daily coverage</h3>
        <select aria-label="Year" onChange={(event) => showYear(Number(event.currentTarget.value))}>
          {years.map((year) => (
            <option key={year} selected={year === middle}>
              {year}
            </option>
          ))}
        </select>
        <p class="caption">
          {Object.entries(SHADES).map(([shade, title]) => (
            <span key={shade} class={`key ${shade}`}>
              {title}
            </span>
          ))}
          <span class="key full gappy">has a gap</span>
        </p>
      </div>
      <Loaded answer={answer} what="the calendar">
        {({ year, days }) => <Year scope={scope} year={year!} days={days} />}
      </Loaded>
    </section>
  );
}

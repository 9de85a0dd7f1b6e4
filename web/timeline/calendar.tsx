/** The months that have data, with each day shaded by how much of it was recorded. */
import { useState } from "preact/hooks";
import type { CalendarView, DayView } from "../../src/render/views.js";
import { counted } from "../../src/wording.js";
import { urlOf } from "../api.js";
import { percentage } from "../format.js";
import { Loaded } from "../panels/states.js";
import { useAnswer } from "../state/use-answer.js";
import { PHONE, useMedia } from "../state/use-media.js";
import { laneParams, type Scope } from "../state/view.js";
import { limited, type Window } from "../state/window.js";
import { monthName } from "./axis.js";

const DAY_MS = 86_400_000;

const SHADES = { none: "none", low: "under 50%", high: "under 99%", full: "99% or more" };

const shadeOf = ({ fraction }: DayView): keyof typeof SHADES =>
  fraction === 0 ? "none" : fraction < 0.5 ? "low" : fraction < 0.99 ? "high" : "full";

function describe({ day, fraction, streams, gaps }: DayView): string {
  const recorded = `${percentage(fraction)} recorded by ${counted(streams, "line")}`;
  return `${day}: ${recorded}${gaps > 0 ? `, ${counted(gaps, "gap")}` : ""}`;
}

/** Up and down lead to the same day of the next month, or to the nearest that has data. */
function moveFocus(event: KeyboardEvent): void {
  const current = event.currentTarget as HTMLButtonElement;
  const step = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }[event.key];
  if (step === undefined) return;
  event.preventDefault();
  const target = new Date(Number(current.value));
  if (/Up|Down/.test(event.key)) target.setUTCMonth(target.getUTCMonth() + step);
  else target.setUTCDate(target.getUTCDate() + step);
  const distance = ({ value }: HTMLButtonElement): number => Math.abs(Number(value) - +target);
  const days = [...current.closest(".months")!.querySelectorAll("button")];
  days.sort((a, b) => distance(a) - distance(b))[0]!.focus();
}

interface MonthsProps {
  scope: Scope;
  year: number;
  months: number[];
  days: DayView[];
}

function Months({ scope, year, months, days }: MonthsProps) {
  const byTime = new Map(days.map((day) => [Date.parse(day.day), day]));
  const [focused, setFocused] = useState(0);
  const tabStop = byTime.has(focused) ? focused : [...byTime.keys()][0];
  const [start = 0, end = 0] = scope.view.window ?? [];
  const cell = (time: number, i: number) => {
    const day = byTime.get(time);
    const style = { "--weekday": new Date(time).getUTCDay() || 7 };
    if (!day) {
      return (
        <i key={time} style={style}>
          {i + 1}
        </i>
      );
    }
    return (
      <button
        key={time}
        type="button"
        class={`day ${shadeOf(day)} ${day.gaps > 0 ? "gappy" : ""}`}
        style={style}
        value={time}
        title={describe(day)}
        aria-label={describe(day)}
        aria-current={end - start <= DAY_MS && time < end && time + DAY_MS > start}
        tabIndex={time === tabStop ? 0 : -1}
        onFocus={() => setFocused(time)}
        onKeyDown={moveFocus}
        onClick={() => scope.change({ window: limited([time, time + DAY_MS]), gap: undefined })}
      >
        {i + 1}
      </button>
    );
  };
  const row = (month: number) => {
    const first = Date.UTC(year, month);
    const length = (Date.UTC(year, month + 1) - first) / DAY_MS;
    return (
      <div key={month} class="month">
        <span>{monthName(first)}</span>
        {Array.from({ length }, (_, i) => cell(first + i * DAY_MS, i))}
      </div>
    );
  };
  return <div class={months.length > 3 ? "months many" : "months"}>{months.map(row)}</div>;
}

const monthOf = (time: number | string): number => new Date(time).getUTCMonth();

/** It follows the middle of the window, and else shows the newest data. A phone has room for a month. */
export function Calendar({ scope, whole }: { scope: Scope; whole: Window }) {
  const isPhone = useMedia(PHONE);
  const { window } = scope.view;
  const last = whole[1] - 1;
  const here = window ? Math.max(Math.min((window[0] + window[1]) / 2, last), whole[0]) : last;
  const year = new Date(here).getUTCFullYear();
  const answer = useAnswer<CalendarView>(urlOf("calendar", { ...laneParams(scope), year }));
  const { years = [year], days = [] } = answer.lastData ?? {};
  const months = [...new Set(days.map(({ day }) => monthOf(day)))];
  const show = (start: number, end: number): void => {
    const inData: Window = [Math.max(start, whole[0]), Math.min(end, whole[1])];
    scope.change({ window: limited(inData), gap: undefined });
  };
  const showYear = (to: number): void => show(Date.UTC(to, 0), Date.UTC(to + 1, 0));
  const showMonth = (to: number): void => show(Date.UTC(year, to), Date.UTC(year, to + 1));
  return (
    <section class="calendar" aria-label="Daily coverage">
      <div class="caption">
        <h3>Daily coverage</h3>
        <select aria-label="Year" onChange={(event) => showYear(+event.currentTarget.value)}>
          {years.map((each) => (
            <option key={each} selected={each === year}>
              {each}
            </option>
          ))}
        </select>
        {isPhone && (
          <select aria-label="Month" onChange={(event) => showMonth(+event.currentTarget.value)}>
            {months.map((month) => (
              <option key={month} value={month} selected={month === monthOf(here)}>
                {monthName(Date.UTC(year, month))}
              </option>
            ))}
          </select>
        )}
        <span class="keys">
          {Object.entries(SHADES).map(([shade, title]) => (
            <span key={shade} class={`key ${shade}`}>
              {title}
            </span>
          ))}
          <span class="key full gappy">has a gap</span>
        </span>
      </div>
      <Loaded answer={answer} what="the calendar">
        {(shown) => (
          <Months
            scope={scope}
            year={shown.year!}
            months={isPhone ? [monthOf(here)] : months}
            days={days}
          />
        )}
      </Loaded>
    </section>
  );
}

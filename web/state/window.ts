/** The span of time in view, in milliseconds. */
import { TIME_MAX, TIME_MIN } from "../../src/model/time.js";
import type { SpanView } from "../../src/render/views.js";
import { millisecondsOf } from "../format.js";

export type Window = [start: number, end: number];

const SHORTEST = 20;
const [EARLIEST, LATEST] = [TIME_MIN, TIME_MAX].map((time) => Number(time / 1_000_000n)) as Window;

export const windowOf = ({ start, end }: SpanView): Window => [
  millisecondsOf(start),
  millisecondsOf(end),
];

/** In whole milliseconds, of a length that can be drawn, and in years that an index can hold. */
export function limited([start, end]: Window): Window {
  const length = Math.round(Math.min(Math.max(end - start, SHORTEST), LATEST - EARLIEST));
  const from = Math.round(
    Math.min(Math.max((start + end - length) / 2, EARLIEST), LATEST - length),
  );
  return [from, from + length];
}

/** The time at `anchor`, from 0 at the start to 1 at the end, stays where it is. */
export function zoomed([start, end]: Window, factor: number, anchor = 0.5): Window {
  const length = Math.max((end - start) * factor, SHORTEST);
  const from = start + (end - start - length) * anchor;
  return limited([from, from + length]);
}

/** By this share of its length. */
export function panned([start, end]: Window, share: number): Window {
  const shift = (end - start) * share;
  return limited([start + shift, end + shift]);
}

/** A gap in the middle, with what was recorded on each side. */
export const around = (gap: Window): Window => zoomed(gap, 3);

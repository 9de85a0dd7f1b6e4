/**
 * The wheel zooms, and a drag zooms to what it covers or, with Shift, pans. Fingers pan and pinch.
 * Time runs across. A plot may also have distance, which runs up.
 */
import { useRef, useState } from "preact/hooks";
import { type Range, scaled, shifted, valueAt } from "../state/range.js";
import { limited, panned, type Window, zoomed } from "../state/window.js";

interface Point {
  x: number;
  y: number;
}

export interface Pointer extends Point {
  /** How many pixels it may be from what it aims at. A shorter drag is a click. */
  reach: number;
  /** Where a drag that will zoom began. */
  from?: Point | undefined;
}

/** In a change, what is absent stays as it is. */
export interface Frame {
  window?: Window;
  distance?: Range;
}

interface Gestures {
  window: Window;
  distance?: Range;
  width: number;
  height: number;
  show(frame: Frame, isStep?: boolean): void;
  click(pointer: Pointer): void;
}

interface Drag {
  /** Where each pointer was when `frame` was in view, and where it is now. */
  pointers: Map<number, { from: Point; to: Point }>;
  frame: Frame;
  /** What lies under the pointers follows them. */
  grips: boolean;
  hasMoved: boolean;
}

const REACH = { mouse: 4, finger: 18 };
const PIXELS_PER_LINE = 30;

/** Fingers nearly one above the other would otherwise zoom without bound. */
const LEAST_SPREAD = 24;

/** A drag along one axis always strays a little along the other. */
const STRAY = 20;

function gripped({ pointers, frame }: Drag, width: number): Window {
  const [a, b = a] = pointers.values();
  const middle = (when: "from" | "to"): number => (a![when].x + b![when].x) / 2 / width;
  const spread = (when: "from" | "to"): number =>
    Math.max(Math.abs(a![when].x - b![when].x), LEAST_SPREAD);
  const pinched = zoomed(frame.window!, spread("from") / spread("to"), middle("from"));
  return panned(pinched, middle("from") - middle("to"));
}

/** The pixels that a drag covers along each axis on which it will zoom. */
export function brushOf({ x, y, reach, from }: Pointer, hasDistance: boolean) {
  const ends = (a: number, b: number, least: number): Range | undefined =>
    Math.abs(a - b) >= least ? [Math.min(a, b), Math.max(a, b)] : undefined;
  const down = from && hasDistance ? ends(from.y, y, STRAY) : undefined;
  return { across: from && ends(from.x, x, down ? 2 * reach : reach), down };
}

/** In pixels, and as a factor for the length in view. */
export function wheelTurn(event: WheelEvent): { across: number; down: number; factor: number } {
  const unit = event.deltaMode === event.DOM_DELTA_PIXEL ? 1 : PIXELS_PER_LINE;
  const [across, down] = [event.deltaX * unit, event.deltaY * unit];
  return { across, down, factor: 2 ** (down / 200) };
}

export function useGestures({ window, distance, width, height, show, click }: Gestures) {
  const [pointer, setPointer] = useState<Pointer>();
  const drag = useRef<Drag | undefined>(undefined);
  // Several events can come before the next render.
  const latest = useRef({ window, distance });
  latest.current = { window, distance };
  const stepTo = (frame: Frame): void => {
    latest.current = { ...latest.current, ...frame };
    show(frame, true);
  };
  const isFinger = (event: MouseEvent): boolean => (event as PointerEvent).pointerType === "touch";
  const locate = (event: MouseEvent): Pointer => {
    const { left, top } = (event.currentTarget as Element).getBoundingClientRect();
    const x = Math.min(Math.max(event.clientX - left, 0), width);
    const y = Math.min(Math.max(event.clientY - top, 0), height);
    return { x, y, reach: REACH[isFinger(event) ? "finger" : "mouse"] };
  };
  /** When a finger lands or lifts, the others start again from where they are. */
  const regrip = (held: Omit<Drag, "frame">): void => {
    for (const finger of held.pointers.values()) finger.from = finger.to;
    drag.current = held.pointers.size > 0 ? { ...held, frame: latest.current } : undefined;
  };
  const release = ({ pointerId }: PointerEvent): void => {
    setPointer(undefined);
    if (drag.current?.pointers.delete(pointerId)) regrip(drag.current);
  };
  const zoomTo = (at: Pointer): void => {
    const { across, down } = brushOf(at, distance !== undefined);
    const frame: Frame = {};
    // No more digits than a pixel can tell, so that the window is easy to read.
    const unit = 10 ** Math.floor(Math.log10((window[1] - window[0]) / width));
    const timeAt = (x: number): number => Math.round(valueAt(window, x / width) / unit) * unit;
    if (across) frame.window = limited(across.map(timeAt) as Window);
    if (down)
      frame.distance = down.map((y) => valueAt(distance!, 1 - y / height)).reverse() as Range;
    if (across || down) show(frame);
  };

  const handlers = {
    onWheel(event: WheelEvent): void {
      event.preventDefault();
      const { across, down, factor } = wheelTurn(event);
      const { x, y } = locate(event);
      const now = latest.current;
      if (event.altKey && now.distance) {
        stepTo({ distance: scaled(now.distance, factor, 1 - y / height) });
      } else if (event.shiftKey || Math.abs(across) > Math.abs(down)) {
        stepTo({ window: panned(now.window, (across || down) / width) });
      } else stepTo({ window: zoomed(now.window, factor, x / width) });
    },
    onPointerDown(event: PointerEvent): void {
      if (event.button !== 0) return;
      (event.currentTarget as Element).setPointerCapture(event.pointerId);
      const at = locate(event);
      const pointers = new Map(drag.current?.pointers).set(event.pointerId, { from: at, to: at });
      regrip({ pointers, grips: event.shiftKey || isFinger(event), hasMoved: pointers.size > 1 });
    },
    onPointerMove(event: PointerEvent): void {
      const at = locate(event);
      const held = drag.current;
      const own = held?.pointers.get(event.pointerId);
      if (held && own) {
        own.to = at;
        // A finger that moves up or down scrolls the page.
        const along = isFinger(event) ? undefined : held.frame.distance;
        const down = along ? at.y - own.from.y : 0;
        held.hasMoved ||= Math.hypot(at.x - own.from.x, down) >= at.reach;
        if (held.grips && held.hasMoved) {
          const moved = along && { distance: shifted(along, down / height) };
          stepTo({ window: gripped(held, width), ...moved });
        }
      }
      if (!isFinger(event)) setPointer({ ...at, from: held?.grips ? undefined : own?.from });
    },
    onPointerUp(event: PointerEvent): void {
      const at = locate(event);
      const held = drag.current;
      const from = held?.pointers.get(event.pointerId)?.from;
      release(event);
      if (!held || from === undefined) return;
      if (!held.hasMoved) click(at);
      else if (!held.grips) zoomTo({ ...at, from });
    },
    onPointerLeave: release,
    onPointerCancel: release,
  };
  return { pointer, handlers };
}

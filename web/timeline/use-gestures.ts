/** The wheel zooms, and a drag zooms to what it covers or, with Shift, pans. Fingers pan and pinch. */
import { useRef, useState } from "preact/hooks";
import { limited, panned, type Window, zoomed } from "../state/window.js";

export interface Pointer {
  x: number;
  y: number;
  /** How many pixels it may be from what it aims at. A shorter drag is a click. */
  reach: number;
  /** Where a drag that will zoom began. */
  from?: number | undefined;
}

interface Gestures {
  shown: Window;
  width: number;
  show(window: Window, isStep?: boolean): void;
  click(pointer: Pointer): void;
}

interface Drag {
  /** Where each pointer was when the window was `window`, and where it is now. */
  pointers: Map<number, { from: number; to: number }>;
  window: Window;
  /** The times under the pointers follow them. */
  grips: boolean;
  hasMoved: boolean;
}

const REACH = { mouse: 4, finger: 18 };
const PIXELS_PER_LINE = 30;

/** Fingers nearly one above the other would otherwise zoom without bound. */
const LEAST_SPREAD = 24;

function gripped({ pointers, window }: Drag, width: number): Window {
  const [a, b = a] = pointers.values();
  const middle = (when: "from" | "to"): number => (a![when] + b![when]) / 2 / width;
  const spread = (when: "from" | "to"): number =>
    Math.max(Math.abs(a![when] - b![when]), LEAST_SPREAD);
  const scaled = zoomed(window, spread("from") / spread("to"), middle("from"));
  return panned(scaled, middle("from") - middle("to"));
}

export function useGestures({ shown, width, show, click }: Gestures) {
  const [pointer, setPointer] = useState<Pointer>();
  const drag = useRef<Drag | undefined>(undefined);
  // Several events can come before the next render.
  const latest = useRef(shown);
  latest.current = shown;
  const stepTo = (window: Window): void => {
    latest.current = window;
    show(window, true);
  };
  const isFinger = (event: MouseEvent): boolean => (event as PointerEvent).pointerType === "touch";
  const locate = (event: MouseEvent): Pointer => {
    const { left, top } = (event.currentTarget as Element).getBoundingClientRect();
    const x = Math.min(Math.max(event.clientX - left, 0), width);
    return { x, y: event.clientY - top, reach: REACH[isFinger(event) ? "finger" : "mouse"] };
  };
  const timeAt = (x: number): number => shown[0] + ((shown[1] - shown[0]) * x) / width;
  /** When a finger lands or lifts, the others start again from where they are. */
  const regrip = (held: Drag): void => {
    for (const finger of held.pointers.values()) finger.from = finger.to;
    drag.current = held.pointers.size > 0 ? { ...held, window: latest.current } : undefined;
  };
  const release = ({ pointerId }: PointerEvent): void => {
    setPointer(undefined);
    if (drag.current?.pointers.delete(pointerId)) regrip(drag.current);
  };

  const handlers = {
    onWheel(event: WheelEvent): void {
      event.preventDefault();
      const unit = event.deltaMode === event.DOM_DELTA_PIXEL ? 1 : PIXELS_PER_LINE;
      const [across, down] = [event.deltaX * unit, event.deltaY * unit];
      stepTo(
        event.shiftKey || Math.abs(across) > Math.abs(down)
          ? panned(latest.current, (across || down) / width)
          : zoomed(latest.current, 2 ** (down / 200), locate(event).x / width),
      );
    },
    onPointerDown(event: PointerEvent): void {
      if (event.button !== 0) return;
      (event.currentTarget as Element).setPointerCapture(event.pointerId);
      const { x } = locate(event);
      const pointers = new Map(drag.current?.pointers).set(event.pointerId, { from: x, to: x });
      const grips = event.shiftKey || isFinger(event);
      regrip({ pointers, window: shown, grips, hasMoved: pointers.size > 1 });
    },
    onPointerMove(event: PointerEvent): void {
      const at = locate(event);
      const held = drag.current;
      const own = held?.pointers.get(event.pointerId);
      if (held && own) {
        own.to = at.x;
        held.hasMoved ||= Math.abs(own.to - own.from) >= at.reach;
        if (held.grips && held.hasMoved) stepTo(gripped(held, width));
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
      else if (!held.grips && Math.abs(at.x - from) >= at.reach) {
        show(limited([timeAt(Math.min(from, at.x)), timeAt(Math.max(from, at.x))]));
      }
    },
    onPointerLeave: release,
    onPointerCancel: release,
  };
  return { pointer, handlers };
}

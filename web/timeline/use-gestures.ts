/** The wheel zooms. A drag zooms to what it covers or, with Shift, pans. */
import { useRef, useState } from "preact/hooks";
import { limited, panned, type Window, zoomed } from "../state/window.js";

export interface Pointer {
  x: number;
  y: number;
  /** Where a drag that will zoom began. */
  from?: number | undefined;
}

interface Gestures {
  shown: Window;
  width: number;
  show(window: Window, isPassing?: boolean): void;
  click(pointer: Pointer): void;
}

/** Pixels. A shorter drag is a click. */
const SHORTEST_DRAG = 4;
const PIXELS_PER_LINE = 30;

export function useGestures({ shown, width, show, click }: Gestures) {
  const [pointer, setPointer] = useState<Pointer>();
  const drag = useRef<{ from: number; pans: Window | false } | undefined>(undefined);
  // Several wheel events can come before the next render.
  const latest = useRef(shown);
  latest.current = shown;
  const locate = (event: MouseEvent): Pointer => {
    const { left, top } = (event.currentTarget as Element).getBoundingClientRect();
    return { x: Math.min(Math.max(event.clientX - left, 0), width), y: event.clientY - top };
  };
  const timeAt = (x: number): number => shown[0] + ((shown[1] - shown[0]) * x) / width;
  const forget = (): void => {
    drag.current = undefined;
    setPointer(undefined);
  };

  const handlers = {
    onWheel(event: WheelEvent): void {
      event.preventDefault();
      const unit = event.deltaMode === event.DOM_DELTA_PIXEL ? 1 : PIXELS_PER_LINE;
      const [across, down] = [event.deltaX * unit, event.deltaY * unit];
      latest.current =
        event.shiftKey || Math.abs(across) > Math.abs(down)
          ? panned(latest.current, (across || down) / width)
          : zoomed(latest.current, 2 ** (down / 200), locate(event).x / width);
      show(latest.current, true);
    },
    onPointerDown(event: PointerEvent): void {
      if (event.button !== 0) return;
      (event.currentTarget as Element).setPointerCapture(event.pointerId);
      drag.current = { from: locate(event).x, pans: event.shiftKey && shown };
    },
    onPointerMove(event: PointerEvent): void {
      const at = locate(event);
      const { from, pans } = drag.current ?? {};
      if (pans) show(panned(pans, (from! - at.x) / width), true);
      setPointer({ ...at, from: pans ? undefined : from });
    },
    onPointerUp(event: PointerEvent): void {
      const at = locate(event);
      const { from, pans } = drag.current ?? {};
      forget();
      if (from === undefined || pans) return;
      if (Math.abs(at.x - from) < SHORTEST_DRAG) click(at);
      else show(limited([timeAt(Math.min(from, at.x)), timeAt(Math.max(from, at.x))]));
    },
    onPointerLeave: forget,
    onPointerCancel: forget,
  };
  return { pointer, handlers };
}

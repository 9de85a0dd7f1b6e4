import { scaleUtc } from "d3-scale";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { GapView, TimelineView } from "../../src/render/views.js";
import { counted } from "../../src/wording.js";
import { percentage, readableLength, readableTime } from "../format.js";
import type { Scope } from "../state/view.js";
import { around, type Window } from "../state/window.js";
import { Axis, ticksOf } from "./axis.js";
import { LANE_HEIGHT, type Lane, LaneBars, laneOf } from "./lane.js";
import { type Pointer, useGestures } from "./use-gestures.js";

/** Something that both a button and a key can do. `go` is null if it cannot be done now. */
export interface Move {
  title: string;
  sign: string;
  keys: string[];
  go: (() => void) | null;
}

interface TimelineProps {
  timeline: TimelineView;
  shown: Window;
  moves: Move[];
  change: Scope["change"];
}

const HINT = "Scroll or drag to zoom, Shift-drag to pan. Keys: + − ← → and n for the next gap.";

/** Pixels from a gap at which the pointer is on it. */
const REACH = 4;

function useWidth() {
  const ref = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(1);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => setWidth(entry!.contentRect.width || 1));
    observer.observe(ref.current!);
    return () => observer.disconnect();
  }, []);
  return { ref, width };
}

function gapText({ start, end, count, missing }: GapView): string {
  const length = readableLength(BigInt(missing));
  const what = count === 1 ? `Gap of ${length}` : `${counted(count, "gap")}, ${length} in all`;
  return `${what}: ${readableTime(start)} to ${readableTime(end)}`;
}

function LaneSummary({ lane }: { lane: Lane }) {
  const gaps = lane.gaps.reduce((sum, { gap }) => sum + gap.count, 0);
  return (
    <li>
      <span class="label" title={lane.label}>
        {lane.label}
      </span>{" "}
      <span class="gaps">{gaps > 0 && counted(gaps, "gap")}</span>{" "}
      <span class="share">{percentage(lane.fraction)}</span>
    </li>
  );
}

export function Timeline({ timeline, shown, moves, change }: TimelineProps) {
  const { ref, width } = useWidth();
  const lanes = useMemo(() => timeline.lanes.map(laneOf), [timeline]);
  const scale = scaleUtc(shown, [0, width]);
  // Not the scale, which would round to the millisecond.
  const x = (time: number): number =>
    Math.min(Math.max(((time - shown[0]) / (shown[1] - shown[0])) * width, -10), width + 10);
  const gapAt = (at: Pointer) =>
    lanes[Math.floor(at.y / LANE_HEIGHT)]?.gaps.find(
      ({ times }) => x(times[0]) - REACH <= at.x && at.x <= x(times[1]) + REACH,
    );
  const show = (window: Window, isPassing?: boolean): void => change({ window }, isPassing);
  const click = (at: Pointer): void => {
    const found = gapAt(at);
    if (found) show(around(found.times));
  };
  const { pointer, handlers } = useGestures({ shown, width, show, click });
  const press = (event: KeyboardEvent): void => {
    const move = moves.find(({ keys }) => keys.includes(event.key));
    if (!move || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    move.go?.();
  };
  const bars = useMemo(
    () => lanes.map((lane, i) => <LaneBars key={i} lane={lane} top={i * LANE_HEIGHT} x={x} />),
    [lanes, ...shown, width],
  );
  const hovered = pointer && gapAt(pointer);
  const height = lanes.length * LANE_HEIGHT;
  const { x: here = 0, from = here } = pointer ?? {};
  return (
    <>
      <div class="timeline">
        <Axis scale={scale} />
        <ul aria-label="Streams">
          {lanes.map((lane, i) => (
            <LaneSummary key={i} lane={lane} />
          ))}
        </ul>
        <div
          class={hovered ? "plot on-gap" : "plot"}
          role="application"
          aria-label={`Timeline. ${HINT}`}
          // biome-ignore lint/a11y/noNoninteractiveTabindex: it handles keys, as its label says.
          tabIndex={0}
          ref={ref}
          onKeyDown={press}
          {...handlers}
        >
          <svg height={height} aria-hidden="true">
            <path
              class="grid"
              d={ticksOf(scale)
                .map((tick) => `M${Math.round(scale(tick)) + 0.5} 0v${height}`)
                .join("")}
            />
            {bars}
            {pointer && (
              <rect
                class="brush"
                x={Math.min(from, here)}
                width={Math.abs(here - from) || 0.1}
                height={height}
              />
            )}
          </svg>
        </div>
      </div>
      <p class="caption">
        <span class="key recorded">recorded</span>
        <span class="key gap">gap</span>
        <span class="grow">
          {timeline.streams > lanes.length &&
            `The first ${lanes.length} of ${counted(timeline.streams, "stream")}: filter to see the rest.`}
        </span>
        <span class={pointer ? "readout" : ""}>
          {hovered ? gapText(hovered.gap) : pointer ? readableTime(+scale.invert(here)) : HINT}
        </span>
      </p>
    </>
  );
}

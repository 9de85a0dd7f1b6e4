import { scaleUtc } from "d3-scale";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { findLane } from "../../src/render/lane-names.js";
import type { GapView, TimelineView } from "../../src/render/views.js";
import { counted } from "../../src/wording.js";
import { millisecondsOf, readableLength, readableTime } from "../format.js";
import { Readout } from "../panels/readout.js";
import { useEvent } from "../state/use-event.js";
import { PHONE, useMedia } from "../state/use-media.js";
import { useSize } from "../state/use-size.js";
import type { Scope } from "../state/view.js";
import { around, type Window } from "../state/window.js";
import { Axis, ticksOf } from "./axis.js";
import { BAR_ROW, type Lane, LaneBars, LaneTotals, laneOf } from "./lane.js";
import { type Move, useKeys } from "./moves.js";
import { type Pointer, useGestures } from "./use-gestures.js";

interface TimelineProps {
  scope: Scope;
  timeline: TimelineView;
  /** The id of the lane whose waterfall is shown. */
  line: string | undefined;
  shown: Window;
  moves: Move[];
}

/** On a phone each name has a row of its own, above its bar. */
const NAME_ROW = 20;

/** How many lanes lie below the box's edge. Many systems show no scroll bar until one scrolls. */
function useLanesBelow(laneHeight: number, lanes: number) {
  const box = useRef<HTMLDivElement>(null);
  const [below, setBelow] = useState(0);
  const measure = (): void => {
    const { scrollHeight, scrollTop, clientHeight } = box.current!;
    setBelow(Math.round((scrollHeight - scrollTop - clientHeight) / laneHeight));
  };
  useLayoutEffect(measure, [laneHeight, lanes]);
  useEvent(window, "resize", measure);
  return { box, below, measure };
}

function gapText({ start, end, count, missing }: GapView): string {
  const length = readableLength(BigInt(missing));
  const what = count === 1 ? `Gap of ${length}` : `${counted(count, "gap")}, ${length} in all`;
  return `${what}: ${readableTime(start)} to ${readableTime(end)}`;
}

export function Timeline({ scope: { view, change }, timeline, line, shown, moves }: TimelineProps) {
  const { ref, left, width } = useSize();
  // The waterfall below takes the plot's place from these, and so has the same axis.
  useLayoutEffect(() => {
    const { style } = ref.current!.closest<HTMLElement>(".availability")!;
    style.setProperty("--plot-left", `${left}px`);
    style.setProperty("--plot-width", `${width}px`);
  }, [left, width]);
  const laneHeight = BAR_ROW + (useMedia(PHONE) ? NAME_ROW : 0);
  const lanes = useMemo(() => timeline.lanes.map(laneOf), [timeline]);
  const { box, below, measure } = useLanesBelow(laneHeight, lanes.length);
  const scale = scaleUtc(shown, [0, width]);
  // Not the scale, which would round to the millisecond.
  const x = (time: number): number =>
    Math.min(Math.max(((time - shown[0]) / (shown[1] - shown[0])) * width, -10), width + 10);

  const gapAt = (at: Pointer) => {
    const lane = lanes[Math.floor(at.y / laneHeight)];
    const distance = ({ times }: { times: Window }): number =>
      Math.max(x(times[0]) - at.x, at.x - x(times[1]), 0);
    const [nearest] = lane?.gaps.toSorted((a, b) => distance(a) - distance(b)) ?? [];
    return nearest && distance(nearest) <= at.reach ? { ...nearest, lane: lane!.id } : undefined;
  };
  const choose = ({ id }: Lane): void => {
    if (id !== line) change({ line: id, distance: undefined, trace: undefined });
  };
  const click = (at: Pointer): void => {
    const [found, lane] = [gapAt(at), lanes[Math.floor(at.y / laneHeight)]];
    if (found)
      change({ window: around(found.times), gap: { lane: found.lane, start: found.gap.start } });
    else if (lane) choose(lane);
  };
  const height = lanes.length * laneHeight;
  const { pointer, handlers } = useGestures({ window: shown, width, height, show: change, click });
  useKeys(moves, ref);

  const chosen = findLane(lanes, view.gap?.lane);
  const chosenTime = view.gap && millisecondsOf(view.gap.start);
  const list = useRef<HTMLUListElement>(null);
  useEffect(() => {
    list.current!.children[chosen]?.scrollIntoView({ block: "nearest" });
  }, [chosen, chosenTime]);

  const bars = useMemo(
    () =>
      lanes.map((lane, i) => (
        <LaneBars
          key={i}
          lane={lane}
          top={(i + 1) * laneHeight - BAR_ROW}
          x={x}
          chosen={i === chosen ? chosenTime : undefined}
        />
      )),
    [lanes, ...shown, width, laneHeight, chosen, chosenTime],
  );
  const hovered = pointer && gapAt(pointer);
  const here = pointer?.x ?? 0;
  const from = pointer?.from?.x ?? here;
  const grid = ticksOf(scale).map((tick) => `M${Math.round(scale(tick)) + 0.5} 0v${height}`);
  return (
    <>
      <div class="timeline" ref={box} onScroll={measure} style={{ "--lane": `${laneHeight}px` }}>
        <Axis scale={scale} />
        <ul aria-label="Lines" ref={list}>
          {lanes.map((lane, i) => (
            <LaneTotals
              key={i}
              lane={lane}
              isChosen={i === chosen}
              isShown={lane.id === line}
              choose={() => choose(lane)}
            />
          ))}
        </ul>
        <div
          class={hovered ? "plot on-gap" : "plot"}
          role="application"
          aria-label="Timeline. Plus and minus zoom, the arrows pan, and n and p go from gap to gap."
          // biome-ignore lint/a11y/noNoninteractiveTabindex: it handles keys, as its label says.
          tabIndex={0}
          ref={ref}
          {...handlers}
        >
          <svg height={height} aria-hidden="true">
            <path class="grid" d={grid.join("")} />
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
      <div class="more-lanes">
        {below > 0 && (
          <button
            type="button"
            onClick={() => box.current!.scrollBy(0, box.current!.clientHeight - 2 * laneHeight)}
          >
            {counted(below, "more line")} ▾
          </button>
        )}
      </div>
      {pointer && (
        <Readout at={pointer} plot={ref.current!}>
          {hovered ? gapText(hovered.gap) : readableTime(+scale.invert(here))}
        </Readout>
      )}
      {timeline.streams > lanes.length && (
        <p class="caption">
          These are {lanes.length} of {counted(timeline.streams, "line")}. Filter to see the rest.
        </p>
      )}
    </>
  );
}

/** What one line heard, in time and distance, under the timeline and on its axis. */
import { scaleUtc } from "d3-scale";
import { useEffect } from "preact/hooks";
import { counted } from "../../src/wording.js";
import { urlOf } from "../api.js";
import { shortTime } from "../format.js";
import { useLineCables } from "../map/use-cables.js";
import { Readout } from "../panels/readout.js";
import { Failure } from "../panels/states.js";
import { type Range, roundedFor, scaled, shifted, valueAt, within } from "../state/range.js";
import { useAnswer } from "../state/use-answer.js";
import { TOUCH, useMedia } from "../state/use-media.js";
import { useSize } from "../state/use-size.js";
import { laneParams, NO_LINE, type Scope } from "../state/view.js";
import type { Window } from "../state/window.js";
import { Axis } from "../timeline/axis.js";
import { type Move, MoveButtons, useKeys } from "../timeline/moves.js";
import { type Frame, type Pointer, useGestures, wheelTurn } from "../timeline/use-gestures.js";
import { ColourRange } from "./controls.js";
import { type Grid, loadGrid, meaningOf } from "./grid.js";
import { Marks, rectangleOf } from "./marks.js";
import { MOST_OBSERVATIONS, useObservations } from "./observations.js";
import { Picture } from "./picture.js";
import { Pointed } from "./pointed.js";
import { ColourBar, VerticalAxis } from "./scales.js";
import { Trace } from "./trace.js";
import type { Line } from "./use-line.js";

const PACE_MS = 250;

const HINTS = {
  touch: "Tap a channel for its trace.",
  mouse:
    "Drag a box or scroll to zoom, with Alt in distance. Shift-drag to pan. Click for a trace.",
};

const titled = (name: string | null, units: string | null): string =>
  name && units ? `${name} (${units})` : (name ?? units ?? "");

const usualColours = ({ range }: Grid): Range => (range && range[0] < range[1] ? range : [0, 1]);

/** To the outer edges of the first row and the last. */
function wholeDistance(grid: Grid | undefined): Range {
  if (!grid) return [0, 1];
  const [least, most] = grid.dim_extent;
  const margin = Math.min((grid.dim_end - grid.dim_start) / grid.rows / 2, (most - least) / 2) || 0;
  return least < most ? [least - margin, most + margin] : [least - 0.5, most + 0.5];
}

function distanceMoves(shown: Range, show: (range: Range) => void): Move[] {
  const by = (move: typeof scaled, amount: number) => () => show(move(shown, amount));
  return [
    { title: "Nearer", sign: "↓", keys: ["ArrowDown"], go: by(shifted, -0.25) },
    { title: "Further", sign: "↑", keys: ["ArrowUp"], go: by(shifted, 0.25) },
    { title: "More channels", sign: "−", keys: ["PageDown"], go: by(scaled, 2) },
    { title: "Fewer channels", sign: "+", keys: ["PageUp"], go: by(scaled, 0.5) },
    { title: "All channels", sign: "All", keys: ["End"], go: () => show([-Infinity, Infinity]) },
  ];
}

function Status({ grid, isLoading }: { grid: Grid | undefined; isLoading: boolean }) {
  if (!grid) return isLoading && <p class="status loading">Loading the picture…</p>;
  if (isLoading) return <p class="status late">Loading…</p>;
  if (grid.pending.length > 0) {
    return (
      <p class="status">
        The hatched time is not yet summarised. Zoom in, or run <code>spoolhouse overview</code>.
      </p>
    );
  }
  return grid.range === null && <p class="status">Nothing was recorded here.</p>;
}

interface WaterfallProps {
  scope: Scope;
  line: Line;
  window: Window;
  /** Those along time, whose arrow keys work here too. */
  moves: Move[];
}

export function Waterfall({ scope, line, window, moves }: WaterfallProps) {
  const { lane, lastLane, setMeasures } = line;
  const { view, change } = scope;
  const { ref, width, height } = useSize();
  const [start, end] = window.map(shortTime);
  const params = { ...laneParams(scope), lane: lane?.label, start, end };
  const [distance_min, distance_max] = view.distance ?? [];
  const size = { width: Math.ceil(width), height: Math.ceil(height) };
  const url = urlOf("waterfall", { ...params, distance_min, distance_max, ...size });
  const isPaused = !lane || width === 1;
  const answer = useAnswer(url, { load: loadGrid, paceMs: PACE_MS, isPaused });
  const grid = answer.lastData;
  useEffect(() => setMeasures(grid), [grid?.dim, grid?.dim_units, grid?.units]);
  const whole = wholeDistance(grid);
  const distance = view.distance ?? whole;
  const plot = { window, distance, width, height };
  const coloursOf = (each: Grid): Range => view.colours[each.statistic] ?? usualColours(each);

  const show = (frame: Frame, isStep?: boolean): void =>
    change(
      { ...frame, ...(frame.distance && { distance: within(frame.distance, whole) }) },
      isStep,
    );
  const traceAt = (share: number): void =>
    change({ trace: roundedFor(distance[1] - distance[0], valueAt(distance, share)) });
  const click = ({ y }: Pointer): void => grid && traceAt(1 - y / height);
  const { pointer, handlers } = useGestures({ ...plot, show, click });
  const showDistance = (range: Range): void => show({ distance: range }, true);
  const alongDistance = distanceMoves(distance, showDistance);
  const arrows = moves.map((move) => ({
    ...move,
    keys: move.keys.filter((key) => key.length > 1),
  }));
  useKeys([...arrows, ...alongDistance, { keys: ["Enter"], go: () => traceAt(0.5) }], ref);
  const zoomDistance = (event: WheelEvent): void => {
    event.preventDefault();
    const down = event.clientY - ref.current!.getBoundingClientRect().top;
    showDistance(scaled(distance, wheelTurn(event).factor, 1 - down / height));
  };

  const overlay = useObservations(scope, lastLane, window, grid);
  const conditionsAt = (at: Pointer): string[] =>
    overlay.observations.flatMap((observation) => {
      const { x, y, width, height } = rectangleOf(plot, observation);
      const isUnder = at.x >= x && at.x <= x + width && at.y >= y && at.y <= y + height;
      return isUnder ? observation.condition : [];
    });
  const cables = useLineCables(scope, lastLane);
  const hint = HINTS[useMedia(TOUCH) ? "touch" : "mouse"];

  return (
    <section class="waterfall" aria-label="Waterfall" aria-busy={answer.isLoading}>
      <div class="toolbar">
        <h2>{lastLane.label}</h2>
        <output class="grow muted" aria-label="Shown">
          {grid && meaningOf(grid)}
        </output>
        <label class="choice">
          <input
            type="checkbox"
            checked={view.overlay}
            onChange={() => change({ overlay: !view.overlay })}
          />
          Observations
        </label>
        {grid && <ColourRange scope={scope} grid={grid} usual={usualColours(grid)} />}
        <MoveButtons moves={alongDistance} />
        <button
          type="button"
          aria-label="Close the waterfall"
          onClick={() => change({ line: NO_LINE })}
        >
          ×
        </button>
      </div>
      <div class="panes">
        <div class="vertical-axis" onWheel={zoomDistance}>
          {grid && (
            <VerticalAxis
              range={distance}
              height={height}
              title={titled(grid.dim, grid.dim_units)}
            />
          )}
        </div>
        <div
          class="picture"
          role="application"
          aria-label="Picture. The arrows pan, Page Up and Page Down zoom in distance, and Enter gives a trace."
          // biome-ignore lint/a11y/noNoninteractiveTabindex: it handles keys, as its label says.
          tabIndex={0}
          ref={ref}
          {...(!answer.error && handlers)}
        >
          <Picture {...plot} grid={grid} isCurrent={!answer.isLoading} coloursOf={coloursOf} />
          <Marks
            {...plot}
            pending={grid?.pending ?? []}
            observations={overlay.observations}
            trace={view.trace}
            pointer={pointer}
          />
          <Status grid={grid} isLoading={answer.isLoading} />
          <Failure answer={answer} what="the picture" />
        </div>
        {grid?.range && (
          <ColourBar statistic={grid.statistic} range={coloursOf(grid)}>
            {titled(grid.data_type, grid.units)}
          </ColourBar>
        )}
        <Axis scale={scaleUtc(window, [0, width])} />
      </div>
      {view.trace !== undefined && (
        <Trace
          params={params}
          isPaused={isPaused}
          distance={view.trace}
          window={window}
          width={width}
          close={() => change({ trace: undefined })}
        />
      )}
      <p class="caption">
        {overlay.error?.message ??
          (overlay.isPartial
            ? `Only the window's first ${counted(MOST_OBSERVATIONS, "observation")} were read. Zoom in for the rest.`
            : hint)}
      </p>
      {pointer && grid && (
        <Readout at={pointer} plot={ref.current!}>
          <Pointed
            grid={grid}
            time={valueAt(window, pointer.x / width)}
            distance={valueAt(distance, 1 - pointer.y / height)}
            cables={cables}
            conditions={conditionsAt(pointer)}
          />
        </Readout>
      )}
    </section>
  );
}

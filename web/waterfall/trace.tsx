/** One channel's values through the window, under the picture. */
import { type Params, urlOf } from "../api.js";
import { measureText } from "../format.js";
import { Loaded } from "../panels/states.js";
import { type Range, shareOf, valueAt } from "../state/range.js";
import { useAnswer } from "../state/use-answer.js";
import type { Window } from "../state/window.js";
import { type Grid, loadGrid, meaningOf } from "./grid.js";
import { VerticalAxis } from "./scales.js";

const HEIGHT = 84;

/** More than there are pixels, so that samples show in a longer window than the picture's do. */
const MOST_POINTS = 8000;

function extentOf({ values, statistic }: Grid): Range {
  const finite = values.filter(Number.isFinite);
  const [least, most] = [Math.min(...finite), Math.max(...finite)];
  if (!(least < most)) return finite.length > 0 ? [least - 1, most + 1] : [0, 1];
  const low = statistic === "std" ? 0 : least;
  return [valueAt([low, most], -0.06), valueAt([low, most], 1.06)];
}

/** The line breaks at each gap. */
function pathOf(grid: Grid, extent: Range, window: Window, width: number): string {
  const { values, columns } = grid;
  const points = Array.from(values, (value, i) => {
    if (!Number.isFinite(value)) return "";
    // A sample is at its column's start, and a statistic is of the whole column.
    const time = valueAt(grid.window, (i + (grid.statistic === "samples" ? 0 : 0.5)) / columns);
    const [x, y] = [shareOf(window, time) * width, (1 - shareOf(extent, value)) * HEIGHT];
    const place = `${Math.min(Math.max(x, -1e6), 1e6).toFixed(1)} ${y.toFixed(1)}`;
    return Number.isFinite(values[i - 1]) ? `L${place}` : `M${place}h0`;
  });
  return points.join("");
}

interface TraceProps {
  /** Those of the picture's request that name the line and the window. */
  params: Params;
  isPaused: boolean;
  distance: number;
  window: Window;
  width: number;
  close(): void;
}

export function Trace({ params, isPaused, distance, window, width, close }: TraceProps) {
  const url = urlOf("trace", { ...params, distance, width: MOST_POINTS });
  const answer = useAnswer(url, { load: loadGrid, paceMs: 300, isPaused });
  const grid = answer.lastData;
  const extent = grid && extentOf(grid);
  return (
    <section class="trace" aria-label="Trace">
      <div class="vertical-axis">
        {extent && <VerticalAxis range={extent} height={HEIGHT} title={grid.units ?? ""} />}
      </div>
      <Loaded answer={answer} what="the trace">
        {(shown) => (
          <svg height={HEIGHT} aria-hidden="true">
            <path d={pathOf(shown, extent!, window, width)} />
          </svg>
        )}
      </Loaded>
      <div class="about">
        <strong>{grid && measureText(valueAt(grid.distance, 0.5), grid.dim_units, 7)}</strong>{" "}
        <button type="button" aria-label="Close the trace" onClick={close}>
          ×
        </button>
        <p class="muted">{grid && meaningOf(grid)}</p>
      </div>
    </section>
  );
}

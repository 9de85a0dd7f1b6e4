import type { GapView, LaneView } from "../../src/render/views.js";
import { counted } from "../../src/wording.js";
import { percentage } from "../format.js";
import { type Window, windowOf } from "../state/window.js";

/** Pixels. */
export const BAR_ROW = 24;

/** A lane with its times as numbers, which is too slow to work out for each frame. */
export interface Lane {
  label: string;
  id: string;
  stopped: boolean;
  fraction: number;
  spans: Window[];
  gaps: { times: Window; gap: GapView }[];
}

export const laneOf = ({ label, id, stopped, fraction, spans, gaps }: LaneView): Lane => ({
  label,
  id,
  stopped,
  fraction,
  spans: spans.map(windowOf),
  gaps: gaps.map((gap) => ({ times: windowOf(gap), gap })),
});

interface LaneTotalsProps {
  lane: Lane;
  /** It has the chosen gap. */
  isChosen: boolean;
  /** Its waterfall is shown. */
  isShown: boolean;
  choose(): void;
}

export function LaneTotals({ lane, isChosen, isShown, choose }: LaneTotalsProps) {
  const gaps = lane.gaps.reduce((sum, { gap }) => sum + gap.count, 0);
  return (
    <li aria-current={isChosen}>
      <span class="name">
        <button
          type="button"
          class="label"
          title={`Show the waterfall of ${lane.label}`}
          aria-pressed={isShown}
          onClick={choose}
        >
          <bdi>{lane.label}</bdi>
        </button>{" "}
        {lane.stopped && <span class="badge">stopped</span>}
      </span>{" "}
      <span class="gaps">{gaps > 0 && counted(gaps, "gap")}</span>{" "}
      <span class="share">{percentage(lane.fraction)}</span>
    </li>
  );
}

/** Pixels. However brief a gap or a session is, it is drawn this wide. */
const THINNEST = 2.5;

interface LaneProps {
  lane: Lane;
  top: number;
  /** From a time to a pixel, clamped to just outside the plot. */
  x(time: number): number;
  /** When the chosen gap starts, if it is in this lane. */
  chosen: number | undefined;
}

export function LaneBars({ lane, top, x, chosen = Number.NaN }: LaneProps) {
  const box = ([start, end]: Window, y: number, height: number, least = THINNEST): string => {
    const width = Math.max(x(end) - x(start), least);
    const left = (x(start) + x(end) - width) / 2;
    return `M${left.toFixed(1)} ${y}h${width.toFixed(1)}v${height}h-${width.toFixed(1)}z`;
  };
  // Several gaps in one mark are drawn as wide as what they lack, not as the stretch that they span.
  const lacks = lane.gaps.map(({ times: [start], gap }): Window => {
    return [start, start + Number(gap.missing) / 1e6];
  });
  const isThin = ([start, end]: Window): boolean => x(end) - x(start) < 2 * THINNEST;
  const [thin, wide] = [lacks.filter(isThin), lacks.filter((lack) => !isThin(lack))];
  // Cutting the bar at each of many close gaps would leave none of it, however little is missing.
  const cuts = thin.map((lack, i) => {
    const isCrowded = i > 0 && x(lack[0]) - x(thin[i - 1]![0]) < 4 * THINNEST;
    return box(lack, 5, 14, isCrowded ? 0 : THINNEST);
  });
  const ticks = thin.map((lack) => box(lack, 2, 3) + box(lack, 19, 3));
  const lines = wide.map((lack) => box(lack, 11, 2));
  const marked = lane.gaps.findLast(({ times }) => times[0] <= chosen && chosen <= times[1]);
  return (
    <g transform={`translate(0 ${top})`}>
      <path class="missing" d={wide.map((lack) => box(lack, 5, 14)).join("")} />
      <path class="recorded" d={lane.spans.map((span) => box(span, 5, 14)).join("")} />
      <path class="gap" d={[...cuts, ...ticks, ...lines].join("")} />
      {marked && <path class="chosen" d={box(marked.times, 2, 20, 8)} />}
    </g>
  );
}

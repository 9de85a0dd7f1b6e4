/** What is drawn over the picture: spans not yet summarised, observations, the trace and a drag. */
import { type Range, shareOf } from "../state/range.js";
import type { Window } from "../state/window.js";
import { brushOf, type Pointer } from "../timeline/use-gestures.js";
import type { Observation } from "./observations.js";

/** Pixels. However brief an observation is, it is drawn this wide. */
const THINNEST = 3;
const LETTER = 7;

/** So few are all named. Of more, only those that are as wide as their names. */
const FEW = 6;

interface MarksProps {
  window: Window;
  distance: Range;
  width: number;
  height: number;
  pending: Window[];
  observations: Observation[];
  trace: number | undefined;
  pointer: Pointer | undefined;
}

export interface Rectangle {
  x: number;
  y: number;
  width: number;
  height: number;
}

type Plot = Pick<MarksProps, "window" | "distance" | "width" | "height">;

/** Cut off just outside the plot. */
export function rectangleOf(plot: Plot, { window, distance }: Partial<Observation>): Rectangle {
  const side = (shares: number[], size: number): [number, number] => {
    const [from = 0, to = 0] = shares.map((at) => Math.min(Math.max(at * size, -9), size + 9));
    const length = Math.max(to - from, THINNEST);
    return [(from + to - length) / 2, length];
  };
  const across = window?.map((time) => shareOf(plot.window, time)) ?? [-1, 2];
  const down = distance?.map((end) => 1 - shareOf(plot.distance, end)).reverse() ?? [-1, 2];
  const [[x, width], [y, height]] = [side(across, plot.width), side(down, plot.height)];
  return { x, y, width, height };
}

export function Marks(props: MarksProps) {
  const { width, height, pending, observations, trace, pointer } = props;
  const outlined = ({ condition, ...spans }: Observation, i: number) => {
    const box = rectangleOf(props, spans);
    const hasRoom = observations.length <= FEW || box.width > LETTER * condition.length;
    return (
      <g key={i} class="observation">
        <rect {...box} />
        {hasRoom && box.y + box.height > 0 && box.y < height && (
          <text x={Math.max(box.x, 0) + 4} y={box.y > 16 ? box.y - 4 : Math.max(box.y, 0) + 13}>
            {condition}
          </text>
        )}
      </g>
    );
  };
  const { across, down } = pointer ? brushOf(pointer, true) : {};
  const [[left, right], [top, bottom]] = [across ?? [-1, width + 1], down ?? [-1, height + 1]];
  return (
    <svg aria-hidden="true">
      <pattern id="hatch" width={8} height={8} patternUnits="userSpaceOnUse">
        <path d="M-1 1l2-2M0 8l8-8M7 9l2-2" />
      </pattern>
      {pending.map((window, i) => (
        <rect key={i} class="pending" {...rectangleOf(props, { window })} />
      ))}
      {observations.map(outlined)}
      {trace !== undefined && (
        <path class="channel" d={`M0 ${(1 - shareOf(props.distance, trace)) * height}h${width}`} />
      )}
      {(across || down) && (
        <rect class="brush" x={left} y={top} width={right - left} height={bottom - top} />
      )}
    </svg>
  );
}

/** What stands beside a plot: its vertical axis, and the bar of its colours. */
import { scaleLinear } from "d3-scale";
import type { ComponentChildren } from "preact";
import { readableNumber } from "../format.js";
import type { Range } from "../state/range.js";
import { colourScale, rampOf } from "./colours.js";
import type { Statistic } from "./grid.js";

const TICK_SPACING = 56;

interface VerticalAxisProps {
  range: Range;
  height: number;
  title: string;
}

export function VerticalAxis({ range, height, title }: VerticalAxisProps) {
  const scale = scaleLinear(range, [height, 0]);
  const sparse = scale.ticks(Math.max(height / TICK_SPACING, 2));
  // One tick alone gives no scale.
  const ticks = sparse.length > 1 ? sparse : scale.ticks(4);
  return (
    <>
      <span class="title">{title}</span>
      {ticks.map((tick) => (
        <span key={tick} class="tick" style={{ top: `${scale(tick)}px` }}>
          {readableNumber(tick, 8)}
        </span>
      ))}
    </>
  );
}

interface ColourBarProps {
  statistic: Statistic;
  range: Range;
  children: ComponentChildren;
}

export function ColourBar({ statistic, range, children }: ColourBarProps) {
  const scale = colourScale(statistic, range);
  // A logarithmic scale has more ticks than room, and leaves the text of some empty.
  const label = scale.tickFormat(6, "~g");
  const ticks = scale.ticks(6).filter((tick) => label(tick) !== "");
  return (
    <div class="colour-bar" style={{ "--ramp": rampOf(statistic).join() }}>
      <span class="title">{children}</span>
      {ticks.map((tick) => (
        <span key={tick} class="tick" style={{ "--share": scale(tick) }}>
          {readableNumber(tick)}
        </span>
      ))}
    </div>
  );
}

import { quoted } from "../../src/wording.js";
import { readableNumber } from "../format.js";
import { TextForm } from "../panels/text-form.js";
import type { Range } from "../state/range.js";
import { splitNumber } from "../state/typed-text.js";
import type { Scope } from "../state/view.js";
import type { Grid } from "./grid.js";

function numberIn(text: string): number | undefined {
  if (text === "") return undefined;
  const read = splitNumber(text);
  if (!read || read.units) throw new Error(`${quoted(text)} is not a number.`);
  return Number(read.number);
}

interface ColourRangeProps {
  scope: Scope;
  grid: Grid;
  /** The range that is used while none is set. */
  usual: Range;
}

/** Each statistic has a range of its own, since samples are signed and deviations are not. */
export function ColourRange({ scope, grid: { statistic }, usual }: ColourRangeProps) {
  const own = scope.view.colours[statistic];
  const set = (range: Range | undefined): void =>
    scope.change({ colours: { ...scope.latestView().colours, [statistic]: range } });
  const apply = (texts: string[]): void => {
    const [low, high] = texts.map(numberIn);
    if ((low ?? high) === undefined) {
      set(undefined);
      return;
    }
    const mirrored = (other?: number) => (statistic === "samples" ? -other! : undefined);
    const range: Range = [low ?? mirrored(high) ?? usual[0], high ?? mirrored(low) ?? usual[1]];
    if (!(range[0] < range[1] && range.every(Number.isFinite))) {
      throw new Error("The lowest colour must be below the highest.");
    }
    set(range);
  };
  const box = (title: string, end: 0 | 1) => (
    <input
      aria-label={`${title} colour`}
      defaultValue={own ? String(own[end]) : ""}
      placeholder={readableNumber(usual[end], 2)}
      size={5}
    />
  );
  return (
    <TextForm key={`${statistic} ${own}`} onText={apply}>
      <span class="muted">Colours</span>
      {box("Lowest", 0)}
      {box("Highest", 1)}
      <button type="submit">Set</button>
      <button type="button" disabled={!own} onClick={() => set(undefined)}>
        Auto
      </button>
    </TextForm>
  );
}

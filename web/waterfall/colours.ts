/** From values to colours. */
import { scaleLinear, scaleLog } from "d3-scale";
import { interpolateInferno, interpolateRdBu, interpolateViridis } from "d3-scale-chromatic";
import type { Range } from "../state/range.js";
import type { Grid, Statistic } from "./grid.js";

const SHADES = 256;

const RAMPS: Record<Statistic, (share: number) => string> = {
  samples: (share) => interpolateRdBu(1 - share),
  std: interpolateInferno,
  mean: interpolateViridis,
};

export const rampOf = (statistic: Statistic): string[] =>
  Array.from({ length: SHADES }, (_, i) => RAMPS[statistic](i / (SHADES - 1)));

/** Noise levels span decades. A range that starts at 0 cannot be logarithmic. */
const isLogarithmic = (statistic: Statistic, [low]: Range): boolean =>
  statistic === "std" && low > 0;

/** From 0 at the range's low end to 1 at its high. */
export const colourScale = (statistic: Statistic, range: Range) =>
  (isLogarithmic(statistic, range) ? scaleLog() : scaleLinear()).domain(range);

function canvasOf(width: number, height: number) {
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  return { canvas, context: canvas.getContext("2d")! };
}

/** Each shade as the four bytes of a pixel. */
function paletteOf(statistic: Statistic): Uint32Array {
  const { context } = canvasOf(SHADES, 1);
  for (const [i, colour] of rampOf(statistic).entries()) {
    context.fillStyle = colour;
    context.fillRect(i, 0, 1, 1);
  }
  return new Uint32Array(context.getImageData(0, 0, SHADES, 1).data.buffer);
}

/** A pixel for each value, with the greatest distance at the top. A gap is transparent. */
export function painted(
  { columns, rows, values, statistic }: Grid,
  range: Range,
): HTMLCanvasElement {
  const { canvas, context } = canvasOf(Math.max(columns, 1), Math.max(rows, 1));
  const image = context.createImageData(canvas.width, canvas.height);
  const pixels = new Uint32Array(image.data.buffer);
  const palette = paletteOf(statistic);
  const warp = isLogarithmic(statistic, range) ? Math.log : Number;
  const low = warp(range[0]);
  const shadesPerUnit = SHADES / (warp(range[1]) - low);
  for (let column = 0; column < columns; column++) {
    for (let row = 0; row < rows; row++) {
      const value = values[column * rows + row]!;
      if (Number.isNaN(value)) continue;
      const shade = Math.min(Math.max((warp(value) - low) * shadesPerUnit, 0), SHADES - 1);
      pixels[(rows - 1 - row) * columns + column] = palette[shade | 0]!;
    }
  }
  context.putImageData(image, 0, 0);
  return canvas;
}

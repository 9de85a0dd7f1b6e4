/** The canvas. Until a view's own picture has come, earlier ones are stretched to stand in for it. */
import { useLayoutEffect, useRef } from "preact/hooks";
import { type Range, shareOf } from "../state/range.js";
import type { Window } from "../state/window.js";
import { painted } from "./colours.js";
import type { Grid } from "./grid.js";

/** Enough for each step back out of a deep zoom to have something to show. */
const MOST_KEPT = 6;

interface Layer {
  grid: Grid;
  colours?: string;
  image?: HTMLCanvasElement;
}

interface PictureProps {
  /** The latest to have come. */
  grid: Grid | undefined;
  isCurrent: boolean;
  window: Window;
  distance: Range;
  width: number;
  height: number;
  coloursOf(grid: Grid): Range;
}

const areaOf = ({ grid: { window, distance } }: Layer): number =>
  (window[1] - window[0]) * (distance[1] - distance[0]);

/** The widest is kept whatever its age, since it has something for any view. */
function withLayer(layers: readonly Layer[], grid: Grid | undefined): Layer[] {
  if (!grid) return [];
  if (layers.at(-1)?.grid === grid) return [...layers];
  const widest = layers.toSorted((a, b) => areaOf(b) - areaOf(a))[0];
  const kept = layers.filter((layer, i) => layer === widest || i > layers.length - MOST_KEPT);
  return [...kept, { grid }];
}

/**
 * The part of an image's pixels that is in view, and where that goes. Browsers lose precision on a
 * whole image that is stretched a million times.
 */
function visiblePart(edges: [number, number], pixels: number, size: number) {
  const pixel = ((edges[1] - edges[0]) * size) / pixels;
  const offset = edges[0] * size;
  const first = Math.max(Math.floor(-offset / pixel), 0);
  const count = Math.min(Math.ceil((size - offset) / pixel), pixels) - first;
  const from = Math.max(offset + first * pixel, -size);
  const to = Math.min(offset + (first + count) * pixel, 2 * size);
  return { first, count, from, length: to - from, pixel };
}

export function Picture(props: PictureProps) {
  const { grid, isCurrent, window, distance, width, height, coloursOf } = props;
  const canvas = useRef<HTMLCanvasElement>(null);
  const layers = useRef<Layer[]>([]);
  useLayoutEffect(() => {
    layers.current = withLayer(layers.current, grid);
    const size = (length: number): number => Math.round(length * devicePixelRatio);
    const target = Object.assign(canvas.current!, { width: size(width), height: size(height) });
    const context = target.getContext("2d")!;
    const shown = layers.current.slice(isCurrent ? -1 : 0).sort((a, b) => areaOf(b) - areaOf(a));
    for (const layer of shown) {
      const colours = coloursOf(layer.grid);
      if (layer.colours !== String(colours)) layer.image = painted(layer.grid, colours);
      layer.colours = String(colours);
      const across = layer.grid.window.map((time) => shareOf(window, time)) as Range;
      const down = layer.grid.distance.map((end) => 1 - shareOf(distance, end)).reverse() as Range;
      const x = visiblePart(across, layer.grid.columns, target.width);
      const y = visiblePart(down, layer.grid.rows, target.height);
      if (!(x.count > 0 && y.count > 0)) continue;
      // Cells are drawn sharp, unless some would then be skipped.
      context.imageSmoothingEnabled = Math.min(x.pixel, y.pixel) < 0.95;
      const place = [x.from, y.from, x.length, y.length] as const;
      context.clearRect(...place);
      context.drawImage(layer.image!, x.first, y.first, x.count, y.count, ...place);
    }
  }, [grid, isCurrent, ...window, ...distance, width, height, grid && String(coloursOf(grid))]);
  return <canvas ref={canvas} />;
}

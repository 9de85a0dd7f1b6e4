/** Draws a waterfall as a PNG, with axes and a colour bar. */
import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { initWasm, Resvg } from "@resvg/resvg-wasm";
import { scaleLinear, scaleLog } from "d3-scale";
import { interpolateRdBu, interpolateViridis } from "d3-scale-chromatic";
import { PNG } from "pngjs";
import { text, ticks as timeTicks } from "../render/timeline-svg.js";
import { readableTime } from "../render/timeline-text.js";
import { printable } from "../wording.js";
import type { Waterfall } from "./pictures/waterfall.js";

const MARGIN = { left: 80, right: 120, top: 40, bottom: 56 };
const LEAST = { width: 600, height: 400 };
const BAR = { gap: 16, width: 16 };
const SHADES = 256;

/** The scales give `#rrggbb` or `rgb(r, g, b)`. */
const channelsOf = (colour: string): number[] =>
  colour.startsWith("#")
    ? [...Buffer.from(colour.slice(1), "hex")]
    : colour.match(/\d+/g)!.map(Number);

function coloursOf({ statistic, range }: Waterfall) {
  const ramp =
    statistic === "samples" ? (at: number) => interpolateRdBu(1 - at) : interpolateViridis;
  const palette = Array.from({ length: SHADES }, (_, at) => [
    ...channelsOf(ramp(at / (SHADES - 1))),
    255,
  ]);
  const scale = (statistic === "std" ? scaleLog() : scaleLinear())
    .domain(range ?? [1, 10])
    .clamp(true);
  return { palette, scale };
}

/** Pixels with no colour stay clear. */
function image(
  box: Box,
  width: number,
  height: number,
  colourAt: (x: number, y: number) => number[] | undefined,
) {
  const png = new PNG({ width, height });
  for (let y = 0; y < height; y++)
    for (let x = 0; x < width; x++) png.data.set(colourAt(x, y) ?? [], 4 * (y * width + x));
  const data = PNG.sync.write(png, { deflateLevel: 1, filterType: 0 }).toString("base64");
  return `<image ${place(box)} preserveAspectRatio="none" image-rendering="optimizeSpeed" href="data:image/png;base64,${data}"/>`;
}

interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

const place = ({ x, y, width, height }: Box) =>
  `x="${x}" y="${y}" width="${width}" height="${height}"`;
const frame = (box: Box) => `<rect ${place(box)} fill="none" stroke="#444"/>`;
const stroke = (x: number, y: number, move: string) =>
  `<path d="M${x} ${y}${move}" stroke="#444"/>`;
const upright = (x: number, y: number, label: string) =>
  `<g transform="translate(${x} ${y}) rotate(-90)">${text(0, 0, printable(label), "middle")}</g>`;
const withUnits = (name: string, units: string | null) => (units ? `${name} (${units})` : name);

function numberText(value: number): string {
  const size = Math.abs(value);
  const rounded = Number(value.toPrecision(8));
  return size !== 0 && (size < 1e-3 || size >= 1e6) ? rounded.toExponential() : String(rounded);
}

function svgOf(picture: Waterfall): string {
  const { columns, rows, values, start, end, statistic } = picture;
  // Each cell is a whole number of pixels, so that all look equally wide.
  const [width, height] = [
    [columns, LEAST.width],
    [rows, LEAST.height],
  ].map(([cells, least]) => cells! * Math.ceil(least! / cells!)) as [number, number];
  const plot = { x: MARGIN.left, y: MARGIN.top, width, height };
  const bar = { x: plot.x + width + BAR.gap, y: plot.y, width: BAR.width, height };
  const [bottom, middle] = [plot.y + height, plot.y + height / 2];
  const { palette, scale } = coloursOf(picture);
  const xOf = (time: bigint) =>
    plot.x + width * Math.max(0, Math.min(1, Number(time - start) / Number(end - start)));
  const yOf = scaleLinear([picture.dim_start, picture.dim_end], [bottom, plot.y]);
  const cell = (x: number, y: number) => {
    const value = values[x * rows + rows - 1 - y]!;
    return Number.isNaN(value) ? undefined : palette[Math.round(scale(value) * (SHADES - 1))];
  };
  const named = scale.tickFormat(6);
  const levels = picture.range ? scale.ticks(6).filter((value) => named(value) !== "") : [];
  const kind = (picture.data_type ?? "value").replaceAll("_", " ");
  const measure =
    statistic === "samples"
      ? kind
      : `${statistic === "std" ? "standard deviation" : "mean"} of ${kind}`;
  const note = picture.pending.length > 0 ? "; hatched: not yet summarised" : "";
  const size = `width="${bar.x + MARGIN.right}" height="${bottom + MARGIN.bottom}"`;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="DejaVu Sans" font-size="13">`,
    `<pattern id="hatch" width="8" height="8" patternUnits="userSpaceOnUse"><path d="M0 8L8 0" stroke="#888"/></pattern>`,
    `<rect ${size} fill="white"/>`,
    image(plot, columns, rows, cell),
    ...picture.pending.map((span) => {
      const box = {
        ...plot,
        x: xOf(span.start),
        width: Math.max(1, xOf(span.end) - xOf(span.start)),
      };
      return `<rect ${place(box)} fill="url(#hatch)"/>`;
    }),
    frame(plot),
    text(plot.x, plot.y - 14, picture.lane === "(unnamed)" ? "" : picture.lane),
    ...timeTicks(picture).flatMap(([time, label]) => [
      stroke(xOf(time), bottom, "v5"),
      text(xOf(time), bottom + 20, label, "middle"),
    ]),
    text(
      plot.x + width / 2,
      bottom + 42,
      `time (UTC), from ${readableTime(start)}${note}`,
      "middle",
    ),
    ...yOf
      .ticks(8)
      .flatMap((at) => [
        stroke(plot.x, yOf(at), "h-5"),
        text(plot.x - 8, yOf(at) + 4, numberText(at), "end"),
      ]),
    upright(18, middle, withUnits(picture.dim, picture.dim_units)),
    image(bar, 1, SHADES, (_, y) => palette[SHADES - 1 - y]),
    frame(bar),
    ...levels.flatMap((value) => {
      const y = bottom - scale(value) * height;
      return [
        stroke(bar.x + BAR.width, y, "h5"),
        text(bar.x + BAR.width + 8, y + 4, numberText(value)),
      ];
    }),
    upright(bar.x + MARGIN.right - 16, middle, withUnits(measure, picture.units)),
    "</svg>",
  ].join("\n");
}

let font: Promise<Uint8Array> | undefined;

/** The font comes with the package, since a server may have none. */
async function loadRenderer(): Promise<Uint8Array> {
  await initWasm(
    readFile(createRequire(import.meta.url).resolve("@resvg/resvg-wasm/index_bg.wasm")),
  );
  return readFile(new URL("../../dist/overview/DejaVuSans.ttf", import.meta.url));
}

export async function waterfallPng(picture: Waterfall): Promise<Uint8Array> {
  font ??= loadRenderer();
  const fontBuffers = [await font];
  const renderer = new Resvg(svgOf(picture), { font: { fontBuffers } });
  const rendered = renderer.render();
  try {
    return rendered.asPng();
  } finally {
    rendered.free();
    renderer.free();
  }
}

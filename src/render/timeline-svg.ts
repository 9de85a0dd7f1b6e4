/** Draws coverage as an SVG picture that stands alone. */
import stringWidth from "string-width";
import type { Span } from "../model/interval.js";
import { formatTime, NS_PER_SECOND } from "../model/time.js";
import type { Coverage } from "../sessions/coverage/bin-coverage.js";
import { periodEdges } from "../sessions/coverage/bins.js";
import type { LineCoverage } from "../sessions/coverage/coverage.js";
import { streamLabels } from "../sessions/streams/labels.js";
import { allBins, isMeasured, percent, readableTime } from "./timeline-text.js";

/** In pixels. One bin a pixel is the most that the picture can show. */
export const PLOT_WIDTH = 800;
const PAD = 16;
const LANE = 24;
const BAR = 16;
const TOP = 40;
const LETTER = 7.3;
const MAX_LABEL = 60;

const COLOURS = { "all recorded": "#2563a8", "partly recorded": "#e69f00", nothing: "#e5e7eb" };

const colourOf = ({ fraction, sessions }: Coverage): string =>
  COLOURS[fraction === 1 ? "all recorded" : sessions > 0 ? "partly recorded" : "nothing"];

/** XML cannot hold U+FFFE or U+FFFF at all. */
const escaped = (text: string): string =>
  text
    .replace(/[&<>]/g, (letter) => `&#${letter.charCodeAt(0)};`)
    .replace(/[\ufffe\uffff]/g, "\ufffd");

export const text = (x: number, y: number, content: string, anchor = "start"): string =>
  `<text x="${x}" y="${y}" text-anchor="${anchor}">${escaped(content)}</text>`;

const rect = (x: number, y: number, width: number, height: number, fill: string): string =>
  `<rect x="${x}" y="${y}" width="${Number(width.toFixed(2))}" height="${height}" fill="${fill}"/>`;

const MAX_TICKS = 7;
const DAY = 86_400n * NS_PER_SECOND;
const TICK_STEPS = [
  ...Array.from({ length: 9 }, (_, power) =>
    [1n, 2n, 5n].map((n) => n * 10n ** BigInt(power)),
  ).flat(),
  ...[1, 2, 5, 10, 30, 60, 120, 300, 600, 1800].map((seconds) => BigInt(seconds) * NS_PER_SECOND),
  ...[1n, 2n, 3n, 6n, 12n, 24n, 48n, 168n, 336n].map((hours) => hours * 3600n * NS_PER_SECOND),
];

/** Round times within the span, each with a label as exact as their spacing needs. */
export function ticks(span: Span): [time: bigint, label: string][] {
  const { start, end } = span;
  const step = TICK_STEPS.find((step) => (end - start) / step < MAX_TICKS);
  let times: bigint[];
  if (step) {
    times = Array.from({ length: MAX_TICKS + 2 }, (_, i) => (start / step + BigInt(i)) * step);
  } else {
    const months = periodEdges(span, "month", {});
    times = months.filter((_, i) => i % Math.ceil(months.length / MAX_TICKS) === 0);
  }
  const label = (time: bigint): string => {
    const iso = formatTime(time);
    if (!step || step >= DAY) return iso.slice(0, 10);
    if (step >= 60n * NS_PER_SECOND)
      return time % DAY === 0n ? iso.slice(0, 10) : iso.slice(11, 16);
    if (step >= NS_PER_SECOND) return iso.slice(11, 19);
    return iso.slice(14, 30 - String(step).length);
  };
  return times.filter((time) => time >= start && time <= end).map((time) => [time, label(time)]);
}

/** Neighbouring bins of one colour are one rectangle. */
function bars(bins: readonly Coverage[], xOf: (time: bigint) => number, y: number): string[] {
  const firsts = bins.filter((bin, i) => i === 0 || colourOf(bin) !== colourOf(bins[i - 1]!));
  return firsts.map((bin, i) => {
    const right = xOf(firsts[i + 1]?.start ?? bins.at(-1)!.end);
    return rect(xOf(bin.start), y, Math.max(right - xOf(bin.start), 1), BAR, colourOf(bin));
  });
}

function picture(width: number, height: number, title: string, shapes: readonly string[]): string {
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" ` +
      `viewBox="0 0 ${width} ${height}" role="img" font-family="monospace" font-size="12" fill="#1f2937">`,
    `<title>${title}</title>`,
    rect(0, 0, width, height, "#fff"),
    text(PAD, PAD + 8, title),
    ...shapes,
    "</svg>\n",
  ].join("\n");
}

function shortened(label: string): string {
  const letters = [...label];
  if (letters.length <= MAX_LABEL) return label;
  // What tells streams apart comes last.
  return `${letters.slice(0, 20).join("")}…${letters.slice(21 - MAX_LABEL).join("")}`;
}

export function timelineSvg(lanes: readonly LineCoverage[]): string {
  const bins = allBins(lanes);
  if (!bins) return picture(PLOT_WIDTH, TOP, "Nothing was recorded.", []);
  const span = { start: bins[0]!.start, end: bins.at(-1)!.end };
  const labels = streamLabels(lanes.map(({ stream }) => stream)).map(shortened);
  const widest = labels.reduce((most, label) => Math.max(most, stringWidth(label)), 4);
  const left = Math.ceil(2 * PAD + widest * LETTER);
  const right = left + PLOT_WIDTH;
  const bottom = TOP + lanes.length * LANE;
  const xOf = (time: bigint): number =>
    Number(
      (
        left +
        (PLOT_WIDTH * Number(time - span.start)) / (Number(span.end - span.start) || 1)
      ).toFixed(2),
    );
  const rows = lanes.flatMap((lane, i) => {
    const y = TOP + i * LANE;
    const captions = [
      text(PAD, y + 12, labels[i]!),
      text(right + 60, y + 12, percent(lane.fraction), "end"),
    ];
    const measured = lane.bins.filter((bin) => isMeasured(lane, bin));
    return [...captions, ...bars(measured, xOf, y)];
  });
  const axis = ticks(span).flatMap(([time, label]) => [
    rect(xOf(time), bottom - 4, 1, 6, "#6b7280"),
    text(xOf(time), bottom + 16, label, "middle"),
  ]);
  const legend = Object.entries(COLOURS).flatMap(([meaning, colour], i) => [
    rect(left + i * 160, bottom + 32, 12, 12, colour),
    text(left + i * 160 + 18, bottom + 42, meaning),
  ]);
  const title = `Coverage from ${readableTime(span.start)} to ${readableTime(span.end)}`;
  return picture(right + 60 + PAD, bottom + 44 + PAD, title, [...rows, ...axis, ...legend]);
}

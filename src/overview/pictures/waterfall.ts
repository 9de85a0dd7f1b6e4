/** One line's window as an even grid, at any zoom. See docs/pictures.md. */
import { invalidInput, messageOf } from "../../errors.js";
import { later, meets, type Span, unionOf, type Window } from "../../model/interval.js";
import type { Nanoseconds } from "../../model/record.js";
import { formatDuration } from "../../model/time.js";
import { describe } from "../../model/values.js";
import { startOfWindow } from "../../products/windows.js";
import { sourceAccess } from "../../read/paths.js";
import type { Query } from "../../read/query.js";
import { counted, formatBytes } from "../../wording.js";
import { Binner } from "../binner.js";
import { type Statistic, startOfBin, statisticFor, type TimeGrid } from "../bins.js";
import { Canvas } from "../canvas.js";
import { LEVELS, type Level, levelHolding } from "../levels.js";
import { channelDimOf, hasPositions, quantityOf, spacingOf, usualInterval } from "../recordings.js";
import type { Drawing } from "./drawing.js";
import { drawFromLevels } from "./from-levels.js";
import { bytesToRead, drawBinned, drawSamples, type LayerRows, takeRows } from "./from-raw.js";
import { channelsOf, findLine, type LineOptions, spansIn } from "./line.js";
import { rowGridFor, rowMapOf } from "./rows.js";

export interface WaterfallOptions extends LineOptions {
  /** The most columns, along time; by default 1,200. */
  width?: number | undefined;
  /** The most rows, along the fibre; by default 800. */
  height?: number | undefined;
  /** The most that is read, of the overview and of raw samples; by default 1 GiB. */
  maxBytes?: number | undefined;
  signal?: AbortSignal | undefined;
  onWarning?: ((message: string) => void) | undefined;
}

/** A part of what the selectors leave, which does not change the lines' labels as a selector would. */
export interface Zoom {
  time?: Window | undefined;
  channels?: Window<number> | undefined;
  /** Reads with its roots and its threads, and leaves it open. */
  binner?: Binner | undefined;
  /** Gets the first failure to read a file, if the picture was drawn without it. */
  onUnread?: ((error: unknown) => void) | undefined;
}

export interface Waterfall {
  /** The line's label. */
  lane: string;
  /** The grid's outer edges. Column `i` starts at `start + i * step`. */
  start: Nanoseconds;
  end: Nanoseconds;
  step: Nanoseconds;
  columns: number;
  rows: number;
  /** What the rows lie along, such as `distance`, and their outer edges. */
  dim: string;
  dim_units: string | null;
  dim_start: number;
  dim_end: number;
  /** The least and the greatest position that the line has in the window. */
  dim_extent: [number, number];
  /** Signed `samples`, or each cell's standard deviation, or for slow data its mean. */
  statistic: "samples" | "std" | "mean";
  units: string | null;
  data_type: string | null;
  /** Where most of it came from: `raw`, or a level of the overview, such as `1m`. */
  level: string;
  /** A range of colours that suits it. Null if it has no values. */
  range: [number, number] | null;
  /** Times that were recorded but are not drawn: no current overview has them, and they were not read. */
  pending: Span[];
  /** One column after another. Gaps and what is pending are NaN. */
  values: Float32Array;
}

export const MOST = { width: 8192, height: 4096, cells: 2 ** 23 };
const USUAL_BYTES = 2 ** 30;

function checkOptions(query: Query, width: number, height: number, maxBytes: number): void {
  for (const [name, value] of Object.entries({ width, height })) {
    const most = MOST[name as "width"];
    if (!(Number.isInteger(value) && value >= 1 && value <= most))
      throw invalidInput(
        `The ${name} is a whole number from 1 to ${most}, not ${describe(value)}.`,
      );
  }
  if (width * height > MOST.cells)
    throw invalidInput(
      `A picture has at most ${counted(MOST.cells, "cell")}, and not ${width} by ${height}.`,
    );
  if (!(maxBytes >= 0))
    throw invalidInput(`The most bytes to read is a number from 0, not ${describe(maxBytes)}.`);
  if (query.catalogs.length > 1)
    throw invalidInput("A picture comes from one index. Leave out `also`.");
}

/** At most `width` columns, each a whole number of steps, from `origin` or a whole number of steps from it. */
function gridOver({ start, end }: Span, unit: bigint, width: number, origin = 0n): TimeGrid {
  const first = origin + startOfWindow(start - origin, unit);
  const up = (length: bigint, step: bigint) => (length + step - 1n) / step;
  const step = up(up(end - first, unit), BigInt(width)) * unit;
  return { start: first, step, count: Number(up(end - first, step)) };
}

interface Drawn {
  grid: TimeGrid;
  statistic: Waterfall["statistic"];
  values: Float32Array;
}

interface Frame {
  window: Span;
  width: number;
  rows: number;
  statistic: Statistic;
  /** The nanoseconds between the samples of the fastest stream. */
  spacing: number;
}

/** The coarsest that gives half the columns or more. Undefined if only raw samples do, and the budget pays for them. */
function levelFor(
  drawing: Drawing,
  { window, width, statistic, spacing }: Frame,
): Level | undefined {
  const length = Number(window.end - window.start);
  if (length <= width * spacing) return undefined;
  const slowest = statistic === "mean" ? Math.max(...drawing.layers.map((one) => one.spacing)) : 0;
  const usable = LEVELS.slice(LEVELS.indexOf(levelHolding(slowest)));
  const binsOf = ({ step }: Level) => length / Number(step);
  const enough = usable.findLastIndex((level) => binsOf(level) >= width / 2);
  if (enough < 0 && (bytesToRead(drawing, 4) <= drawing.bytesLeft || binsOf(usable[0]!) < 2))
    return undefined;
  const channels = Math.max(...drawing.layers.map((one) => one.positions.length));
  const fits = (level: Level) => 4 * (channels + 1) * (binsOf(level) + 2) <= drawing.bytesLeft;
  return usable.slice(Math.max(0, enough)).find(fits) ?? usable[Math.max(0, enough)];
}

async function drawSummarised(
  drawing: Drawing,
  frame: Frame,
  level: Level,
  usesOverview: boolean,
): Promise<Drawn> {
  const { window, width, rows, statistic } = frame;
  const grid = gridOver(window, level.step, width);
  const whole = { start: grid.start, end: startOfBin(grid, grid.count) };
  for (const layer of drawing.layers) layer.left = spansIn(layer.spans, whole);
  const target = { grid, statistic, canvas: new Canvas(grid, rows, statistic) };
  if (usesOverview) await drawFromLevels(drawing, target, level);
  const step = statistic === "std" ? LEVELS[0]!.step : grid.step;
  await drawBinned(drawing, target, await takeRows(drawing), step);
  return { grid, statistic, values: target.canvas.values() };
}

/** The shortest time between lone readings, or else the step of the fastest stream. */
function finestStep(all: readonly LayerRows[]): number {
  const steps = all.map(({ times }) => times.spacing).filter((step) => step > 0);
  if (steps.length > 0) return steps.reduce((a, b) => Math.min(a, b));
  return usualInterval(all.map(({ times }) => times.first as bigint));
}

async function drawClose(drawing: Drawing, frame: Frame): Promise<Drawn> {
  const { window, width, rows, statistic } = frame;
  const all = await takeRows(drawing);
  const origin = all[0] ? (all[0].times.at(all[0].from) as bigint) : window.start;
  const unit = later(BigInt(Math.round(finestStep(all) || frame.spacing)), 1n);
  // The grid starts at a sample, and leaves out the one before the window.
  const start = origin - ((origin - window.start) / unit) * unit;
  const grid = gridOver({ start, end: later(window.end, start + 1n) }, unit, width, origin);
  if (grid.step === unit) {
    const values = await drawSamples(drawing, all, { grid, rows, spacing: spacingOf(all) });
    return { grid, statistic: statistic === "mean" ? "mean" : "samples", values };
  }
  const canvas = new Canvas(grid, rows, statistic);
  await drawBinned(drawing, { grid, statistic, canvas }, all, grid.step);
  return { grid, statistic, values: canvas.values() };
}

const CELLS_SAMPLED = 20_000;

/** It leaves out the extremes, and the zeros of dead channels, which a log scale cannot show. */
function rangeOf({ values, statistic }: Drawn): [number, number] | null {
  const kept: number[] = [];
  // A prime stride does not keep to a few rows.
  const stride = values.length > CELLS_SAMPLED * 8 ? 47 : 1;
  for (let at = 0; at < values.length; at += stride) {
    const value = statistic === "samples" ? Math.abs(values[at]!) : values[at]!;
    if (Number.isFinite(value) && (statistic === "mean" || value > 0)) kept.push(value);
  }
  if (kept.length === 0)
    return stride > 1 || !values.includes(0) ? null : statistic === "samples" ? [-1, 1] : [0.1, 1];
  const sorted = Float32Array.from(kept).sort();
  const [low, high] = [0.01, 0.998].map(
    (share) => sorted[Math.round(share * (sorted.length - 1))]!,
  ) as [number, number];
  if (statistic === "samples") return [-high, high];
  // With room below the quietest, a dead channel is darker than any live one.
  if (statistic === "std") return [low / 2, Math.max(high, 2 * low)];
  return low < high ? [low, high] : [low - 1, high + 1];
}

function warnOfPending(
  { problems }: Drawing,
  pending: Span[],
  maxBytes: number,
  warn: WaterfallOptions["onWarning"],
) {
  const length = pending.reduce((sum, { start, end }) => sum + end - start, 0n);
  const lacking = `${formatDuration(later(startOfWindow(length + 500_000n, 1_000_000n), 1_000_000n))} of the picture is not drawn`;
  if (problems.length > 0) {
    const first = messageOf(problems[0]);
    warn?.(
      `${counted(problems.length, "read")} failed${length > 0n ? `, and ${lacking}` : ""}. ${first}`,
    );
  } else if (length > 0n) {
    warn?.(
      `${lacking}: no current overview has it, and it lies beyond the ${formatBytes(maxBytes)} that a picture may read. ` +
        "Run `overview`, or choose a shorter time.",
    );
  }
}

export async function drawWaterfall(
  given: Query,
  options: WaterfallOptions = {},
  zoom: Zoom = {},
): Promise<Waterfall> {
  const {
    width = 1200,
    height = 800,
    maxBytes = USUAL_BYTES,
    signal,
    onWarning,
    lane,
    by,
    tolerance,
    maxGap,
  } = options;
  checkOptions(given, width, height, maxBytes);
  const catalog = given.catalogs[0]!;
  const snapshot = given.snapshot ?? (await catalog.snapshot(given.asOf));
  const query = { ...given, snapshot };
  const rules = { by, tolerance, maxGap };
  const line = await findLine(query, { lane, ...rules });
  const start = zoom.time?.start ?? line.window.start ?? line.extent.start;
  const window = {
    start,
    end: later(zoom.time?.end ?? line.window.end ?? line.extent.end, start + 1n),
  };
  const inWindow = line.recordings.filter(({ spans }) => spans.some((span) => meets(span, window)));
  const recordings = inWindow.length > 0 ? inWindow : line.recordings.slice(-1);

  const { store } = catalog;
  const binner =
    zoom.binner ?? new Binner(sourceAccess(store, { requesterPays: store.isRequesterPays }));
  try {
    const planning = { ...rules, query, reader: binner.reader, signal };
    const channels = await Promise.all(
      recordings.map((one) => channelsOf(one, line, window, planning)),
    );
    const rows = rowGridFor(channels, zoom.channels ?? {}, height);
    const layers = recordings.map((recording, at) => ({
      ...recording,
      positions: channels[at]!.positions,
      map: rowMapOf(channels[at]!, rows),
      left: spansIn(recording.spans, window),
    }));
    const drawing: Drawing = {
      ...{ catalog, snapshot, planning, binner, bytesLeft: maxBytes, askedUnits: query.units },
      layers: layers.filter(({ map }) => map.channels.length > 0),
      drawn: new Map(),
      problems: [],
    };
    const { stream, spacing: latest } = recordings.at(-1)!;
    const spacing = Math.min(...recordings.map((one) => one.spacing || Number(window.end - start)));
    const frame = { window, width, rows: rows.count, spacing, statistic: statisticFor(latest) };
    const level = levelFor(drawing, frame);
    // The overview is of the corrected patches of valid sets.
    const usesOverview = !query.uncorrected && !query.includeInvalid;
    const drawn = await (level
      ? drawSummarised(drawing, frame, level, usesOverview)
      : drawClose(drawing, frame));
    if (drawing.problems.length > 0 && drawn.values.every(Number.isNaN)) throw drawing.problems[0];

    if (query.masking) {
      const { maskCells } = await import("./masked.js");
      await maskCells(drawing, drawn, drawn.statistic === "samples");
    }
    const pending = unionOf(drawing.layers.flatMap(({ left }) => left));
    if (drawing.problems.length > 0) zoom.onUnread?.(drawing.problems[0]);
    warnOfPending(drawing, pending, maxBytes, onWarning);
    const { grid, statistic, values } = drawn;
    const dim = channelDimOf(stream) ?? "channel";
    const { units, dataType } = drawing.quantity ?? quantityOf(stream.attrs, query.units);
    const [most] = [...drawing.drawn].sort(([, a], [, b]) => Number(b - a));
    return {
      lane: line.label,
      start: grid.start,
      end: startOfBin(grid, grid.count),
      step: grid.step,
      columns: grid.count,
      rows: rows.count,
      dim,
      dim_units: (hasPositions(stream.coords[dim]) && stream.coords[dim].units) || null,
      dim_start: rows.start,
      dim_end: rows.start + rows.count * rows.step,
      dim_extent: rows.extent,
      statistic,
      units: units ?? null,
      data_type: dataType ?? null,
      level: most?.[0] ?? "raw",
      range: rangeOf(drawn),
      pending,
      values,
    };
  } finally {
    if (!zoom.binner) await binner.close();
  }
}

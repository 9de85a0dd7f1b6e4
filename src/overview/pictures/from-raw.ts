/** Draws from the samples themselves, newest first, as far as the budget goes. */
import pMap from "p-map";
import { invalidInput } from "../../errors.js";
import { groupBy } from "../../model/group-by.js";
import { byStart, type Span, unionOf, without } from "../../model/interval.js";
import { compareValues } from "../../model/text-order.js";
import { wholeWindows } from "../../products/windows.js";
import { quoted } from "../../wording.js";
import { bytesOfSample, type Rows } from "../binner.js";
import { binAt, startOfBin, type TimeGrid } from "../bins.js";
import { isComplex, rowsOf } from "../recordings.js";
import {
  cannotScale,
  type Drawing,
  FILE_BYTES,
  factorInto,
  type Layer,
  noteDrawn,
} from "./drawing.js";
import type { Target } from "./from-levels.js";
import { membersIn } from "./line.js";
import { narrowed } from "./rows.js";

export interface LayerRows extends Rows {
  layer: Layer;
}

/** Where a row holds every channel, skipping some of them saves no reading. */
function channelsRead({ stream, positions, map }: Layer): number {
  const { from, to } = narrowed(map).range;
  return stream.dims![0] === "time" ? positions.length : to - from;
}

/** If each sample takes so many bytes. */
const bytesEachNs = (layer: Layer, sampleBytes: number): number =>
  (channelsRead(layer) * sampleBytes) / (layer.spacing || 1);

export const bytesToRead = ({ layers }: Drawing, sampleBytes: number): number =>
  layers.reduce(
    (sum, layer) =>
      sum +
      bytesEachNs(layer, sampleBytes) *
        layer.left.reduce((ns, { start, end }) => ns + Number(end - start), 0),
    0,
  );

/** The newest spans that the budget might pay for, so that years of patches are not planned in vain. */
function worthPlanning({ layers, bytesLeft }: Drawing): Span[] {
  const all = layers.flatMap((layer) => {
    const rate = bytesEachNs(layer, 1);
    return layer.left.map((span) => ({ ...span, rate }));
  });
  const spans: Span[] = [];
  for (const { start, end, rate } of all.sort(byStart).reverse()) {
    if (bytesLeft <= 0) break;
    const length = Math.min(Number(end - start), Math.ceil(bytesLeft / rate));
    spans.push({ start: length < end - start ? end - BigInt(length) : start, end });
    bytesLeft -= Math.max(FILE_BYTES, length * rate);
  }
  return unionOf(spans);
}

const spanOf = ({ times, from, to }: Rows): Span => ({
  start: times.at(from) as bigint,
  end: (times.at(to - 1) as bigint) + 1n,
});

/** In time order. The layers keep only the spans that the budget does not reach. */
export async function takeRows(drawing: Drawing): Promise<LayerRows[]> {
  const spans = worthPlanning(drawing);
  const members = await membersIn(drawing.layers, spans, drawing.planning);
  const all = drawing.layers.flatMap((layer) => {
    const rowBytes = channelsRead(layer);
    return rowsOf(members.get(layer)!).map((rows) => ({ ...rows, layer, rowBytes, factor: 1 }));
  });
  all.sort((a, b) => compareValues(spanOf(b).start, spanOf(a).start));
  const taken: LayerRows[] = [];
  let reached = spans;
  for (const rows of all) {
    const { patch, to } = rows;
    if (isComplex(patch))
      throw invalidInput(
        `${quoted(patch.sourcePath)} holds complex numbers, which make no picture.`,
      );
    const rowBytes = rows.rowBytes * bytesOfSample(patch.record);
    const from = Math.max(rows.from, to - Math.floor(Math.max(0, drawing.bytesLeft) / rowBytes));
    drawing.bytesLeft -= Math.max(FILE_BYTES, (to - from) * rowBytes);
    const factor = factorInto(drawing, patch.attrs);
    if (typeof factor === "string") cannotScale(drawing, quoted(patch.sourcePath), factor);
    if (from < to) taken.push({ ...rows, from, factor });
    if (from === rows.from) continue;
    reached = without(spans, [{ start: spans[0]!.start, end: spanOf({ ...rows, to: from }).end }]);
    break;
  }
  for (const layer of drawing.layers) layer.left = without(layer.left, reached);
  noteDrawn(drawing, "raw", taken.map(spanOf));
  return taken.reverse();
}

/** Rows that cannot be read go back among those that are left to draw. */
function noteUnread(drawing: Drawing, rows: LayerRows, error: unknown): void {
  drawing.problems.push(error);
  rows.layer.left = unionOf([...rows.layer.left, spanOf(rows)]);
}

/** Of one layer's channels, so many bins are held at a time. */
const CELLS_AT_ONCE = 2 ** 22;

/** Bins of `step`, which divides the grid's, are combined as the overview's would be. */
export async function drawBinned(drawing: Drawing, target: Target, all: LayerRows[], step: bigint) {
  const { grid, statistic, canvas } = target;
  for (const own of groupBy(all, ({ layer }) => String(layer.stream.id))) {
    const { range, map } = narrowed(own[0]!.layer.map);
    if (range.from === range.to) continue;
    const count = Math.ceil(CELLS_AT_ONCE / (range.to - range.from));
    const stretch = BigInt(count) * step;
    const shifted = own
      .map(spanOf)
      .map(({ start, end }) => ({ start: start - grid.start, end: end - grid.start }));
    for (const span of wholeWindows(shifted, step)) {
      for (let offset = span.start; offset < span.end; offset += stretch) {
        const part = {
          start: grid.start + offset,
          step,
          count: Math.min(count, Number((span.end - offset) / step)),
        };
        const bins = await drawing.binner.bin(rowsWithin(own, part, offset + stretch >= span.end), {
          ...{ grid: part, statistic, channels: range, signal: drawing.planning.signal },
          onUnread: (rows, error) => noteUnread(drawing, rows as LayerRows, error),
        });
        canvas.add(bins, { from: 0, to: part.count }, map);
      }
    }
  }
}

/** A sample may count as lying on an edge that it is just before, so the last part takes what is before its end. */
function rowsWithin(all: readonly LayerRows[], grid: TimeGrid, isLast: boolean): LayerRows[] {
  const end = startOfBin(grid, grid.count);
  return all.flatMap((rows) => {
    const from = Math.max(rows.from, rows.times.before(grid.start));
    const to = Math.min(rows.to, isLast ? rows.times.upTo(end - 1n, 0) : rows.times.before(end));
    return from < to ? { ...rows, from, to } : [];
  });
}

const READS_AT_ONCE = 8;

/** Each cell is one sample. A row of several channels shows the middle one, and a sample lasts until the next is due. */
export async function drawSamples(
  drawing: Drawing,
  all: LayerRows[],
  { grid, rows: height, spacing }: { grid: TimeGrid; rows: number; spacing: number },
): Promise<Float32Array> {
  const values = new Float32Array(grid.count * height).fill(Number.NaN);
  const { reader, signal } = drawing.planning;
  const maps = new Map(drawing.layers.map((layer) => [layer, narrowed(layer.map)]));
  async function read(rows: LayerRows) {
    const { patch, from, to, layer } = rows;
    const ranges = patch.record.dims!.map((dim) => [
      dim,
      dim === "time" ? { from, to } : maps.get(layer)!.range,
    ]);
    return reader.read(patch, Object.fromEntries(ranges), signal).catch((error) => {
      signal?.throwIfAborted();
      noteUnread(drawing, rows, error);
    });
  }
  const found = await pMap(all, read, { concurrency: READS_AT_ONCE });
  const half = grid.step / 2n;
  for (const [turn, { patch, times, from, to, layer, factor }] of all.entries()) {
    const data = found[turn]?.data;
    if (!data) continue;
    const { range, map } = maps.get(layer)!;
    const [timeStride, channelStride] =
      patch.record.dims![0] === "time" ? [range.to - range.from, 1] : [1, to - from];
    // Slow readings come at uneven times, which is no gap.
    const lasts = BigInt(Math.round((times.spacing || spacing) * (layer.spacing < 5e8 ? 1 : 1.4)));
    for (let sample = from; sample < to; sample++) {
      const time = (times.at(sample) as bigint) + half;
      const first = binAt(grid, time);
      const end = Math.min(grid.count, Math.max(first + 1, binAt(grid, time + lasts)));
      for (let column = Math.max(0, first); column < end; column++) {
        for (let row = 0; row < height; row++) {
          const [low, high] = [map.starts[row]!, map.starts[row + 1]!];
          if (low === high) continue;
          const at =
            (sample - from) * timeStride + map.channels[(low + high - 1) >> 1]! * channelStride;
          values[column * height + row] = Number(data[at]) * factor;
        }
      }
    }
  }
  return values;
}

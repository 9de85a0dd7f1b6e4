/** Blanks the cells of a picture on which a selection's masking observations lie. */
import { later } from "../../model/interval.js";
import type { Coord, StoredRecord } from "../../model/record.js";
import { NS_PER_MS } from "../../model/time.js";
import { Masker } from "../../plans/masks/masker.js";
import { batchOf, type Patch, patchesIn } from "../../plans/patch.js";
import { Trimmer } from "../../plans/trims.js";
import { inheritedAttrs } from "../../products/results.js";
import { resolveMatches } from "../../read/pin-query.js";
import { binAt, startOfBin, type TimeGrid } from "../bins.js";
import { channelDimOf } from "../recordings.js";
import type { Drawing, Layer } from "./drawing.js";

const MOST_INSTANTS = 2n ** 30n;

/** A patch that has the layer's channels, and a sample at each of these instants. */
function standIn({ stream, positions }: Layer, instants: TimeGrid): Patch {
  const { start, step, count } = instants;
  const time: Coord = {
    kind: "time",
    min: start,
    max: startOfBin(instants, count - 1),
    step,
    count,
  };
  const dim = channelDimOf(stream) ?? "channel";
  const { set, ...attrs } = stream.attrs;
  const record: StoredRecord = {
    source_path: "the picture",
    attrs,
    path_attrs: inheritedAttrs({ stream }),
    dims: ["time", dim],
    shape: [count, positions.length],
    coords: { time, ...(stream.coords[dim] && { [dim]: stream.coords[dim] }) },
  };
  const [patch] = patchesIn(batchOf([record as never]), () => "");
  return Object.assign(patch!, { coordValues: new Map([[dim, positions]]) });
}

/** A cell is blank if any of its samples would be. `isSampled` says that each column is one sample. */
export async function maskCells(
  { planning: { query }, layers }: Drawing,
  { grid, values }: { grid: TimeGrid; values: Float32Array },
  isSampled: boolean,
): Promise<void> {
  const length = grid.step * BigInt(grid.count);
  const step =
    isSampled || grid.step < NS_PER_MS ? grid.step : later(NS_PER_MS, length / MOST_INSTANTS);
  const instants = { start: grid.start, step, count: Number(length / step) };
  const rows = values.length / grid.count;
  const trimmer = new Trimmer([], [], async (patch, name) => patch.coordValues!.get(name)!);
  const masker = new Masker(query, (await resolveMatches(query)).perIndex[0]!, trimmer);
  for (const layer of layers) {
    const patch = standIn(layer, instants);
    await masker.mask([patch]);
    const { starts, channels } = layer.map;
    for (const box of patch.mask!) {
      const across = box[patch.record.dims![1]!];
      const isMasked = (channel: number) =>
        across?.some(({ from, to }) => from <= channel && channel < to) ?? true;
      const masked = [...Array(rows).keys()].filter((row) =>
        channels.subarray(starts[row], starts[row + 1]).some(isMasked),
      );
      for (const { from, to } of box.time ?? [{ from: 0, to: instants.count }]) {
        const last = binAt(grid, startOfBin(instants, to - 1));
        for (let column = binAt(grid, startOfBin(instants, from)); column <= last; column++)
          for (const row of masked) values[column * rows + row] = Number.NaN;
      }
    }
  }
}

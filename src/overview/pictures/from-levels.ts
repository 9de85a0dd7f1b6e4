/** Draws what the overview holds: from the coarsest level that will do, and the rest from finer ones. */
import pMap from "p-map";
import type { Product } from "../../catalog/features/products.js";
import { allOf, oneOf, prune, within } from "../../engine/predicate.js";
import { mergedBatches } from "../../engine/sorted.js";
import { earlier, hullOf, type Span, unionOf, without } from "../../model/interval.js";
import { attrKey, TIME_MAX_KEY, TIME_MIN_KEY } from "../../model/keys.js";
import type { Patch } from "../../plans/patch.js";
import { fewPatches, patchesOfIndex } from "../../plans/streams/in-index.js";
import { codesOf } from "../../products/planned-windows.js";
import { rowsOfProduct } from "../../products/stored-windows.js";
import { wholeWindows } from "../../products/windows.js";
import { IS_PATCH, type SnapshotParts } from "../../read/query.js";
import { attrValue } from "../../sessions/streams/streams.js";
import { type Bins, binAt, type Statistic, startOfBin, type TimeGrid, weightOf } from "../bins.js";
import type { Canvas } from "../canvas.js";
import { bytesOfBins, gridOf, readBins } from "../level-files.js";
import { LEVELS, type Level, overviewsIn } from "../levels.js";
import { textOf } from "../recordings.js";
import { type Drawing, FILE_BYTES, factorInto, type Layer, noteDrawn } from "./drawing.js";
import { isOf, spansIn } from "./line.js";
import { type Unsettled, unsettledWindows } from "./unsettled.js";

export interface Target {
  grid: TimeGrid;
  statistic: Statistic;
  canvas: Canvas;
}

const FILES_AT_ONCE = 4;
const LONGEST_STEP = LEVELS.at(-1)!.step;

async function patchesOf(drawing: Drawing, product: Product, window: Span): Promise<Patch[]> {
  const { catalog, snapshot, layers } = drawing;
  const own = rowsOfProduct(product.name);
  const where = allOf([
    own,
    IS_PATCH,
    oneOf(attrKey("overview_of", "str"), [...new Set(layers.map(({ key }) => key))]),
    // A patch's last bin goes on after its last time.
    within(TIME_MAX_KEY, window.start - earlier(product.recipe.everyNs, LONGEST_STEP)),
    within(TIME_MIN_KEY, undefined, window.end - 1n),
  ]);
  const index: SnapshotParts = {
    ...{ store: catalog.store, snapshot, retractions: snapshot.retractions, where },
    parts: prune(snapshot.parts, where),
    sets: async () => (await catalog.ledger(snapshot)).sets,
  };
  if (index.parts.length === 0) return [];
  const patches = (await fewPatches([index])) ?? [];
  if (patches.length > 0) return patches;
  for await (const batch of mergedBatches([index], {
    limit: Math.ceil(drawing.bytesLeft / FILE_BYTES),
  }))
    patches.push(...patchesOfIndex(index, batch));
  return patches;
}

function layersOf({ record }: Patch, layers: readonly Layer[]): Layer[] {
  const { attrs, coords, dims, shape } = record;
  const step = attrs.source_step === undefined ? null : (attrValue(attrs.source_step) as bigint);
  const sampling = { key: textOf(attrs.overview_of)!, step, channels: coords[dims![1]!] };
  return layers.filter((layer) => layer.positions.length === shape![1] && isOf(layer, sampling));
}

function isOfLine({ codes }: Unsettled, { stream }: Layer): boolean {
  return !codes || JSON.stringify(codes) === JSON.stringify(codesOf(stream));
}

/** The spans of those bins that have samples. */
function recordedIn(bins: Bins, spans: readonly Span[]): Span[] {
  const recorded: Span[] = [];
  for (const { start, end } of spans) {
    let first: number | undefined;
    for (let bin = binAt(bins, start), last = binAt(bins, end); bin <= last; bin++) {
      if (bin < last && weightOf(bins, bin) > 0) first ??= bin;
      else if (first !== undefined) {
        recorded.push({ start: startOfBin(bins, first), end: startOfBin(bins, bin) });
        first = undefined;
      }
    }
  }
  return recorded;
}

async function drawLevel(
  drawing: Drawing,
  { grid, statistic, canvas }: Target,
  { product, label, unsettled }: { product: Product; label: string; unsettled: Unsettled[] },
): Promise<void> {
  const window = hullOf(drawing.layers.flatMap(({ left }) => left));
  if (!window) return;
  const covered = new Map(drawing.layers.map((layer) => [layer, [] as Span[]]));
  const stale = new Map(
    drawing.layers.map((layer) => [layer, unsettled.filter((one) => isOfLine(one, layer))]),
  );

  async function draw(patch: Patch): Promise<void> {
    const { record } = patch;
    const own = gridOf(record);
    const layers = layersOf(patch, drawing.layers);
    const fits = grid.step % own.step === 0n && grid.start % own.step === 0n;
    if (layers.length === 0 || !fits || record.attrs.statistic !== statistic) return;
    const extent = { start: own.start, end: startOfBin(own, own.count) };
    const wanted = without(
      wholeWindows(
        layers.flatMap(({ left }) => spansIn(left, extent)),
        own.step,
      ),
      wholeWindows(spansIn(stale.get(layers[0]!)!, extent), own.step),
    );
    if (wanted.length === 0) return;
    const range = { from: binAt(own, wanted[0]!.start), to: binAt(own, wanted.at(-1)!.end) };
    const cost = Math.max(FILE_BYTES, bytesOfBins(record, range.to - range.from));
    const factor = factorInto(drawing, record.attrs);
    if (cost > drawing.bytesLeft || typeof factor === "string") return;
    drawing.bytesLeft -= cost;
    drawing.planning.signal?.throwIfAborted();
    const bins = await readBins(drawing.binner, patch, range).catch((error) => {
      drawing.problems.push(error);
    });
    if (!bins) return;
    const spans = recordedIn(bins, wanted);
    for (const { start, end } of spans)
      canvas.add(bins, { from: binAt(bins, start), to: binAt(bins, end) }, layers[0]!.map, factor);
    for (const layer of layers) covered.get(layer)!.push(...spans);
    noteDrawn(drawing, label, spans);
  }

  // The newest come first, in case the budget does not reach to all.
  const patches = (await patchesOf(drawing, product, window)).reverse();
  await pMap(patches, draw, { concurrency: FILES_AT_ONCE });
  for (const [layer, spans] of covered) layer.left = without(layer.left, unionOf(spans));
}

export async function drawFromLevels(drawing: Drawing, target: Target, coarsest: Level) {
  const { catalog, snapshot } = drawing;
  for (const all of overviewsIn(snapshot)) {
    const window = hullOf(drawing.layers.flatMap(({ left }) => left));
    if (!window) return;
    const products = all.slice(0, LEVELS.indexOf(coarsest) + 1);
    const [whole] = wholeWindows([window], coarsest.step);
    const unsettled = await Promise.all(
      products.map((product, at) =>
        unsettledWindows(catalog, snapshot, product, products[at - 1], whole!),
      ),
    );
    for (const [at, product] of [...products.entries()].reverse()) {
      // A level cannot be right where one that it was made from is not.
      const level = {
        product,
        label: LEVELS[at]!.label,
        unsettled: unsettled.slice(0, at + 1).flat(),
      };
      await drawLevel(drawing, target, level);
    }
  }
}

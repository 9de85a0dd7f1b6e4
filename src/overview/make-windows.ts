/** Makes one window of the first level, of a coarser one, or of the observations. */
import { groupBy } from "../model/group-by.js";
import type { Attr, Coord } from "../model/record.js";
import { PROMOTED_ATTRS } from "../model/record.js";
import type { Patch } from "../plans/patch.js";
import type { WindowPiece } from "../plans/piece.js";
import { evenCoord } from "../plans/trims.js";
import { digestOf } from "../products/digests.js";
import type { ResultSaver } from "../products/functions/derive.js";
import type { Observation, ResultFile, WindowTask } from "../products/results.js";
import type { Binner } from "./binner.js";
import { type Bins, type Statistic, startOfBin, statisticFor, weightOf } from "./bins.js";
import { Canvas, rowForEachChannel } from "./canvas.js";
import { type Finding, findingsIn, joinedFindings } from "./findings.js";
import { gridOf, type Labels, labelsOf, levelFile, readBins, recordedPart } from "./level-files.js";
import { FIRST_LEVEL, LEVELS, type Level, levelHolding } from "./levels.js";
import {
  byStream,
  channelDimOf,
  channelsIn,
  factorFor,
  hasPositions,
  isComplex,
  isPicturable,
  positionsOf,
  quantityOf,
  recordingKey,
  rowsOf,
  spacingOf,
  textOf,
  usualInterval,
} from "./recordings.js";

export interface Workshop {
  binner: Binner;
  saver: ResultSaver;
  signal: AbortSignal | undefined;
}

/** The level's own step or, for slow data, the finest that leaves no empty bins between readings. */
function gridFor({ start, end }: WindowTask, level: Level, spacingNs: number) {
  const fitting = LEVELS.filter(({ step }) => step >= level.step && (end - start) % step === 0n);
  const { step } =
    fitting.find((one) => one.step >= levelHolding(spacingNs).step) ?? fitting.at(-1)!;
  return { start, step, count: Number((end - start) / step) };
}

async function save(
  task: WindowTask,
  files: ResultFile[],
  { saver }: Workshop,
  file: ReturnType<typeof levelFile>,
) {
  await saver.save(`${task.stem}-${files.length}.npy`, file.bytes);
  files.push({ extension: "npy", records: [file.record] });
}

function plainCoord({ kind, min, max, step, units }: Coord, dim: string, isEven: boolean): Coord {
  return {
    kind,
    dims: [dim],
    min,
    max,
    step: isEven ? step : null,
    ...(units && { units }),
  } as Coord;
}

/** The rows are of one stream, and have the same units. */
async function labelsFor(
  { stream }: WindowPiece,
  patch: Patch,
  statistic: Statistic,
  { binner, signal }: Workshop,
): Promise<Labels> {
  const { units } = quantityOf(patch.attrs);
  const own = channelDimOf(patch.record);
  const coord = patch.record.coords[own ?? ""];
  const isEven = !hasPositions(coord) || evenCoord(patch.record, own!) !== undefined;
  const key = recordingKey(stream);
  const step = stream.step as bigint | null;
  const attrs: Record<string, Attr | undefined> = {
    ...Object.fromEntries(PROMOTED_ATTRS.map((name) => [name, stream.attrs[name]])),
    data_units: units === undefined ? undefined : { kind: "unit", value: units },
    statistic,
    overview_of: key,
    source_step: step === null ? undefined : { kind: "duration", value: step },
    // It keeps apart the levels of streams that record side by side.
    variable: `${statistic}_${digestOf(`${key} ${Number(step).toPrecision(3)}`).slice(0, 8)}`,
  };
  const dim = own ?? "channel_number";
  return {
    attrs: Object.fromEntries(Object.entries(attrs).filter(([, attr]) => attr)) as Labels["attrs"],
    dim,
    coord: hasPositions(coord) ? plainCoord(coord, dim, isEven) : undefined,
    positions: isEven ? undefined : await positionsOf(patch, binner.reader, signal),
  };
}

/** It takes every channel, whatever the selectors leave of them. */
export async function makeFirstLevel(task: WindowTask, workshop: Workshop) {
  const files: ResultFile[] = [];
  for (const pieces of byStream(task.pieces.filter(({ stream }) => isPicturable(stream)))) {
    const members = pieces.flatMap(({ members }) => members);
    const all = rowsOf(members.filter(({ patch }) => channelsIn(patch) > 0 && !isComplex(patch)));
    const scaled = all.map((rows) => {
      const { units } = quantityOf(rows.patch.attrs);
      return { ...rows, units, factor: factorFor(units, rows.patch.attrs) as number };
    });
    for (const rows of groupBy(scaled, ({ units }) => String(units))) {
      const { patch } = rows[0]!;
      const spacing = spacingOf(rows);
      const statistic = statisticFor(rows[0]!.times.spacing);
      const bins = await workshop.binner.bin(rows, {
        grid: gridFor(task, FIRST_LEVEL, spacing),
        statistic,
        channels: { from: 0, to: channelsIn(patch) },
        signal: workshop.signal,
      });
      const part = recordedPart(bins)!;
      const labels = await labelsFor(pieces[0]!, patch, statistic, workshop);
      const findings = findingsIn(bins, part);
      if (findings.length > 0) labels.attrs.findings = JSON.stringify(findings);
      await save(task, files, workshop, levelFile(bins, part, labels));
    }
  }
  return { files };
}

/** The patches of a level that are of one raw stream, in order. */
function seriesIn({ pieces }: WindowTask): Patch[][] {
  const patches = new Set(pieces.flatMap(({ members }) => members.map(({ patch }) => patch)));
  const inOrder = [...patches].sort((a, b) =>
    Number(gridOf(a.record).start - gridOf(b.record).start),
  );
  return groupBy(inOrder, ({ record: { attrs, coords, dims, shape } }) => {
    const { min, max } = coords[dims![1]!] ?? {};
    const ends = [min, max].map((end) => Number(end).toPrecision(6));
    return String([attrs.variable, textOf(attrs.data_units), shape![1], ends]);
  });
}

function recordedTimes(bins: Bins): bigint[] {
  const recorded = [...Array(bins.count).keys()].filter((bin) => weightOf(bins, bin) > 0);
  return recorded.map((bin) => startOfBin(bins, bin));
}

export async function makeCoarserLevel(level: Level, task: WindowTask, workshop: Workshop) {
  const { binner } = workshop;
  const files: ResultFile[] = [];
  for (const patches of seriesIn(task)) {
    const finer = await Promise.all(
      patches.map((patch) => readBins(binner, patch, { from: 0, to: patch.record.shape![0]! })),
    );
    const { attrs, ...labels } = await labelsOf(binner, patches[0]!);
    const { findings, ...kept } = attrs;
    const statistic = attrs.statistic as Statistic;
    const steps = finer.map(({ step }) => Number(step));
    if (statistic === "mean") steps.push(usualInterval(finer.flatMap(recordedTimes)));
    const { channels } = finer[0]!;
    const canvas = new Canvas(gridFor(task, level, Math.max(...steps)), channels, statistic);
    for (const bins of finer)
      canvas.add(bins, { from: 0, to: bins.count }, rowForEachChannel(channels));
    const bins = canvas.toBins();
    await save(
      task,
      files,
      workshop,
      levelFile(bins, recordedPart(bins)!, { ...labels, attrs: kept }),
    );
  }
  return { files };
}

export async function makeObservations(task: WindowTask, { binner, signal }: Workshop) {
  const observations: Observation[] = [];
  for (const patches of seriesIn(task)) {
    const found = joinedFindings(
      patches.map(({ record }) => ({
        ...gridOf(record),
        findings: JSON.parse(textOf(record.attrs.findings) ?? "[]") as Finding[],
      })),
    );
    if (found.length === 0) continue;
    const { attrs, dims, coords } = patches[0]!.record;
    const along = dims![1]!;
    const positions = await positionsOf(patches[0]!, binner.reader, signal);
    for (const { condition, from, to, channels } of found) {
      const places = positions.subarray(channels.from, channels.to).toSorted();
      observations.push({
        condition,
        time_min: from,
        time_max: to - 1n,
        ...(along in coords && { along, distance_min: places[0], distance_max: places.at(-1) }),
        attrs: { data_type: attrs.data_type, data_category: attrs.data_category },
      });
    }
  }
  return { observations };
}

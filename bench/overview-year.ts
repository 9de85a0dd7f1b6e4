/**
 * An index with a year's overview of 4,000 channels. That would take 126 TB of samples and 560 GB of
 * levels, so every record is there, but only those files that the timed pictures read.
 */
import { strictEqual } from "node:assert";
import { Catalog } from "../dist/catalog/catalog.js";
import { clipped, meets, type Span } from "../dist/model/interval.js";
import { emptyBins } from "../dist/overview/bins.js";
import { type LevelRecord, levelFile } from "../dist/overview/level-files.js";
import {
  FUNCTIONS,
  LEVELS,
  type Level,
  nameOfLevel,
  OVERVIEW_VERSION,
} from "../dist/overview/levels.js";
import { recordingKey } from "../dist/overview/recordings.js";
import { Derivation, keepUp } from "../dist/products/derivation.js";
import { ResultSaver } from "../dist/products/functions/derive.js";
import type { WindowTask } from "../dist/products/results.js";
import { parseSelector } from "../dist/read/selectors/parse.js";
import { sessionFilters } from "../dist/sessions/filters.js";
import { withIndex } from "./measure.js";
import { SECOND } from "./workload.js";

export const CHANNELS = 4000;
export const FIRST_SAMPLE = 1_704_067_200n * SECOND;
export const FILE_LENGTH = 120n * SECOND;
const STEP = SECOND / 500n;

const distance = {
  kind: "numeric",
  min: 0,
  max: CHANNELS - 1,
  step: 1,
  count: CHANNELS,
  units: "m",
} as const;

function* rawRecords({ start, end }: Span) {
  const count = Number(FILE_LENGTH / STEP);
  for (let min = start; min < end; min += FILE_LENGTH) {
    const time = { kind: "time", min, max: min + FILE_LENGTH - STEP, step: STEP, count } as const;
    const layout = {
      dims: ["time", "distance"],
      shape: [count, CHANNELS],
      coords: { time, distance },
    };
    yield { source_path: `${min / SECOND}.h5`, attrs: { station: "ARM1" }, ...layout };
  }
}

/** Each channel's value is one more than its number, in every bin of every level. */
function fileOf(start: bigint, { step }: Level, count: number, attrs: LevelRecord["attrs"]) {
  const bins = emptyBins({ start, step, count }, CHANNELS);
  const row = new Float32Array(CHANNELS + 1).map((_, at) =>
    at < CHANNELS ? at + 1 : Number(step / SECOND),
  );
  for (let bin = 0; bin < count; bin++) bins.values.set(row, bin * row.length);
  return levelFile(
    bins,
    { from: 0, to: count },
    { attrs, dim: "distance", coord: distance, positions: undefined },
  );
}

/** `pictured` has, by the label of a level, the span whose files are written. */
export async function writeYear(location: string, year: Span, pictured: Record<string, Span>) {
  await withIndex(location, (index) => index.append(rawRecords(year)));
  const catalog = await Catalog.open(location);
  const saver = new ResultSaver();
  let attrs: LevelRecord["attrs"] | undefined;
  async function make(level: Level, task: WindowTask) {
    const source_step = { kind: "duration", value: STEP } as const;
    attrs ??= {
      statistic: "std",
      variable: "std",
      source_step,
      overview_of: recordingKey(task.pieces[0]!.stream),
    };
    const { start, end } = clipped(task, year);
    const count = Number((end - start) / level.step);
    const isRead = level.label in pictured && meets(task, pictured[level.label]!);
    const { bytes, record } = fileOf(start, level, isRead ? count : 1, attrs);
    // A level with no file at all would be taken for one whose disk has gone.
    if (isRead || start === year.start) await saver.save(`${task.stem}-0.npy`, bytes);
    const time = { ...record.coords.time, count, max: start + BigInt(count - 1) * level.step };
    const whole = { ...record, shape: [count, CHANNELS], coords: { ...record.coords, time } };
    return { files: [{ extension: "npy", records: [whole as LevelRecord] }] };
  }
  try {
    for (const [at, level] of LEVELS.entries()) {
      const selectors =
        at === 0 ? [] : [parseSelector(`set=${nameOfLevel("overview", LEVELS[at - 1]!)}`)];
      const derivation = await Derivation.open(
        { catalogs: [catalog], sessionFilters, selectors },
        nameOfLevel("overview", level),
        { name: at === 0 ? FUNCTIONS.first : FUNCTIONS.coarser, ignoresGeometry: true },
        { every: level.every, version: OVERVIEW_VERSION },
      );
      await keepUp(derivation, (task) => make(level, task), {});
    }
  } finally {
    catalog.close();
    await saver.close();
  }
  // The real command must find nothing to make.
  const { made, failed } = await withIndex(location, (index) => index.select().overview());
  strictEqual(made + failed, 0);
}

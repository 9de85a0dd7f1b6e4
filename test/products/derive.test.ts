import { join } from "node:path";
import { expect, test } from "vitest";
import {
  type LabelledArray,
  openIndex,
  reconcileArchive,
  type Selection,
  updateArchive,
} from "../../src/index.js";
import { acquisitionTree } from "../fixtures/hdf5/prodml.js";
import { Data, writeHdf5 } from "../fixtures/hdf5/tree.js";
import { scratchFolder } from "../support/scratch.js";
import { onS3, scratchLocation } from "../support/stores.js";
import { SECOND, START } from "./toy-product.js";

const [RATE, ROWS, CHANNELS] = [10, 30, 2];

/** Three seconds, in which each sample is its own number in the recording. */
function writeFile(archive: string, number: number): void {
  const tree = acquisitionTree({
    start: START,
    startIndex: number * ROWS,
    rate: RATE,
    samples: ROWS,
    channels: CHANNELS,
  });
  const raw = tree["Raw[0]"] as Record<string, Data>;
  const values = Int16Array.from(
    { length: ROWS * CHANNELS },
    (_, at) => number * ROWS * CHANNELS + at,
  );
  raw.RawData = new Data(values, { shape: [ROWS, CHANNELS], attrs: raw.RawData!.options.attrs! });
  writeHdf5(join(archive, `station=A/${number}.h5`), { Acquisition: tree });
}

async function archiveOf(...numbers: number[]) {
  const archive = scratchFolder();
  for (const number of numbers) writeFile(archive, number);
  await updateArchive(archive, { workers: 1 });
  return archive;
}

async function arraysOf(selection: Selection): Promise<LabelledArray[]> {
  const arrays: LabelledArray[] = [];
  for await (const array of selection.samples()) arrays.push(array);
  return arrays;
}

/** Adds to each sample the one that is `lag` rows before it. */
function echo(array: LabelledArray, { lag }: { lag: number }) {
  const samples = array.data as Int16Array;
  return {
    ...array,
    dtype: undefined,
    data: Float32Array.from(samples, (value, at) => value + (samples[at - lag * CHANNELS] ?? 0)),
  };
}

test("a filter run by windows equals one run over the session", async () => {
  const archive = await archiveOf(0, 1, 3);
  const out = onS3 ? scratchLocation() : join(archive, "out");
  await using index = await openIndex(archive);
  const derive = () =>
    index.select().derive("echo", echo, {
      every: "4s",
      pad: "1s",
      parameters: { lag: 3 },
      out,
      concurrency: 2,
    });
  expect(await derive()).toMatchObject({ made: 3, failed: 0 });
  writeFile(archive, 2);
  await reconcileArchive(archive, { workers: 1 });
  expect(await index.select().count()).toBe(4);
  expect(await derive()).toMatchObject({ made: 2, current: 1 });
  expect(
    (await index.vacuum({ keep: "0s" })).files.filter((file) => file.endsWith(".nc")),
  ).toHaveLength(2);

  const valuesOf = (arrays: LabelledArray[]) =>
    arrays.flatMap(({ data }) => [...(data as Float32Array)]);
  const whole = {
    data: Int16Array.from(valuesOf(await arraysOf(index.select()))),
  } as LabelledArray;
  const results = await arraysOf(index.select("set=echo"));
  expect(valuesOf(results)).toEqual([...echo(whole, { lag: 3 }).data]);
  expect(results[0]).toMatchObject({
    attrs: { station: "A" },
    coords: { distance: { units: "m" } },
  });
  expect(await index.select("set=echo").sessions()).toMatchObject([
    { start: START, end: START + 12n * SECOND },
  ]);
});

test("a result with no time is dated by its window, and observations come from the same call", async () => {
  await using index = await openIndex(await archiveOf(0, 1));
  const spectrum = ({ data, coords }: LabelledArray) => [
    {
      dims: ["f"],
      shape: [1],
      dtype: "complex64" as const,
      data: Float32Array.of(Number(data[0]), -1),
      attrs: { bins: 1, data_units: "Hz" },
    },
    { condition: "qc.ok", time_min: coords.time!.values[5] as bigint, attrs: { snr: 1.5 } },
  ];
  expect(
    await index.select().derive("spectra", spectrum, { every: "4s", fill: Number.NaN }),
  ).toMatchObject({ made: 2, failed: 0 });
  const spectra = await arraysOf(index.select("set=spectra", "dims=time,f"));
  expect(spectra.flatMap(({ data }) => [...data])).toEqual([0, -1, 80, -1]);
  expect(spectra[0]).toMatchObject({
    dims: ["time", "f"],
    dtype: "complex64",
    attrs: { bins: { value: 1n } },
  });
  expect(await index.select("condition=qc.ok", "station=A", "snr=1.5").count()).toBe(2);
  const wrong = () => ({ dims: ["f"], shape: [2], data: new Float32Array(1) });
  expect(await index.select().derive("wrong", wrong, { every: "8s" })).toMatchObject({ failed: 1 });
  await expect(index.select().derive("wrong", spectrum, { every: "8s" })).rejects.toThrow(
    /has changed/,
  );
});

test("masked samples are NaN in `samples` and in `derive`", async () => {
  await using index = await openIndex(await archiveOf(0, 1));
  const [first] = await arraysOf(index.select());
  const far = (first!.coords.distance!.values as Float64Array)[1]!;
  const time = { kind: "time", min: START + 2n * SECOND, max: START + 4n * SECOND - 1n } as const;
  const coords = { time, distance: { kind: "numeric", min: far, max: far } } as const;
  const attrs = { station: "A" };
  await index.append([
    { source_path: "log", source_patch_id: "1", condition: "qc.dead", attrs, coords },
  ]);
  const blanksIn = ({ data }: LabelledArray, first = 0) =>
    [...(data as Float32Array).keys()].flatMap((at) => (Number.isNaN(data[at]) ? first + at : []));
  const expected = Array.from({ length: 2 * RATE }, (_, row) => (2 * RATE + row) * CHANNELS + 1);

  const clean = index.select().masking("qc.**");
  const arrays = await arraysOf(clean);
  expect(arrays.map(({ dtype }) => dtype)).toEqual(["float32", "float32"]);
  expect(arrays.flatMap((array, at) => blanksIn(array, at * ROWS * CHANNELS))).toEqual(expected);
  const found: number[] = [];
  let second = 0;
  const note = (array: LabelledArray) =>
    void found.push(...blanksIn(array, second++ * RATE * CHANNELS));
  await clean.derive("note", note, { every: "1s" });
  expect(found).toEqual(expected);
});

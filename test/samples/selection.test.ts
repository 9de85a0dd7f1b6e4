/** `selection.samples()`, on a folder and under `test:s3` on a bucket. */
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import {
  type Index,
  type LabelledArray,
  openIndex,
  type Selection,
  updateArchive,
} from "../../src/index.js";
import { openStore } from "../../src/store/open.js";
import { Data, ramp, writeHdf5 } from "../fixtures/hdf5/tree.js";
import { START } from "../fixtures/hdf5/vendors.js";
import { scratchFolder } from "../support/scratch.js";
import { onS3, scratchLocation } from "../support/stores.js";
import { webServer } from "../support/web-server.js";

/** Two seconds at 2 Hz, at three uneven distances. A sample is 10 times its row since `START`, plus its channel. */
function recording(second: number, gzip: boolean, middle = 1): Buffer {
  const path = join(scratchFolder(), "a.h5");
  const samples = Int16Array.from(
    { length: 12 },
    (_, at) => 10 * (2 * second + Math.floor(at / 3)) + (at % 3),
  );
  writeHdf5(path, {
    "@station": "A",
    "@shot": BigInt(second),
    raw: new Data(samples, { shape: [4, 3], ...(gzip && { chunks: [2, 2], gzip }) }),
    time: ramp(START + second, 0.5, 4),
    distance: Float64Array.of(0, middle, 30),
  });
  return readFileSync(path);
}

async function archive(location: string): Promise<string> {
  const store = await openStore(location);
  for (const second of [0, 2, 5])
    await store.create(`${second}.h5`, recording(second, second === 2));
  store.close();
  await updateArchive(location, { workers: 1 });
  return location;
}

let location: string;
let index: Index;
beforeAll(async () => {
  location = await archive(scratchLocation());
  index = await openIndex(location);
});
afterAll(() => index.close());

async function arraysOf(selection: Selection, ...options: Parameters<Selection["samples"]>) {
  const arrays: LabelledArray[] = [];
  for await (const array of selection.samples(...options)) arrays.push(array);
  return arrays;
}

const at = (second: number) => BigInt((START + second) * 1000) * 1_000_000n;
const plain = ({ data, coords }: LabelledArray) => ({
  data: Array.from<number | bigint>(data),
  seconds: Array.from(coords.time!.values as BigInt64Array, (time) => Number(time - at(0)) / 1e9),
  distance: [...coords.distance!.values],
});

test("each patch is an array, trimmed by ranges on even and uneven coords", async () => {
  const arrays = await arraysOf(index.select({ time: [at(1.5), at(2.5)] }, "distance=0.5..40"));
  expect(arrays.map(plain)).toEqual([
    { data: [31, 32], seconds: [1.5], distance: [1, 30] },
    { data: [41, 42, 51, 52], seconds: [2, 2.5], distance: [1, 30] },
  ]);
  expect(arrays[1]).toMatchObject({
    dims: ["time", "distance"],
    shape: [2, 2],
    dtype: "int16",
    attrs: { station: "A", shot: { value: 2n } },
    coords: { distance: { kind: "numeric", dims: ["distance"] } },
  });
  expect(await arraysOf(index.select("distance=10..20"))).toEqual([]);
});

test("a chunk joins its files, and keeps the attrs that they share", async () => {
  const arrays = await arraysOf(index.select("distance=20..40"), { size: "3s" });
  expect(arrays.map(plain)).toEqual([
    { data: [2, 12, 22, 32, 42, 52], seconds: [0, 0.5, 1, 1.5, 2, 2.5], distance: [30] },
  ]);
  expect(arrays[0]!.attrs).toEqual({ station: "A" });
});

test("a window keeps its true times across a gap, or is filled", async () => {
  const windows = [
    { id: "across", start: at(3.5), end: at(5.5) },
    { id: "empty", start: at(100), end: at(101) },
  ];
  const first = index.select("distance=0..0");
  const [cut, ...others] = await arraysOf(first, { windows });
  expect([cut!.window, cut!.partial, others]).toEqual(["across", true, []]);
  expect(plain(cut!)).toMatchObject({ data: [70, 100], seconds: [3.5, 5] });
  for (const [fill, dtype] of [
    [Number.NaN, "float32"],
    [-1, "int16"],
  ] as const) {
    const [filled] = await arraysOf(first, { windows, fill });
    expect(filled!.dtype).toBe(dtype);
    expect(plain(filled!)).toMatchObject({
      data: [70, fill, fill, 100],
      seconds: [3.5, 4, 4.5, 5],
    });
  }
  await expect(arraysOf(first, { fill: 0 })).rejects.toThrow(/Give `windows` too/);
});

test.skipIf(onS3)(
  "a published index reads from its web server, and only under the given roots",
  async () => {
    const { url } = await webServer(location);
    const published = await openIndex(url);
    onTestFinished(() => published.close());
    const arrays = await arraysOf(published.select(), { roots: [url] });
    expect(arrays.map(plain)).toEqual((await arraysOf(index.select())).map(plain));
    await expect(arraysOf(published.select(), { roots: [`${url}/other`] })).rejects.toThrow(
      /outside/,
    );
  },
);

test("an uneven coord moves with a correction, and a file that has gone is named", async () => {
  const folder = await archive(scratchFolder());
  const own = await openIndex(folder);
  onTestFinished(() => own.close());
  await own
    .select("station=A")
    .correct({ scale: { distance: -1 }, shift: { distance: 30 }, reason: "reversed" });
  const [array] = await arraysOf(own.select("distance=20..40").limit(1));
  expect(plain(array!)).toMatchObject({ distance: [30, 29], data: [0, 1, 10, 11, 20, 21, 30, 31] });
  rmSync(join(folder, "2.h5"));
  await expect(arraysOf(own.select())).rejects.toThrow(/2\.h5 has gone/);
});

test("files whose uneven distances differ only between the ends are not joined", async () => {
  const folder = scratchFolder();
  for (const [n, middle] of [1, 1.001, 20].entries())
    writeFileSync(join(folder, `${n}.h5`), recording(2 * n, false, middle));
  await updateArchive(folder, { workers: 1 });
  const own = await openIndex(folder);
  onTestFinished(() => own.close());
  for (const range of ["0..30", "0.5..25", "0..10"]) {
    await expect(arraysOf(own.select(`distance=${range}`), { size: "6s" })).rejects.toThrow(
      /Cannot join .*2\.h5 to .*0\.h5: their values of "distance" differ/,
    );
  }
  const [alike] = await arraysOf(own.select("source_path=0.h5,1.h5"), { size: "4s" });
  expect([alike!.shape, plain(alike!).distance]).toEqual([
    [8, 3],
    [0, 1, 30],
  ]);
});

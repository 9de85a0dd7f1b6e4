/** Formats that are not HDF5, judged by the libraries that their users read them with. */
import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import type { ScannedPatch } from "../../src/model/scanner.js";
import { withLocalFile } from "../../src/scan/local-file.js";
import { sensortranFile } from "../fixtures/binary/dts.js";
import { type SeedV2, seedV2Record } from "../fixtures/binary/miniseed.js";
import { IDAS_PROPERTIES, tdmsFile } from "../fixtures/binary/tdms.js";
import { scanWithAll } from "../formats/binary/scan.js";
import { scratchFolder } from "../support/scratch.js";
import { judge } from "./judge.js";

const patchesOf = (path: string) => withLocalFile(path, scanWithAll)!.patches;

function saved(files: Buffer[]): string[] {
  const folder = scratchFolder();
  return files.map((bytes, number) => {
    writeFileSync(join(folder, String(number)), bytes);
    return join(folder, String(number));
  });
}

/** Files of the corpus, if there is one. */
function corpusFiles(folder: string, name: RegExp): string[] {
  const path = join(process.env.SPOOLHOUSE_CORPUS ?? "", folder);
  if (!process.env.SPOOLHOUSE_CORPUS || !existsSync(path)) return [];
  const names = readdirSync(path, { recursive: true, encoding: "utf8" });
  return names.filter((each) => name.test(each)).map((each) => join(path, each));
}

const microseconds = (time: unknown) => Number((time as bigint) / 1000n);

test("miniSEED runs are libmseed's segments", async () => {
  const hundred = (record: (second: number) => SeedV2) =>
    Buffer.concat(Array.from({ length: 100 }, (_, second) => seedV2Record(record(second))));
  const paths = [
    ...saved([
      hundred((second) => ({ second, tenThousandths: 3 * second })),
      hundred((second) => ({ second, tenThousandths: second < 30 ? 0 : second < 60 ? 50 : 101 })),
      hundred((second) => ({
        second,
        exactRate: second < 50 ? 100 + (second % 3) / 1000 : 100.02,
      })),
      hundred((second) => ({ second: (second * 37) % 101 })),
      hundred((at) => ({
        station: `S${at % 3}`,
        second: Math.floor(at / 3) + Number(at > 50 && at % 3 === 1),
      })),
      Buffer.concat([hundred((second) => ({ second })), Buffer.alloc(700, 1)]),
    ]),
    ...corpusFiles("awkward", /\.mseed$/),
    ...corpusFiles("mseed", /\.mseed$/),
  ];
  const segments = await judge<unknown[][]>(
    `
from pymseed import MS3TraceList
answer = [
    [
        [trace.sourceid, segment.starttime // 1000, segment.endtime // 1000, segment.samplecnt]
        for trace in MS3TraceList.from_file(path, skip_not_data=True)
        for segment in trace
    ]
    for path in given
]`,
    paths,
  );
  for (const [number, path] of paths.entries()) {
    const runs = patchesOf(path).map(({ coords: { source_id, time } }) => [
      source_id!.min,
      microseconds(time!.min),
      microseconds(time!.max),
      time!.count,
    ]);
    expect(new Set(runs), path).toEqual(new Set(segments[number]));
  }
});

test("SEG-Y that segyio writes has the shape and times that it reads back", async () => {
  const files = await judge<{ path: string; shape: number[]; times: number[] }[]>(
    `
import numpy, segyio
answer = []
for number, (endian, code, headers) in enumerate([("big", 1, 0), ("little", 5, 0), ("big", 3, 2)]):
    spec = segyio.spec()
    spec.samples, spec.tracecount = numpy.arange(7) * 0.5, 4
    spec.endian, spec.format, spec.ext_headers = endian, code, headers
    path = f"{given}/{number}.sgy"
    with segyio.create(path, spec) as file:
        for trace in range(4):
            file.header[trace] = {segyio.su.delrt: 20, segyio.su.ns: 7, segyio.su.dt: 500}
            file.trace[trace] = numpy.zeros(7, file.dtype)
    with segyio.open(path, ignore_geometry=True, endian=endian) as file:
        times = [float(file.samples[0]) * 1000, float(file.samples[-1]) * 1000]
        answer.append({"path": path, "shape": [len(file.samples), file.tracecount], "times": times})`,
    scratchFolder(),
  );
  expect(files).toHaveLength(3);
  for (const { path, ...expected } of files) {
    const read = ({ shape, coords: { time } }: ScannedPatch) => ({
      shape,
      times: [time!.min, time!.max].map(microseconds),
    });
    expect(patchesOf(path).map(read), path).toEqual([expected]);
  }
});

test("TDMS has the shape and rate that npTDMS reads", async () => {
  const segment = (type: 0x19 | 0x1a) => ({
    rows: 12,
    rowsPerChunk: 4,
    properties: { ...IDAS_PROPERTIES, "SamplingFrequency[Hz]": { type, value: 62.5 } },
  });
  const paths = [
    ...saved([
      tdmsFile(segment(0x19), { rows: 8 }, { rows: 5, rowsPerChunk: 5 }),
      tdmsFile({ ...segment(0x1a), bigEndian: true }),
      tdmsFile(segment(0x1a)).subarray(0, -7),
    ]),
    ...["awkward", "public", "real"].flatMap((folder) => corpusFiles(folder, /\.tdms$/)),
  ];
  const expected = await judge(
    `
from nptdms import TdmsFile
answer = []
for path in given:
    file = TdmsFile.read_metadata(path)
    channels = file.groups()[0].channels()
    step = round(1e9 / file.properties["SamplingFrequency[Hz]"])
    answer.append([min(map(len, channels)), len(channels), step])`,
    paths,
  );
  const read = paths
    .flatMap(patchesOf)
    .map(({ shape, coords }) => [...shape, Number(coords.time!.step)]);
  expect(read).toEqual(expected);
});

test("DASCore's pickles have the patches that it reads back", async () => {
  const files = await judge<[path: string, patches: object[]][]>(
    `
import pickle, dascore, numpy
patch = dascore.get_example_patch(shape=(3, 40)).update_attrs(station="A1", data_units="m/s")
uneven = patch.update_coords(
    distance=numpy.array([0, 1.5, 7], "float32"),
    time=numpy.datetime64("2024-01-01", "ms") + numpy.arange(40) ** 2,
)
shot = patch.update_coords(time=dascore.to_timedelta64(numpy.arange(40) * -0.5)).transpose()
dascore.write(patch, f"{given}/0", "pickle")
dascore.write(dascore.spool([patch, uneven, shot]), f"{given}/1", "pickle")
with open(f"{given}/2", "wb") as file:
    pickle.dump(uneven, file, protocol=5)

def text(value):
    is_time = numpy.asarray(value).dtype.kind in "mM"
    return str(int(dascore.utils.time.to_int(value))) if is_time else f"{value:g}"

def summary(patch):
    coords = [patch.get_coord(dim) for dim in patch.dims]
    ends = [text(end) for coord in coords for end in (coord.min(), coord.max())]
    return {"dims": patch.dims, "shape": patch.shape, "ends": ends, "station": patch.attrs.station}

paths = [f"{given}/{number}" for number in range(3)]
answer = [[path, [summary(patch) for patch in dascore.read(path)]] for path in paths]`,
    scratchFolder(),
  );
  expect(files.map(([, patches]) => patches.length)).toEqual([1, 3, 1]);
  for (const [path, expected] of files) {
    const patches = patchesOf(path);
    const summaries = patches.map(({ dims, shape, coords, attrs }) => ({
      dims,
      shape,
      ends: dims.flatMap((dim) => [coords[dim]!.min, coords[dim]!.max].map(String)),
      station: attrs.station,
    }));
    expect(summaries, path).toEqual(expected);
    expect(patches[0]!.attrs.data_units).toEqual({ kind: "unit", value: "m/s" });
  }
});

/** Set `DTS_TEST_DATA` to dtscalibration's `tests/data` to judge all of that too. */
test("DTS readings have the distances and times that dtscalibration reads", async () => {
  const more = process.env.DTS_TEST_DATA;
  const isReading = /\.(xml|ddf|tra|dat)$/;
  const names = more ? readdirSync(more, { recursive: true, encoding: "utf8" }) : [];
  const sensortran = join(scratchFolder(), "00_00_05_BinaryTemp.dat");
  writeFileSync(sensortran, sensortranFile("temperature"));
  const paths = [
    sensortran,
    ...corpusFiles("public/dtscalibration", isReading),
    ...names.filter((name) => isReading.test(name)).map((name) => join(more!, name)),
  ];
  const readings = await judge<{ count: number; x: number[]; start: number; end: number }[]>(
    `
import os, pathlib, time, dask, pandas
from dtscalibration.io import apsensing, sensornet, sensortran, silixa
dask.config.set(scheduler="synchronous")
# It gives Sensortran's times in the zone of the machine.
os.environ["TZ"] = "UTC"
time.tzset()

def read(path):
    if path.suffix == ".dat":
        data, meta = sensortran.read_sensortran_single(path)
        return meta["num_points"], data.get("x", []), data["time"], data["time"]
    if path.suffix == ".tra":
        file = apsensing.read_single_tra_file(path, True)
        trace = file[file["trace_key"]]
        parts = "Date.Year Date.Month Date.Day Time.Hour Time.Minute Time.Second".split()
        stamp = pandas.Timestamp(*(trace[part] for part in parts))
        x = [row[0] for key, row in trace.items() if isinstance(key, int)]
        return len(x), x, stamp, stamp
    if "AP Sensing" in path.name:
        _, coords, _ = apsensing.read_apsensing_files_routine([path], silent=True)
        x, stamp = coords["x"][1], coords["time"][1][0]
        return len(x), x, stamp, stamp
    if path.suffix == ".ddf":
        # Its dataset is trimmed to the fibre, so the distances come from the file's own rows.
        x = sensornet.read_sensornet_single(path)[0]["x"]
        dataset = sensornet.read_sensornet_files([path], silent=True)
    else:
        dataset = silixa.read_silixa_files([path], silent=True)
        x = dataset.x.values
    return len(x), x, dataset.timestart.values[0], dataset.timeend.values[0]

answer = []
for path in given:
    count, x, *times = read(pathlib.Path(path))
    start, end = (pandas.Timestamp(each).timestamp() for each in times)
    ends = [float(x[0]), float(x[-1])] if len(x) else []
    answer.append({"count": count, "x": ends, "start": start, "end": end})`,
    paths,
  );
  for (const [number, path] of paths.entries()) {
    const { count, x, start, end } = readings[number]!;
    const { format, version, patches } = withLocalFile(path, scanWithAll)!;
    const { time, distance } = patches[0]!.coords;
    expect(
      patches.map(({ shape }) => shape),
      path,
    ).toEqual([[1, count]]);
    expect(distance ? [distance.min, distance.max] : [], path).toEqual(x);
    // Silixa 8 stamps the end of both passes, which dtscalibration takes for the end of the first.
    const isBoth =
      format === "Silixa_DTS_XML" && version === "8" && patches[0]!.attrs.is_double_ended;
    const shift = isBoth ? (end - start) / 2 : 0;
    // It cuts the length of a pass to whole seconds, and counts back from the end.
    const first = Number(time!.min) / 1e9;
    expect(Math.abs(first + shift - start), path).toBeLessThan(1.5);
    expect(Math.abs(first + shift + Number(time!.step) / 1e9 - end), path).toBeLessThan(1);
  }
}, 280_000);

/** The formats of public datasets, read by other projects as well as by Spoolhouse. */

import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { readVersion5 } from "../../src/formats/matlab/version-5.js";
import { readVersion73 } from "../../src/formats/matlab/version-7-3.js";
import { Hdf5File } from "../../src/hdf5/file.js";
import { Hdf5Library } from "../../src/hdf5/library.js";
import { rootGroup } from "../../src/hdf5/node.js";
import { type PatchRecord, scanFiles } from "../../src/index.js";
import { transposed } from "../../src/model/samples/samples.js";
import { SampleReader } from "../../src/samples/reader.js";
import { withLocalFile } from "../../src/scan/local-file.js";
import { rampOf } from "../fixtures/binary/arrays.js";
import * as formats from "../fixtures/hdf5/open-formats.js";
import { writeHdf5 } from "../fixtures/hdf5/tree.js";
import { into2024 } from "../formats/hdf5/scan.js";
import { scratchFolder } from "../support/scratch.js";
import { judge } from "./judge.js";

const reader = new SampleReader({});
afterAll(() => reader.close());

async function recordOf(path: string): Promise<PatchRecord> {
  const records: PatchRecord[] = [];
  for await (const record of scanFiles(path, { workers: 1 })) records.push(record);
  expect(records, path).toHaveLength(1);
  return records[0]!;
}

async function samplesOf(record: PatchRecord, path: string, dims: string[]): Promise<number[]> {
  const axes = dims.map((dim) => record.dims!.indexOf(dim));
  return Array.from(transposed(await reader.read({ record, path }, {}), axes).data as Float64Array);
}

interface Judged {
  start: string;
  rate: number;
  rows: number;
  distances: number[];
  /** Row by row. */
  samples: number[];
}

const READERS = `
import os, daspy, xdas, numpy as np
os.chdir(given)
def by_daspy(path):
    section = daspy.read(path, ftype="h5")
    start = np.datetime64(section.start_time.utc().isoformat().split("+")[0], "ns")
    distances = (section.start_distance or 0) + np.arange(section.nch) * section.dx
    return dict(start=str(start.astype("int64")), rate=float(section.fs), rows=section.nsp, distances=distances.tolist(),
        samples=section.data.T.ravel().tolist())
def by_xdas(path):
    array = xdas.open_dataarray(path, engine="aragon")
    times = array["time"].values.astype("int64")
    rate = 1e9 * (len(times) - 1) / (times[-1] - times[0])
    return dict(start=str(times[0]), rate=rate, rows=len(times), distances=array["distance"].values.tolist(),
        samples=array.values.ravel().tolist())
answer = {path: (by_xdas if path == "hdas3" else by_daspy)(path) for path in os.listdir()}
`;

test("the HDF5 formats of public datasets", async () => {
  const folder = scratchFolder();
  for (const [name, tree] of Object.entries(formats)) writeHdf5(join(folder, name), tree());
  const judged = await judge<Record<string, Judged>>(READERS, folder);
  for (const name of Object.keys(formats)) {
    const path = join(folder, name);
    const record = await recordOf(path);
    const { time, distance } = record.coords;
    const { start, rate, rows, distances, samples } = judged[name]!;
    expect(await samplesOf(record, path, ["time", "distance"]), name).toEqual(samples);
    expect([time!.min, 1e9 / Number(time!.step), time!.count], name).toEqual([
      BigInt(start),
      expect.closeTo(rate, 3),
      rows,
    ]);
    // DASPy divides Carina's span by the number of channels, which is one more than its steps.
    if (name === "carina") continue;
    expect([distance!.min, distance!.max, distance!.count], name).toEqual([
      distances[0],
      distances.at(-1),
      distances.length,
    ]);
  }
});

const WRITERS = `
import os, h5py, numpy as np, scipy.io
os.chdir(given)
ramp = (10 * np.arange(20)[:, None] + np.arange(4)).T
for name, array in dict(c=np.ascontiguousarray(ramp, "<f4"), fortran=np.asfortranarray(ramp, ">i2")).items():
    np.save(name, array)
with open("version-2.npy", "wb") as file:
    np.lib.format.write_array(file, ramp.astype("f2"), version=(2, 0))
whale = dict(data=ramp.astype("f8"), info_timestamp="20240101 00:00:00", info_sample_interval_s=0.01,
    x1_position_m=4.0 * np.arange(4), info_units=["data: nanostrain (1e-9)", "time: second"], info_meta={"a": 1})
scipy.io.savemat("plain.mat", whale)
scipy.io.savemat("compressed.mat", whale | dict(info_units=np.array(whale["info_units"], object)), do_compression=True)
with h5py.File("hdf5.mat", "w", userblock_size=512) as file:
    for name, value in (whale | dict(info_units=whale["info_units"][0], info_meta=1)).items():
        is_text = isinstance(value, str)
        stored = np.array([list(map(ord, value))], "u2") if is_text else np.atleast_2d(value).astype("f8")
        file[name] = stored.T
        file[name].attrs["MATLAB_class"] = np.bytes_("char" if is_text else "double")
answer = sorted(os.listdir())
`;

test("what NumPy and SciPy write, and MATLAB 7.3's tree", async () => {
  const folder = scratchFolder();
  const names = await judge<string[]>(WRITERS, folder);
  expect(names).toHaveLength(6);
  for (const path of names.map((name) => join(folder, name))) {
    const record = await recordOf(path);
    const isMatlab = path.endsWith(".mat");
    const dims = isMatlab ? ["time", "distance"] : ["dim_1", "dim_0"];
    expect(await samplesOf(record, path, dims), path).toEqual(rampOf(20, 4, "rows"));
    if (!isMatlab) continue;
    expect(record, path).toMatchObject({
      attrs: { data_units: { value: "nϵ" } },
      coords: { time: { min: into2024("00"), step: 10_000_000n }, distance: { max: 12 } },
    });
  }
});

/** MATLAB itself wrote these, in both byte orders, and they come with SciPy. */
const SAVED_BY_MATLAB = `
import glob, os, h5py, scipy.io
folder = os.path.join(os.path.dirname(scipy.io.__file__), "matlab/tests/data")
answer = {}
for kind in ["3dmatrix", "double", "matrix", "minus", "multi", "onechar", "string", "stringarray", "unicode"]:
    for path in glob.glob(f"{folder}/test{kind}_[67].*.mat"):
        variables = {name: value for name, value in scipy.io.loadmat(path).items() if name[0] != "_"}
        answer[path] = {name: [each.rstrip() if isinstance(each, str) else each for each in value.ravel("F").tolist()]
            for name, value in variables.items()}
path = f"{folder}/testhdf5_7.4_GLNX86.mat"
answer[path] = {name: value[()].ravel().tolist() for name, value in h5py.File(path).items()}
`;

test("the variables of files that MATLAB saved", async () => {
  const judged = await judge<Record<string, Record<string, unknown[]>>>(SAVED_BY_MATLAB);
  expect(Object.keys(judged).length).toBeGreaterThan(25);
  const library = await Hdf5Library.load();
  for (const [path, expected] of Object.entries(judged)) {
    const found = withLocalFile(path, (file) => {
      const workspace =
        readVersion5(file) ?? readVersion73(rootGroup(Hdf5File.open(file)!, library))!;
      return [...workspace.variables].map(([name, variable]) => [
        name,
        Array.from(variable.values()),
      ]);
    });
    expect(Object.fromEntries(found), path).toEqual(expected);
  }
});

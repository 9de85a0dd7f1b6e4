/** Each library writes files and reads them back, and Spoolhouse must find the same in them. */
import { join } from "node:path";
import { expect, test } from "vitest";
import { arrayOf } from "../../src/model/runs.js";
import type { ScannedPatch } from "../../src/model/scanner.js";
import { prodmlWithTimes } from "../fixtures/hdf5/prodml.js";
import { blank, ramp, writeHdf5 } from "../fixtures/hdf5/tree.js";
import * as vendors from "../fixtures/hdf5/vendors.js";
import { scan } from "../formats/hdf5/scan.js";
import { scratchFolder } from "../support/scratch.js";
import { judge } from "./judge.js";

/** One array, as a library reads it. */
interface Judged {
  path: string;
  id: string;
  dims: string[];
  shape: number[];
  /** The nanoseconds of each row, or null where it has none. */
  times: (string | null)[];
  /** The least and the greatest value of each other coordinate. */
  ends: Record<string, [number, number] | [string, string]>;
  /** How many runs the file was made with. */
  runs: number;
}

const PRELUDE = `
import os
import numpy as np
os.chdir(given)
answer = []
START = np.datetime64("2024-01-01", "ns")
MS = np.timedelta64(1, "ms")
EVEN = START + np.arange(100) * 10 * MS
GAPPED = EVEN + (np.arange(100) >= 50) * 1000 * MS

def report(path, id, dims, shape, times, coords, runs=1):
    times = np.asarray(times).astype("datetime64[ns]")
    ends = {}
    for name, values in coords.items():
        values = np.asarray(values).ravel()
        if values.dtype.kind in "SUO":
            values = [v.decode() if isinstance(v, bytes) else str(v) for v in values]
            ends[name] = [min(values), max(values)]
        else:
            ends[name] = [float(np.nanmin(values)), float(np.nanmax(values))]
    times = [None if np.isnat(t) else str(t.astype("int64")) for t in times]
    answer.append(dict(path=path, id=id, dims=list(dims), shape=list(shape), times=times, ends=ends, runs=runs))

def report_array(path, id, array, runs=1):
    coords = {name: array.coords[name].values for name in array.coords if name != "time"}
    report(path, id, array.dims, array.shape, array.coords["time"].values, coords, runs)
`;

/** `slack` is how far, in nanoseconds, the library's own arithmetic may move a time. */
async function expectAgreement(
  code: string,
  arrays: number,
  slack: number,
  folder = scratchFolder(),
) {
  const judged = await judge<Judged[]>(PRELUDE + code, folder);
  expect(judged).toHaveLength(arrays);
  for (const array of judged) {
    const label = `${array.path} ${array.id}`;
    const all = scan(join(folder, array.path))!.patches;
    const patches = all.filter((patch) => arrayOf(patch.source_patch_id!).arrayId === array.id);
    expect(patches, label).toHaveLength(array.runs);
    const known = judged.filter(({ path }) => path === array.path);
    expect(all, label).toHaveLength(known.reduce((sum, { runs }) => sum + runs, 0));
    const rows = patches.reduce((sum, patch) => sum + expectRows(patch, array, slack, label), 0);
    expect(rows, label).toBe(array.times.filter(Boolean).length);
    for (const [name, ends] of Object.entries(array.ends)) {
      const found = [patches[0]!.coords[name]?.min, patches.at(-1)!.coords[name]?.max];
      const near = ends.map((end) => (typeof end === "number" ? expect.closeTo(end, 6) : end));
      expect(found, `${label} ${name}`).toEqual(near);
    }
  }
}

/** Every row's time must follow from the patch's start and step. Returns how many rows it has. */
function expectRows(patch: ScannedPatch, array: Judged, slack: number, label: string): number {
  const { from, to } = arrayOf(patch.source_patch_id!).rows ?? { from: 0, to: array.times.length };
  const shape = array.shape.with(array.dims.indexOf("time"), to - from);
  expect([patch.dims, patch.shape], label).toEqual([array.dims, shape]);
  const { min, max, step } = patch.coords.time as { min: bigint; max: bigint; step: bigint };
  const times = array.times.slice(from, to).map((time) => BigInt(time!));
  const errors = times.map((time, row) => Math.abs(Number(time - min - BigInt(row) * step)));
  expect(Math.max(...errors, Math.abs(Number(max - times.at(-1)!))), label).toBeLessThanOrEqual(
    slack,
  );
  return to - from;
}

test("what xarray writes, through both of its engines", async () => {
  const code = `
import xarray as xr
def dataset(times, **coords):
    coords = {"time": times, "distance": ("distance", [0.0, 10, 20], {"units": "ft"}), **coords}
    return xr.Dataset({"strain": (("time", "distance"), np.zeros((100, 3)))}, coords)
labels = ("distance", np.array(["Kilo", "ørn", "a"], object))
CASES = {
    "default": (dataset(EVEN), {}, 1),
    "gap": (dataset(GAPPED, tilt=("time", np.arange(100.0))), {}, 2),
    "not-a-time": (dataset(np.where(np.arange(100) == 40, np.datetime64("NaT"), EVEN)), {}, 2),
    "float": (dataset(EVEN), {"encoding": {"time": {"units": "seconds since 1970-01-01", "dtype": "f8"}}}, 1),
    "unlimited": (dataset(GAPPED), {"unlimited_dims": ["time"]}, 2),
    "checksummed": (dataset(GAPPED), {"encoding": {"time": {"zlib": True, "fletcher32": True, "chunksizes": (7,)}}}, 2),
    "packed": (dataset(EVEN), {"encoding": {"distance": {"dtype": "i2", "scale_factor": 0.5, "add_offset": 3.0, "_FillValue": -1}}}, 1),
    "text": (dataset(EVEN, station=labels), {}, 1),
    "chars": (dataset(EVEN, station=labels), {"encoding": {"station": {"dtype": "S1"}}}, 1),
    "char-dimension": (dataset(EVEN, distance=labels), {"encoding": {"distance": {"dtype": "S1"}}}, 1),
    "scalars": (dataset(EVEN, site="north", depth=3.5), {"encoding": {"site": {"dtype": "S1"}}}, 1),
    "unsigned": (dataset(EVEN, gain=("distance", np.array([1, -56, -1], "i1"), {"_Unsigned": "true"})), {}, 1),
    "missing": (dataset(EVEN, gain=("distance", [1.0, -999, 3], {"missing_value": -999.0})), {}, 1),
}
for engine in ["netcdf4", "h5netcdf"]:
    for name, (data, options, runs) in CASES.items():
        path = f"{engine}-{name}.nc"
        data.to_netcdf(path, engine=engine, **options)
        report_array(path, "strain", xr.open_dataset(path, engine=engine).strain, runs)
    path = f"{engine}-tree.nc"
    leaf = dataset(EVEN).drop_vars("time")
    xr.DataTree.from_dict({"/": xr.Dataset(coords={"time": EVEN}), "a": leaf, "a/b": leaf}).to_netcdf(path, engine=engine)
    for group in ["a", "a/b"]:
        report_array(path, f"{group}/strain", xr.open_datatree(path, engine=engine)[group]["strain"])
    path = f"{engine}-array.nc"
    dataset(EVEN).strain.rename(None).to_netcdf(path, engine=engine)
    report_array(path, "__xarray_dataarray_variable__", xr.open_dataarray(path, engine=engine))
for dtype in ["float16", "longdouble"]:
    for checksum in [False, True]:
        path = f"{dtype}-{checksum}.nc"
        data = dataset(EVEN, distance=np.array([-1.5, 6e-6, 2048], dtype))
        data.to_netcdf(path, engine="h5netcdf", invalid_netcdf=True, encoding={"distance": {"fletcher32": checksum}})
        report_array(path, "strain", xr.open_dataset(path, engine="h5netcdf").strain)
`;
  await expectAgreement(code, 36, 512);
});

test("units of time, calendars and default fill, as cftime and netCDF4 read them", async () => {
  const code = `
import cftime, netCDF4
NAMES = "microsec microseconds ms msec msecs millisec s sec Secs SECONDS min mins h hr Hours d days"
ZONES = ["", "Z", " UTC", " GMT", " 0:00", " +05:30", "-06:00", " +0100"]
CASES = [(f"{name} since 2024-1-1", "standard") for name in NAMES.split()]
CASES += [(f"seconds since 2024-01-01 06:07:08.5{zone}", "gregorian") for zone in ZONES]
CASES += [
    (f"hours since {origin}", calendar)
    for origin in ["0001-01-01", "1-1-1 00:00:0.0", "1200-02-29", "1582-10-04", "1582-10-15", "1900-03-01"]
    for calendar in ["standard", "proleptic_gregorian", "julian"]
]
for number, (units, calendar) in enumerate(CASES):
    path = f"{number}.nc"
    first = int(cftime.date2num(cftime.datetime(2024, 1, 2, calendar=calendar), units, calendar))
    with netCDF4.Dataset(path, "w") as file:
        file.createDimension("time", None)
        file.createVariable("data", "f4", ["time"])[:5] = 0
        time = file.createVariable("time", ["i8", "f8"][number % 2], ["time"])
        time.units, time.calendar = units, calendar
        time[:4] = first + np.arange(4)
    with netCDF4.Dataset(path) as file:
        stored = file["time"][:]
    dates = cftime.num2date(stored.compressed(), units, calendar)
    times = [date.change_calendar("proleptic_gregorian").isoformat() for date in dates]
    report(path, "data", ["time"], stored.shape, times + ["NaT"] * int(stored.mask.sum()), {})
`;
  await expectAgreement(code, 43, 0);
});

test("what xdas writes", async () => {
  const code = `
import xdas
distance = {"tie_indices": [0, 3], "tie_values": [0.0, 30.0]}
TIMES = {
    "line": ({"tie_indices": [0, 99], "tie_values": EVEN[[0, 99]]}, 1),
    "gap": ({"tie_indices": [0, 49, 50, 99], "tie_values": GAPPED[[0, 49, 50, 99]]}, 2),
    "sampled": ({"tie_values": GAPPED[[0, 20, 50]], "tie_lengths": [20, 30, 50], "sampling_interval": 10 * MS}, 2),
    "dense": (GAPPED, 2),
}
def array(time, name=None):
    return xdas.DataArray(np.zeros((100, 4)), {"time": time, "distance": distance}, name=name)
for case, (time, runs) in TIMES.items():
    for name in [None, "strain"]:
        path = f"{case}-{name}.nc"
        array(time, name).to_netcdf(path)
        report_array(path, name or "__values__", xdas.open_dataarray(path), runs)
xdas.open_dataarray("gap-None.nc", vtype="tiles").to_netcdf("virtual.nc", virtual=True)
report_array("virtual.nc", "__values__", xdas.open_dataarray("virtual.nc"), 2)
xdas.DataCollection({case: array(time) for case, (time, _) in TIMES.items()}).to_netcdf("all.nc")
for case, (_, runs) in TIMES.items():
    report_array("all.nc", f"collection/{case}/__values__", xdas.open_datacollection("all.nc")[case], runs)
`;
  await expectAgreement(code, 13, 0);
});

test("what DASPy writes, anew and over a trimmed file", async () => {
  const code = `
import daspy
from daspy.core.dasdatetime import DASDateTime, utc
def report_section(path, dims):
    section = daspy.read(path)
    start = np.datetime64(section.start_time.utc().isoformat()[:26].split("+")[0], "ns")
    times = start + np.round(np.arange(section.nsp) * 1e9 / section.fs).astype("timedelta64[ns]")
    shape = [{"time": section.nsp, "distance": section.nch}[dim] for dim in dims]
    report(path, "Raw[0]", dims, shape, times, {"distance": np.arange(section.nch) * section.dx})
LAYOUTS = {"auto": ["distance", "time"], "Silixa iDAS-MG": ["time", "distance"], "Sintela Onyx v1.0": ["time", "distance"]}
for number, (layout, dims) in enumerate(LAYOUTS.items()):
    for rate, samples in [(100, 100), (1000, 3001), (2000, 20_000)]:
        path = f"{number}-{rate}.h5"
        start = DASDateTime(2024, 1, 1, 8, 0, 0, 250_000, tzinfo=utc)
        daspy.Section(np.zeros((4, samples)), 2, rate, start_time=start).save(path, file_format=layout)
        report_section(path, dims)
    section = daspy.read(f"{number}-100.h5")
    section.trimming(chmax=3, spmin=20, spmax=70)
    section.save(f"{number}-trimmed.h5")
    report_section(f"{number}-trimmed.h5", dims)
`;
  await expectAgreement(code, 12, 1000);
});

test("what DASCore writes, and its reading of vendors' layouts", async () => {
  const folder = scratchFolder();
  const gapped = ramp(vendors.START, 0.01, 100).map((time, row) => time + (row < 50 ? 0 : 0.03));
  writeHdf5(join(folder, "uptech.h5"), vendors.uptech());
  writeHdf5(join(folder, "uptech-gap.h5"), vendors.uptech(gapped));
  const RawData = blank([100, 16], { Dimensions: "time, locus" });
  writeHdf5(join(folder, "prodml.h5"), prodmlWithTimes(ramp(0, 0.01, 100), { RawData }));
  const code = `
import dascore as dc, h5py
def report_patch(path, id, runs=1):
    patch = dc.read(path)[0]
    coords = {name: patch.get_array(name) for name in patch.coords.coord_map if name != "time"}
    report(path, id, patch.dims, patch.shape, patch.get_array("time"), coords, runs)
for path, times, runs in [("even.h5", EVEN, 1), ("gap.h5", GAPPED, 2)]:
    coords = {"distance": np.arange(4.0), "time": times, "tilt": ("time", np.arange(100.0))}
    dc.Patch(data=np.zeros((4, 100)), coords=coords, dims=("distance", "time")).io.write(path, "dasdae")
    with h5py.File(path) as file:
        (name,) = file["waveforms"]
    report_patch(path, name, runs)
report_patch("uptech.h5", "0")
report_patch("uptech-gap.h5", "0", 2)
report_patch("prodml.h5", "Raw[0]")
`;
  // DASCore takes its step from two float times, and multiplies that error by the count.
  await expectAgreement(code, 5, 100 * 256, folder);
});

/** The samples that we read must be those that the format's own reader gives. */
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { messageOf } from "../../src/errors.js";
import { bytesOf } from "../../src/model/samples/samples.js";
import type { StoredPatch } from "../../src/samples/stored-patch.js";
import { AP_SENSING_TRACE, sensortranFile } from "../fixtures/binary/dts.js";
import { sintelaBinaryFile } from "../fixtures/binary/sintela.js";
import { IDAS_PROPERTIES, type TdmsSegment, tdmsFile } from "../fixtures/binary/tdms.js";
import { XML_METADATA } from "../fixtures/binary/xml-binary.js";
import { prodmlWithTimes } from "../fixtures/hdf5/prodml.js";
import { blank, ramp, type Tree, writeHdf5 } from "../fixtures/hdf5/tree.js";
import * as vendors from "../fixtures/hdf5/vendors.js";
import { reader, scanned } from "../samples/patches.js";
import { writeFiles } from "../scan/archives.js";
import { scratchFolder } from "../support/scratch.js";
import { judge } from "./judge.js";

const READER = readFileSync(new URL("samples.py", import.meta.url), "utf8");

/** For each source in the folder: "same", the other judge that agrees, "unconfirmed", or our error. */
async function verdicts(folder: string): Promise<Record<string, string>> {
  const [saved, sources, errors] = [scratchFolder(), new Map<string, object[]>(), new Map()];
  let count = 0;
  function save(data: Parameters<typeof bytesOf>[0]): string {
    const path = join(saved, String(count++));
    writeFileSync(path, bytesOf(data));
    return path;
  }
  async function described(patch: StoredPatch) {
    const { source_format, source_patch_id, dims, shape, array_address, coords } = patch.record;
    const { dtype, data } = await reader.read(patch);
    const values: Record<string, object> = {};
    for (const [name, { kind, min, step, count }] of Object.entries(coords)) {
      if (min === undefined || (step && name !== "time") || count === 0) continue;
      const found = await reader.readCoord(patch, name);
      const stored = Array.isArray(found) ? { labels: found } : { saved: save(found) };
      values[name] = { kind, isUneven: !step && count !== 1, ...stored };
    }
    const about = { source_format, source_patch_id, dims, shape, array_address };
    return { ...about, dtype, saved: save(data), coords: values };
  }
  for (const [name, patches] of Object.entries(await scanned(folder))) {
    try {
      sources.set(name, await Promise.all(patches.map(described)));
    } catch (error) {
      errors.set(name, messageOf(error).replace(/^.*?: /, ""));
    }
  }
  const given = { folder, sources: Object.fromEntries(sources) };
  const judged = await judge<object>(`${READER}\nanswer = verdicts(**given)`, given);
  return { ...judged, ...Object.fromEntries(errors) };
}

/** The sources whose verdict is not "same". */
const exceptionsIn = (all: Record<string, string>) =>
  Object.fromEntries(Object.entries(all).filter(([, verdict]) => verdict !== "same"));

const GAPPED = ramp(0, 0.01, 100).map((time, row) => time + Number(row >= 50));

/** With the path of each one's samples. */
const HDF5: Record<string, [Tree, string]> = {
  prodml: [
    prodmlWithTimes(GAPPED, { RawData: blank([100, 16], { Dimensions: "time, locus" }) }),
    "Acquisition/Raw[0]/RawData",
  ],
  optodas: [vendors.optodas(), "data"],
  silixa: [vendors.silixa(), "Acoustic"],
  febus: [
    vendors.febusA1(376, { "@Version": "2.3", "@BlockOverlap": 50n, "@BlockRate": 1000n }),
    "fa1/Source1/Zone1/Strain Rate [nStrain|s]",
  ],
  "febus-t1": [vendors.febusT1([0, 10, 20]), "Data/Temperature"],
  gdr: [vendors.gdr(), "DasRawData/RawData"],
  "neubrex-rfs": [vendors.neubrexRfs(), "data"],
  "h5-simple": [vendors.h5Simple(), "raw"],
  "das-hdf5": [vendors.dasHdf5([3, 5]), "das"],
  uptech: [vendors.uptech(), "Acquisition/StrainRate"],
};

const WRITE_SAMPLES = `
import os, h5py, segyio, numpy as np, xarray as xr, dascore as dc
os.chdir(given["folder"])
random = np.random.default_rng(1)
def noise(shape, dtype):
    values = random.uniform(0, 120, shape)
    return values > 60 if dtype == "?" else (values * (1 + 2j if "c" in dtype else 1)).astype(dtype)

for name, path in given["arrays"].items():
    for number, (dtype, storage) in enumerate([("<i2", {}), (">f8", {}), ("<f4", {"compression": "gzip"})]):
        with h5py.File(f"{given['empty']}/{name}") as empty, h5py.File(f"{name}-{number}.h5", "w", userblock_size=512 * number) as file:
            file.attrs.update(empty.attrs)
            for member in empty:
                empty.copy(member, file)
            del file[path]
            file.create_dataset(path, data=noise(empty[path].shape, dtype), **storage).attrs.update(empty[path].attrs)
            if name == "optodas":
                file["header/dataScale"] = 0.1

coords = {"time": dc.to_datetime64(np.arange(5.0)), "distance": np.arange(3.0)}
for dtype in ["?", "u1", "i8", "f2", "c8", "c16"]:
    dc.Patch(data=noise((5, 3), dtype), coords=coords, dims=tuple(coords)).io.write(f"dasdae-{dtype}.h5", "dasdae")

f4 = np.float32
PACKINGS = {
    "plain": ("f4", {"_FillValue": f4("nan")}),
    "masked": ("i2", {"_FillValue": np.int16(7)}),
    "masked-wide": ("i4", {"missing_value": np.int32([7, 8])}),
    "scaled": ("i2", {"scale_factor": f4(0.1)}),
    "shifted": ("i2", {"add_offset": f4(0.1)}),
    "packed": ("i2", {"scale_factor": f4(0.1), "add_offset": f4(3.3), "_FillValue": np.int16(7)}),
    "packed-wide": ("i4", {"scale_factor": f4(0.1), "add_offset": f4(3.3)}),
    "packed-double": ("i2", {"scale_factor": 0.1, "add_offset": 3.3}),
    "unsigned": ("i1", {"_Unsigned": "true", "_FillValue": np.int8(-2)}),
    "times": ("i4", {"units": "seconds since 2024-01-01"}),
}
for name, (dtype, attrs) in PACKINGS.items():
    for zlib in [False, True]:
        stored = xr.DataArray(np.arange(-5, 10).reshape(5, 3).astype(dtype), coords, attrs=attrs, name="data")
        stored.to_netcdf(f"{name}-{zlib}.nc", engine="h5netcdf", encoding={"data": {"zlib": zlib}})

for code in [1, 2, 3, 5, 6, 8, 9, 10, 11, 12, 16]:
    for endian in ["big", "little"]:
        spec = segyio.spec()
        spec.samples, spec.tracecount, spec.format, spec.endian, spec.ext_headers = np.arange(7) * 2, 4, code, endian, code % 2
        with segyio.create(f"{code}-{endian}.sgy", spec) as file:
            for trace in range(4):
                file.header[trace] = {115: 7, 117: 2000, 157: 2024, 159: 1, 165: 0 if code % 3 else trace // 2}
                file.trace[trace] = noise(7, file.dtype.str)

import hdf5plugin, nptdms, pickle, pymseed
waves = np.cumsum(random.integers(-1, 2, 3000) * random.integers(0, 2 ** random.integers(1, 20, 3000))).astype("i4")
for version in [2, 3]:
    for encoding, kind in {"INT16": "i", "INT32": "i", "FLOAT32": "f", "FLOAT64": "d", "STEIM1": "i", "STEIM2": "i"}.items():
        traces = pymseed.MS3TraceList()
        for station in ["1", "2"]:
            values = (waves % 9999 if encoding == "INT16" else waves + int(station)).astype(kind)
            traces.add_data(f"FDSN:XX_{station}__H_S_F", values, kind, 100, starttime_str="2024-01-01T00:00:00Z")
        traces.to_file(f"{encoding}.mseed{version}", format_version=version, max_record_length=512, encoding=pymseed.DataEncoding[encoding])

ROOT = {"SamplingFrequency[Hz]": 100.0, "SpatialResolution[m]": 1.0, "Start Distance (m)": 0.0, "GPSTimeStamp": np.datetime64("2024-01-01")}
LINEAR = {"NI_Scale[0]_Scale_Type": "Linear", "NI_Scale[0]_Linear_Slope": 0.1, "NI_Scale[0]_Linear_Y_Intercept": 3.0}
CHAINED = LINEAR | {"NI_Scale[1]_Scale_Type": "Polynomial", "NI_Scale[1]_Polynomial_Input_Source": 0, "NI_Scale[1]_Polynomial_Coefficients_Size": 3}
CHAINED |= {f"NI_Scale[1]_Polynomial_Coefficients[{power}]": 0.7 + power for power in range(3)}
for name, (group, channels) in {"scaled": (LINEAR, [{}, CHAINED, {}]), "scaled-already": ({}, [LINEAR | {"NI_Scaling_Status": "scaled"}] * 3)}.items():
    with nptdms.TdmsWriter(f"{name}.tdms") as file:
        for rows in [4, 7, 2]:
            data = [nptdms.ChannelObject("Measurement", str(n), noise(rows, "i2"), own) for n, own in enumerate(channels)]
            file.write_segment([nptdms.RootObject(ROOT), nptdms.GroupObject("Measurement", group), *data])

uneven = {"time": dc.to_datetime64(1.7e9 + np.array([0, 1, 3, 7, 15.5])), "distance": np.array([0, 2, 5.0])}
for name, data in {"c": noise((5, 3), "f8"), "fortran": np.asfortranarray(noise((5, 3), ">f8")), "small": noise((5, 3), "i2")}.items():
    for protocol in [4, 5]:
        with open(f"{name}-{protocol}.pkl", "wb") as file:
            pickle.dump(dc.Patch(data=data, coords=uneven, dims=tuple(uneven)), file, protocol)
xr.DataArray(noise((5, 3), "f4"), uneven, name="data").to_netcdf("uneven.nc", engine="h5netcdf")
xr.DataArray(noise((5, 3), "?"), coords, name="data").to_netcdf("booleans.nc", engine="h5netcdf")

for number, (name, path) in enumerate([("prodml", given["arrays"]["prodml"]), ("optodas", "data"), ("febus", given["arrays"]["febus"])]):
    with h5py.File(f"{name}-0.h5") as source, h5py.File(f"virtual-{name}.h5", "w", libver=["v110", "latest"][number % 2]) as file:
        file.attrs.update(source.attrs)
        for member in source:
            source.copy(member, file)
        del file[path]
        layout, whole = h5py.VirtualLayout(source[path].shape, "f4"), h5py.VirtualSource(source[path])
        layout[0], layout[2:, 1:] = whole[1], whole[2:, :-1]
        file.create_virtual_dataset(path, layout, fillvalue=-1).attrs.update(source[path].attrs)
answer = None
`;

const TDMS: Record<string, TdmsSegment[]> = {
  interleaved: [{ rows: 7, rowsPerChunk: 2 }],
  "big-endian": [{ rows: 4, rowsPerChunk: 4, bigEndian: true }],
  segments: [{ rows: 4, rowsPerChunk: 2 }, { rows: 4 }, { rows: 2 }],
  chunks: [{ rows: 6, rowsPerChunk: 2, contiguous: true }],
  "chunk-a-segment": [0, 1, 2].map((at) => ({
    rows: 2,
    contiguous: true,
    ...(!at && { rowsPerChunk: 2 }),
  })),
  "short-chunk": [{ rows: 5, rowsPerChunk: 2, contiguous: true }],
  uneven: [{ rows: 2, rowsPerChunk: 2 }, { rows: 4 }, { rows: 2 }],
  mixed: [
    { rows: 2, rowsPerChunk: 2 },
    { rows: 2, contiguous: true },
  ],
};

test("fixtures give the samples that their libraries read", async () => {
  const [empty, folder] = [scratchFolder(), scratchFolder()];
  const arrays = Object.fromEntries(Object.entries(HDF5).map(([name, [, path]]) => [name, path]));
  for (const [name, [tree]] of Object.entries(HDF5)) writeHdf5(join(empty, name), tree);
  await judge(WRITE_SAMPLES, { empty, folder, arrays });
  for (const [name, [first, ...rest]] of Object.entries(TDMS)) {
    const file = tdmsFile({ ...first!, properties: IDAS_PROPERTIES }, ...rest);
    writeFileSync(join(folder, `${name}.tdms`), file);
  }
  writeFiles(folder, {
    "reading.tra": AP_SENSING_TRACE,
    "00_00_05_BinaryTemp.dat": sensortranFile("temperature"),
    "sintela.raw": sintelaBinaryFile([0, 100, 900]),
    // DASCore reads no folder with a stride.
    "frames/metadata.xml": XML_METADATA.replace(">19<", ">15<").replace("<Stride>2", "<Stride>1"),
    "frames/DAS_20240101T000000_000000Z.raw": Buffer.from(Int16Array.from(ramp(-9, 1, 500)).buffer),
  });

  const all = await verdicts(folder);
  expect(exceptionsIn(all)).toEqual({});
  expect(Object.keys(all)).toHaveLength(115);
}, 300_000);

const corpus = process.env.SPOOLHOUSE_CORPUS;

test.runIf(corpus)(
  "so do those of the corpus",
  async () => {
    const all = await verdicts(corpus!);
    expect(exceptionsIn(all)).toEqual({
      "awkward/febus-false-overlap.h5": "h5py",
      "awkward/prodml-false-loci.h5": "h5py",
      "awkward/terra15-no-gps-lock.hdf5": "h5py",
      "products/coords/string_coord_dev.h5": "h5py",
      "products/coords/string_dim_dev.h5": "h5py",
      "public/daspy/utc.h5": "h5py",
      "real/das/valencia_febus_example.h5": "h5py",
      "real/das/DASDMSShot00_20230328155653619.das": "realigned",
      // segyio cannot read trace header extensions, nor text headers of no stated number.
      "awkward/interval-in-extension.sgy": "unconfirmed",
      "public/segyio/stanzas-unknown-count.sgy": "unconfirmed",
      "public/obspy/gecko_non_ascii_header.ms": "obspy",
      // DASCore reads these only in its 0.2 line, and with h5py before 3.16. test/samples has their values.
      "real/das/das_vader_1.jld2": "unconfirmed",
      "real/das/sintela_protobuf_1.pb": "unconfirmed",
    });
    expect(Object.keys(all).length).toBeGreaterThan(130);
  },
  600_000,
);

const cases = corpus && join(corpus, "../cases");

test.runIf(cases && existsSync(cases))(
  "and other libraries' test files, and those made after bug reports",
  async () => {
    const all = { ...(await verdicts(`${cases}/others`)), ...(await verdicts(`${cases}/samples`)) };
    const unconfirmed = [
      "rotated-small-rev2",
      "trace-header-extension1",
      "trace-header-extensions",
    ];
    const inNoLibrary = [
      "ai4eps",
      "carina-netcdf-shell",
      "hdas",
      "odh4",
      "prodml-no-schema-version",
    ];
    expect(exceptionsIn(all)).toEqual({
      ...Object.fromEntries(unconfirmed.map((name) => [`segyio/${name}.sgy`, "unconfirmed"])),
      ...Object.fromEntries(inNoLibrary.map((name) => [`${name}.h5`, "h5py"])),
      "obspy/00001034.sgy_first_trace": "obspy",
      "obspy/microsecond_wrap.mseed": "obspy",
      "virtual-source-gone/a.h5": expect.stringContaining('"part1.bin", but that file is missing'),
    });
    expect(Object.keys(all).length).toBeGreaterThan(180);
  },
  600_000,
);

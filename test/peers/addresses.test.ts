/** The samples that an address leads to must be those that the format's own reader gives. */
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scanFiles } from "../../src/index.js";
import { sintelaBinaryFile } from "../fixtures/binary/sintela.js";
import { IDAS_PROPERTIES, type TdmsSegment, tdmsFile } from "../fixtures/binary/tdms.js";
import { XML_METADATA } from "../fixtures/binary/xml-binary.js";
import { prodmlWithTimes } from "../fixtures/hdf5/prodml.js";
import { blank, ramp, type Tree, writeHdf5 } from "../fixtures/hdf5/tree.js";
import * as vendors from "../fixtures/hdf5/vendors.js";
import { writeFiles } from "../scan/archives.js";
import { scratchFolder } from "../support/scratch.js";
import { judge } from "./judge.js";

const READER = readFileSync(new URL("addresses.py", import.meta.url), "utf8");

/** For each source in the folder: "same", "no address", the other judge that agrees, or "unconfirmed". */
async function verdicts(folder: string): Promise<Record<string, string>> {
  const sources: Record<string, object[]> = {};
  for await (const patch of scanFiles(folder, { workers: 1 })) {
    const { source_path, source_format, source_patch_id, dims, shape, array_address } = patch;
    const name = source_path.slice(folder.length + 1);
    sources[name] ??= [];
    sources[name].push({ source_format, source_patch_id, dims, shape, array_address });
  }
  return judge(`${READER}\nanswer = verdicts(**given)`, { folder, sources });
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

test("the addresses of fixtures lead to the samples that their libraries read", async () => {
  const [empty, folder] = [scratchFolder(), scratchFolder()];
  const arrays = Object.fromEntries(Object.entries(HDF5).map(([name, [, path]]) => [name, path]));
  for (const [name, [tree]] of Object.entries(HDF5)) writeHdf5(join(empty, name), tree);
  await judge(WRITE_SAMPLES, { empty, folder, arrays });
  for (const [name, [first, ...rest]] of Object.entries(TDMS)) {
    const file = tdmsFile({ ...first!, properties: IDAS_PROPERTIES }, ...rest);
    writeFileSync(join(folder, `${name}.tdms`), file);
  }
  writeFiles(folder, {
    "sintela.raw": sintelaBinaryFile([0, 100, 900]),
    // DASCore reads no folder with a stride.
    "frames/metadata.xml": XML_METADATA.replace(">19<", ">15<").replace("<Stride>2", "<Stride>1"),
    "frames/DAS_20240101T000000_000000Z.raw": Buffer.from(Int16Array.from(ramp(-9, 1, 500)).buffer),
  });

  const all = await verdicts(folder);
  const withoutAddress = [
    ...["dasdae-?.h5", "times-False.nc", "times-True.nc", "1-big.sgy", "1-little.sgy"],
    ...["short-chunk.tdms", "uneven.tdms", "mixed.tdms"],
  ];
  expect(exceptionsIn(all)).toEqual(
    Object.fromEntries(withoutAddress.map((name) => [name, "no address"])),
  );
  expect(Object.keys(all)).toHaveLength(88);
}, 300_000);

const corpus = process.env.SPOOLHOUSE_CORPUS;

test.runIf(corpus)(
  "so do those of the corpus",
  async () => {
    const all = await verdicts(corpus!);
    const addressed = Object.entries(exceptionsIn(all)).filter(
      ([, verdict]) => verdict !== "no address",
    );
    expect(Object.fromEntries(addressed)).toEqual({
      "awkward/febus-false-overlap.h5": "h5py",
      "awkward/prodml-false-loci.h5": "h5py",
      "awkward/terra15-no-gps-lock.hdf5": "h5py",
      "products/coords/string_coord_dev.h5": "h5py",
      "products/coords/string_dim_dev.h5": "h5py",
      "public/daspy/utc.h5": "h5py",
      "real/das/valencia_febus_example.h5": "h5py",
      "real/das/DASDMSShot00_20230328155653619.das": "realigned",
      // segyio cannot read trace header extensions.
      "awkward/interval-in-extension.sgy": "unconfirmed",
    });
    expect(Object.values(all).filter((verdict) => verdict === "same")).toHaveLength(91);
  },
  600_000,
);

/** In every format, a file whose times are edited in place gives no samples under the old times. */
import { existsSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { beforeAll, expect, it } from "vitest";
import { SCANNER_VERSIONS } from "../../src/formats/versions.js";
import { withoutTimes } from "../../src/model/fingerprint.js";
import type { StoredPatch } from "../../src/samples/stored-patch.js";
import { memoryFile } from "../fixtures/binary/bytes.js";
import { pickledPatch, pickleFile } from "../fixtures/binary/dascore-pickle.js";
import * as dts from "../fixtures/binary/dts.js";
import { G1_NAME, G1_PROFILE } from "../fixtures/binary/febus-g1-text.js";
import { seedV2Record } from "../fixtures/binary/miniseed.js";
import { segyFile } from "../fixtures/binary/segy.js";
import { SENTEK_NAME, sentekFile } from "../fixtures/binary/sentek.js";
import * as sintela from "../fixtures/binary/sintela.js";
import { sorFile } from "../fixtures/binary/sor.js";
import { IDAS_PROPERTIES, tdmsFile } from "../fixtures/binary/tdms.js";
import { writeDasdae } from "../fixtures/hdf5/dasdae.js";
import * as open from "../fixtures/hdf5/open-formats.js";
import { acquisitionTree, integerTimes } from "../fixtures/hdf5/prodml.js";
import { blank, Data, ramp, type Tree, writeHdf5 } from "../fixtures/hdf5/tree.js";
import * as vendors from "../fixtures/hdf5/vendors.js";
import { scanWithAll } from "../formats/binary/scan.js";
import { reader, scanned } from "../samples/patches.js";
import { archiveOf, writeFiles, xmlBinaryFolder } from "../scan/archives.js";

const series = <T>(length: number, make: (n: number) => T) =>
  Array.from({ length }, (_, n) => make(n));

const BINARY = {
  tdms: tdmsFile({ rows: 20_000, rowsPerChunk: 20_000, properties: IDAS_PROPERTIES }),
  segy: segyFile(series(12, (n) => ({ samples: 6000, second: 5 + Math.floor(n / 4) }))),
  mseed: Buffer.concat(series(600, (second) => seedV2Record({ second }))),
  sintela: sintela.sintelaBinaryFile(series(600, (n) => 100 * n)),
  protobuf: Buffer.concat(series(80, (n) => sintela.seriesRecord(n, 100 * n))),
  [SENTEK_NAME]: sentekFile([0, 1], [0, 1, 2]),
  sor: sorFile(),
  [G1_NAME]: G1_PROFILE,
  pickle: pickleFile(pickledPatch("A")),
  "silixa.xml": dts.silixaXml(),
  "ap.xml": dts.apSensingXml(),
  "ap.tra": dts.AP_SENSING_TRACE,
  ddf: Buffer.from(dts.sensornetDdf(), "latin1"),
  sensortran: dts.sensortranFile("temperature"),
};

const HDF5: Record<string, Tree> = {
  prodml: { Acquisition: acquisitionTree({ samples: 4, filled: true }) },
  daspy: vendors.daspy(integerTimes(ramp(0, 0.5, 6), 1e6)),
  terra15: vendors.terra15(),
  optodas: vendors.optodas(),
  silixa: vendors.silixa(),
  a1: vendors.febusA1(250),
  bsl: vendors.febusG1("bsl"),
  mtx: vendors.febusG1("mtx"),
  t1: vendors.febusT1([0, 10, 20]),
  ap: vendors.apSensing(),
  gdr: vendors.gdr(),
  neubrex: vendors.neubrexDas(),
  rfs: vendors.neubrexRfs(),
  simple: vendors.h5Simple(),
  dashdf5: vendors.dasHdf5([3, 5]),
  uptech: vendors.uptech(),
  ai4eps: open.ai4eps(),
  odh4: open.odh4(),
  hdas: open.hdas1(),
  carina: open.carina(),
};

let sources: Record<string, StoredPatch[]>;

beforeAll(async () => {
  const root = archiveOf(BINARY);
  for (const [name, tree] of Object.entries(HDF5)) {
    // The times then lie far from both ends, and between two probes.
    const [before, after] = [70_000, 400_000].map((bytes) => new Uint8Array(bytes));
    writeHdf5(join(root, `${name}.h5`), { aa: { before }, ...tree, zz: { after } });
  }
  const time = { kind: "time", first: 1n << 60n, step: 5n, count: 3 } as const;
  writeDasdae(
    join(root, "dasdae.h5"),
    series(30, () => ({ attrs: {}, coords: { time } })),
  );
  vendors.writeDasvader(join(root, "dasvader.h5"), "data");
  const attrs = { units: "seconds since 2024-01-01" };
  const variables = { data: blank([3]), time: new Data(ramp(1, 1, 3), { attrs }) };
  vendors.writeNetcdf(join(root, "netcdf.h5"), variables, { data: ["time"] });
  sources = await scanned(root);
});

function timesIn(bytes: Buffer, name: string): string[] | undefined {
  try {
    return scanWithAll(memoryFile(bytes, name))?.patches.map(({ coords: { time } }) =>
      [time?.min, time?.max].join(),
    );
  } catch {
    return undefined;
  }
}

/** Edits of one byte that leave a sound file with other times: the first, and the first from the middle on. */
function editsOfTimes(original: Buffer, name: string): Buffer[] {
  const times = String(timesIn(original, name));
  const bytes = Buffer.from(original);
  const changesTimes = (at: number) => {
    bytes[at]! ^= 1;
    const now = timesIn(bytes, name);
    bytes[at]! ^= 1;
    return now !== undefined && String(now) !== times;
  };
  const used = [...original.keys()].filter((at) => original[at]! > 0 && original[at]! < 255);
  const places = [used, used.slice(used.length / 2)].flatMap(
    (some) => some.find(changesTimes) ?? [],
  );
  return places.map((at) => Buffer.from(original).fill(original[at]! ^ 1, at, at + 1));
}

const NAMES = [
  ...Object.keys(BINARY),
  ...[...Object.keys(HDF5), "dasdae", "dasvader", "netcdf"].map((name) => `${name}.h5`),
];

it.for(NAMES)("%s", async (name) => {
  const [patch] = sources[name]!;
  const original = readFileSync(patch!.path);
  // The fingerprint alone must notice.
  const stamped = { ...patch!, record: { ...patch!.record, mtime_ns: undefined } };
  const edits = editsOfTimes(original, basename(patch!.path));
  expect(edits.length).toBeGreaterThan(0);
  for (const edited of edits) {
    writeFileSync(patch!.path, edited);
    await expect(reader.read(stamped)).rejects.toMatchObject({ code: "source-changed" });
  }
});

it("one miniSEED channel among hundreds, though no fingerprint covers it", async () => {
  const file = (lateFrom = Infinity) =>
    Buffer.concat(
      series(3000, (n) => {
        const [station, second] = [Math.floor(n / 10), n % 10];
        const isLate = station === 33 && second >= lateFrom;
        const record = { station: `A${station}`, second: second + (isLate ? 20 : 0), count: 20 };
        // Encoding 3 is plain integers, so the record's zeros are sound samples.
        return seedV2Record({ ...record, rate: [20, 1] }).fill(3, 52, 53);
      }),
    );
  const root = archiveOf({});
  writeFileSync(join(root, "a.mseed"), file());
  const patches = (await scanned(root))["a.mseed"]!;
  const of = (station: string) => patches.find(({ record }) => record.attrs.station === station)!;
  for (const lateFrom of [0, 5]) {
    writeFileSync(join(root, "a.mseed"), file(lateFrom));
    expect((await reader.read(of("A32"))).shape).toEqual([1, 200]);
    await expect(reader.read(of("A33"))).rejects.toThrow(/times .* have changed since/);
  }
});

let febusPath: string;
beforeAll(() => {
  febusPath = join(archiveOf({}), "a.h5");
});

/** Each has more headers than a fingerprint covers. `late` gives the seconds to add to each patch's times. */
type ManyHeaders = (late: (n: number) => number) => Buffer;
const MANY_HEADERS: Record<string, ManyHeaders> = {
  "SEG-Y gathers": (late) =>
    segyFile(series(200, (n) => ({ samples: 6000, second: (n % 50) + late(n) }))),
  "TDMS segments": (late) =>
    tdmsFile(
      ...series(200, (n) => {
        const GPSTimeStamp = new Date(Date.UTC(2024, 0, 1, 0, 0, 4 * n + late(n)));
        const properties = { ...IDAS_PROPERTIES, GPSTimeStamp };
        return { rows: 2000, rowsPerChunk: 2000, properties };
      }),
    ),
  "Sintela packets": (late) =>
    sintela.sintelaBinaryFile(
      series(8000, (n) => 100 * n + 5000 * Math.floor(n / 40) + 1000 * late(Math.floor(n / 40))),
    ),
  "Sintela records": (late) =>
    Buffer.concat(
      series(600, (n) =>
        sintela.seriesRecord(n + 9 * Math.floor(n / 3) + late(Math.floor(n / 3)), 100 * n),
      ),
    ),
  "Febus stamps": (late) => {
    const run = (n: number) => Math.floor(n / 200);
    const stamps = series(40_000, (n) => 0.008 * n + 9 * run(n));
    // HDF5 notes when it wrote a file, so the one file is edited.
    if (!existsSync(febusPath)) writeHdf5(febusPath, vendors.febusA1(2, {}, undefined, stamps));
    const bytes = readFileSync(febusPath);
    const start = bytes.indexOf(Buffer.from(Float64Array.of(vendors.START).buffer));
    for (const [n, stamp] of stamps.entries())
      bytes.writeDoubleLE(vendors.START + stamp + late(run(n)), start + 8 * n);
    return bytes;
  },
};

it.for(Object.keys(MANY_HEADERS))("%s in mid-file, which no span covers", async (name) => {
  const file = (edited = -1) => MANY_HEADERS[name]!((n) => Number(n === edited));
  const original = file();
  const root = archiveOf({ a: original });
  const path = join(root, "a");
  const patch = (await scanned(root)).a![83]!;
  const rewrite = (bytes: Buffer, seconds: number) => {
    writeFileSync(path, bytes);
    utimesSync(path, seconds, seconds);
  };
  rewrite(original, 1);
  await reader.read(patch);
  rewrite(file(83), 2);
  const fingerprint = withoutTimes(patch.record.fingerprint!);
  await reader.read({ path, record: { ...patch.record, fingerprint } });
  await expect(reader.read(patch).then(() => "read")).rejects.toThrow(/has changed since/);
  expect((await scanned(root)).a![83]!.record.coords.time).not.toEqual(patch.record.coords.time);
});

it("an XMLBinary folder, whose times are in its files' names and its metadata.xml", async () => {
  const files = xmlBinaryFolder("f", [0, 1]);
  const [metadata, first, second] = Object.keys(files) as [string, string, string];
  const root = archiveOf({ ...files, [second]: "87654321" });
  const [patch] = (await scanned(root)).f!;
  for (const edit of [
    { [first]: "87654321" },
    { [metadata]: files[metadata]!.replace("Rate>2", "Rate>4") },
  ]) {
    writeFiles(root, files);
    await reader.read(patch!);
    writeFiles(root, edit);
    await expect(reader.read(patch!)).rejects.toMatchObject({ code: "source-changed" });
  }
});

/** These have times only through a layout, which reads the file as a scanner does. */
const BY_LAYOUT = ["HDF5", "MAT", "NPY", "Raw"];

it("leaves out no format, and each has a scanner version", () => {
  const tried = Object.values(sources).map(([patch]) => patch!.record.source_format);
  expect([...new Set([...tried, "XMLBinary", ...BY_LAYOUT])].sort()).toEqual(
    Object.keys(SCANNER_VERSIONS).sort(),
  );
});

/** Each format's decoder, on files whose samples are known. test/peers compares them with other libraries. */
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { readMiniseed } from "../../src/formats/miniseed/decode.js";
import { bytesOf } from "../../src/model/samples/samples.js";
import { memoryFile, packed } from "../fixtures/binary/bytes.js";
import * as dts from "../fixtures/binary/dts.js";
import { type SeedV2, seedV2Record } from "../fixtures/binary/miniseed.js";
import { segyFile } from "../fixtures/binary/segy.js";
import { bandRecord, seriesRecord } from "../fixtures/binary/sintela.js";
import { sorFile } from "../fixtures/binary/sor.js";
import { IDAS_PROPERTIES, type TdmsSegment, tdmsFile } from "../fixtures/binary/tdms.js";
import { at, patchesOf, patchOf, samplesOf } from "../formats/binary/scan.js";
import { archiveOf } from "../scan/archives.js";
import { webServer } from "../support/web-server.js";
import { reader, scanned, valuesOf } from "./patches.js";

const range = (from: number, to: number) => ({ from, to });
const counting = (from: number, to: number) =>
  Array.from({ length: to - from }, (_, n) => from + n);

describe("miniSEED", () => {
  /** A second at 20 Hz of 32-bit integers, which count the samples since the minute began. */
  function record(second: number, more: SeedV2 & { quality?: string } = {}): Buffer {
    const bytes = seedV2Record({ second, rate: [20, 1], count: 20, ...more });
    bytes.write(more.quality ?? "D", 6);
    bytes.set([3, 1], 52);
    for (let n = 0; n < 20; n++) bytes.writeInt32BE(20 * second + n, 128 + 4 * n);
    return bytes;
  }

  test("a window reads only its own records, and a few headers to find them", () => {
    const content = Buffer.concat(counting(0, 3000).map((second) => record(second)));
    const file = memoryFile(content);
    const { data } = readMiniseed(
      file,
      patchOf(content).array_address!,
      { id: patchOf(content).source_patch_id, rows: 60_000 },
      range(30_010, 30_050),
    );
    expect([...data]).toEqual(counting(30_010, 30_050));
    expect(file.bytesRead).toBeLessThan(content.length / 100);
  });

  test.each([
    ["out of order", [2, 0, 3, 1].map((second) => record(second))],
    ["by a drifting clock", counting(0, 4).map((n) => record(n, { tenThousandths: 200 * n }))],
    [
      "among others",
      [0, -1, 1, 2, -1, -1, 3].map((n) => (n < 0 ? record(9, { station: "Z" }) : record(n))),
    ],
  ])("records that are stored %s have no address, and are still read", (_, records) => {
    const content = Buffer.concat(records);
    const [patch] = patchesOf(content);
    expect(patch!.array_address).toBeUndefined();
    expect(samplesOf(content, patch!, [range(0, 1), range(15, 65)])).toEqual(counting(15, 65));
  });

  test("records of two qualities are never one patch", () => {
    const records = [record(0), record(1, { quality: "Q" }), record(1, { quality: "R" })];
    const patches = patchesOf(records);
    expect(patches.map(({ attrs }) => attrs.mseed_publication_version)).toMatchObject(
      [2n, 3n, 1n].map((value) => ({ value })),
    );
    expect(new Set(patches.map((patch) => patch.source_patch_id)).size).toBe(3);
  });

  test("a channel of very many runs keeps each sample's time", async () => {
    const content = Buffer.concat(counting(0, 501).map((n) => record(2 * n)));
    const [patch] = (await scanned(archiveOf({ a: content }))).a!;
    expect(await valuesOf(patch!, { time: range(19, 21) })).toEqual([19, 40]);
    expect([...(await reader.readCoord(patch!, "time")).slice(19, 21)]).toEqual(
      ["00.95", "02"].map((second) => at(`2024-01-01T00:00:${second}`)),
    );
  });

  test("a Steim record with a flipped bit is an error", () => {
    const content = readFileSync(new URL("../../spec/vectors/samples/run.mseed", import.meta.url));
    content[256 + 131]! ^= 1;
    expect(() => samplesOf(content, patchOf(content))).toThrow(/record at byte 256 is corrupt/);
  });
});

describe("SEG-Y", () => {
  /** Two traces of two samples each, with these bytes. */
  function file(format: number, hex: string, littleEndian = false): Buffer {
    const samples = Buffer.from(hex.replaceAll(" ", ""), "hex");
    const plain = segyFile([{ samples: 2 }], { littleEndian });
    plain.set(packed(2, [[0, "u16", format]], littleEndian), 3224);
    const [header, half] = [plain.subarray(3600, 3840), samples.length / 2];
    const traces = [header, samples.subarray(0, half), header, samples.subarray(half)];
    return Buffer.concat([plain.subarray(0, 3600), ...traces]);
  }

  test.each([
    ["IBM floats", file(1, "c276a000 41100000 00000000 42010000"), [-118.625, 0, 1, 1]],
    [
      "IBM floats, little-endian",
      file(1, "00a076c2 00001041 00008040 00000000", true),
      [-118.625, 0.5, 1, 0],
    ],
    [
      "signed integers of 3 bytes",
      file(7, "fffffe 010000 000003 800000"),
      [-2, 3, 65536, -(2 ** 23)],
    ],
    ["unsigned ones", file(15, "feffff 000001 030000 000000", true), [2 ** 24 - 2, 3, 65536, 0]],
  ])("reads %s", (_, content, expected) => {
    const patch = patchOf(content);
    expect(samplesOf(content, patch)).toEqual(expected);
    expect(samplesOf(content, patch, [range(1, 2), range(1, 2)])).toEqual(expected.slice(3));
  });

  test("reads traces whose headers differ in length", () => {
    const one = segyFile([{ samples: 1, nanoseconds: 0 }]);
    one.writeUInt32BE(2, 3506);
    const traces = [1, 1, 2, 1].map((extensions, trace) => {
      const bytes = Buffer.alloc(240 * (1 + extensions) + 4);
      one.copy(bytes, 0, 3600, 3600 + 480);
      bytes.writeUInt16BE(extensions, 240 + 156);
      bytes.writeFloatBE(trace + 0.5, bytes.length - 4);
      return bytes;
    });
    const content = Buffer.concat([one.subarray(0, 3600), ...traces]);
    expect(samplesOf(content, patchOf(content))).toEqual([0.5, 1.5, 2.5, 3.5]);
  });

  test.each([
    [2024, "2024-02-01T03:03:47"],
    [2010, "2010-02-01T03:03:50"],
  ])("GPS time in %i is turned into UTC", (year, utc) => {
    expect(patchOf(segyFile([{ year, timeBasis: 5 }])).coords.time!.min).toBe(at(utc));
  });
});

describe("TDMS", () => {
  /** The fixture's samples count up by bytes, so this is each one's place in its segment. */
  function placesIn(first: TdmsSegment, ...rest: TdmsSegment[]) {
    const content = tdmsFile(
      { ...first, properties: { ...IDAS_PROPERTIES, ...first.properties } },
      ...rest,
    );
    return { content, patch: patchOf(content) };
  }
  const place = (sample: number | bigint) => (((Number(sample) & 0xff) - 1) % 50) / 2;

  test("a short last chunk packs its channels closer together", () => {
    const { content, patch } = placesIn({ rows: 3, rowsPerChunk: 2, contiguous: true });
    expect(samplesOf(content, patch).map(place)).toEqual([0, 2, 4, 1, 3, 5, 6, 7, 8]);
  });

  test("a window crosses segments of different layouts", () => {
    const { content, patch } = placesIn(
      { rows: 2, rowsPerChunk: 2 },
      { rows: 2, contiguous: true },
    );
    expect(samplesOf(content, patch, [range(1, 4), range(1, 3)]).map(place)).toEqual([
      4, 5, 2, 4, 3, 5,
    ]);
  });

  test("NI_Scale is applied, or refused by name", () => {
    const scale = (type: string) => ({
      "NI_Scale[0]_Scale_Type": type,
      "NI_Scale[0]_Linear_Slope": 0.5,
      "NI_Scale[0]_Linear_Y_Intercept": 10,
    });
    const read = (type: string) => {
      const { content, patch } = placesIn({ rows: 1, rowsPerChunk: 1, properties: scale(type) });
      return samplesOf(content, patch);
    };
    expect(read("Linear")).toEqual([0x201, 0x403, 0x605].map((stored) => stored / 2 + 10));
    expect(() => read("Thermocouple")).toThrow(/of the type "Thermocouple"/);
  });
});

test("Sintela's rows come from the records that hold them", () => {
  const records = [0, 1].map((second) => seriesRecord(second, 100 * second));
  for (const [second, bytes] of records.entries()) {
    for (let n = 0; n < 400; n++) bytes.writeFloatLE(400 * second + n, bytes.length - 1600 + 4 * n);
  }
  const content = Buffer.concat(records);
  expect(samplesOf(content, patchOf(content), [range(99, 101), range(2, 4)])).toEqual([
    398, 399, 402, 403,
  ]);
  expect(() => samplesOf("", patchOf(bandRecord(0)))).toThrow(/does not have the samples/);
});

test("a SOR trace is in decibels above its weakest point", () => {
  const content = sorFile();
  const points = content.length - "Cksum".length - 3 - 200;
  content.writeUInt16LE(1500, points + 2);
  content.writeUInt16LE(4000, points + 198);
  expect(samplesOf(content, patchOf(content), [range(0, 1), range(0, 2)])).toEqual([4, 2.5]);
});

test("a DTS reading gives its temperatures, and its other curves as coords, from a web server too", async () => {
  const raw = dts
    .sensortranFile("raw")
    .fill(Buffer.of(7, 0, 0, 0), 176)
    .fill(Buffer.of(9, 0, 0, 0), 196);
  const folder = archiveOf({
    silixa: dts.silixaXml({ distances: [0, 1, 5, 6, 20] }),
    apSensing: dts.apSensingXml(),
    trace: dts.AP_SENSING_TRACE,
    sensornet: dts.sensornetDdf().replaceAll(".", ","),
    sensortran: raw,
  });
  const [{ url }, sources] = [await webServer(folder), await scanned(folder)];
  const found: Record<string, unknown> = {};
  for (const [name, [{ record }]] of Object.entries(sources) as [
    string,
    [(typeof sources)[0][0]],
  ][]) {
    const patch = { record, path: `${url}/${name}` };
    const last: Record<string, unknown> = { samples: (await valuesOf(patch))[4] };
    for (const coord of Object.keys(record.coords).filter((coord) => coord !== "time")) {
      last[coord] = (await reader.readCoord(patch, coord))[3];
    }
    found[name] = last;
  }
  expect(found).toEqual({
    silixa: { samples: 12.25, distance: 6, st: 900.5, ast: 800.5 },
    apSensing: { samples: 12.25, distance: 0.5, st: 1.5, ast: 0.25 },
    trace: { samples: 12.25, distance: 0.5, log_ratio: -7.1, loss: 0.03 },
    sensornet: { samples: 12.25, distance: 0.5, stokes: 1.5, anti_stokes: 0.25 },
    sensortran: { samples: 7, sample: 3, ast: 9 },
  });
});

test("a record with no address must agree with a scan of its file", async () => {
  const content = tdmsFile({ rows: 2, rowsPerChunk: 2, properties: IDAS_PROPERTIES });
  const { record, path } = (await scanned(archiveOf({ a: content }))).a![0]!;
  const read = (fields: object) =>
    valuesOf({ path, record: { ...record, array_address: undefined, ...fields } });
  const stored = await read({});
  expect(stored).toEqual([0x201, 0x403, 0x605, 0x807, 0xa09, 0xc0b]);
  expect(await read({ dims: ["distance", "time"], shape: [3, 2] })).toEqual(
    [0, 3, 1, 4, 2, 5].map((n) => stored[n]),
  );
  await expect(read({ shape: [2, 2] })).rejects.toThrow(
    /\(time: 2, distance: 2\), and a scan finds/,
  );
  await expect(read({ source_patch_id: "1" })).rejects.toThrow(/finds no patch "1"/);
});

const corpus = process.env.SPOOLHOUSE_CORPUS;

// These are the digests of what DASCore's 0.2 line reads, with h5py 3.14. No release of it reads either.
test.runIf(corpus).each([
  ["das_vader_1.jld2", "5f9688f19ddf0c69"],
  ["sintela_protobuf_1.pb", "14d3ec06b3c310cf"],
])("the real file %s", async (name, digest) => {
  const [patch] = Object.values(await scanned(join(corpus!, "real/das", name)))[0]!;
  const { data } = await reader.read(patch!);
  expect(createHash("sha256").update(bytesOf(data)).digest("hex").slice(0, 16)).toBe(digest);
});

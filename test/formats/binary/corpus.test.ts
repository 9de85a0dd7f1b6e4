import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { formatTime, parseDuration } from "../../../src/model/time.js";
import { withLocalFile } from "../../../src/scan/local-file.js";
import { at, scanWithAll } from "./scan.js";

const corpus = process.env.SPOOLHOUSE_CORPUS;
const patchesOf = (path: string) => withLocalFile(join(corpus!, path), scanWithAll)!.patches;

describe.runIf(corpus)("real files, where DASCore reports something else", () => {
  test.each(["iDAS005_tdms_example.626.tdms", "sample_tdms_file_v4713.tdms"])(
    "the distance of %s runs between its own start and stop",
    (name) => {
      const { attrs, coords } = patchesOf(`real/das/${name}`)[0]!;
      const { min, max } = coords.distance!;
      expect(attrs["Start Distance (m)"]).toMatchObject({ value: min });
      expect(attrs["Stop Distance (m)"]).toMatchObject({ value: expect.closeTo(Number(max), 1) });
    },
  );

  test("Sentek spans 500 s at the interval in its header, over 61.9 uneven metres", () => {
    const { time, distance } = patchesOf("real/das/DASDMSShot00_20230328155653619.das")[0]!.coords;
    expect(distance).toMatchObject({ min: 0, max: expect.closeTo(61.8586, 4), step: null });
    expect(time).toMatchObject({
      min: at("2023-03-30T16:16:51.697125"),
      max: at("2023-03-30T16:25:11.665875"),
    });
    expect(Math.round(Number(time!.step) / 1000)).toBe(27_264);
  });

  test("miniSEED stations of different lengths stay apart, each with its own attr", () => {
    const patches = patchesOf("mseed/das/etna_9n_3chan_10s.mseed");
    expect(patches.map(({ attrs, shape }) => [attrs.network, attrs.station, shape[1]])).toEqual([
      ["9N", "00066", 13_735],
      ["9N", "00067", 13_729],
      ["9N", "00068", 13_556],
    ]);
  });
});

/** Each patch's shape, first time, last time and step. */
const spansOf = (path: string) =>
  patchesOf(path).map(({ shape, coords: { time } }) => [shape, time!.min, time!.max, time!.step]);

const MS = 1_000_000n;

describe.runIf(corpus)("awkward files", () => {
  const seconds = (text: string) => at("2024-01-01") + parseDuration(`${text}s`)!;

  test("a drifting clock leaves no gap", () => {
    const [patch, ...others] = patchesOf("awkward/clock-drift.mseed");
    expect(others).toEqual([]);
    expect(Number(BigInt(patch!.coords.time!.max!) - seconds("0")) / 1e9).toBeCloseTo(150.003, 3);
  });

  test("a jittering rate makes one patch", () => {
    expect(patchesOf("awkward/rate-jitter.mseed")).toHaveLength(1);
  });

  test.each([
    ["noise-record-first.mseed", 100, "0.99"],
    ["property-with-unit.tdms", 4, "0.03"],
  ])("%s has %d samples", (name, count, last) => {
    expect(patchesOf(`awkward/${name}`)).toMatchObject([
      { coords: { time: { count, min: seconds("0"), max: seconds(last) } } },
    ]);
  });

  test("the interval in a SEG-Y extension counts", () => {
    expect(patchesOf("awkward/interval-in-extension.sgy")[0]!.coords.time!.step).toBe(62_500n);
  });
});

describe.runIf(corpus)("other projects' files", () => {
  const expectedOf = (path: string) =>
    readFileSync(join(corpus!, "expected/public.jsonl"), "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line))
      .find((entry) => entry.path === path).expected;

  test.each([
    "mseed_no_blkt_1000.mseed",
    "brokenlastrecord.mseed",
    "fullseed.mseed",
    "gecko_non_ascii_header.ms",
  ])("%s reads as in ObsPy", (name) => {
    const traces = patchesOf(`public/obspy/${name}`).map(({ coords, attrs }) => ({
      id: ["network", "station", "location", "seed_channel"]
        .map((code) => coords[code]!.min)
        .join("."),
      start: formatTime(BigInt(coords.time!.min!)),
      end: formatTime(BigInt(coords.time!.max!)),
      count: coords.time!.count,
      rate: (attrs.sample_rate as { value: number }).value,
    }));
    expect(new Set(traces)).toEqual(new Set(expectedOf(`obspy/${name}`)));
  });

  test.each(["interval-pos-bin-neg-trace.sgy", "stanzas-unknown-count.sgy"])(
    "%s reads as in segyio",
    (name) => {
      const { start, end, step_ns, count, channels } = expectedOf(`segyio/${name}`);
      expect(spansOf(`public/segyio/${name}`)).toEqual([
        [[count, channels], BigInt(start), BigInt(end), BigInt(step_ns)],
      ]);
    },
  );

  test.each([
    ["utc.tdms", 4, "2024-01-01T08:00:00.25", 10n * MS],
    ["trimmed_iDAS005_tdms_example.626.tdms", 10, "2019-05-31T09:38:50.726+01:00", 2n * MS],
  ])("DASPy's %s starts at its ISO stamp", (name, channels, start, step) => {
    expect(spansOf(`public/daspy/${name}`)).toEqual([
      [[100, channels], at(start), at(start) + 99n * step, step],
    ]);
  });

  test.each([
    ["channel 1_20170921112245510.xml", 2330, "2017-09-21T10:22:45", 300_656n],
    ["channel 2_20180504132202074.xml", 1461, "2018-05-04T12:22:02", 30_710n],
    ["channel 1 20030111 002 00001.ddf", 978, "2003-01-11T03:05:08.95", 120_130n],
    ["channel 1 20180107 202119 00001.ddf", 2068, "2018-01-07T20:20:49", 30_000n],
    ["CH1_DE_AP Sensing_N4386B_1_20240130141850.xml", 1201, "2024-01-30T14:18:50", null],
    ["15_56_47_BinaryRawDTS.dat", 12_000, "2009-09-23T22:56:47", null],
  ])("the DTS reading %s has %d points", (name, points, start, milliseconds) => {
    expect(spansOf(`public/dtscalibration/${name}`)).toEqual([
      [[1, points], at(start), at(start), milliseconds && milliseconds * MS],
    ]);
  });
});

import { join } from "node:path";
import { describe, expect, test } from "vitest";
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

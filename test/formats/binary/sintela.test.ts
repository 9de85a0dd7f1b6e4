import { describe, expect, test } from "vitest";
import { memoryFile } from "../../fixtures/binary/bytes.js";
import {
  bandRecord,
  metaRecord,
  seriesRecord,
  sintelaBinaryFile,
  sintelaRecord,
  spectrumRecord,
} from "../../fixtures/binary/sintela.js";
import { into2024, patchOf, runsOf, scan, scanWithAll } from "./scan.js";

const start = into2024("00.000000007");
const strainRate = { data_type: "strain_rate", data_units: { kind: "unit", value: "μϵ/s" } };
const distance = { min: 20, max: 35, step: 5, count: 4, units: "m" };

describe("protobuf", () => {
  test("a time series runs on across the wrap of its sample number", () => {
    const records = [metaRecord("old"), seriesRecord(0, 2 ** 32 - 40), sintelaRecord("NOTE")];
    expect(patchOf([...records, seriesRecord(1, 60), metaRecord("new")])).toMatchObject({
      dims: ["time", "distance"],
      shape: [200, 4],
      coords: { time: { min: start, max: start + 1_990_000_000n, step: 10_000_000n }, distance },
      attrs: {
        ...strainRate,
        packet_type: "TS05",
        instrument_id: "new",
        demod_data_type: "1",
        fiber_id: { kind: "int", value: 0n },
        metadata_recording_time: { kind: "time", value: into2024("00") },
      },
    });
  });

  test("bands have a third dimension, and a time for each record", () => {
    const patch = patchOf([0, 1, 2].map(bandRecord));
    expect(patch).toMatchObject({
      dims: ["time", "distance", "band"],
      shape: [3, 4, 2],
      attrs: { data_type: "frequency_band_energy", data_units: { value: "rad" } },
      coords: {
        time: { min: start, max: start + 2_000_000_000n, step: 1_000_000_000n },
        distance: { min: 20, step: 2.5 },
        band_end_frequency: { dims: ["band"], min: 10, max: 50, units: "Hz" },
        band_description: { min: "high", max: "low" },
      },
    });
    expect(patch.attrs).not.toHaveProperty("channel_step");
  });

  test.each([
    [true, "fourier_transform"],
    [false, "power_spectral_density"],
  ])("spectra (complex: %s)", (complex, data_type) => {
    expect(patchOf([spectrumRecord(0, complex), spectrumRecord(2, complex)])).toMatchObject({
      shape: [2, 4, 5],
      attrs: { data_type, packet_type: "FFT" },
      coords: {
        time: { step: 2_000_000_000n },
        distance: { step: 7.5 },
        frequency: { min: 0, max: 2, step: 0.5, units: "Hz" },
      },
    });
  });

  test.each([
    ["lost records", seriesRecord(5, 500, { dropped: true })],
    ["a step of the clock", seriesRecord(5, 200)],
  ])("%s start a new run", (_, third) => {
    expect(runsOf([seriesRecord(0, 0), seriesRecord(1, 100), third])).toEqual([
      ["0#0:200", start, start + 1_990_000_000n],
      ["0#200:300", start + 5_000_000_000n, start + 5_990_000_000n],
    ]);
  });

  test("says when the recorder dropped samples", () => {
    const file = [seriesRecord(0, 0), seriesRecord(1, 100, { dropped: true })];
    expect(patchOf(file).attrs.has_dropped_samples).toBe(true);
  });

  test("a gap among bands starts a new run", () => {
    const runs = runsOf([0, 1, 2, 60, 61, 62].map(bandRecord));
    expect(runs.map(([id]) => id)).toEqual(["0#0:3", "0#3:6"]);
  });

  test("an unfinished last record does not count", () => {
    expect(patchOf([seriesRecord(0, 0), seriesRecord(1, 100).subarray(0, -1)]).shape[0]).toBe(100);
    expect(() => scan([metaRecord("s"), seriesRecord(0, 0).subarray(0, 50)])).toThrow("no whole");
  });

  test.each([
    ["settings change at data record 2", seriesRecord(1, 100, { channels: 5 })],
    ["mixes time series, bands or spectra", bandRecord(1)],
    ["no record starts at byte", Buffer.alloc(20, 1)],
    ["does not start with a header", sintelaRecord("TS05", Buffer.from([8, 1]))],
  ])("refuses with: %s", (reason, second) => {
    expect(() => scan([seriesRecord(0, 0), second])).toThrow(reason);
  });
});

describe("binary", () => {
  test("counts whole packets", () => {
    const time = { min: into2024("00"), max: into2024("00.19"), step: 10_000_000n };
    const attrs = { ...strainRate, gps_status: { kind: "int", value: 1n } };
    expect(scan(sintelaBinaryFile([0, 100, 200]).subarray(0, -1))).toMatchObject({
      format: "Sintela_Binary",
      version: "3",
      patches: [{ shape: [20, 4], attrs, coords: { time, distance } }],
    });
  });

  test("lost packets start a new run, and jitter does not", () => {
    expect(runsOf(sintelaBinaryFile([0, 110, 200, 900]))).toEqual([
      ["0#0:30", into2024("00"), into2024("00.29")],
      ["0#30:40", into2024("00.9"), into2024("00.99")],
    ]);
  });

  test("finds a gap by bisection", () => {
    const starts = Array.from({ length: 4000 }, (_, at) => 100 * at + (at < 1234 ? 0 : 100));
    const file = memoryFile(sintelaBinaryFile(starts));
    expect(scanWithAll(file)!.patches.map(({ shape }) => shape[0])).toEqual([12_340, 27_660]);
    expect(file.bytesRead).toBeLessThan(8192);
  });

  test("very many gaps give one uneven patch that counts them", () => {
    const starts = Array.from({ length: 1000 }, (_, at) => 200 * at);
    expect(patchOf(sintelaBinaryFile(starts))).toMatchObject({
      coords: { time: { count: 10_000, step: null } },
      attrs: { hidden_gaps: { value: 999n } },
    });
  });

  test("says what it cannot read", () => {
    expect(() => scan(sintelaBinaryFile([0], 4))).toThrow("version 4 is not supported");
    expect(() => scan(sintelaBinaryFile([0]).subarray(0, 100))).toThrow("no whole packet");
    expect(() => scan([sintelaBinaryFile([0]), Buffer.alloc(256)])).toThrow("packet 2 is corrupt");
  });
});

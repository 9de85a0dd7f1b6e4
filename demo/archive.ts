import { join } from "node:path";
import { NS_PER_MS, NS_PER_SECOND, parseTime } from "../src/model/time.js";
import { type DasdaeCoord, writeDasdae } from "../test/fixtures/hdf5/dasdae.js";
import { writeProdml } from "../test/fixtures/hdf5/prodml.js";
import { recorder } from "./signals.js";
import { writeSurveys } from "./surveys.js";

const START = parseTime("2024-01-01")!;
const MINUTE = 60n * NS_PER_SECOND;
const HOUR = 60n * MINUTE;

const FILE_MINUTES = 10;
const RATE = 10;

/** The ten-minute files that each arm recorded, by number. */
const ARMS = [
  { station: "ARM1", files: span(0, 36) },
  { station: "ARM2", files: [...span(0, 14), ...span(18, 36)] },
  { station: "ARM3", files: span(6, 36) },
];

const distance = { first: 0, step: 10, count: 100, units: "m" };

/**
 * Writes the first six hours of 2024 at a small array, as real HDF5 files. ARM2 has a gap from 02:20
 * to 03:00, and ARM3 starts at 01:00. Samples are zeros, but with `signals` the arms have something to see.
 */
export function writeDemoArchive(folder: string, { signals = false } = {}): void {
  writeRaw(join(folder, "raw"), signals);
  writeShots(join(folder, "shots"));
  writeCorrelograms(join(folder, "correlograms"));
  writeDispersion(join(folder, "dispersion"));
  writePyramid(join(folder, "pyramid"));
  // Hidden, so that it is not scanned.
  writeSurveys(join(folder, ".surveys"));
}

function span(from: number, to: number): number[] {
  return Array.from({ length: to - from }, (_, index) => from + index);
}

function numbered(number: number): string {
  return String(number).padStart(2, "0");
}

/** PRODML has no place for a station, so a folder such as `station=ARM1` gives it. */
function writeRaw(folder: string, signals: boolean): void {
  const samples = FILE_MINUTES * 60 * RATE;
  for (const { station, files } of ARMS) {
    const record = recorder(station, RATE, distance);
    for (const file of files) {
      writeProdml(join(folder, `station=${station}`, `${numbered(file)}.h5`), {
        start: START,
        startIndex: file * samples,
        rate: RATE,
        samples,
        channels: distance.count,
        spacing: distance.step,
        acquisitionId: station,
        ...(signals && { values: record(file * samples, samples), gzip: true }),
      });
    }
  }
}

/** Two seconds after each shot, with time counted from the shot. Half are in DASCore 0.1's layout. */
function writeShots(folder: string): void {
  for (const shot of span(1, 13)) {
    const attrs = {
      tag: "shot",
      station: "ARM1",
      data_type: "strain_rate",
      shot: BigInt(shot),
      shot_time: { kind: "time", value: START + BigInt(shot) * 25n * MINUTE },
      source_x: shot * 75,
    } as const;
    const time: DasdaeCoord = { kind: "duration", first: 0n, step: 2n * NS_PER_MS, count: 1000 };
    writeDasdae(join(folder, `shot_${numbered(shot)}.h5`), [
      { layout: shot % 2 ? "new" : "old", attrs, coords: { time, distance } },
    ]);
  }
}

/** One file an hour, with a patch for each of two virtual sources. */
function writeCorrelograms(folder: string): void {
  const step = NS_PER_SECOND / BigInt(RATE);
  const lag_time: DasdaeCoord = { kind: "duration", first: -100n * step, step, count: 201 };
  for (const hour of span(0, 6)) {
    const patches = [0, 500].map((virtual_source) => ({
      name: `source_${virtual_source}m`,
      attrs: {
        tag: "xcorr",
        station: "ARM1",
        data_type: "correlation",
        virtual_source,
        window_start: { kind: "time", value: START + BigInt(hour) * HOUR },
        window_length: { kind: "duration", value: HOUR },
      } as const,
      coords: { distance, lag_time },
    }));
    writeDasdae(join(folder, `xcorr_${numbered(hour)}.h5`), patches);
  }
}

function writeDispersion(folder: string): void {
  const coords = {
    frequency: { first: 0.5, step: 0.1, count: 46, units: "Hz" },
    velocity: { first: 200, step: 20, count: 91, units: "m/s" },
  };
  for (const { station } of ARMS) {
    const attrs = { tag: "dispersion", station, data_type: "dispersion" };
    writeDasdae(join(folder, `${station}.h5`), [{ attrs, coords }]);
  }
}

/** ARM1 again at three resolutions, the coarser in the fewer files. */
function writePyramid(folder: string): void {
  const levels = [
    { seconds: 1, hoursInFile: 1 },
    { seconds: 10, hoursInFile: 3 },
    { seconds: 60, hoursInFile: 6 },
  ];
  const attrs = { tag: "decimated", station: "ARM1", data_type: "strain_rate" };
  for (const { seconds, hoursInFile } of levels) {
    for (let hour = 0; hour < 6; hour += hoursInFile) {
      const time: DasdaeCoord = {
        kind: "time",
        first: START + BigInt(hour) * HOUR,
        step: BigInt(seconds) * NS_PER_SECOND,
        count: (hoursInFile * 3600) / seconds,
      };
      const path = join(folder, `${seconds}s`, `${numbered(hour)}.h5`);
      writeDasdae(path, [{ attrs, coords: { time, distance } }]);
    }
  }
}

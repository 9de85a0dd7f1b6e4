/** 1 to 20 March 2024 at three arms, with restarts, outages that overlap, a dead arm and bad files. */
import { writeBatch } from "../../src/write/batch.js";
import { createSets, invalidateSet } from "../../src/write/sets.js";
import { indexOf, patch } from "../serve/server.js";

const HOUR = 3600;
const MARCH = 60 * 24 * HOUR;
const FILE = HOUR / 4;

export const arm = (number: number): string => `NORFOX_NORTH_ARM${number}`;

/** When each arm started and stopped, in hours from the start of March. */
const RECORDINGS = [
  [0, 26, 27, 100, 148 - 1 / 60, 300, 300 + 2 / HOUR, 480],
  [0, 72, 240, 300, 301, 480],
  [0, 26, 30, 110, 112, 336],
];

/** In order: each one's arm, length and start. */
export const GAPS = [
  [1, "1h", "2024-03-02 02:00:00"],
  [3, "4h", "2024-03-02 02:00:00"],
  [2, "7d", "2024-03-04 00:00:00"],
  [1, "1d 23h 59m", "2024-03-05 04:00:00"],
  [3, "2h", "2024-03-05 14:00:00"],
  [1, "2s", "2024-03-13 12:00:00"],
  [2, "1h", "2024-03-13 12:00:00"],
  [3, "6d and still open", "2024-03-15 00:00:00"],
] as const;

/** Files of a quarter of an hour. Each start is a new acquisition, and the third has a new gauge. */
function recording(station: string, run: number, start: number, end: number) {
  const attrs = {
    network: "NO",
    station,
    data_type: "strain_rate",
    acquisition_id: `${station}-${run}`,
    gauge_length: { kind: "quantity", value: run < 2 ? 10 : 8, units: "m" },
  };
  return Array.from({ length: Math.ceil((end - start) / FILE) }, (_, i) => {
    const from = start + i * FILE;
    const source_path = `raw/${station}/run${run}/${String(i).padStart(4, "0")}.h5`;
    const source = { source_path, size_bytes: 180e6, attrs };
    return patch(station, MARCH + from, MARCH + Math.min(from + FILE, end), source);
  });
}

const raw = RECORDINGS.flatMap((hours, number) => {
  const seconds = hours.map((hour) => Math.round(hour * HOUR));
  return seconds.flatMap((start, i) =>
    i % 2 === 0 ? recording(arm(number + 1), i / 2, start, seconds[i + 1]!) : [],
  );
});

/** They have no time. Every other one gives its offset with no unit. */
const shots = [0.6, 0.8, 1, 500, 1000, 1500].map((value, i) => ({
  source_path: `shots/${value}.h5`,
  attrs: { offset: i % 2 ? { kind: "float", value } : { kind: "quantity", value, units: "m" } },
}));

const pumps = Array.from({ length: 150 }, (_, i) => ({
  source_path: `pumps/${i}.h5`,
  attrs: { pump: `P${String(i).padStart(3, "0")}` },
}));

const BAD_FILES = [
  { source_path: "raw/cut.h5", source_status: "failed", source_error: "It is cut short." },
  { source_path: "notes.txt", source_status: "unknown" },
];

export const PATCHES = raw.length + shots.length + pumps.length;

export async function badFilesIndex() {
  const catalog = await indexOf();
  await writeBatch(catalog, { records: BAD_FILES, stored: true });
  return catalog;
}

export async function observatoryIndex() {
  const catalog = await badFilesIndex();
  await writeBatch(catalog, { records: [...raw, ...shots, ...pumps] });
  await createSets(catalog, [
    { name: "filtered" },
    { name: "weather" },
    { name: "rain", inputs: ["weather"] },
    { name: "picks", inputs: ["filtered"] },
    { name: "spectra", inputs: ["filtered"] },
    { name: "locations", inputs: ["picks", "filtered", "weather"] },
    { name: "noise" },
  ]);
  await writeBatch(catalog, { records: [patch("PICKED", MARCH, MARCH + 60)], set: "picks" });
  const seen = ["noise.wind", "noise.traffic.train"].map((condition) =>
    patch(arm(1), MARCH, MARCH + 60, { source_path: condition, condition }),
  );
  await writeBatch(catalog, { records: seen, set: "noise" });
  await invalidateSet(catalog, "picks", { reason: "wrong clock" });
  return catalog;
}

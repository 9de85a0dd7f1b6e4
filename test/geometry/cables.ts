import { writeFileSync } from "node:fs";
import { join } from "node:path";
import geographiclib from "geographiclib-geodesic";
import { SECOND, START } from "../support/records.js";
import { scratchFolder } from "../support/scratch.js";

export const { WGS84 } = geographiclib.Geodesic;

export const HUT = { latitude: 60.73, longitude: 11.54 };

/** The place that is so many metres from another, at this azimuth. */
export function placeFrom({ latitude, longitude }, azimuth, metres) {
  const { lat2, lon2 } = WGS84.Direct(latitude, longitude, azimuth, metres);
  return { latitude: lat2, longitude: lon2 };
}

export const apart = (a, b) => WGS84.Inverse(a.latitude, a.longitude, b.latitude, b.longitude).s12;

export const east = (metres, from = HUT) => placeFrom(from, 90, metres);

/** The nth ten-second file of a station, with a channel every 10 m from 0 to 990 m. */
export function patchOf(n, station = "A", distance = {}) {
  const min = START + BigInt(n) * 10n * SECOND;
  const along = {
    kind: "numeric",
    min: 0,
    max: 990,
    step: 10,
    count: 100,
    units: "m",
    ...distance,
  };
  return {
    source_path: `${station}/${String(n).padStart(4, "0")}.h5`,
    dims: ["time", "distance"],
    shape: [10, along.count],
    attrs: { station, gauge_length: 10 },
    coords: {
      time: { kind: "time", min, max: min + 9n * SECOND, step: SECOND, count: 10 },
      distance: along,
    },
  };
}

/** 500 m east and back again. */
export const OUT_AND_BACK = [
  { distance: 0, ...HUT, zone: "out" },
  { distance: 500, ...east(500), zone: "back" },
  { distance: 1000, ...HUT, zone: "back" },
];

export function saved(name, content) {
  const path = join(scratchFolder(), name);
  writeFileSync(
    path,
    typeof content === "string" || content instanceof Uint8Array
      ? content
      : JSON.stringify(content),
  );
  return path;
}

import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** The hut where the three arms start. */
const HUT = { latitude: 60.73, longitude: 11.54 };
const METRES_IN_DEGREE = { north: 111_424, east: 54_563 };

/** The latitude and longitude of a place that is so many metres from the hut. */
const place = (east: number, north: number): [number, number] => [
  Number((HUT.latitude + north / METRES_IN_DEGREE.north).toFixed(7)),
  Number((HUT.longitude + east / METRES_IN_DEGREE.east).toFixed(7)),
];

const csv = (...rows: unknown[][]): string => rows.map((row) => `${row.join(",")}\n`).join("");

/**
 * Writes where the arms lie. ARM1 runs north and ends in a borehole, and ARM3 runs south-west. ARM2
 * runs east to a slack loop, and doubles back: it has only a route and tap tests.
 */
export function writeSurveys(folder: string): void {
  mkdirSync(folder, { recursive: true });
  const survey = csv(
    ["station", "distance", "latitude", "longitude", "elevation", "depth", "zone"],
    ["ARM1", 0, ...place(0, 0), 280, 0.5, "trench"],
    ["ARM1", 400, ...place(0, 400), 284, 0.5, "road"],
    ["ARM1", 450, ...place(30, 440), 284, 0.5, "trench"],
    ["ARM1", 790, ...place(30, 780), 291, 0.5, "borehole"],
    ["ARM1", 990, ...place(30, 780), 291, 200.5, "borehole"],
    ["ARM3", 0, ...place(0, 0), 280, 0.5, "trench"],
    ["ARM3", 500, ...place(-400, -300), 273, 0.5, "bog"],
    ["ARM3", 990, ...place(-694, -692), 270, 0.5, "bog"],
  );
  const corners = [place(0, 0), place(240, -70), place(480, -70), place(480, -90), place(40, -90)];
  const route = { type: "LineString", coordinates: corners.map((corner) => corner.toReversed()) };
  const taps = csv(
    ["distance", "latitude", "longitude"],
    [0, ...place(0, 0)],
    [490, ...place(480, -70)],
    [530, ...place(480, -70)],
    [990, ...place(40, -90)],
  );
  writeFileSync(join(folder, "survey.csv"), survey);
  writeFileSync(join(folder, "route.geojson"), `${JSON.stringify(route)}\n`);
  writeFileSync(join(folder, "taps.csv"), taps);
}

import fc from "fast-check";
import { expect, test } from "vitest";
import { Cable } from "../../src/geometry/cable.js";
import { geometryGeoJson } from "../../src/geometry/output.js";
import { apart, east, HUT, placeFrom, WGS84 } from "./cables.js";

function cableOf(rows) {
  const column = (name) => Float64Array.from(rows, (row) => row[name]);
  const { distance, zone, ...measures } = rows[0];
  return new Cable({
    along: "distance",
    at: column("distance"),
    measures: new Map(Object.keys(measures).map((name) => [name, column(name)])),
    labels: new Map(zone ? [["zone", rows.map((row) => row.zone)]] : []),
  });
}

const holds = (stretches, at) => stretches.some(({ start, end }) => start <= at && at < end);
const valuesAt = (cable, name, ...positions) => [
  ...cable.valuesAt(name, Float64Array.from(positions)),
];

const STARTS = [
  HUT,
  { latitude: -17, longitude: 179.99 },
  { latitude: -89.98, longitude: 30 },
  { latitude: 0, longitude: -0.001 },
];
const azimuth = fc.integer({ min: 0, max: 359 });
const leg = fc.tuple(azimuth, fc.constantFrom(0, 7, 300, 2500, 40_000));

test("positions and circles agree with geodesics, across the antimeridian and by the pole", () => {
  const circles = fc.tuple(azimuth, fc.nat(3000), fc.constantFrom(20, 500, 3000, 30_000));
  fc.assert(
    fc.property(
      fc.constantFrom(...STARTS),
      fc.array(leg, { minLength: 1, maxLength: 6 }),
      circles,
      (start, legs, [towards, away, radius]) => {
        const rows = [{ distance: 0, ...start }];
        for (const [heading, length] of legs) {
          rows.push({
            distance: rows.at(-1).distance + length + 10,
            ...placeFrom(rows.at(-1), heading, length),
          });
        }
        const cable = cableOf(rows);
        const centre = placeFrom(rows[1], towards, away);
        const near = cable.near({ ...centre, radius });
        const { circle } = cable.track;
        for (const [i, [heading, length]] of legs.entries()) {
          for (let share = 0; share <= 1; share += 1 / 32) {
            const at = rows[i].distance + share * (length + 10);
            const truth = placeFrom(rows[i], heading, share * length);
            const [latitude, longitude] = ["latitude", "longitude"].map(
              (name) => valuesAt(cable, name, at)[0],
            );
            // Within metres of the pole, a degree of longitude has no steady length.
            if (Math.abs(truth.latitude) > 89.995) continue;
            expect(apart(truth, { latitude, longitude })).toBeLessThan(0.1);
            expect(Math.abs(longitude)).toBeLessThanOrEqual(180);
            expect(apart(circle, truth)).toBeLessThanOrEqual(circle.radius);
            const beyond = apart(centre, truth) - radius;
            if (Math.abs(beyond) > 0.1) expect(holds(near, at)).toBe(beyond < 0);
          }
        }
      },
    ),
    { seed: 29, numRuns: 150 },
  );
});

test("a cable across the antimeridian is cut in GeoJSON, and selected by either spelling", () => {
  const cable = cableOf([
    { distance: 0, latitude: 0, longitude: 179.99 },
    { distance: 2000, latitude: 0, longitude: -179.99 },
  ]);
  const rounded = (...range) =>
    cable
      .whereBetween("longitude", ...range)
      .map(({ start, end }) => [Math.round(start) + 0, Math.round(end)]);
  expect(rounded(179.995, 180.005)).toEqual([[500, 1500]]);
  expect(rounded(-180, -179.995)).toEqual([[1000, 1500]]);
  expect(rounded(undefined, 0)).toEqual([[1000, 2000]]);
  expect(rounded(0, undefined)).toEqual([[0, 1000]]);
  const record = { id: 1, definition: { selectors: [], along: "distance" }, made: {} };
  const { features } = geometryGeoJson([{ record, cable }]);
  expect(
    features.map(({ geometry }) => geometry.coordinates.map(([longitude]) => longitude)),
  ).toEqual([
    [179.99, 180],
    [-180, -179.99],
  ]);
  expect(features[1].properties.coordinateProperties.distance[0]).toBeCloseTo(1000);
});

test("labels hold from their row to the next, and nothing lies beyond the rows", () => {
  const cable = cableOf([
    { distance: 10, ...HUT, depth: 0, zone: "trench" },
    { distance: 110, ...east(100), depth: 0, zone: "loop" },
    { distance: 150, ...east(100), depth: 0, zone: "well" },
    { distance: 250, ...east(100), depth: 100, zone: "end" },
  ]);
  const at = [9, 10, 109, 109.996, 149, 200, 250, 251];
  expect(valuesAt(cable, "zone", ...at)).toEqual([
    "",
    "trench",
    "trench",
    "loop",
    "loop",
    "well",
    "end",
    "",
  ]);
  expect(valuesAt(cable, "depth", ...at)).toEqual([Number.NaN, 0, 0, 0, 0, 50, 100, Number.NaN]);
  expect(valuesAt(cable, "dip", ...at)).toEqual([
    Number.NaN,
    0,
    0,
    Number.NaN,
    Number.NaN,
    90,
    90,
    Number.NaN,
  ]);
  const { azi1 } = WGS84.Inverse(
    HUT.latitude,
    HUT.longitude,
    east(100).latitude,
    east(100).longitude,
  );
  expect(valuesAt(cable, "azimuth", 50)[0]).toBeCloseTo(azi1, 2);
  const loop = cable.whereLabel("zone", (zone) => zone === "loop");
  expect(at.filter((one) => holds(loop, one))).toEqual([109.996, 149]);
  const deep = cable.whereBetween("depth", 50, 100);
  expect(at.filter((one) => holds(deep, one))).toEqual([200, 250]);
});

import { writeXlsx } from "hucre/xlsx";
import { expect, test } from "vitest";
import { readWindows } from "../../src/index.js";
import { indexOf, SECOND, START } from "../support/records.js";
import { apart, east, HUT, patchOf, placeFrom, saved } from "./cables.js";

async function rowsFrom(file, options = {}, patches = [patchOf(0)]) {
  const selection = (await indexOf(patches)).select({ station: "A" });
  await selection.setGeometry(file, options);
  return (await selection.geometry()).map(({ geometry_id, ...row }) => row);
}

const CLEAN = [
  { distance: 0, latitude: 60.731, longitude: 11.541, depth: 0.5, cable_type: "tight" },
  { distance: 1250.5, latitude: 60.74, longitude: 11.55, depth: 2, cable_type: "løs" },
];

test.each([
  [
    "plain",
    "distance,latitude,longitude,depth,cable_type\n0,60.731,11.541,0.5,tight\n1250.5,60.74,11.55,2,løs\n",
  ],
  [
    "German",
    "Distance;Latitude;Longitude;Depth;Cable Type\r\n0;60,731;11,541;0,5;tight\r\n1.250,5;60,74;11,55;2;løs\r\n",
  ],
  [
    "titled",
    "\ufeffSurvey, June\n\nDist. (km)\tLAT\tLon [deg]\tdepth_cm\tcable-type\n\n0\t60.731\t11.541\t50\ttight\n\t\t\t\t\n1.2505\t60.74\t11.55\t200\tløs",
  ],
  [
    "unsorted",
    ",distance,lat,long,depth,cable_type\n0,1250.5,60.74,11.55,2,løs\n1,0,60.731,11.541,0.5,tight\n2,0,60.731,11.541,0.5,tight\n",
  ],
  [
    "UTF-16",
    Buffer.from(
      "\ufeffdistance,lat,lon,depth,cable_type\n0,60.731,11.541,0.5,tight\n1250.5,60.74,11.55,2,løs\n",
      "utf16le",
    ),
  ],
  ["JSON", CLEAN],
])("a %s survey gives the same table", async (_, content) => {
  expect(await rowsFrom(saved("survey.txt", content))).toEqual(CLEAN);
});

test("surveys and catalogues may be workbooks", async () => {
  const notes = { name: "Notes", rows: [["Surveyed in June"]] };
  const rows = [["June"], [], Object.keys(CLEAN[0]), ...CLEAN.map(Object.values)];
  const survey = await writeXlsx({ sheets: [notes, { name: "Cable", rows }] });
  expect(await rowsFrom(saved("survey.xlsx", survey))).toEqual(CLEAN);
  const twice = await writeXlsx({
    sheets: [
      { name: "Old", rows },
      { name: "New", rows },
    ],
  });
  await expect(rowsFrom(saved("survey.xlsx", twice))).rejects.toThrow('sheets "Old" and "New"');

  const events = [
    ["Event ID", "Origin time"],
    [7, new Date("2024-01-01T00:00:05.250Z")],
    ["b", "2024-01-01 00:01"],
  ];
  const catalogue = saved(
    "events.xlsx",
    await writeXlsx({ sheets: [{ name: "Events", rows: events }] }),
  );
  expect(await readWindows(catalogue)).toEqual([
    { id: "7", time: START + 5_250_000_000n },
    { id: "b", time: START + 60n * SECOND },
  ]);
});

test.each([
  ["distance,lat,lon\n0,60,11\n10,sixty,11\n", /line 3: lat: .*sixty/],
  ["distance,lat,lon\n0,139.7,35.6\n", /line 2: the latitude 139.7 .* swapped/],
  ["distance,lat,lon\n0,60,11\n0,61,11\n", /line 3: the distance 0 is given already.* line 2/],
  ["distance,lat,lon\n0,60,11\n,61,11\n", /line 3: the row has no distance/],
  ["distance,lat,lon\n0,60,11\n5,61,\n", /line 3: give both latitude and longitude/],
  ["distance,lat\n0,60\n", /has latitude, but no longitude/],
  ["distance,lat,latitude,lon\n0,60,60,11\n", /both give the latitude/],
  ["distance (s),lat,lon\n0,60,11\n", /not in units of length/],
  ["distance;lat;lon\n0;60.731;11.541\n", /ambiguous/],
  ["lat,lon\n60,11\n61,11\n", /If it is a route, give its tap tests/],
  ["distance,lat,lon\n", /has no rows/],
  ["name,size\na,1\n", /a column named distance/],
  ['{"type":"LineString","coordinates":[[11,60],[11', /not valid JSON/],
  ['{"type":"Point","coordinates":[11,60]}', /has no line/],
  ["<kml><Placemark>", /cut short or corrupt/],
])("%j is refused, and nothing is committed", async (content, message) => {
  const index = await indexOf([patchOf(0)]);
  await expect(index.select().setGeometry(saved("bad.txt", content))).rejects.toThrow(message);
  expect(await index.geometries()).toEqual([]);
});

test("an empty position lies between its neighbours, and never beyond them", async () => {
  const warnings = [];
  const survey = [
    { distance: 0, latitude: 0, longitude: 0, zone: "hut" },
    { distance: 100, ...HUT, depth: 1, zone: "field" },
    { distance: 150, zone: "road" },
    { distance: 300, ...east(200), depth: 5 },
  ];
  const rows = await rowsFrom(survey, { onWarning: (text) => warnings.push(text) });
  expect(rows[0]).toMatchObject({ latitude: null, depth: null, zone: "hut" });
  expect(apart(rows[2], east(50))).toBeLessThan(0.001);
  expect(rows[2].depth).toBe(2);
  expect(warnings).toEqual([expect.stringContaining("0, 0 is taken for no position, in 1 row")]);
});

test.each(["UTM 32N", "EPSG:32632", "25832"])("x and y in %s become latitudes", async (crs) => {
  // A zone's central meridian has the easting 500 km, and its northing is 0.9996 of the meridian's arc.
  const [row] = await rowsFrom([{ distance: 0, easting: 500_000, northing: 0.9996 * 6e6 }], {
    crs,
  });
  expect(apart(row, placeFrom({ latitude: 0, longitude: 9 }, 0, 6e6))).toBeLessThan(0.01);
  expect(row.x).toBe(500_000);
});

test("channels become distances as the patches number them, or as the user says", async () => {
  const survey = [
    { channel: 2, ...HUT },
    { channel: 12, ...east(100) },
  ];
  const shifted = patchOf(1, "A", { min: -50, max: 940 });
  const distances = async (...how) =>
    (await rowsFrom(survey, ...how)).map(({ distance }) => distance);
  expect(await distances({}, [shifted])).toEqual([-30, 70]);
  await expect(distances({}, [patchOf(0), shifted])).rejects.toThrow("--channel-spacing");
  expect(await distances({ channelSpacing: "2 m", channelZero: 5 })).toEqual([9, 29]);
});

const lineOf = (...places) => places.map(({ latitude, longitude }) => [longitude, latitude]);
const geoJson = (...places) =>
  saved("route.geojson", {
    type: "Feature",
    geometry: { type: "LineString", coordinates: lineOf(...places) },
  });
const tap = (distance, place, more = {}) => ({ distance, ...place, ...more });

function expectAt(rows, expected) {
  expect(rows.map(({ distance }) => Math.round(distance))).toEqual(expected.map(([at]) => at));
  for (const [i, [, place]] of expected.entries()) expect(apart(rows[i], place)).toBeLessThan(0.5);
}

test("fibre is spread between taps, and two taps at one place make a slack loop", async () => {
  const corner = east(300);
  const end = placeFrom(corner, 0, 100);
  const beside = placeFrom(east(100), 0, 8);
  const taps = [
    tap(20, HUT),
    tap(130, beside),
    tap(180, east(102)),
    tap(510, end, { zone: "end" }),
  ];
  const expected = [
    [20, HUT],
    [130, east(100)],
    [180, east(100)],
    [400, corner],
    [510, end],
  ];
  const rows = await rowsFrom(geoJson(HUT, corner, end), { taps });
  expectAt(rows, expected);
  expect(rows.map(({ slack }) => slack)).toEqual([false, true, false, false, false]);
  expect(rows.at(-1).zone).toBe("end");

  const sections = [lineOf(end, corner), lineOf(HUT, corner)].map(
    (line) =>
      `<Placemark><LineString><coordinates>\n${line.map((point) => `${point},0`).join("\n ")}</coordinates></LineString></Placemark>`,
  );
  const kml = saved(
    "route.kml",
    `<?xml version="1.0"?><kml><Document><Folder>${sections.join("")}</Folder></Document></kml>`,
  );
  expectAt(await rowsFrom(kml, { taps }), expected);
  expectAt(await rowsFrom([HUT, corner, end], { taps }), expected);
});

test("a cable that doubles back may be drawn once or twice", async () => {
  const turn = east(500);
  const twice = await rowsFrom(geoJson(HUT, turn, HUT), {
    taps: [tap(100, east(100)), tap(900, east(100))],
  });
  expectAt(twice, [
    [100, east(100)],
    [500, turn],
    [900, east(100)],
  ]);
  const taps = [tap(0, HUT), tap(500, turn), tap(1000, HUT)];
  const once = await rowsFrom(geoJson(turn, east(200), HUT), { taps });
  expectAt(once, [
    [0, HUT],
    [200, east(200)],
    [500, turn],
    [800, east(200)],
    [1000, HUT],
  ]);
  expect([...twice, ...once].some(({ slack }) => slack)).toBe(false);
});

test("taps at one place but at different depths are a borehole", async () => {
  const taps = [
    tap(0, HUT, { depth: 0 }),
    tap(100, east(100), { depth: 0 }),
    tap(300, east(100), { depth: 200 }),
  ];
  const rows = await rowsFrom(geoJson(HUT, east(100)), { taps });
  expect(rows.map(({ depth, slack }) => [depth, slack])).toEqual([
    [0, false],
    [0, false],
    [200, false],
  ]);
});

test("taps that do not fit the route are refused", async () => {
  const route = geoJson(HUT, east(1000));
  const withTap = (last) => rowsFrom(route, { taps: [tap(0, HUT), last] });
  await expect(withTap(tap(900, placeFrom(east(900), 0, 250)))).rejects.toThrow(
    "row 2: the tap is 250 m from the route",
  );
  await expect(withTap(tap(500, east(900)))).rejects.toThrow(
    "500 m of fibre after the one before, but 900 m",
  );
});

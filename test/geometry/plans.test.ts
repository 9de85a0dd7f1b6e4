import { dirname, join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { openIndex, readWindows, rebuildArchive, updateArchive } from "../../src/index.js";
import { writeProdml } from "../fixtures/hdf5/prodml.js";
import { spoolhouse } from "../support/cli.js";
import { collect, indexOf, SECOND, START } from "../support/records.js";
import { scratchFolder } from "../support/scratch.js";
import { webServer } from "../support/web-server.js";
import { apart, east, HUT, OUT_AND_BACK, patchOf, placeFrom, saved } from "./cables.js";

const near = (place, radius) => `geometry.near=${place.latitude}/${place.longitude}/${radius}`;
const rangesOf = ({ members }) =>
  [members[0].ranges?.distance ?? []].flat().map(({ from, to }) => [from, to]);
const channelsOf = (chunk) =>
  rangesOf(chunk).flatMap(([from, to]) => Array.from({ length: to - from }, (_, i) => from + i));
const at = (seconds) => START + BigInt(seconds) * SECOND;

test("a plan has just the channels in the circle, whichever way the patch counts them", async () => {
  const axes = {
    rising: [{}, (channel) => channel * 10],
    falling: [{ step: -10 }, (channel) => 990 - channel * 10],
    feet: [
      { min: 100, max: 3070, step: 30, units: "ft" },
      (channel) => (100 + channel * 30) * 0.3048,
    ],
  };
  const index = await indexOf(
    Object.entries(axes).map(([station, [distance]]) => patchOf(0, station, distance)),
  );
  await index.select().setGeometry(OUT_AND_BACK);
  const circles = fc.tuple(fc.nat(600), fc.nat(60), fc.integer({ min: 1, max: 200 }));
  await fc.assert(
    fc.asyncProperty(circles, async ([along, aside, radius]) => {
      const centre = placeFrom(east(along + 0.37), 0, aside);
      const chunks = await collect(index.select(near(centre, radius)).chunk());
      for (const [station, [, distanceOf]] of Object.entries(axes)) {
        const isNear = (channel) =>
          apart(east(Math.min(distanceOf(channel), 1000 - distanceOf(channel))), centre) <= radius;
        const own = chunks.filter(({ stream }) => stream.attrs.station === station);
        expect(own.flatMap(channelsOf), station).toEqual([...new Array(100).keys()].filter(isNear));
      }
    }),
    { seed: 29, numRuns: 25 },
  );
});

test("selectors by place and by distance both trim, along time or along distance", async () => {
  const index = await indexOf([patchOf(0), patchOf(1)]);
  await index.select().setGeometry(OUT_AND_BACK);
  const selection = index.select(near(east(200), 25), "distance=190..");
  expect((await collect(selection.chunk())).map(rangesOf)).toEqual([
    [
      [19, 23],
      [78, 83],
    ],
  ]);
  const across = await collect(
    selection.select({ time: [at(0), at(5)] }).chunk({ dim: "distance" }),
  );
  expect(across.map(({ members: [{ from, to }] }) => [from, to])).toEqual([
    [19, 23],
    [78, 83],
  ]);
  const { stdout } = await spoolhouse([
    "chunk",
    index.location,
    "geometry.zone=back",
    "--format",
    "jsonl",
  ]);
  expect(rangesOf(JSON.parse(stdout))).toEqual([[50, 100]]);
});

test.each([3, 3000])("a new geometry starts a new piece, among %i patches", async (count) => {
  const index = await indexOf(Array.from({ length: count }, (_, n) => patchOf(n)));
  await index.select({ station: "A" }).setGeometry(OUT_AND_BACK);
  const spliced = OUT_AND_BACK.map((row) => ({ ...row, distance: row.distance + 100 }));
  await index.select({ time: { min: at(20) } }).setGeometry(spliced);
  const chunks = await collect(index.select(near(east(500), 15)).chunk());
  expect(chunks.map((chunk) => [chunk.members.length, rangesOf(chunk)])).toEqual([
    [2, [[49, 52]]],
    [count - 2, [[59, 62]]],
  ]);
  const windows = [{ start: at(15), end: at(25) }];
  expect((await collect(index.select().chunk({ windows }))).map(({ samples }) => samples)).toEqual([
    5, 5,
  ]);
});

test("each event takes the channels near it, and one with none is not lost", async () => {
  const index = await indexOf([patchOf(0), patchOf(0, "B"), patchOf(0, "C")]);
  await index.select({ station: "A" }).setGeometry(OUT_AND_BACK);
  await index.select({ station: "B" }).setGeometry([
    { distance: 0, ...HUT },
    { distance: 1000, ...placeFrom(HUT, 0, 1000) },
  ]);
  const rows = [
    ["hut", HUT],
    ["turn", east(500)],
    ["far", east(9000)],
  ].map(([id, { latitude, longitude }], i) =>
    `${id};2024-01-01T00:00:0${i};${latitude};${longitude}`.replaceAll(".", ","),
  );
  const windows = await readWindows(saved("events.csv", ["ID;Time;Lat;Lon", ...rows].join("\n")));
  const chunks = await collect(index.select().chunk({ windows, after: "2s", within: "15 m" }));
  expect(
    chunks.map((one) =>
      one.samples ? [one.window, one.stream.attrs.station, rangesOf(one)] : [one.window],
    ),
  ).toEqual([
    [
      "hut",
      "A",
      [
        [0, 2],
        [99, 100],
      ],
    ],
    ["turn", "A", [[49, 52]]],
    ["hut", "B", [[0, 2]]],
    ["far"],
  ]);
  const placeless = index.select().chunk({ windows: [{ time: at(1) }], after: "2s", within: 15 });
  await expect(collect(placeless)).rejects.toThrow('Event "1": it has no latitude and longitude');
});

async function archiveOf(...numbers) {
  const archive = scratchFolder();
  for (const n of numbers) {
    const options = {
      start: START,
      startIndex: n * 20,
      rate: 10,
      samples: 20,
      channels: 12,
      spacing: 100,
    };
    writeProdml(join(archive, `station=A/${n}.h5`), options);
  }
  await updateArchive(archive, { workers: 1 });
  return openIndex(archive);
}

test("samples come with the geometry's columns as coords", async () => {
  const index = await archiveOf(0, 1);
  await index.select().setGeometry(OUT_AND_BACK);
  const [whole] = await collect(index.select().samples());
  expect(whole.coords.zone.values).toEqual([
    ...new Array(5).fill("out"),
    ...new Array(6).fill("back"),
    "",
  ]);
  expect(whole.coords.latitude).toMatchObject({ dims: ["distance"], units: "degree" });
  expect(whole.coords.latitude.values[11]).toBeNaN();
  const [joined] = await collect(
    index
      .select(near(east(100), 10))
      .inUnits("nanostrain/s")
      .samples({ size: "4s" }),
  );
  const { distance, latitude, longitude, azimuth } = joined.coords;
  expect([joined.shape, [...distance.values], [...azimuth.values].map(Math.round)]).toEqual([
    [40, 2],
    [100, 900],
    [90, 270],
  ]);
  expect(
    apart({ latitude: latitude.values[1], longitude: longitude.values[1] }, east(100)),
  ).toBeLessThan(0.01);
  expect(
    Object.keys((await collect(index.select().uncorrected().samples()))[0].coords).sort(),
  ).toEqual(["distance", "time"]);
});

test("a product is outdated where its inputs' geometry changes", async () => {
  const index = await archiveOf(0, 1);
  await index.select().setGeometry(OUT_AND_BACK);
  const derive = (name, ...selectors) =>
    index.select(...selectors).derive(name, (array) => array, { every: "2s", wait: "0s" });
  const both = async () =>
    [await derive("all"), await derive("out", "geometry.zone=out")].map(({ made }) => made);
  const statuses = async (name) => (await index.products(name)).map(({ status }) => status);
  expect(await both()).toEqual([2, 2]);
  expect(await both()).toEqual([0, 0]);

  const shorter = OUT_AND_BACK.map((row) => ({ ...row, distance: row.distance * 0.6 }));
  await index.select({ time: { min: at(2) } }).setGeometry(shorter);
  for (const name of ["all", "out"]) expect(await statuses(name)).toEqual(["current", "outdated"]);
  expect(await both()).toEqual([1, 1]);
  const results = await collect(index.select({ set: "out" }).samples());
  expect(results.map(({ coords }) => coords.zone.values)).toEqual([
    new Array(5).fill("out"),
    new Array(3).fill("out"),
  ]);
  await index.revertGeometry(2);
  expect(await statuses("out")).toEqual(["current", "outdated"]);
  await expect(derive("typo", "geometry.zoen=out")).rejects.toThrow("no geometry has that column");
});

test("an overview outlasts a new geometry, which a rebuild keeps", async () => {
  const index = await archiveOf(0, 1);
  const { made } = await index.select().overview();
  await index.select().setGeometry(OUT_AND_BACK);
  expect(await index.select().overview()).toMatchObject({ made: 0, current: made });
  await rebuildArchive(dirname(index.location), { workers: 1 });
  expect(await index.select("geometry.zone=out").count()).toBe(2);
});

test("an index on a web server is selected by place, and shows its tables in SQL", async () => {
  const index = await indexOf([patchOf(0)]);
  await index.select().setGeometry([{ distance: 0, ...HUT, zone: "published" }]);
  const web = await openIndex((await webServer(index.location)).url);
  expect(await web.select("geometry.zone=published").count()).toBe(1);
  expect(await web.sql("SELECT zone FROM geometry")).toEqual([{ zone: "published" }]);
});

test("patches that have only channel numbers go by those", async () => {
  const { coords, ...patch } = patchOf(0);
  const channelAt = (min) => ({ kind: "numeric", min, max: min, count: 1 });
  const index = await indexOf(
    [66, 67, 68].map((number) => ({
      ...patch,
      source_patch_id: String(number),
      dims: ["channel", "time"],
      shape: [1, 10],
      coords: { time: coords.time, channel: channelAt(number) },
    })),
  );
  const survey = [
    { channel: 60, ...HUT },
    { channel: 70, ...east(100) },
  ];
  expect(await index.select().setGeometry(survey)).toMatchObject({ along: "channel", patches: 3 });
  const chunks = await collect(index.select(near(east(72), 5)).chunk());
  expect(chunks.map(({ members }) => members[0].source_patch_id)).toEqual(["67"]);
});

import { expect, test } from "vitest";
import { openIndex, verifyIndex } from "../../src/index.js";
import { openStore } from "../../src/store/open.js";
import { plainDuckdb } from "../sql/session.js";
import { spoolhouse } from "../support/cli.js";
import { collect, indexOf, SECOND, START } from "../support/records.js";
import { scratchLocation } from "../support/stores.js";
import { east, HUT, OUT_AND_BACK, patchOf, placeFrom, saved } from "./cables.js";

const names = async (selection) =>
  (await selection.toArray()).map(({ source_path }) => source_path.replace(/\/0*(\d+)\.h5/, "$1"));
const near = (place, radius) => `geometry.near=${place.latitude}/${place.longitude}/${radius}`;
const objectsIn = async (index) =>
  (await collect((await openStore(index.location)).list("geometries/"))).map(({ key }) => key);

test("selectors by place choose the patches that have such channels", async () => {
  const index = await indexOf([
    patchOf(0),
    patchOf(1, "A", { min: 200, max: 700, count: 51 }),
    patchOf(2, "A", { min: 2900, max: 3000, count: 11, units: "ft" }),
    patchOf(3, "B"),
  ]);
  await index.select({ station: "A" }).setGeometry(OUT_AND_BACK);
  const matching = (...selectors) => names(index.select(...selectors));
  // The second patch lies between the cable's two passes.
  expect(await matching(near(east(100), "20m"))).toEqual(["A0", "A2"]);
  expect(await matching(near(east(500), "0.1km"))).toEqual(["A0", "A1"]);
  expect(await matching(near(east(100), 20), "geometry.zone=o*")).toEqual(["A0"]);
  expect(await matching("geometry.zone!=back")).toEqual(["A0", "A1"]);
  expect(await matching("geometry.azimuth=260..280")).toEqual(["A0", "A1", "A2"]);
  expect(await matching(near(placeFrom(HUT, 0, 5000), "1km"))).toEqual([]);
  expect(await index.select().near(HUT.latitude, HUT.longitude, 5).count()).toBe(1);
  expect(await index.fields()).toContainEqual(
    expect.objectContaining({
      name: "geometry.zone",
      kind: "str",
      patches: 3,
      min: "back",
      max: "out",
    }),
  );
  const other = await indexOf([patchOf(9, "C")]);
  await other.select().setGeometry([{ distance: 0, ...east(100) }]);
  expect(await names(index.select(near(east(100), 20)).also(other))).toEqual(["A0", "A2", "C9"]);
});

test.each([
  [
    "geometry.depth=1..2",
    "no geometry has that column. There are geometry.near, geometry.latitude",
  ],
  ["geometry.near=60,11,500", "as in geometry.near=60.73/11.54/500m"],
  ["geometry.near=139/35/1km", "swapped"],
  ["geometry.near=60/11/5s", "is a length"],
  ["geometry.latitude=north", "holds numbers"],
  ["geometry.latitude=61..60", "backwards"],
])("%s is refused", async (selector, message) => {
  const index = await indexOf([patchOf(0)]);
  await index.select().setGeometry(OUT_AND_BACK);
  await expect(index.select(selector).count()).rejects.toThrow(message);
});

test("the later geometry wins, holds for later files, and can be reverted or read as it was", async () => {
  const index = await indexOf([patchOf(0), patchOf(1)]);
  const first = await index.select({ station: "A" }).setGeometry(OUT_AND_BACK, { reason: "laid" });
  expect(await index.select({ station: "A" }).setGeometry(OUT_AND_BACK)).toMatchObject({
    id: 1,
    skipped: true,
  });
  const moved = OUT_AND_BACK.map((row) => ({ ...row, ...placeFrom(row, 0, 1000) }));
  const repaired = await index.select({ time: { min: START + 10n * SECOND } }).setGeometry(moved);
  expect(repaired).toMatchObject({ id: 2, patches: 1 });
  await index.append([patchOf(2)]);
  const atHut = index.select(near(HUT, 50));
  expect(await names(atHut)).toEqual(["A0"]);
  expect(await names(index.select(near(moved[0], 50)))).toEqual(["A1", "A2"]);
  expect(await names(atHut.asOf(first.version))).toEqual(["A0", "A1"]);
  await expect(atHut.asOf(first.version - 1).count()).rejects.toThrow("the index has no geometry");
  expect(
    (await index.select({ time: { min: START + 20n * SECOND } }).geometry())[0].geometry_id,
  ).toBe(2);

  await index.revertGeometry(2, { reason: "wrong cable" });
  expect(await names(atHut)).toEqual(["A0", "A1", "A2"]);
  expect(await (await openIndex(index.location)).geometries()).toMatchObject([
    { id: 1, status: "active", reason: "laid", selectors: ["station=A"] },
    { id: 2, status: "reverted", revert_reason: "wrong cable" },
  ]);
  expect(await index.revertGeometry(2)).toMatchObject({ skipped: true });
  await expect(index.revertGeometry(3)).rejects.toThrow("no geometry 3");
});

test("vacuum keeps the tables that a readable snapshot has, and verify checks them", async () => {
  const index = await openIndex(scratchLocation(), { create: true });
  await index.append([patchOf(0)]);
  for (const zone of ["a", "b", "c"]) {
    const { id } = await index.select().setGeometry([{ distance: 0, ...HUT, zone }]);
    if (zone === "a") await index.createTag("first");
    if (zone !== "c") await index.revertGeometry(id);
  }
  const [tagged, , live] = await objectsIn(index);
  await index.vacuum({ keep: "0s" });
  expect(await objectsIn(index)).toEqual([tagged, live]);
  expect((await verifyIndex(index.location)).damage).toEqual([]);
  expect(await index.select("geometry.zone=a").asOf("first").count()).toBe(1);

  const store = await openStore(index.location);
  await store.replace(live, (await store.get(live)).toReversed());
  await store.delete([tagged]);
  expect((await verifyIndex(index.location)).damage).toEqual([
    { file: tagged, fault: expect.stringContaining("is missing") },
    { file: live, fault: expect.stringContaining("does not match its checksum") },
  ]);
  const { stderr } = await spoolhouse(["select", index.location, "geometry.zone=c"]);
  expect(stderr).toContain(`${live} does not match its checksum`);
});

test("a correction that moves channels under a geometry says so", async () => {
  const index = await indexOf([patchOf(0), patchOf(0, "B")]);
  await index.select({ station: "A" }).setGeometry(OUT_AND_BACK);
  const moved = async (station, shift) =>
    (await index.select({ station }).correct({ shift, reason: "test" })).movedUnderGeometries;
  expect(await moved("A", { time: "1s" })).toEqual([]);
  expect(await moved("B", { distance: "5m" })).toEqual([]);
  const { stderr } = await spoolhouse([
    "correct",
    index.location,
    "station=A",
    "--shift",
    "distance=900m",
    "--reason",
    "lead",
  ]);
  expect(stderr).toContain("moves channels under geometry 1");
  expect(await index.select(near(east(500), 50)).count()).toBe(0);
  expect((await index.revertCorrection(3)).movedUnderGeometries).toEqual([1]);
  await expect(
    index.select("geometry.zone=out").correct({ withdraw: true, reason: "x" }),
  ).rejects.toThrow("cannot select by");
  await expect(index.select("geometry.zone=out").uncorrected().count()).rejects.toThrow(
    "corrected distances",
  );
});

test("so does one that renames a patch out of its geometry", async () => {
  const index = await indexOf([patchOf(0), patchOf(0, "B")]);
  await index.select({ station: "A" }).setGeometry(OUT_AND_BACK);
  const moved = async (station, attrs) =>
    (await index.select({ station }).correct({ attrs, reason: "test" })).movedUnderGeometries;
  expect(await moved("A", { tag: "night" })).toEqual([]);
  expect(await moved("B", { station: "C" })).toEqual([]);
  expect(await moved("A", { station: "D" })).toEqual([1]);
  expect(await index.select("geometry.zone=out").count()).toBe(0);
});

test("what `geometry get` writes can be set again, and the route gives the same GeoJSON", async () => {
  const index = await indexOf([patchOf(0)]);
  const run = async (command, ...words) =>
    (await spoolhouse(["geometry", command, index.location, ...words])).stdout;
  expect(await run("set", saved("survey.json", OUT_AND_BACK))).toContain(
    "Geometry 1 places 1 patch",
  );
  expect(await run("set", saved("again.csv", await run("get", "--format", "csv")))).toContain(
    "geometry 1 already",
  );
  const server = await index.serve({ port: 0 });
  try {
    const { version, ...served } = await (
      await fetch(`${server.url}/api/v1/geometry?select=station=A`)
    ).json();
    expect(served).toEqual(JSON.parse(await run("get", "--format", "geojson")));
    expect(served.features[0].properties.coordinateProperties).toEqual({
      distance: [0, 500, 1000],
      zone: ["out", "back", "back"],
    });
  } finally {
    await server.close();
  }
});

test("the views show the geometries, in `sql` and in a stock DuckDB, across a checkpoint", async () => {
  const index = await indexOf([patchOf(0)]);
  for (let id = 1; id <= 12; id++) {
    await index.select().setGeometry([{ distance: id, ...HUT, zone: id % 2 ? "odd" : id }], {
      reason: `survey ${id}`,
    });
  }
  for (const id of [1, 2, 3, 4, 5, 6, 7, 8, 9, 11]) await index.revertGeometry(id);
  await index.select().setGeometry([{ distance: 0, depth: 3, zone: "well" }]);
  const shell = await plainDuckdb();
  await shell.connection.run(await index.initScript());
  const query = `SELECT reason, distance, depth, zone FROM geometry JOIN geometries ON id = geometry_id ORDER BY id`;
  const expected = [
    { reason: "survey 10", distance: 10, depth: null, zone: "10.0" },
    { reason: "survey 12", distance: 12, depth: null, zone: "12.0" },
    { reason: null, distance: 0, depth: 3, zone: "well" },
  ];
  expect(await index.sql(query)).toEqual(expected);
  expect(await shell.rows(query)).toEqual(expected);
  expect(await shell.rows("SELECT v::VARCHAR AS row FROM geometries v")).toEqual(
    await index.sql("SELECT v::VARCHAR AS row FROM geometries v"),
  );
});

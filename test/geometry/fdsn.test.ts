import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import Ajv from "ajv/dist/2020.js";
import addFormats from "ajv-formats";
import { describe, expect, test } from "vitest";
import { indexOf } from "../support/records.js";
import { apart, east, HUT, OUT_AND_BACK, patchOf, saved } from "./cables.js";

const GROUP = {
  channel_group_id: "g1",
  cable_id: "c1",
  fiber_id: "f1",
  coordinate_generation_date: "2023-12-01",
  coordinate_system: "geographic",
  reference_frame: "WGS84",
  distance_along_fiber_unit: "km",
  x_coordinate_unit: "decimal degree",
  y_coordinate_unit: "decimal degree",
  uncertainty_in_x_coordinate: 0.0001,
};
const CHANNELS = {
  channel_ids: ["0", "50"],
  distances_along_fiber: [0, 0.5],
  x_coordinates: [HUT.longitude, east(500).longitude],
  y_coordinates: [HUT.latitude, east(500).latitude],
  strikes: [91, 92],
};
const ACQUISITION = {
  acquisition_id: "a1",
  acquisition_start_time: "2024-01-01T00:00:00Z",
  acquisition_end_time: "2024-01-01T00:00:19Z",
  acquisition_sample_rate: 1,
  acquisition_sample_rate_unit: "Hz",
  gauge_length: 10,
  gauge_length_unit: "m",
  unit_of_measure: "m/m/s",
  number_of_channels: 100,
  spatial_sampling_interval: 10,
  spatial_sampling_interval_unit: "m",
};
const CONTACT = { name: "Operations", email: "das@example.org", address: "The hut" };
const OVERVIEW = {
  network_code: "XA",
  location: "Field",
  point_of_contact: CONTACT.name,
  point_of_contact_email: CONTACT.email,
  point_of_contact_address: CONTACT.address,
  start_date: "2024-01-01",
  cables: [{ cable_id: "c1", cable_bounding_box: [60, 61, 11, 12], cable_owner: "Us" }],
};
const interrogators = (groups, acquisition = ACQUISITION) => [
  {
    interrogator_id: "i1",
    manufacturer: "Maker",
    model: "M",
    acquisitions: [{ ...acquisition, channel_groups: groups }],
  },
];
const documentOf = (...groups) => ({
  schema_version: "2.0",
  ...OVERVIEW,
  principal_investigator: [CONTACT],
  interrogators: interrogators(groups),
});
const SOUND = documentOf({ ...GROUP, channels: CHANNELS });

async function imported(document, options = {}, patches = [patchOf(0), patchOf(1)]) {
  const selection = (await indexOf(patches)).select();
  await selection.setGeometry(
    typeof document === "string" ? document : saved("das.json", document),
    options,
  );
  return selection;
}

const acquisitionsIn = (document) =>
  document.interrogators.flatMap(({ acquisitions }) => acquisitions);

test("an imported document comes out whole, with an acquisition for each run that it lacks", async () => {
  const selection = await imported(SOUND);
  expect((await selection.geometry())[1]).toEqual({
    geometry_id: 1,
    distance: 500,
    ...east(500),
    azimuth: 92,
  });
  expect(await selection.geometryFdsn({ onWarning: expect.fail })).toEqual(SOUND);

  const later = await imported(SOUND, {}, [patchOf(0), patchOf(5, "A", { max: 495, step: 5 })]);
  const [kept, added, ...more] = acquisitionsIn(await later.geometryFdsn());
  expect([kept, ...more]).toEqual(acquisitionsIn(SOUND));
  expect(added).toMatchObject({
    spatial_sampling_interval: 5,
    channel_groups: [{ cable_id: "c1", fiber_id: "f1" }],
  });
});

test("version 1.1 becomes 2.0, as its schema has it and as its templates do", async () => {
  const channels = [0, 1].map((i) => ({
    channel_id: CHANNELS.channel_ids[i],
    distance_along_fiber: CHANNELS.distances_along_fiber[i],
    x_coordinate: CHANNELS.x_coordinates[i],
    y_coordinate: CHANNELS.y_coordinates[i],
    strike: CHANNELS.strikes[i],
    dip: null,
  }));
  const investigator = Object.fromEntries(
    Object.entries(CONTACT).map(([name, value]) => [`principal_investigator_${name}`, value]),
  );
  const old = { ...ACQUISITION, unit_of_measure: "strain-rate", comment: null };
  const flat = {
    version: "1.1",
    ...OVERVIEW,
    ...investigator,
    interrogators: interrogators([{ ...GROUP, channels }], old),
  };
  const { cables, ...overview } = OVERVIEW;
  const level = (Attributes, children = {}) => ({
    Attributes,
    AttributeDefinitions: {},
    ...children,
  });
  const group = level(GROUP, { Channel: channels.map((one) => level(one)) });
  const interrogator = level(
    { interrogator_id: "i1", manufacturer: "Maker", model: "M" },
    { Acquisition: [level(old, { Channel_Group: [group] })] },
  );
  const nested = {
    Overview: level(
      { ...overview, ...investigator },
      { Interrogator: [interrogator], Cable: [level(cables[0])] },
    ),
  };
  for (const document of [flat, nested])
    expect(await (await imported(document)).geometryFdsn()).toEqual(SOUND);
});

test("groups that differ, and UTM with no zone, need an option", async () => {
  const utm = {
    coordinate_system: "UTM",
    x_coordinate_unit: "m",
    y_coordinate_unit: "m",
    channel_group_id: "g2",
  };
  const channels = { ...CHANNELS, x_coordinates: [500_000, 500_500], y_coordinates: [0, 0] };
  const two = (frame) =>
    documentOf(
      { ...GROUP, channels: CHANNELS },
      { ...GROUP, ...utm, reference_frame: frame, channels },
    );
  await expect(imported(two("WGS84"))).rejects.toThrow('"i1/a1/g1", "i1/a1/g2" with --group');
  await expect(imported(two("WGS84"), { group: "g2" })).rejects.toThrow("names no UTM zone");
  const [row] = await (await imported(two("WGS84 / UTM zone 11N"), { group: "g2" })).geometry();
  expect(apart(row, { latitude: 0, longitude: -117 })).toBeLessThan(0.001);
});

async function fromIndex(metadata) {
  const gauge = (n) => ({
    ...patchOf(n),
    attrs: { station: "A", gauge_length: 20, data_units: "nanostrain/s" },
  });
  const selection = (await indexOf([patchOf(0), patchOf(3), gauge(4), patchOf(5)])).select();
  await selection.setGeometry(OUT_AND_BACK.slice(0, 2));
  const warnings = [];
  const document = await selection.geometryFdsn({
    metadata,
    onWarning: (text) => warnings.push(text),
  });
  return { document, warning: warnings.join() };
}

test("the index gives one acquisition for each run of settings, and names what it cannot know", async () => {
  const { document, warning } = await fromIndex({
    location: "Field",
    interrogators: [{ model: "M" }],
  });
  const runs = acquisitionsIn(document);
  const seconds = (time) => Number(time.slice(14, 16)) * 60 + Number(time.slice(17, 19));
  expect(
    runs.map((one) => [
      seconds(one.acquisition_start_time),
      seconds(one.acquisition_end_time),
      one.gauge_length,
    ]),
  ).toEqual([
    [0, 40, 10],
    [40, 50, 20],
    [50, 60, 10],
  ]);
  expect(runs[1]).toMatchObject({
    unit_of_measure: "m/m/s",
    scale_factor: 1e-9,
    number_of_channels: 100,
  });
  const { channels } = runs[0].channel_groups[0];
  expect(channels.channel_ids).toHaveLength(51);
  expect(
    apart({ latitude: channels.y_coordinates[7], longitude: channels.x_coordinates[7] }, east(70)),
  ).toBeLessThan(0.01);
  expect(document).toMatchObject({ location: "Field", interrogators: [{ model: "M" }] });
  expect(warning).toMatch(
    /lacks network_code, principal_investigator, .*interrogators.manufacturer, cables/,
  );
});

const CASES = join(process.env.SPOOLHOUSE_CORPUS ?? "/nonexistent", "../cases/fdsn");

describe.skipIf(!existsSync(CASES))("the standard's own files", () => {
  const EXAMPLE = join(CASES, "3U2023-metadata.json");
  const read = (path) => JSON.parse(readFileSync(path, "utf8"));
  function faultsIn(document) {
    const ajv = addFormats(new Ajv({ strict: false, allErrors: true }));
    ajv.validate(read(join(CASES, "DAS-Metadata.v2.0.schema.json")), document);
    return ajv.errors;
  }

  test("what the index writes passes the schema", async () => {
    const { document } = await fromIndex();
    expect(faultsIn(document)).toBeNull();
    expect(faultsIn({ ...document, network_code: "" })).not.toBeNull();
  });

  test("the example is refused with both its faults, which options settle", async () => {
    await expect(imported(EXAMPLE)).rejects.toThrow(
      /Every distance along the fibre is 0.*--channel-spacing.*unit is "m".*--axes lat-lon/s,
    );
    const selection = await imported(EXAMPLE, { channelSpacing: "2m", axes: "lat-lon" });
    expect((await selection.geometry())[0]).toMatchObject({
      distance: 1810,
      latitude: expect.closeTo(52.385),
      elevation: 32,
    });
    const document = await selection.geometryFdsn();
    expect(faultsIn(document)).toBeNull();
    const { interrogators, ...overview } = read(EXAMPLE);
    const { channel_groups, ...acquisition } = acquisitionsIn({ interrogators })[0];
    expect(document).toMatchObject(overview);
    expect(acquisitionsIn(document)[0]).toMatchObject(acquisition);
    expect(acquisitionsIn(document)[0].channel_groups[0].channels.y_coordinates).toEqual(
      channel_groups[0].channels.x_coordinates,
    );
  });
});

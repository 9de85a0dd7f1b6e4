/** Reads FDSN's DAS metadata. Version 1.1 becomes 2.0, which is what the index keeps. */
import { invalidInput } from "../../errors.js";
import { unitConverter } from "../../units/convert.js";
import { counted, quoted } from "../../wording.js";
import { MAX_ROWS } from "../table.js";
import type { Columns } from "./columns.js";

export type Json = { [name: string]: unknown };

export const isObject = (value: unknown): value is Json =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export const listIn = (parent: Json | undefined, name: string): Json[] =>
  Array.isArray(parent?.[name]) ? (parent[name] as unknown[]).filter(isObject) : [];

export const isDasMetadata = (json: Json): boolean =>
  ["interrogators", "schema_version", "network_code", "Overview"].some((name) => name in json);

/** A channel's fields in version 1.1, and their arrays in 2.0. */
const CHANNEL_ARRAYS = {
  channel_id: "channel_ids",
  distance_along_fiber: "distances_along_fiber",
  x_coordinate: "x_coordinates",
  y_coordinate: "y_coordinates",
  elevation_above_sea_level: "elevations_above_sea_level",
  depth_below_surface: "depths_below_surface",
  strike: "strikes",
  dip: "dips",
};

const BRANCHES: Record<string, string> = {
  Interrogator: "interrogators",
  Acquisition: "acquisitions",
  Channel_Group: "channel_groups",
  Channel: "channels",
  Cable: "cables",
  Fiber: "fibers",
};

const RENAMED: Record<string, string> = {
  spatial_sampling_interval_units: "spatial_sampling_interval_unit",
};

const MEASURES: Record<string, string> = { strain: "m/m", "strain-rate": "m/m/s", velocity: "m/s" };
const DEEPEST = 8;

/** Drops nulls, which 2.0 does not allow. The templates of 1.1 keep each level's fields under `Attributes`. */
function fromVersion1(node: Json, depth = 0): Json {
  const { Attributes, AttributeDefinitions, AttributeRequirements, ...rest } = node;
  const entries = Object.entries({ ...(Attributes as Json), ...rest }).flatMap(([key, value]) => {
    const name = Object.hasOwn(BRANCHES, key)
      ? BRANCHES[key]!
      : Object.hasOwn(RENAMED, key)
        ? RENAMED[key]!
        : key;
    if (value === null) return [];
    if (name === "unit_of_measure" && Object.hasOwn(MEASURES, String(value)))
      return [[name, MEASURES[String(value)]]];
    if (!Object.values(BRANCHES).includes(name) || depth > DEEPEST) return [[name, value]];
    const children = [value]
      .flat()
      .filter(isObject)
      .map((child) => fromVersion1(child, depth + 1));
    if (name !== "channels") return [[name, children]];
    const arrays = Object.entries(CHANNEL_ARRAYS).filter(([field]) =>
      children.some((one) => field in one),
    );
    return [
      [
        name,
        Object.fromEntries(
          arrays.map(([field, array]) => [array, children.map((one) => one[field] ?? null)]),
        ),
      ],
    ];
  });
  return Object.fromEntries(entries);
}

export function asVersion2(json: Json, name: string): Json {
  const stated = json.schema_version ?? json.version;
  if (stated !== undefined && !/^(2|2\.0|1\.1)(\.\d+)?$/.test(String(stated))) {
    throw invalidInput(
      `${name} is version ${quoted(String(stated))} of FDSN's DAS metadata. 2.0 and 1.1 are read.`,
    );
  }
  if (!("Overview" in json) && !String(stated).startsWith("1")) return structuredClone(json);
  const { Overview, ...others } = json;
  const {
    version,
    principal_investigator_name: person,
    principal_investigator_email: email,
    principal_investigator_address: address,
    ...rest
  } = fromVersion1({ ...(Overview as Json), ...others });
  const investigator = person !== undefined && {
    principal_investigator: [{ name: person, email, address }],
  };
  return { ...rest, ...investigator, schema_version: "2.0" };
}

export interface DasOptions {
  /** Which of an FDSN document's channel groups: its id, or `INTERROGATOR/ACQUISITION/GROUP`. */
  group?: string | undefined;
  /** What an FDSN document's x and y really hold, where it contradicts itself. */
  axes?: "lon-lat" | "lat-lon" | undefined;
  crs?: string | undefined;
  /** The distance of each channel, by its number. */
  distanceOf?: ((channel: number) => number) | undefined;
}

/** The groups that the geometry is of. They all have the same channels. */
function chosenGroups(document: Json, name: string, wanted: string | undefined): Json[] {
  const all = listIn(document, "interrogators").flatMap((interrogator) =>
    listIn(interrogator, "acquisitions").flatMap((acquisition) =>
      listIn(acquisition, "channel_groups")
        .filter(({ channels }) => isObject(channels))
        .map((group) => ({
          group,
          path: `${interrogator.interrogator_id}/${acquisition.acquisition_id}/${group.channel_group_id}`,
        })),
    ),
  );
  if (all.length === 0) throw invalidInput(`${name} has no channel group with channels.`);
  const chosen = all.filter(
    ({ path }) => wanted === undefined || `/${path}`.endsWith(`/${wanted}`),
  );
  const contents = new Set(chosen.map(({ group }) => JSON.stringify(group.channels)));
  if (contents.size === 1) return chosen.map(({ group }) => group);
  const listed = all
    .slice(0, 10)
    .map(({ path }) => quoted(path))
    .join(", ");
  const cause =
    chosen.length === 0
      ? `has no channel group ${quoted(wanted!)}`
      : "has channel groups that differ";
  throw invalidInput(
    `${name} ${cause}. Choose one of ${listed}${all.length > 10 ? ", …" : ""} with --group (group= in Python), ` +
      "and select the patches that it is for.",
  );
}

function crsOf({ coordinate_system: system, reference_frame: frame }: Json): string | undefined {
  if (system !== "UTM") return undefined;
  const zone = /(?<!\d)(\d\d?) ?(north|south|n|s)\b/i.exec(String(frame));
  const isNear84 = !/nad ?27|ed ?50/i.test(String(frame));
  return (
    /epsg:+\d+/i.exec(String(frame))?.[0] ??
    (zone && isNear84 ? `UTM ${zone[1]}${zone[2]}` : undefined)
  );
}

const isDegrees = (unit: unknown): boolean => /deg|°|^dd$/i.test(String(unit));

/** Mends the group as the options say. Throws, with every cause, if it still makes no sense. */
function settle(group: Json, name: string, { axes, crs, distanceOf }: DasOptions): void {
  const channels = group.channels as Record<string, unknown[] | undefined>;
  const { channel_ids: ids = [], distances_along_fiber: distances = [] } = channels;
  const faults: string[] = [];
  const numbers = Array.from(ids, (id) => (/^\d+$/.test(String(id)) ? Number(id) : Number.NaN));
  if (distanceOf && numbers.length > 0 && numbers.every(Number.isFinite)) {
    channels.distances_along_fiber = numbers.map(distanceOf);
    group.distance_along_fiber_unit = "m";
  } else if (distanceOf)
    faults.push("Its channel_ids are not all numbers, so a channel spacing cannot place them.");
  else if (new Set(distances).size < Math.min(2, ids.length)) {
    faults.push(
      `Every distance along the fibre is ${distances[0] ?? "missing"}. If the channel_ids count channels, ` +
        "give the distance from one to the next with --channel-spacing (channel_spacing= in Python), " +
        "and that of channel 0, unless it is 0, with --channel-zero.",
    );
  }
  if (axes) {
    if (axes === "lat-lon") {
      [channels.x_coordinates, channels.y_coordinates] = [
        channels.y_coordinates,
        channels.x_coordinates,
      ];
    }
    if (!isDegrees(group.x_coordinate_unit))
      Object.assign(group, { x_coordinate_unit: "degree", y_coordinate_unit: "degree" });
    group.coordinate_system = "geographic";
  } else if (
    group.coordinate_system === "geographic" &&
    !crs &&
    !isDegrees(group.x_coordinate_unit)
  ) {
    faults.push(
      `Its coordinates are called geographic, but their unit is ${quoted(String(group.x_coordinate_unit))}, ` +
        `and the first are x ${channels.x_coordinates?.[0]}, y ${channels.y_coordinates?.[0]}. Say what x and y are, with ` +
        "--axes lat-lon or --axes lon-lat (axes= in Python), or with --crs if they are projected.",
    );
  } else if (group.coordinate_system === "UTM" && !(crs ?? crsOf(group))) {
    faults.push(
      `Its reference_frame ${quoted(String(group.reference_frame))} names no UTM zone and hemisphere on WGS84. Give it with --crs, as in "UTM 32N".`,
    );
  }
  if (faults.length > 0)
    throw invalidInput([`${name} cannot be used as it is.`, ...faults].join("\n  "));
}

/** `document` is the file as version 2.0, with whatever the options have mended. */
export function readDasMetadata(json: Json, name: string, options: DasOptions) {
  const document = asVersion2(json, name);
  const groups = chosenGroups(document, name, options.group);
  const group = groups[0]!;
  const channels = group.channels as Record<string, unknown[]>;
  const rows = Array.isArray(channels.x_coordinates) ? channels.x_coordinates.length : 0;
  if (rows === 0 || rows > MAX_ROWS) {
    throw invalidInput(
      `${name}: x_coordinates must have from 1 to ${counted(MAX_ROWS, "channel")}.`,
    );
  }
  const uneven = Object.values(CHANNEL_ARRAYS).find(
    (array) =>
      array in channels &&
      !(Array.isArray(channels[array]) && [0, rows].includes(channels[array].length)),
  );
  if (uneven) throw invalidInput(`${name}: ${uneven} is not a list as long as x_coordinates.`);
  for (const one of groups) settle(one, name, options);

  const locate = (row: number) =>
    `${name}, channel ${quoted(String(channels.channel_ids?.[row] ?? row))}`;
  const measures: Columns["measures"] = new Map();
  function numbersIn(field: keyof typeof CHANNEL_ARRAYS, units?: "m" | "degree") {
    const stated = String(group[`${field}_unit`] || units).toLowerCase();
    const convert =
      units && !(units === "degree" && isDegrees(stated)) ? unitConverter(stated, units) : Number;
    const cells = channels[CHANNEL_ARRAYS[field]] ?? [];
    if (cells.every((cell) => cell === null)) return undefined;
    if (!convert)
      throw invalidInput(
        `${name}: the ${field}_unit ${quoted(stated)} does not convert to ${units}.`,
      );
    return Float64Array.from(cells, (cell, row) => {
      if (cell === null || typeof cell === "number")
        return cell === null ? Number.NaN : convert(cell);
      throw invalidInput(`${locate(row)}: its ${field} is not a number.`);
    });
  }
  const isGeographic =
    group.coordinate_system === "geographic" && isDegrees(group.x_coordinate_unit);
  const planar = isGeographic || options.crs ? undefined : "m";
  const found = {
    distance: numbersIn("distance_along_fiber", "m"),
    [isGeographic ? "longitude" : "x"]: numbersIn("x_coordinate", planar),
    [isGeographic ? "latitude" : "y"]: numbersIn("y_coordinate", planar),
    elevation: numbersIn("elevation_above_sea_level", "m"),
    depth: numbersIn("depth_below_surface", "m"),
  };
  for (const [column, values] of Object.entries(found)) if (values) measures.set(column, values);
  const labels: Columns["labels"] = new Map();
  for (const [column, field] of [
    ["azimuth", "strike"],
    ["dip", "dip"],
  ] as const) {
    const values = numbersIn(field, "degree");
    if (values)
      labels.set(
        column,
        Array.from(values, (one) => (Number.isNaN(one) ? null : one)),
      );
  }
  const columns: Columns = { name, rows, measures, labels, locate };
  return { columns, crs: options.crs ?? crsOf(group), document };
}

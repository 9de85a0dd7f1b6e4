/** Where the channels are. */
import type { Geometry } from "../../read/places/listings.js";
import type { DasMetadataOptions } from "../../render/das-metadata/document.js";
import { counted, printable } from "../../wording.js";
import type {
  GeometryOptions,
  GeometryResult,
  RevertGeometryResult,
} from "../../write/geometry/commit.js";
import { REASON, SNAPSHOT } from "./common.js";
import { choice, kind, length, tableFile, text, WARNINGS, wholeNumber } from "./options.js";
import { type OptionsOf, object, type Question, rows, value } from "./question.js";

const parent = {
  name: "geometry",
  help: "Say where the channels are, so that they can be selected by place",
  example: "geometry set archive survey.csv station=ARM1",
};

const EVERY_PATCH = text(
  "[selectors...]",
  "the patches that it is for, such as station=ARM1; by default all",
);

export const setGeometry = {
  on: "selection",
  name: "setGeometry",
  help: "Record where the matching patches' channels are, for those indexed now and those to come",
  arguments: {
    file: tableFile("<file>", "a survey table, a route as GeoJSON or KML, or FDSN's DAS metadata"),
  },
  options: {
    taps: tableFile("<file>", "a table of fibre distances at known points along the route"),
    reason: REASON,
    crs: kind<string>({ python: { type: "Any", convert: "text($)" } })(
      "<system>",
      "of x and y: such as UTM 32N or EPSG:32632, or a PROJ string or WKT",
    ),
    channelSpacing: length(
      "<length>",
      "from one channel number to the next; by default the patches'",
    ),
    channelZero: length("<length>", "the distance of channel 0, with a channel spacing"),
    axes: choice(["lon-lat", "lat-lon"], "<order>", "what an FDSN document's x and y really hold"),
    group: text("<id>", "which of an FDSN document's channel groups, if they differ"),
    decimal: choice([".", ","], "<mark>", "the decimal mark, for numbers such as 1.234"),
    onWarning: WARNINGS,
  } satisfies OptionsOf<GeometryOptions>,
  result: object("GeometryResult"),
  command: {
    parent,
    name: "set",
    heading: "Write",
    arguments: { selectors: EVERY_PATCH },
    examples: [
      "geometry set archive survey.csv station=ARM1 --reason 'June survey'",
      "geometry set archive route.kml station=ARM2 time=2024-06-01.. --taps taps.xlsx",
    ],
    says(result: GeometryResult) {
      const { id, version, along } = result;
      if (result.skipped) return `Nothing was changed: that is geometry ${id} already.`;
      const [start, end] = [result.start, result.end].map((at) => Number(at.toFixed(2)));
      return (
        `Geometry ${id} places ${counted(result.patches, "patch")}, as version ${version}.\n` +
        `It has ${counted(result.rows, "row")}, from ${along} ${start} to ${end}: ${printable(result.columns.join(", "))}.`
      );
    },
  },
} as const satisfies Question;

export const geometries = {
  on: "index",
  name: "geometries",
  help: "List the geometries, in force or reverted. Where two apply, the later wins",
  options: { asOf: SNAPSHOT.asOf },
  result: rows<Geometry>("Geometry", {
    id: "int",
    status: "str",
    reason: "str",
    selectors: "json",
    along: "str",
    rows: "int",
    columns: "json",
    time: "time",
    version: "int",
    reverted: "time",
    reverted_version: "int",
    revert_reason: "str",
  }),
  route: true,
  command: { parent, name: "list", heading: "Write", examples: ["geometry list archive"] },
} as const satisfies Question;

export const revertGeometry = {
  on: "index",
  name: "revertGeometry",
  help: "Take a geometry back. Its patches get the one that they had before, if any",
  arguments: { id: wholeNumber("<id>", "the geometry's id") },
  options: { reason: REASON },
  result: object("RevertGeometryResult"),
  command: {
    parent,
    name: "revert",
    heading: "Write",
    examples: ["geometry revert archive 2"],
    says: ({ id, version, skipped }: RevertGeometryResult) =>
      skipped
        ? `Geometry ${id} is reverted already.`
        : `Reverted geometry ${id}, as version ${version}.`,
  },
} as const satisfies Question;

const METADATA = kind<string>({
  python: { type: "Location | Mapping[str, Any]", convert: "document($)" },
})("<file>", "JSON with what only a person knows, such as contacts, as FDSN names them");

export const geometry = {
  on: "selection",
  name: "geometry",
  help: "List the rows of the geometries that the matching patches have",
  result: rows(undefined, { geometry_id: "int" }, "Then the geometries' own columns."),
  command: {
    parent,
    name: "get",
    heading: "Write",
    formats: ["geojson", "fdsn"],
    options: { metadata: METADATA },
    examples: [
      "geometry get archive station=ARM1 --format csv",
      "geometry get archive -o cable.geojson",
      "geometry get archive set=raw --format fdsn --metadata contacts.json",
    ],
  },
} as const satisfies Question;

export const geometryGeoJson = {
  on: "selection",
  name: "geometryGeoJson",
  help: "Give the cables of the matching patches as GeoJSON",
  result: value("dict[str, Any]"),
  python: "geometry_geojson",
} as const satisfies Question;

export const geometryFdsn = {
  on: "selection",
  name: "geometryFdsn",
  help: "Give FDSN's DAS metadata for the matching patches, and warn of what it still lacks",
  options: { metadata: METADATA, onWarning: WARNINGS } satisfies OptionsOf<DasMetadataOptions>,
  result: value("dict[str, Any]"),
} as const satisfies Question;

/** The line in a GeoJSON or KML file. */
import { invalidInput, messageOf } from "../../errors.js";
import { parseXml } from "../../formats/xml.js";
import { counted, quoted } from "../../wording.js";
import { MAX_ROWS } from "../table.js";
import { metresBetween } from "../track.js";
import type { Columns } from "./columns.js";

/** Each point is a longitude, a latitude and perhaps a height. */
type Line = number[][];

/** The ends of two lines meet if they are this close, in metres. */
const JOIN_METRES = 2;

const meet = (a: number[], b: number[]): boolean =>
  metresBetween({ longitude: a[0]!, latitude: a[1]! }, { longitude: b[0]!, latitude: b[1]! }) <=
  JOIN_METRES;

const MAX_LINES = 1000;

/** A route is often drawn in sections, in any order and either way. */
function joined(lines: Line[], name: string): Line {
  if (lines.length > MAX_LINES)
    throw invalidInput(`${name} has more than ${counted(MAX_LINES, "line")}.`);
  let [route, ...left] = lines as [Line, ...Line[]];
  function extend(): boolean {
    for (const [i, line] of left.entries()) {
      const onward = [line, line.toReversed()].find(([first]) => meet(route.at(-1)!, first!));
      if (!onward) continue;
      [route, left] = [route.concat(onward), left.toSpliced(i, 1)];
      return true;
    }
    return false;
  }
  for (const _end of ["last", "first"]) {
    while (extend());
    route = route.toReversed();
  }
  if (left.length === 0) return route;
  throw invalidInput(
    `${name} has ${counted(lines.length, "line")} that do not all meet end to end. Save only the route of one cable.`,
  );
}

function routeOf(lines: Line[], name: string, isProjected = false): Columns {
  const isPoint = (point: unknown) =>
    Array.isArray(point) && point.length >= 2 && point.slice(0, 3).every(Number.isFinite);
  if (lines.length === 0)
    throw invalidInput(`${name} has no line. Draw the cable's route as a LineString.`);
  if (!lines.every((line) => Array.isArray(line) && line.length >= 2 && line.every(isPoint))) {
    throw invalidInput(`${name} has a line that is not a list of two or more points.`);
  }
  const points = isProjected ? lines.flat() : joined(lines, name);
  if (points.length > MAX_ROWS)
    throw invalidInput(`${name} has more than ${counted(MAX_ROWS, "point")}.`);
  const axis = (i: number) => Float64Array.from(points, (point) => point[i] ?? Number.NaN);
  const measures = new Map([
    [isProjected ? "x" : "longitude", axis(0)],
    [isProjected ? "y" : "latitude", axis(1)],
  ]);
  // A line that is drawn on the ground has 0 for every height.
  if (axis(2).some(Boolean)) measures.set("elevation", axis(2));
  const locate = (row: number) => `${name}, point ${row + 1}`;
  return { name, rows: points.length, measures, labels: new Map(), locate };
}

/** Every object in a tree. */
function* nodesIn(root: unknown, skipped: string): Iterable<Record<string, unknown>> {
  const waiting = [root];
  for (const node of waiting) {
    if (typeof node !== "object" || node === null) continue;
    if (!Array.isArray(node)) yield node as Record<string, unknown>;
    for (const [key, child] of Object.entries(node)) if (key !== skipped) waiting.push(child);
  }
}

export const isGeoJson = (json: { type?: unknown }): boolean =>
  /^(Feature(Collection)?|GeometryCollection|(Multi)?(LineString|Point|Polygon))$/.test(
    String(json.type),
  );

/** With a `crs`, the coordinates are `x` and `y`. Older files, as QGIS writes them, name their own. */
export function geoJsonRoute(json: object, name: string): { columns: Columns; crs?: string } {
  const lines = [...nodesIn(json, "coordinates")].flatMap(({ type, coordinates }) => {
    if (type === "LineString") return [coordinates as Line];
    return type === "MultiLineString" && Array.isArray(coordinates) ? (coordinates as Line[]) : [];
  });
  const crs = (json as { crs?: { properties?: { name?: unknown } } }).crs?.properties?.name;
  if (typeof crs !== "string" || /CRS84$|:4326$/.test(crs))
    return { columns: routeOf(lines, name) };
  if (lines.length <= 1) return { columns: routeOf(lines, name, true), crs };
  throw invalidInput(
    `${name} has several lines in ${quoted(crs)}. Merge them, or save them in WGS84.`,
  );
}

export function kmlRoute(xml: string, name: string): Columns {
  let root: unknown;
  try {
    root = parseXml(xml, name, { attributes: false });
  } catch (error) {
    throw invalidInput(`${messageOf(error)}.`);
  }
  const child = (node: unknown, tag: string) =>
    Object.entries(node ?? {}).flatMap(([key, value]) =>
      key.replace(/^\w+:/, "") === tag ? value : [],
    );
  const lines = [...nodesIn(root, "")].flatMap((node) =>
    child(node, "LineString").map((line): Line => {
      const tuples = String(child(line, "coordinates")[0] ?? "")
        .replace(/,\s+/g, ",")
        .trim()
        .split(/\s+/);
      // In any other mode, a height is not above sea level.
      const size = child(line, "altitudeMode")[0] === "absolute" ? 3 : 2;
      return tuples.map((tuple) => tuple.split(",", size).map(Number.parseFloat));
    }),
  );
  return routeOf(lines, name);
}

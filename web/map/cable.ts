/** Where a cable lies, from the GeoJSON of the geometry route. */
import { measureText } from "../format.js";

export interface Feature {
  geometry: { coordinates: [longitude: number, latitude: number][] };
  properties: {
    id: number;
    selectors: string[];
    along: string;
    coordinateProperties: Record<string, (string | number | boolean | null)[]>;
  };
}

export interface Cable {
  /** Of its geometry. One that crosses the antimeridian is several cables. */
  id: number;
  name: string;
  /** `distance` or `channel`: the column that rises from vertex to vertex. */
  along: string;
  vertices: Feature["geometry"]["coordinates"];
  columns: Feature["properties"]["coordinateProperties"];
}

export interface Place {
  longitude: number;
  latitude: number;
  along: number;
  labels: string[];
}

/** These are metres, and run smoothly between vertices. A label holds from its vertex to the next. */
const HEIGHTS = ["elevation", "depth"];
const UNSHOWN = ["distance", "channel", "x", "y", "azimuth", "dip"];

export const cableOf = ({ geometry, properties }: Feature): Cable => ({
  id: properties.id,
  name: properties.selectors.join(" "),
  along: properties.along,
  vertices: geometry.coordinates,
  columns: properties.coordinateProperties,
});

/** The place that is this share of the way from a vertex to the next. */
export function placeOn({ vertices, columns, along }: Cable, vertex: number, share: number): Place {
  const next = Math.min(vertex + 1, vertices.length - 1);
  const between = (from: unknown, to: unknown): number =>
    Number(from) + (Number(to ?? from) - Number(from)) * share;
  const labels = Object.entries(columns).flatMap(([name, cells]) => {
    const cell = cells[vertex];
    if (UNSHOWN.includes(name) || cell == null) return [];
    if (!HEIGHTS.includes(name)) return `${name} ${cell}`;
    return `${name} ${measureText(+between(cell, cells[next]).toFixed(1), "m", 6)}`;
  });
  return {
    longitude: between(vertices[vertex]![0], vertices[next]![0]),
    latitude: between(vertices[vertex]![1], vertices[next]![1]),
    along: between(columns[along]![vertex], columns[along]![next]),
    labels,
  };
}

/** Undefined beyond the survey. Where two geometries apply, the later wins. */
export function placeAt(cables: readonly Cable[], dim: string, at: number): Place | undefined {
  for (const cable of cables.toSorted((a, b) => b.id - a.id)) {
    const marks = (cable.along === dim ? cable.columns[dim] : []) as number[];
    const vertex = marks.findLastIndex((mark) => mark <= at);
    if (vertex < 0 || at > marks.at(-1)!) continue;
    const length = marks[vertex + 1]! - marks[vertex]!;
    return placeOn(cable, vertex, (at - marks[vertex]!) / length || 0);
  }
  return undefined;
}

export const degreesText = (latitude: number, longitude: number): string =>
  `${Math.abs(latitude).toFixed(5)}°${latitude < 0 ? "S" : "N"} ` +
  `${Math.abs(longitude).toFixed(5)}°${longitude < 0 ? "W" : "E"}`;

/** Cables as pixels, on a map that is true to distance about its middle. */
import { geoAzimuthalEquidistant, geoCentroid, geoDistance } from "d3-geo";
import { type Cable, type Place, placeOn } from "./cable.js";

export type LonLat = [longitude: number, latitude: number];
export type Pixel = [x: number, y: number];

const EARTH_RADIUS = 6_371_008.8;
const MARGIN = 14;

/** A borehole is a single point on a map, which must have some scale all the same. */
const LEAST_METRES_ACROSS = 200;

export const metresBetween = (a: LonLat, b: LonLat): number => geoDistance(a, b) * EARTH_RADIUS;

export interface MapFrame {
  width: number;
  height: number;
  /** 1 shows every cable whole. */
  zoom: number;
  /** What a zoom keeps in the middle. */
  focus: LonLat | undefined;
}

export function projected(cables: readonly Cable[], { width, height, zoom, focus }: MapFrame) {
  const all = { type: "MultiPoint" as const, coordinates: cables.flatMap((c) => c.vertices) };
  const [longitude, latitude] = geoCentroid(all);
  const projection = geoAzimuthalEquidistant().rotate([-longitude, -latitude]);
  const inner: Pixel = [width - MARGIN, height - MARGIN];
  projection.fitExtent([[MARGIN, MARGIN], inner], all);
  const closest = (EARTH_RADIUS * width) / LEAST_METRES_ACROSS;
  const fits = projection.scale() < closest && projection.scale() > 0;
  const middle = fits
    ? projection.invert!([width / 2, height / 2])!
    : ([longitude, latitude] as LonLat);
  const centre = zoom > 1 && focus ? focus : middle;
  projection
    .scale((fits ? projection.scale() : closest) * zoom)
    .rotate([-centre[0], -centre[1]])
    .translate([width / 2, height / 2]);
  return {
    lines: cables.map(({ vertices }) => vertices.map((vertex) => projection(vertex)!)),
    pixelOf: (place: LonLat): Pixel => projection(place)!,
    placeOf: (pixel: Pixel): LonLat => projection.invert!(pixel)!,
    metresPerPixel: EARTH_RADIUS / projection.scale(),
  };
}

export interface Pass extends Place {
  cable: Cable;
  /** Pixels from the pointer. */
  away: number;
}

function nearestOn([ax, ay]: Pixel, [bx, by]: Pixel, [x, y]: Pixel) {
  const [dx, dy] = [bx - ax, by - ay];
  const share = Math.min(
    Math.max(((x - ax) * dx + (y - ay) * dy) / (dx * dx + dy * dy) || 0, 0),
    1,
  );
  return { share, away: Math.hypot(ax + dx * share - x, ay + dy * share - y) };
}

/** Each time that a cable comes within reach of a pixel, its nearest place. Nearest first. */
export function passesNear(cables: readonly Cable[], lines: Pixel[][], at: Pixel, reach: number) {
  const passes: Pass[] = [];
  for (const [i, line] of lines.entries()) {
    const cable = cables[i]!;
    let isPassing = false;
    for (let vertex = 0; vertex < line.length - 1; vertex++) {
      const end = line[vertex + 1]!;
      const { share, away } = nearestOn(line[vertex]!, end, at);
      if (away > reach) continue;
      const pass = { ...placeOn(cable, vertex, share), cable, away };
      if (!isPassing) passes.push(pass);
      else if (away < passes.at(-1)!.away) passes[passes.length - 1] = pass;
      isPassing = Math.hypot(end[0] - at[0], end[1] - at[1]) <= reach;
    }
  }
  return passes.sort((a, b) => a.away - b.away);
}

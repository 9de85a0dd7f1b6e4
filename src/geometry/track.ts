/** A line on the WGS84 ellipsoid, and the parts of it that lie near a point. */
import geographiclib from "geographiclib-geodesic";
import { type Span, unionOf } from "../model/interval.js";
import { interpolated } from "./table.js";

const { Geodesic } = geographiclib;
const { WGS84 } = Geodesic;

export interface Point {
  latitude: number;
  longitude: number;
}

/** The radius is in metres, along the ground. */
export interface Circle extends Point {
  radius: number;
}

export const metresBetween = (a: Point, b: Point): number =>
  WGS84.Inverse(a.latitude, a.longitude, b.latitude, b.longitude, Geodesic.DISTANCE).s12!;

/** From -180 to 180. */
export const wrapped = (longitude: number): number =>
  Math.abs(longitude) <= 180 ? longitude : longitude - 360 * Math.round(longitude / 360);

const RADIANS = Math.PI / 180;
const ECCENTRICITY_SQUARED = WGS84.f * (2 - WGS84.f);

/** The metres in a degree of longitude and in one of latitude, at this latitude. */
export function metresInDegree(latitude: number): [east: number, north: number] {
  const squeeze = 1 - ECCENTRICITY_SQUARED * Math.sin(latitude * RADIANS) ** 2;
  const across = (WGS84.a * RADIANS) / Math.sqrt(squeeze);
  return [across * Math.cos(latitude * RADIANS), (across * (1 - ECCENTRICITY_SQUARED)) / squeeze];
}

/** Finds the point that lies some share of the way along the geodesic from `a` to `b`. */
export function geodesicBetween(a: Point, b: Point): (share: number) => Point {
  const line = WGS84.InverseLine(a.latitude, a.longitude, b.latitude, b.longitude);
  return (share) => {
    const { lat2, lon2 } = line.Position(share * line.s13);
    return { latitude: lat2!, longitude: lon2! };
  };
}

/** Positions are right to about this many metres. */
const PRECISION = 0.001;
const MAX_ADDED_POINTS = 1_000_000;
/** No degree of latitude or of longitude is longer. */
const LONGEST_DEGREE = 111_700;

/** Not less than the length of a short step. */
function lengthBound(latitude: number, north: number, east: number): number {
  const widest = Math.cos(Math.max(0, Math.abs(latitude) - Math.abs(north)) * RADIANS);
  return LONGEST_DEGREE * Math.sqrt(north * north + east * east * widest * widest);
}

/** A straight line strays from the geodesic by at most an eighth of its length times its angle. */
const strayOf = (length: number, north: number, east: number): number =>
  (length * (Math.abs(north) + Math.abs(east)) * RADIANS) / 8;

type Points = Record<"at" | "latitudes" | "longitudes", Float64Array>;

/** Lets the longitudes run on past 180, and measures each step. */
function measured({ at, latitudes, longitudes: given }: Points) {
  const longitudes = given.slice();
  const lengths = new Float64Array(at.length);
  let worstStray = 0;
  for (let row = 1; row < at.length; row++) {
    longitudes[row]! += 360 * Math.round((longitudes[row - 1]! - given[row]!) / 360);
    const north = latitudes[row]! - latitudes[row - 1]!;
    const east = longitudes[row]! - longitudes[row - 1]!;
    const length = lengthBound(latitudes[row]!, north, east);
    lengths[row] = lengths[row - 1]! + length;
    worstStray = Math.max(worstStray, strayOf(length, north, east));
  }
  return { at, latitudes, longitudes, lengths, worstStray };
}

/** Adds points along the geodesic to each step that is too long to be straight. */
function withMorePoints({ at, latitudes, longitudes }: Points): Points {
  const pointOf = (row: number) => ({
    at: at[row]!,
    latitude: latitudes[row]!,
    longitude: longitudes[row]!,
  });
  const points = [pointOf(0)];
  for (let row = 1; row < at.length; row++) {
    const [from, to] = [points.at(-1)!, pointOf(row)];
    const [north, east] = [to.latitude - from.latitude, wrapped(to.longitude - from.longitude)];
    const stray = strayOf(lengthBound(to.latitude, north, east), north, east);
    const steps = Math.ceil(Math.min(Math.sqrt(stray / PRECISION), MAX_ADDED_POINTS / at.length));
    const between = steps > 1 && geodesicBetween(from, to);
    for (let step = 1; between && step < steps; step++) {
      points.push({ at: from.at + ((to.at - from.at) * step) / steps, ...between(step / steps) });
    }
    points.push(to);
  }
  return {
    at: Float64Array.from(points, (point) => point.at),
    latitudes: Float64Array.from(points, (point) => point.latitude),
    longitudes: Float64Array.from(points, (point) => point.longitude),
  };
}

/**
 * A line whose points are so close that the geodesic between two is straight in latitude and
 * longitude. Its longitudes run on past 180, so that they can be interpolated.
 */
export class Track {
  /** Each point's position along the fibre. They rise. */
  readonly at: Float64Array;
  readonly latitudes: Float64Array;
  readonly longitudes: Float64Array;
  /** For each point, a length of the line up to it that is never too short. */
  readonly #lengths: Float64Array;

  constructor(at: Float64Array, latitudes: Float64Array, longitudes: Float64Array) {
    const given = { at, latitudes, longitudes };
    const own = measured(given);
    const dense = own.worstStray > PRECISION ? measured(withMorePoints(given)) : own;
    ({ at: this.at, latitudes: this.latitudes, longitudes: this.longitudes } = dense);
    this.#lengths = dense.lengths;
  }

  pointAt(position: number): Point {
    return {
      latitude: interpolated(this.at, this.latitudes, position),
      longitude: wrapped(interpolated(this.at, this.longitudes, position)),
    };
  }

  /** A circle that holds the whole line. */
  get circle(): Circle {
    const half = this.#lengths.at(-1)! / 2;
    const middle = this.pointAt(interpolated(this.#lengths, this.at, half));
    return { ...middle, radius: Math.ceil(half * 1.01 + 1) };
  }

  /**
   * The positions that lie in the circle. The line is halved again and again, and a part is settled
   * as soon as its length shows that it is wholly inside or outside. So few distances are measured.
   */
  within(circle: Circle): Span<number>[] {
    const { at } = this;
    const { radius } = circle;
    const probe = (position: number, point: number) => ({
      position,
      point,
      away: metresBetween(circle, this.pointAt(position)),
      length: interpolated(at, this.#lengths, position),
    });
    type Probe = ReturnType<typeof probe>;
    const inside: Span<number>[] = [];
    function search(from: Probe, to: Probe): void {
      const length = to.length - from.length;
      const [nearer, further] = [Math.min(from.away, to.away), Math.max(from.away, to.away)];
      const isStraight = to.point - from.point <= 1;
      const middle = (from.position + to.position) / 2;
      const isTiny = length < PRECISION || middle === from.position || middle === to.position;
      const furthest = isStraight ? further : (nearer + further + length) / 2;
      if (furthest <= radius || (isTiny && nearer <= radius)) {
        inside.push({ start: from.position, end: to.position });
        return;
      }
      if (isTiny || (nearer + further - length) / 2 > radius) return;
      if (isStraight && nearer ** 2 - length ** 2 / 4 > radius ** 2) return;
      const point = (from.point + to.point) >>> 1;
      const half = isStraight ? probe(middle, from.point) : probe(at[point]!, point);
      search(from, half);
      search(half, to);
    }
    search(probe(at[0]!, 0), probe(at.at(-1)!, at.length - 1));
    return unionOf(inside);
  }
}

/** Circles and lengths as people type them. */
import { invalidInput } from "../errors.js";
import { describe } from "../model/values.js";
import { unitConverter } from "../units/convert.js";
import { quoted } from "../wording.js";
import type { Circle, Point } from "./track.js";

const NUMBER = String.raw`[+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?`;
const LENGTH = new RegExp(`^(${NUMBER}) *(.*)$`, "i");
const CIRCLE = new RegExp(`^(${NUMBER}) */ *(${NUMBER}) */(.+)$`, "i");
const LONGEST_TEXT = 200;

/** A bare number is in metres. */
export function metresIn(what: string, given: number | string): number {
  const [, digits, units] = LENGTH.exec(String(given).trim().slice(0, LONGEST_TEXT)) ?? [];
  const metres = digits && unitConverter(units || "m", "m")?.(Number(digits));
  if (Number.isFinite(metres)) return metres as number;
  throw invalidInput(`${what} is a length, such as 500m or 2km, not ${describe(given)}.`);
}

export function radiusIn(what: string, given: number | string): number {
  const radius = metresIn(what, given);
  if (radius > 0) return radius;
  throw invalidInput(`${what} must be more than 0.`);
}

/** Why this is no place on the Earth, if it is none. Longitudes may run from 0 to 360. */
export function faultInPoint({ latitude, longitude }: Point): string | undefined {
  if (!(Math.abs(latitude) <= 90)) {
    return `the latitude ${latitude} is not from -90 to 90. Are latitude and longitude swapped?`;
  }
  if (longitude >= -180 && longitude <= 360) return undefined;
  return `the longitude ${longitude} is not from -180 to 360.`;
}

/** `LATITUDE/LONGITUDE/RADIUS`. */
export function parseCircle(name: string, text: string): Circle {
  const [, latitude, longitude, radius] = CIRCLE.exec(text.trim().slice(0, LONGEST_TEXT)) ?? [];
  if (radius === undefined) {
    throw invalidInput(
      `${name} takes a latitude, a longitude and a radius, as in ${name}=60.73/11.54/500m${text && `, not ${quoted(text)}`}.`,
    );
  }
  const point = { latitude: Number(latitude), longitude: Number(longitude) };
  const fault = faultInPoint(point);
  if (fault) throw invalidInput(`${name}: ${fault}`);
  return { ...point, radius: radiusIn(`The radius of ${name}`, radius) };
}

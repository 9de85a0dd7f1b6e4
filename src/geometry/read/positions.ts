/** Gives every position as a latitude and a longitude on WGS84, where it can be. */
import { invalidInput } from "../../errors.js";
import { counted, quoted } from "../../wording.js";
import { faultInPoint } from "../circle.js";
import { wrapped } from "../track.js";
import type { Columns } from "./columns.js";

/** proj4 knows WGS84's UTM zones by their EPSG codes, but not those of ETRS89 and NAD83. */
function definitionOf(crs: string): string {
  const [, zone, half] = /^utm[ _]*(?:zone[ _]*)?(\d\d?) *(n|s|north|south)$/i.exec(crs) ?? [];
  if (zone) return `EPSG:${(/^n/i.test(half!) ? 32600 : 32700) + Number(zone)}`;
  const code = Number(/^(?:urn:ogc:def:crs:)?(?:epsg:+)?(\d+)$/i.exec(crs)?.[1]);
  const isOtherUtm = (code >= 25828 && code <= 25838) || (code >= 26901 && code <= 26923);
  if (isOtherUtm) return `+proj=utm +zone=${code % 100} +ellps=GRS80 +units=m`;
  return code ? `EPSG:${code}` : crs;
}

async function projectionFrom(crs: string) {
  const { default: proj4 } = await import("proj4");
  try {
    return proj4(definitionOf(crs.trim()), "EPSG:4326");
  } catch {
    throw invalidInput(
      `The crs ${quoted(crs)} is not known. Give a UTM zone, as in "UTM 32N" or EPSG:32632, or ` +
        "any other system as its PROJ string or WKT.",
    );
  }
}

/** Undefined if the table has neither column. */
function pairOf({ name, measures, locate }: Columns, first: string, second: string) {
  const [a, b] = [measures.get(first), measures.get(second)];
  if (!a && !b) return undefined;
  if (!a || !b)
    throw invalidInput(`${name} has ${a ? first : second}, but no ${a ? second : first}.`);
  const lone = a.findIndex((value, row) => Number.isNaN(value) !== Number.isNaN(b[row]));
  if (lone < 0) return [a, b] as const;
  throw invalidInput(`${locate(lone)}: give both ${first} and ${second}, or neither.`);
}

/** Surveys often give 0, 0 for a channel that has no place. */
function blankZeros([a, b]: readonly [Float64Array, Float64Array], far: number): number {
  const isZero = (row: number) => a[row] === 0 && b[row] === 0;
  const rows = [...a.keys()];
  const others = rows.filter((row) => !isZero(row) && !Number.isNaN(a[row]));
  if (others.length === 0 || others.some((row) => Math.hypot(a[row]!, b[row]!) < far)) return 0;
  const zeros = rows.filter(isZero);
  for (const row of zeros) [a[row], b[row]] = [Number.NaN, Number.NaN];
  return zeros.length;
}

const FAR_DEGREES = 5;
const FAR_METRES = 100_000;

/** Adds latitudes and longitudes from `x` and `y` if `crs` is given, and checks them. */
export async function settlePositions(
  columns: Columns,
  {
    crs,
    onWarning,
  }: { crs?: string | undefined; onWarning?: ((message: string) => void) | undefined },
): Promise<void> {
  const projected = pairOf(columns, "x", "y");
  let geographic = pairOf(columns, "latitude", "longitude");
  const zeros = Math.max(
    projected ? blankZeros(projected, FAR_METRES) : 0,
    geographic ? blankZeros(geographic, FAR_DEGREES) : 0,
  );
  if (zeros > 0)
    onWarning?.(`${columns.name}: 0, 0 is taken for no position, in ${counted(zeros, "row")}.`);
  if (projected && !geographic && crs !== undefined) {
    const projection = await projectionFrom(crs);
    const points = Array.from(projected[0], (x, row) => {
      if (Number.isNaN(x)) return [x, x];
      const point = projection.forward([x, projected[1][row]!]);
      if (point.every(Number.isFinite)) return point;
      throw invalidInput(`${columns.locate(row)}: x and y are no place in ${quoted(crs)}.`);
    });
    geographic = [Float64Array.from(points, ([, y]) => y!), Float64Array.from(points, ([x]) => x!)];
    columns.measures.set("latitude", geographic[0]).set("longitude", geographic[1]);
  }
  if (!geographic) return;
  const [latitudes, longitudes] = geographic;
  for (const [row, latitude] of latitudes.entries()) {
    const fault =
      !Number.isNaN(latitude) && faultInPoint({ latitude, longitude: longitudes[row]! });
    if (fault) throw invalidInput(`${columns.locate(row)}: ${fault}`);
    longitudes[row] = wrapped(longitudes[row]!);
  }
}

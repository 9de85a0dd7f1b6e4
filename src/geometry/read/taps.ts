/** Lays the fibre along a route, by tap tests: fibre distances at known points. */
import type { Along } from "../../catalog/features/geometries.js";
import { invalidInput } from "../../errors.js";
import { counted } from "../../wording.js";
import { Cable } from "../cable.js";
import { type GeometryTable, interpolated, type Label, MAX_ROWS, rowAt } from "../table.js";
import { metresBetween, metresInDegree, type Point, wrapped } from "../track.js";
import { type Columns, takeRows } from "./columns.js";
import { inOrder, surveyTable } from "./survey.js";

const MAX_TAPS = 10_000;
/** All in metres. A tap is placed with a phone, and a route is drawn by hand. */
const FURTHEST_TAP = 100;
const TAP_ERROR = 20;
const ONE_PLACE = 5;
const PASSES_TRIED = 16;

const pointIn = ({ measures }: Pick<Columns, "measures">, row: number): Point => ({
  latitude: measures.get("latitude")![row]!,
  longitude: measures.get("longitude")![row]!,
});

/** The route as a cable whose distances are its own length. */
function measured(given: Columns): Cable {
  const latitudes = given.measures.get("latitude")!;
  const route = takeRows(
    given,
    [...latitudes.keys()].filter((row) => !Number.isNaN(latitudes[row])),
  );
  const change = (name: string, row: number) => {
    const values = route.measures.get(name);
    return (values && values[row]! - values[row - 1]!) || 0;
  };
  const [rows, lengths] = [[0], [0]];
  for (let row = 1; row < route.rows; row++) {
    const across = metresBetween(pointIn(route, row - 1), pointIn(route, row));
    const length =
      lengths.at(-1)! + Math.hypot(across, change("depth", row) - change("elevation", row));
    if (length === lengths.at(-1)) continue;
    rows.push(row);
    lengths.push(length);
  }
  if (rows.length < 2) throw invalidInput(`${given.name} has only one place, so it is no route.`);
  const distinct = takeRows(route, rows);
  distinct.measures.delete("channel");
  distinct.measures.set("distance", Float64Array.from(lengths));
  return new Cable(surveyTable(distinct, "distance"));
}

/** Where the route comes closest to a tap, on one of the times that it passes. */
interface Pass {
  /** Along the route. */
  at: number;
  away: number;
}

/** Nearest first. A tap with no depth is at the surface. */
function passesOf(
  route: Cable,
  depths: Float64Array | undefined,
  tap: Point,
  depth: number,
): Pass[] {
  const { at, latitudes, longitudes } = route.track!;
  const [east, north] = metresInDegree(tap.latitude);
  const offsetOf = (point: number) =>
    [
      wrapped(longitudes[point]! - tap.longitude) * east,
      (latitudes[point]! - tap.latitude) * north,
      (depths && depths[point]! - depth) || 0,
    ] as const;
  const passes: Pass[] = [];
  let [x, y, z] = offsetOf(0);
  let wasNearing = true;
  for (let point = 1; point < at.length; point++) {
    const next = offsetOf(point);
    const [dx, dy, dz] = [next[0] - x, next[1] - y, next[2] - z];
    const closest = -(x * dx + y * dy + z * dz) / (dx * dx + dy * dy + dz * dz) || 0;
    const share = Math.min(1, Math.max(0, closest));
    if ((share > 0 || wasNearing) && (share < 1 || point === at.length - 1)) {
      const away = Math.hypot(x + share * dx, y + share * dy, z + share * dz);
      passes.push({ at: at[point - 1]! + share * (at[point]! - at[point - 1]!), away });
    }
    wasNearing = share === 1;
    [x, y, z] = next;
  }
  passes.sort((a, b) => a.away - b.away);
  return passes.filter(({ away }) => away <= passes[0]!.away + TAP_ERROR).slice(0, PASSES_TRIED);
}

/** The fibre between two taps is never shorter than the route between them. */
const isTooShort = (fibre: number, travelled: number): boolean =>
  travelled > fibre * 1.05 + TAP_ERROR;

/**
 * A cable that doubles back passes a tap's place twice. For each tap this takes the pass with which
 * the route's lengths best fit the fibre's. The fibre may run along the route either way.
 */
function bestPasses(passes: readonly Pass[][], fibre: Float64Array | undefined): number[] {
  type Path = { at: number; cost: number; before?: Path };
  let paths: Path[] = passes[0]!.map(({ at, away }) => ({ at, cost: 2 * away }));
  for (let tap = 1; tap < passes.length; tap++) {
    const misfit = (from: number, to: number): number => {
      // Channels have no length, so all that is known is that they follow the route.
      if (!fibre) return to >= from ? 0 : from - to;
      const [length, travelled] = [fibre[tap]! - fibre[tap - 1]!, Math.abs(to - from)];
      return Math.abs(length - travelled) * (isTooShort(length, travelled) ? 1000 : 1);
    };
    const earlier = paths;
    paths = passes[tap]!.map(({ at, away }) =>
      earlier
        .map((before) => ({ at, cost: before.cost + 2 * away + misfit(before.at, at), before }))
        .reduce((a, b) => (b.cost < a.cost ? b : a)),
    );
  }
  const chosen: number[] = [];
  let path: Path | undefined = paths.reduce((a, b) => (b.cost < a.cost ? b : a));
  for (; path; path = path.before) chosen.push(path.at);
  return chosen.reverse();
}

/** Each tap's position along the route, and whether the fibre from it to the next is a slack loop. */
function placeTaps(route: Cable, taps: Columns, along: Along) {
  const at = taps.measures.get(along)!;
  const own = taps.measures.get("depth");
  const depths = route.table.measures.has("depth")
    ? (route.valuesAt("depth", route.track!.at) as Float64Array)
    : undefined;
  const passes = Array.from(at, (_, tap) => {
    const found = passesOf(route, depths, pointIn(taps, tap), own?.[tap] || 0);
    if (found[0]!.away <= FURTHEST_TAP) return found;
    throw invalidInput(
      `${taps.locate(tap)}: the tap is ${Math.round(found[0]!.away).toLocaleString("en-US")} m from the route, and may be ` +
        `at most ${FURTHEST_TAP} m. Check its latitude and longitude, and that the route is this cable's.`,
    );
  });
  const places = bestPasses(passes, along === "distance" ? at : undefined);
  const isSlack = places.slice(1).map((_, tap) => {
    const [length, travelled] = [
      at[tap + 1]! - at[tap]!,
      Math.abs(places[tap + 1]! - places[tap]!),
    ];
    if (along === "distance" && isTooShort(length, travelled)) {
      throw invalidInput(
        `${taps.locate(tap + 1)}: the tap is ${Math.round(length)} m of fibre after the one before, ` +
          `but ${Math.round(travelled)} m along the route. Check the distances of both.`,
      );
    }
    if (travelled > ONE_PLACE || length <= 4 * travelled) return false;
    places[tap + 1] = places[tap]!;
    // Fibre that stays at one place on the map, but changes its depth, is in a borehole.
    return !(own && Math.abs(own[tap + 1]! - own[tap]!) > ONE_PLACE);
  });
  return { places, isSlack };
}

/** It has a row for each tap, and for each point of the route that the fibre passes between two. */
export function fibreOnRoute(givenRoute: Columns, givenTaps: Columns, along: Along): GeometryTable {
  const everyRow = inOrder(givenTaps, along);
  const latitudes = everyRow.measures.get("latitude")!;
  const taps = takeRows(
    everyRow,
    [...latitudes.keys()].filter((row) => !Number.isNaN(latitudes[row])),
  );
  if (taps.rows < 2 || taps.rows > MAX_TAPS) {
    throw invalidInput(
      `${taps.name} has ${counted(taps.rows, "tap")}. It needs from 2 to ${counted(MAX_TAPS, "tap")}.`,
    );
  }
  const route = measured(givenRoute);
  const corners = route.table.at;
  const { places, isSlack } = placeTaps(route, taps, along);
  const tapsAt = taps.measures.get(along)!;

  // A row of the taps' table that has no place still starts a label, or gives a depth.
  const positions = new Set(everyRow.measures.get(along));
  const onRoute = Float64Array.from(places);
  for (let tap = 0; tap + 1 < taps.rows; tap++) {
    const [from, to] = [places[tap]!, places[tap + 1]!];
    const [low, high] = [Math.min(from, to), Math.max(from, to)];
    for (const corner of corners.subarray(
      rowAt(corners, low + 0.01) + 1,
      rowAt(corners, high - 0.01) + 1,
    )) {
      positions.add(
        tapsAt[tap]! + ((corner - from) / (to - from)) * (tapsAt[tap + 1]! - tapsAt[tap]!),
      );
    }
    if (positions.size > MAX_ROWS)
      throw invalidInput(`The geometry would have more than ${counted(MAX_ROWS, "row")}.`);
  }
  const at = Float64Array.from(positions).sort();
  const isTapped = (position: number) => position >= tapsAt[0]! && position <= tapsAt.at(-1)!;
  const routeAt = at.map((position) =>
    isTapped(position) ? interpolated(tapsAt, onRoute, position) : Number.NaN,
  );

  const measures = new Map<string, Float64Array>([[along, at]]);
  const labels = new Map<string, (Label | null)[]>();
  for (const name of route.table.measures.keys())
    measures.set(name, route.valuesAt(name, routeAt) as Float64Array);
  for (const [name, values] of route.table.labels) {
    const middles = Array.from(routeAt, (here, row) => (here + (routeAt[row + 1] ?? here)) / 2);
    labels.set(
      name,
      middles.map((middle) => values[rowAt(corners, middle)] ?? null),
    );
  }
  const ownAt = everyRow.measures.get(along)!;
  for (const [name, values] of everyRow.measures) {
    if (measures.has(name) || name === "x" || name === "y") continue;
    const valueAt = (position: number) => {
      const row = rowAt(ownAt, position);
      return ownAt[row] === position ? values[row]! : Number.NaN;
    };
    measures.set(name, at.map(valueAt));
  }
  labels.set(
    "slack",
    Array.from(at, (position) => isSlack[rowAt(tapsAt, position)] ?? false),
  );
  for (const [name, values] of everyRow.labels) {
    labels.set(
      name,
      Array.from(at, (position) => values[rowAt(ownAt, position)] ?? null),
    );
  }
  return surveyTable({ ...taps, rows: at.length, measures, labels }, along);
}

/** What a geometry's table says of any position along the fibre, and where its values hold. */
import { SpoolhouseError } from "../errors.js";
import { type Span, unionOf } from "../model/interval.js";
import {
  type GeometryTable,
  interpolated,
  knownRows,
  type Label,
  labelType,
  MEASURE_UNITS,
  rowAt,
} from "./table.js";
import { type Circle, metresInDegree, Track, wrapped } from "./track.js";

/** Positions along the fibre, from `start` up to, but not including, `end`. In order, and apart. */
export type Stretches = Span<number>[];

/** Surveys round their distances. So a channel this close to a row lies on that row. */
const ROUNDING = 0.01;
/** Wide enough for the rounding of floats, so that a range holds both its ends. */
const FLOAT_SLACK = 1e-6;

/** These are worked out from the positions, unless the table has them. */
export const DIRECTIONS = ["azimuth", "dip"];

export const unitsOfColumn = (name: string): string | null =>
  DIRECTIONS.includes(name)
    ? "degree"
    : Object.hasOwn(MEASURE_UNITS, name)
      ? MEASURE_UNITS[name]!
      : null;

/** The columns that a table with these has, and the directions that follow from them. */
export function withDirections(columns: readonly string[]): string[] {
  const has = (name: string) => columns.includes(name);
  const hasSlope = (has("latitude") || has("x")) && (has("depth") || has("elevation"));
  const added = [has("latitude") && "azimuth", (has("latitude") || hasSlope) && "dip"];
  return [...new Set([...columns, ...added.filter((name) => name !== false)])];
}

/** A measure runs straight from each position to the next, and a label holds until the next. */
export type Column =
  | { at: Float64Array; values: Float64Array; isMeasure: true }
  | { at: Float64Array; values: readonly (Label | null)[]; isMeasure: false };

/** A channel just outside the column's rows lies on its end. */
const extentOf = ({ at }: { at: Float64Array }): Span<number> => ({
  start: at[0]! - ROUNDING,
  end: at.at(-1)! + ROUNDING,
});

/** Makes spans that hold both their ends into stretches. */
const closed = (spans: Span<number>[], at: Float64Array): Stretches =>
  unionOf(
    spans.map(({ start, end }) => ({
      start: start - (start === at[0] ? ROUNDING : FLOAT_SLACK),
      end: end + (end === at.at(-1) ? ROUNDING : FLOAT_SLACK),
    })),
  );

export class Cable {
  readonly table: GeometryTable;
  readonly names: readonly string[];
  #track: Track | undefined;
  #directions: Map<string, Column> | undefined;

  constructor(table: GeometryTable) {
    this.table = table;
    this.names = withDirections([...table.measures.keys(), ...table.labels.keys()]);
  }

  /** Undefined if the table has no latitudes. */
  get track(): Track | undefined {
    const { at, measures } = this.table;
    const [latitudes, longitudes] = [measures.get("latitude"), measures.get("longitude")];
    if (!latitudes || !longitudes) return undefined;
    if (this.#track) return this.#track;
    const rows = knownRows(latitudes);
    this.#track = new Track(
      at.subarray(...rows),
      latitudes.subarray(...rows),
      longitudes.subarray(...rows),
    );
    return this.#track;
  }

  /** One of `names`, without the rows that lie beyond its values. */
  column(name: string): Column {
    const { at, measures, labels } = this.table;
    const { track } = name === "latitude" || name === "longitude" ? this : {};
    if (track) {
      const values = name === "latitude" ? track.latitudes : track.longitudes;
      return { at: track.at, values, isMeasure: true };
    }
    if (labels.has(name)) return { at, values: labels.get(name)!, isMeasure: false };
    const values = measures.get(name);
    if (values) {
      const rows = knownRows(values);
      return { at: at.subarray(...rows), values: values.subarray(...rows), isMeasure: true };
    }
    if (!DIRECTIONS.includes(name)) {
      throw new SpoolhouseError("damaged", `A geometry's table lacks its column ${name}.`);
    }
    this.#directions ??= this.#findDirections();
    return this.#directions.get(name)!;
  }

  /** The direction from each point to the next. Where the fibre goes nowhere, it has none. */
  #findDirections(): Map<string, Column> {
    const { track } = this;
    const [east, north] = (track ? ["longitude", "latitude"] : ["x", "y"]).map(
      (name) => this.column(name) as Column & { isMeasure: true },
    );
    const { at } = east!;
    const change = (name: string) => {
      const column = this.table.measures.has(name) ? this.column(name) : undefined;
      if (!column?.isMeasure) return () => 0;
      const valueAt = (point: number) => interpolated(column.at, column.values, at[point]!);
      return (point: number) => valueAt(point + 1) - valueAt(point);
    };
    const [deeper, higher] = [change("depth"), change("elevation")];
    const azimuths: (number | null)[] = [];
    const dips: (number | null)[] = [];
    for (let point = 0; point < at.length - 1; point++) {
      const scale = track ? metresInDegree(north!.values[point]!) : [1, 1];
      const x = (east!.values[point + 1]! - east!.values[point]!) * scale[0]!;
      const y = (north!.values[point + 1]! - north!.values[point]!) * scale[1]!;
      const down = deeper(point) - higher(point);
      const isStill = x === 0 && y === 0 && down === 0;
      azimuths.push(isStill ? null : ((Math.atan2(x, y) * 180) / Math.PI + 360) % 360);
      dips.push(isStill ? null : (Math.atan2(down, Math.sqrt(x * x + y * y)) * 180) / Math.PI);
    }
    const column = (values: (number | null)[]): Column => ({
      at,
      values: [...values, values.at(-1) ?? null],
      isMeasure: false,
    });
    return new Map([
      ["azimuth", column(azimuths)],
      ["dip", column(dips)],
    ]);
  }

  /** Where it has no value, text is empty and a number is NaN. True and false are 1 and 0. */
  valuesAt(name: string, positions: Float64Array): Float64Array | string[] {
    const column = this.column(name);
    const { start, end } = extentOf(column);
    const isKnown = (position: number) => position >= start && position < end;
    if (column.isMeasure) {
      const values = positions.map((position) =>
        isKnown(position) ? interpolated(column.at, column.values, position) : Number.NaN,
      );
      return name === "longitude" ? values.map(wrapped) : values;
    }
    const labelAt = (position: number) =>
      isKnown(position) ? column.values[Math.max(0, rowAt(column.at, position + ROUNDING))] : null;
    if (labelType(column.values) === "string" && !DIRECTIONS.includes(name)) {
      return Array.from(positions, (position) => String(labelAt(position) ?? ""));
    }
    return positions.map((position) => Number(labelAt(position) ?? Number.NaN));
  }

  /** Where the column has values. */
  extent(name: string): Span<number> {
    return extentOf(this.column(name));
  }

  /** Where a label passes the test. */
  whereLabel(name: string, passes: (label: Label | null) => boolean): Stretches {
    const column = this.column(name);
    const { at, values } = column;
    const found: Stretches = [];
    for (let row = 0; row < at.length; row++) {
      if (!passes(values[row]!)) continue;
      const start = at[row]! - ROUNDING;
      const end = row + 1 < at.length ? at[row + 1]! - ROUNDING : extentOf(column).end;
      if (found.at(-1)?.end === start) found.at(-1)!.end = end;
      else found.push({ start, end });
    }
    return found;
  }

  /** Where a measure lies from `low` to `high`. */
  whereBetween(name: string, low = -Infinity, high = Infinity): Stretches {
    const { at, values } = this.column(name) as Column & { isMeasure: true };
    const found: Span<number>[] = [];
    function add(row: number, next: number, least: number, most: number): void {
      const [from, to] = [values[row]!, values[next]!];
      if (Math.max(from, to) < least || Math.min(from, to) > most) return;
      const reach = (value: number) =>
        at[row]! + ((value - from) / (to - from)) * (at[next]! - at[row]!);
      const start = from < least ? reach(least) : from > most ? reach(most) : at[row]!;
      const end = to < least ? reach(least) : to > most ? reach(most) : at[next]!;
      if (found.at(-1)?.end === start) found.at(-1)!.end = end;
      else found.push({ start, end });
    }
    for (let row = 0; row < Math.max(1, at.length - 1); row++) {
      const next = Math.min(row + 1, at.length - 1);
      if (name !== "longitude") {
        add(row, next, low, high);
        continue;
      }
      // The track's longitudes run on past 180, and a range may be written that way too.
      const [least, most] = [Math.max(low, Math.min(high, -180)), Math.min(high, 360)];
      const turns = 360 * Math.round(values[row]! / 360);
      const top = high === Infinity ? Math.max(180, least) : most;
      for (const turn of [turns - 360, turns, turns + 360])
        add(row, next, least + turn, top + turn);
    }
    return closed(found, at);
  }

  near(circle: Circle): Stretches {
    const { track } = this;
    return track ? closed(track.within(circle), track.at) : [];
  }
}

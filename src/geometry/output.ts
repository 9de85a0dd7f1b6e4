/** Geometries as a flat table, and as GeoJSON. */
import type { GeometryRecord } from "../catalog/features/geometries.js";
import { type ColumnType, type Table, tableOf } from "../tables/table.js";
import type { Cable } from "./cable.js";
import { type GeometryTable, knownRows, type Label, labelType } from "./table.js";
import { wrapped } from "./track.js";

interface Numbered {
  record: GeometryRecord;
  cable: Cable;
}

export type GeometryRow = Record<string, Label | null>;

/** The column that holds each row's geometry. */
export const ID_COLUMN = "geometry_id";

export function rowOf({ along, at, measures, labels }: GeometryTable, row: number): GeometryRow {
  const cells: GeometryRow = { [along]: at[row]! };
  for (const [name, values] of measures)
    cells[name] = Number.isNaN(values[row]) ? null : values[row]!;
  for (const [name, values] of labels) cells[name] = values[row]!;
  return cells;
}

export function* geometryRows(all: readonly Numbered[]): Iterable<GeometryRow> {
  for (const { record, cable } of all) {
    for (const row of cable.table.at.keys()) {
      yield { [ID_COLUMN]: record.id, ...rowOf(cable.table, row) };
    }
  }
}

const COLUMN_TYPES = { string: "str", number: "float", boolean: "bool" } as const;

export function geometryTable(all: readonly Numbered[]): Table {
  const types = new Map<string, ColumnType>([[ID_COLUMN, "int"]]);
  for (const { along, measures, labels } of all.map(({ cable }) => cable.table)) {
    for (const name of [along, ...measures.keys()]) types.set(name, "float");
    for (const [name, values] of labels) {
      const own = COLUMN_TYPES[labelType(values)];
      types.set(name, (types.get(name) ?? own) === own ? own : "str");
    }
  }
  function* rows(): Iterable<GeometryRow> {
    for (const row of geometryRows(all)) {
      for (const name in row)
        if (types.get(name) === "str") row[name] = row[name]?.toString() ?? null;
      yield row;
    }
  }
  return tableOf(Object.fromEntries(types), rows());
}

export interface CableFeature {
  type: "Feature";
  geometry: { type: "LineString"; coordinates: [longitude: number, latitude: number][] };
  properties: {
    id: number;
    selectors: string[];
    reason: string | null;
    along: "distance" | "channel";
    /** The table's other columns, with an item for each point of the line. */
    coordinateProperties: Record<string, (Label | null)[]>;
  };
}

export interface CableCollection {
  type: "FeatureCollection";
  features: CableFeature[];
}

/** GeoJSON cuts a line where it crosses the antimeridian. */
function linesOf({ table }: Cable): GeometryRow[][] {
  const latitudes = table.measures.get("latitude");
  if (!latitudes) return [];
  const lines: GeometryRow[][] = [[]];
  const [from, to] = knownRows(latitudes);
  for (let row = from; row < to; row++) {
    const [last, next] = [lines.at(-1)!.at(-1), rowOf(table, row)];
    const [before, after] = [Number(last?.longitude), Number(next.longitude)];
    if (last && Math.abs(after - before) > 180) {
      const edge = Math.sign(before) * 180;
      const share = (edge - before) / wrapped(after - before) || 0;
      const crossing = { ...last };
      for (const name of [table.along, ...table.measures.keys()]) {
        const [a, b] = [last[name], next[name]] as (number | null)[];
        crossing[name] = a === null || b === null ? null : a! + share * (b! - a!);
      }
      lines.at(-1)!.push({ ...crossing, longitude: edge });
      lines.push([{ ...crossing, longitude: -edge }]);
    }
    lines.at(-1)!.push(next);
  }
  return lines.map((line) => (line.length > 1 ? line : [line[0]!, line[0]!]));
}

/** A geometry with no latitudes is left out. */
export function geometryGeoJson(all: readonly Numbered[]): CableCollection {
  const features = all.flatMap(({ record: { id, definition, made }, cable }) =>
    linesOf(cable).map((rows): CableFeature => {
      const { latitude, longitude, ...others } = rows[0]!;
      const columns = Object.keys(others).map((name) => [name, rows.map((row) => row[name])]);
      return {
        type: "Feature",
        geometry: {
          type: "LineString",
          coordinates: rows.map((row) => [row.longitude as number, row.latitude as number]),
        },
        properties: {
          id,
          selectors: [...definition.selectors],
          reason: made.reason ?? null,
          along: definition.along,
          coordinateProperties: Object.fromEntries(columns),
        },
      };
    }),
  );
  return { type: "FeatureCollection", features };
}

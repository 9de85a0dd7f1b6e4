/** The index's runs of settings, as the acquisitions of FDSN's DAS metadata. */
import type { Json } from "../../geometry/read/das-metadata.js";
import { groupBy } from "../../model/group-by.js";
import { byStart, later, type Span } from "../../model/interval.js";
import type { Attr } from "../../model/record.js";
import { evenValues } from "../../model/samples/even-values.js";
import { formatTime } from "../../model/time.js";
import { factorTo, gaugeMetres } from "../../plans/in-units.js";
import { countOf, extentOf } from "../../plans/samples.js";
import { resolveMatches } from "../../read/pin-query.js";
import type { PlacedCable } from "../../read/places/listings.js";
import { scaleOf } from "../../read/places/predicate.js";
import { selectRecords } from "../../read/select.js";
import { toSelectors } from "../../read/selectors/typed.js";
import { listSessions } from "../../sessions/sessions.js";
import { attrValue, type Stream } from "../../sessions/streams/streams.js";

/** The time for which a line kept its settings, gaps and all. */
export interface SettingsRun extends Span {
  /** Several only where each channel is a line of its own, as in miniSEED. */
  streams: Stream[];
}

export async function runsOf({ query, cable }: PlacedCable): Promise<SettingsRun[]> {
  const runs: SettingsRun[] = [];
  for (const { stream, start, end } of await listSessions(query)) {
    if (stream.kind !== "time" || !stream.step) continue;
    if (runs.at(-1)?.streams[0] === stream) runs.at(-1)!.end = end;
    else runs.push({ streams: [stream], start, end });
  }
  runs.sort(byStart);
  if (cable.table.along === "distance") return runs;
  return groupBy(runs, ({ streams }) => String(streams[0]!.step)).map((alike) => ({
    streams: alike.flatMap(({ streams }) => streams),
    start: alike[0]!.start,
    end: alike.map(({ end }) => end).reduce((a, b) => later(a, b)),
  }));
}

const textOf = (attr: Attr | undefined) =>
  attr === undefined ? undefined : String(attrValue(attr));

export const serialOf = ({ streams }: SettingsRun) => textOf(streams[0]!.attrs.instrument_id);

/** What one of the run's files says of its instrument. */
export async function interrogatorOf({ query }: PlacedCable, run: SettingsRun): Promise<Json> {
  const id = run.streams[0]!.attrs.instrument_id;
  const own = toSelectors([{ time: [run.start, run.end], instrument_id: id && { equals: id } }]);
  const one = { ...query, selectors: [...query.selectors, ...own], limit: 1 };
  let attrs: Record<string, Attr> = {};
  for await (const [record] of selectRecords(await resolveMatches(one)))
    attrs = record?.attrs ?? attrs;
  return {
    manufacturer: textOf(attrs.instrument_manufacturer ?? attrs.instrument_make),
    model: textOf(attrs.instrument_model),
    serial_number: serialOf(run),
  };
}

/** The standard's units, and ours for each. */
const MEASURES = {
  "m/m": "strain",
  "m/m/s": "strain/s",
  "m/s": "m/s",
  "rad/s": "rad/s",
  "rad/m/s": "rad/m/s",
};

function measureOf({ attrs }: Stream): Json {
  for (const [theirs, ours] of Object.entries(MEASURES)) {
    const factor = factorTo(ours, attrs);
    if (typeof factor === "string" || factor <= 0) continue;
    return { unit_of_measure: theirs, ...(factor !== 1 && { scale_factor: factor }) };
  }
  const units = textOf(attrs.data_units);
  return {
    unit_of_measure: "count",
    ...(units && units !== "count" && { comment: `The samples are in ${units}.` }),
  };
}

/** The run's channels, as the geometry's table counts them. Undefined if only the files know them. */
function positionsOf({ cable }: PlacedCable, { streams }: SettingsRun): Float64Array | undefined {
  const { along } = cable.table;
  const all = new Set<number>();
  for (const { coords } of streams) {
    const extent = extentOf(coords[along]);
    const count = extent && countOf(extent);
    const values = count && (extent.step || count === 1) && evenValues(coords[along]!, count);
    if (!values) return undefined;
    const scale = scaleOf(along, coords[along]!.units) ?? Number.NaN;
    for (const value of values) all.add(Number(value) * scale);
  }
  return Float64Array.from(all);
}

const ARRAYS = {
  elevation: ["elevations_above_sea_level", "elevation_above_sea_level_unit", "m"],
  depth: ["depths_below_surface", "depth_below_surface_unit", "m"],
  azimuth: ["strikes", "strike_unit", "degree"],
  dip: ["dips", "dip_unit", "degree"],
} as const;

const significant = (value: number) => Number(value.toPrecision(12));

/** It lists the channels that have a place. An array is left out unless it is known for them all. */
function channelGroup({ cable, record }: PlacedCable, positions: Float64Array): Json | undefined {
  const { along } = cable.table;
  const isGeographic = cable.names.includes("latitude");
  const numbers = (name: string) => {
    const values =
      name === along ? positions : cable.names.includes(name) && cable.valuesAt(name, positions);
    return values instanceof Float64Array ? values : undefined;
  };
  const [x, y, distances] = [
    isGeographic ? "longitude" : "x",
    isGeographic ? "latitude" : "y",
    "distance",
  ].map(numbers);
  if (!x || !y || !distances) return undefined;
  const placed = [...positions.keys()].filter((i) => Number.isFinite(x[i]! + distances[i]!));
  const listed = (values: Float64Array) => placed.map((i) => significant(values[i]!));
  const channels: Json = {
    channel_ids: placed.map((i) => String(along === "channel" ? positions[i] : i)),
    distances_along_fiber: listed(distances),
    x_coordinates: listed(x),
    y_coordinates: listed(y),
  };
  const units: Json = {};
  for (const [name, [array, unitField, unit]] of Object.entries(ARRAYS)) {
    const values = numbers(name);
    if (!values || !placed.every((i) => Number.isFinite(values[i]))) continue;
    channels[array] = listed(values);
    units[unitField] = unit;
  }
  return {
    channel_group_id: `geom${record.id}`,
    coordinate_generation_date: formatTime(record.made.timeNs).slice(0, 10),
    coordinate_system: isGeographic ? "geographic" : "local",
    reference_frame: isGeographic ? "WGS84" : "local",
    distance_along_fiber_unit: "m",
    x_coordinate_unit: isGeographic ? "degree" : "m",
    y_coordinate_unit: isGeographic ? "degree" : "m",
    ...units,
    ...(record.made.reason && { comment: record.made.reason }),
    channels,
  };
}

/** What the index does not know is undefined. `fibre` has the ids of the cable and of the fibre. */
export function acquisitionOf(placed: PlacedCable, run: SettingsRun, fibre: Json): Json {
  const stream = run.streams[0]!;
  const { cable } = placed;
  const positions = positionsOf(placed, run);
  const group = channelGroup(placed, positions ?? cable.table.at);
  const distances =
    positions && cable.table.along === "channel"
      ? cable.names.includes("distance") &&
        (cable.valuesAt("distance", positions.toSorted()) as Float64Array)
      : positions;
  const spacing = distances && Math.abs(distances.at(-1)! - distances[0]!) / (distances.length - 1);
  return {
    acquisition_start_time: formatTime(run.start),
    acquisition_end_time: formatTime(run.end),
    // A step is rounded to whole nanoseconds.
    acquisition_sample_rate: rateOf(Math.abs(Number(stream.step))),
    acquisition_sample_rate_unit: "Hz",
    gauge_length: gaugeMetres(stream.attrs),
    gauge_length_unit: "m",
    ...measureOf(stream),
    number_of_channels: positions?.length ?? stream.coords[cable.table.along]?.count,
    spatial_sampling_interval: spacing ? significant(spacing) : undefined,
    spatial_sampling_interval_unit: "m",
    ...(group && { channel_groups: [{ ...fibre, ...group }] }),
  };
}

function rateOf(stepNs: number): number {
  const whole = Math.round(1e9 / stepNs);
  return Math.abs(1e9 / whole - stepNs) < 1 ? whole : significant(1e9 / stepNs);
}

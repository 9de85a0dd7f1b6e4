/** Makes the table of a new geometry from the user's files. */
import type { Along } from "../../catalog/features/geometries.js";
import { queryRows } from "../../engine/duckdb.js";
import { SQL, sqlName } from "../../engine/sql.js";
import { invalidInput } from "../../errors.js";
import { metresIn } from "../../geometry/circle.js";
import { type Columns, takeRows } from "../../geometry/read/columns.js";
import type { Json } from "../../geometry/read/das-metadata.js";
import { type PlaceSource, readPlaces } from "../../geometry/read/file.js";
import { surveyTable } from "../../geometry/read/survey.js";
import { fibreOnRoute } from "../../geometry/read/taps.js";
import type { GeometryTable } from "../../geometry/table.js";
import { coordKey } from "../../model/keys.js";
import { scaleOf } from "../../read/places/predicate.js";
import type { SnapshotParts } from "../../read/query.js";
import { filteredSql } from "../../read/select.js";
import type { Selector } from "../../read/selectors/selector.js";

export interface GeometryFileOptions {
  /** A table of fibre distances at known points. The first file is then the cable's route. */
  taps?: PlaceSource | undefined;
  /** Of `x` and `y`: `UTM 32N`, `EPSG:32632`, a PROJ string or WKT. */
  crs?: string | undefined;
  /** The length from one channel number to the next. By default, that of the matching patches. */
  channelSpacing?: number | string | undefined;
  /** The distance of channel 0. It is 0 if only `channelSpacing` is given. */
  channelZero?: number | string | undefined;
  /** What an FDSN document's x and y really hold, where it contradicts itself. */
  axes?: "lon-lat" | "lat-lon" | undefined;
  /** Which of an FDSN document's channel groups, if they differ. */
  group?: string | undefined;
  /** The decimal mark, for numbers such as `1.234`. */
  decimal?: "." | "," | undefined;
  onWarning?: ((message: string) => void) | undefined;
}

interface Axis {
  min: number | null;
  max: number | null;
  step: number | null;
  count: bigint | null;
  units: string | null;
  channel: number | null;
}

const FIELDS = ["min", "max", "step", "count", "units"] as const;
const AXES_READ = 1000;

/** The distinct ways in which the matching patches number their channels. */
function axesOf(index: SnapshotParts): Promise<Axis[]> {
  const keys = {
    ...Object.fromEntries(FIELDS.map((field) => [field, coordKey("distance", "numeric", field)])),
    channel: coordKey("channel", "numeric", "min"),
  };
  const named = Object.entries(keys).map(([name, key]) => `${sqlName(key)} AS ${sqlName(name)}`);
  const rows = filteredSql(index, Object.values(keys));
  return queryRows<Axis>(
    index.store,
    SQL`SELECT DISTINCT ${named.join(", ")} FROM (${rows}) ORDER BY ALL NULLS LAST LIMIT ${AXES_READ}`,
  );
}

const HOW_TO_NUMBER =
  "Give the distance from one channel to the next with --channel-spacing (channel_spacing= in " +
  "Python), and that of channel 0, unless it is 0, with --channel-zero.";

/** Channel 0 is the patches' first. */
function numberingOf(axes: readonly Axis[], name: string) {
  const each = axes.map(({ min, max, step, count, units }) => {
    const scale = scaleOf("distance", units) ?? Number.NaN;
    const spacing =
      step && count! > 1n ? (Math.sign(step) * (max! - min!)) / (Number(count) - 1) : step;
    return { zero: (step! < 0 ? max! : min!) * scale, spacing: (spacing ?? Number.NaN) * scale };
  });
  const first = each[0]!;
  const isAlike = ({ zero, spacing }: typeof first) =>
    Math.abs(zero - first.zero) <= Math.abs(spacing) / 100 &&
    Math.abs(spacing / first.spacing - 1) <= 1e-6;
  if (each.every(isAlike)) return first;
  throw invalidInput(
    `${name} gives channels, but the matching patches do not all start at one distance, with one ` +
      `even spacing. Select fewer. Or: ${HOW_TO_NUMBER}`,
  );
}

function statedNumbering({ channelSpacing, channelZero }: GeometryFileOptions) {
  if (channelSpacing === undefined) {
    if (channelZero === undefined) return undefined;
    throw invalidInput("With the distance of channel 0, give the channel spacing too.");
  }
  const spacing = metresIn("The channel spacing", channelSpacing);
  if (spacing === 0) throw invalidInput("The channel spacing cannot be 0.");
  const zero = metresIn("The distance of channel 0", channelZero ?? 0);
  return (channel: number) => zero + channel * spacing;
}

const rounded = (value: number): number => Number(value.toPrecision(8));

/** The coord that the table is to be along. Channels become distances if the patches have those. */
async function settleAlong(
  columns: Columns,
  index: SnapshotParts,
  options: GeometryFileOptions,
): Promise<Along> {
  const { name, measures } = columns;
  const channels = measures.get("channel");
  if (!channels && measures.has("distance")) return "distance";
  if (!channels) {
    throw invalidInput(
      `${name} has no column named distance or channel.` +
        (options.taps === undefined
          ? " If it is a route, give its tap tests too, with --taps (taps= in Python)."
          : ""),
    );
  }
  let distanceOf = statedNumbering(options);
  if (!distanceOf) {
    const axes = await axesOf(index);
    const withDistances = axes.filter(({ min }) => min !== null);
    if (withDistances.length === 0 && axes.some(({ channel }) => channel !== null))
      return "channel";
    if (measures.has("distance")) return "distance";
    if (withDistances.length === 0) {
      throw invalidInput(
        `${name} gives channels, and no matching patch shows where those lie. ${HOW_TO_NUMBER}`,
      );
    }
    const { zero, spacing } = numberingOf(withDistances, name);
    options.onWarning?.(
      `${name} gives channels. Channel 0 is taken to be the patches' first, at ${rounded(zero)} m, and the ` +
        `next ${rounded(spacing)} m on. If not, set it again with --channel-spacing and --channel-zero.`,
    );
    distanceOf = (channel) => zero + channel * spacing;
  }
  measures.set("distance", channels.map(distanceOf));
  return "distance";
}

/** One file may hold several cables, with a column such as `station` that the selectors name too. */
function selectedRows(given: Columns, selectors: readonly Selector[]): Columns {
  return selectors.reduce((columns, { name, negated, terms: [term, other] }) => {
    const labels = columns.labels.get(name);
    if (!labels || negated || other || term?.type !== "value") return columns;
    const rows = [...labels.keys()].filter((row) => String(labels[row]) === term.value.text);
    if (rows.length === 0) return columns;
    const taken = takeRows(columns, rows);
    taken.labels.delete(name);
    for (const [own, values] of taken.measures)
      if (!values.some(Number.isFinite)) taken.measures.delete(own);
    for (const [own, values] of taken.labels)
      if (values.every((one) => one === null)) taken.labels.delete(own);
    return taken;
  }, given);
}

export async function newTable(
  source: PlaceSource,
  { index, selectors }: { index: SnapshotParts; selectors: readonly Selector[] },
  options: GeometryFileOptions,
): Promise<{ table: GeometryTable; document?: Json | undefined }> {
  const read = async (from: PlaceSource) => {
    const places = await readPlaces(from, { ...options, distanceOf: statedNumbering(options) });
    return { ...places, columns: selectedRows(places.columns, selectors) };
  };
  const { columns, document } = await read(source);
  if (options.taps === undefined) {
    return { table: surveyTable(columns, await settleAlong(columns, index, options)), document };
  }
  const { columns: taps } = await read(options.taps);
  for (const { name, measures } of [columns, taps]) {
    if (measures.has("latitude")) continue;
    throw invalidInput(`${name} has no latitude and longitude. If it has x and y, give their crs.`);
  }
  return { table: fibreOnRoute(columns, taps, await settleAlong(taps, index, options)), document };
}

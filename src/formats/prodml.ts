import { type Dataset, type Group, required } from "../hdf5/node.js";
import { integerOf, type Value } from "../hdf5/values.js";
import type { Nanoseconds } from "../model/record.js";
import type { ScannedPatch } from "../model/scanner.js";
import { attrsOf, unitAttr } from "./common/attrs.js";
import {
  regularNumericAxis,
  regularTimeAxis,
  secondsToNs,
  storedTimeAxis,
  type TemporalCoord,
} from "./common/axis.js";
import { type Hdf5Format, microsecondsToNs, patchOf, requiredTime } from "./common/hdf5-patch.js";

const SIGNATURE = [
  "NumberOfLoci",
  "SpatialSamplingInterval",
  "StartLocusIndex",
  "schemaVersion",
  "uuid",
];

/** `RawDescription` is free text, which sometimes names one of these. */
const DATA_TYPES = new Set(
  `velocity strain_rate strain phase phase_difference phase_rate temperature temperature_gradient
  brillouin_spectrum fourier_transform amplitude_spectrum power_spectrum power_spectral_density
  frequency_band_energy stalta kurtosis envelope correlation tau_p dispersion phase_weighted_stack
  otdr`.split(/\s+/),
);

/** PRODML keeps times to the microsecond, and writers differ in how they round. */
const MICROSECOND = 1000n;
const CHEAP_CHUNK_BYTES = 64 * 1024;

/** What all the patches of a file share. */
interface Acquisition {
  group: Group;
  attrs: Record<string, unknown>;
  spacing: { step: number; units?: string };
}

export const prodml: Hdf5Format = (root) => {
  const group = root.group("Acquisition");
  if (!group?.hasAttributes(...SIGNATURE)) return undefined;
  const version = required(group.text("schemaVersion"), "schemaVersion");
  const acquisition = readAcquisition(group, version);
  const bandGroups = group.group("Processed")?.groups(/^fbe/i) ?? [];
  const patches = [
    ...bandGroups.flatMap((bands) => bandPatches(acquisition, bands, bandGroups.length > 1)),
    ...group.groups(/^raw/i).flatMap((raw) => rawPatch(acquisition, raw) ?? []),
  ];
  return { format: "PRODML", version, patches };
};

function readAcquisition(group: Group, version: string): Acquisition {
  const unitsOf = (name: string) =>
    group.text(`${name}Unit`) ?? group.text(`${name}Units`) ?? group.text(`${name}.uom`);
  const step = group.requiredNumber("SpatialSamplingInterval");
  const attrs = {
    gauge_length: group.number("GaugeLength"),
    gauge_length_units: unitAttr(unitsOf("GaugeLength")),
    pulse_width: group.number("PulseWidth"),
    pulse_width_units: unitAttr(unitsOf("PulseWidth")),
    pulse_rate: group.number("PulseRate"),
    pulse_rate_units: unitsOf("PulseRate"),
    acquisition_id: group.text("AcquisitionId"),
    facility_id: group.text("FacilityId"),
    service_company_name: group.text("ServiceCompanyName"),
    schema_version: version,
  };
  return { group, attrs, spacing: { step, units: unitsOf("SpatialSamplingInterval") } };
}

function rawPatch(acquisition: Acquisition, raw: Group): ScannedPatch | undefined {
  const [data, times] = [raw.dataset("RawData"), raw.dataset("RawDataTime")];
  if (!data || !times) return undefined;
  const locus = (name: string) => raw.number(name) ?? acquisition.group.requiredNumber(name);
  const description = raw.text("RawDescription")?.toLowerCase().replaceAll(" ", "_");
  const coords = {
    time: timeAxis(raw, times),
    distance: distanceAxis(acquisition, locus("StartLocusIndex"), locus("NumberOfLoci")),
  };
  const attrs = attrsOf({
    ...acquisition.attrs,
    data_type: description && DATA_TYPES.has(description) ? description : undefined,
    data_units: knownUnit(raw.text("RawDataUnit")),
  });
  const dims = dimsOf(data.attribute("Dimensions"));
  return { source_patch_id: raw.name, ...patchOf(dims, coords, attrs) };
}

function bandPatches(acquisition: Acquisition, group: Group, qualify: boolean): ScannedPatch[] {
  const bands = group.datasets(/^fbedata\[/i);
  if (bands.length === 0) return [];
  const times = required(group.datasets(/DataTime$/i)[0], `FbeDataTime in ${group.path}`);
  const coords = { time: timeAxis(group, times), distance: bandDistanceAxis(acquisition, group) };
  const shared = {
    ...acquisition.attrs,
    data_type: "frequency_band_energy",
    raw_reference: group.text("RawReference"),
    transform_type: group.text("TransformType"),
    transform_size: group.number("TransformSize"),
    window_function: group.text("WindowFunction"),
    window_size: integerOf(group.attribute("WindowSize")),
    window_overlap: integerOf(group.attribute("WindowOverlap")),
  };
  return bands.map((band) => {
    const attrs = attrsOf({
      ...shared,
      data_units: knownUnit(band.text("FbeDataUnit") ?? group.text("FbeDataUnit")),
      start_frequency: band.number("StartFrequency") ?? 0,
      end_frequency: band.number("EndFrequency"),
    });
    const dims = dimsOf(group.attribute("Dimensions") ?? band.attribute("Dimensions"));
    const source_patch_id = qualify ? `${group.name}/${band.name}` : band.name;
    return { source_patch_id, ...patchOf(dims, coords, attrs) };
  });
}

function knownUnit(text: string | undefined): string | undefined {
  return text?.toUpperCase() === "UNKNOWN" ? undefined : text;
}

function dimsOf(stored: Value): string[] {
  const names = String(stored ?? "").match(/[^\s,]+/g) ?? ["time", "distance"];
  return names.map((name) => name.toLowerCase().replace("locus", "distance"));
}

function distanceAxis({ spacing }: Acquisition, firstLocus: number, count: number) {
  return regularNumericAxis("distance", { ...spacing, first: firstLocus * spacing.step, count });
}

/** Its start is a position among the acquisition's loci, or a locus index if it cannot be that. */
function bandDistanceAxis(acquisition: Acquisition, group: Group) {
  const loci = acquisition.group.requiredNumber("NumberOfLoci");
  const start = group.number("StartLocusIndex") ?? 0;
  const count = group.number("NumberOfLoci") ?? loci;
  const isPosition = start >= 0 && start + count <= loci;
  const origin = isPosition ? acquisition.group.requiredNumber("StartLocusIndex") : 0;
  return distanceAxis(acquisition, origin + start, count);
}

/** The stamps of the two ends are enough, unless the stored times contradict them. */
function timeAxis(group: Group, times: Dataset): TemporalCoord {
  const { count } = times;
  if (count === 0) return storedTimeAxis("time", []);
  const stored = (position: number) => microsecondsToNs(times.numberAt(position));
  const first = stampOf(times, "PartStartTime") ?? stored(0);
  const last = stampOf(times, "PartEndTime") ?? stored(-1);
  const rate = group.number("OutputDataRate");
  const stamped = axisAtRate(times, rate, first, last);
  if (stamped && times.packedBytes > CHEAP_CHUNK_BYTES) return stamped;

  const storedLast = stored(-1);
  const error = difference(storedLast, last);
  // Stored times that are far out were never filled in, or count from another origin.
  const slightlyOut = error > MICROSECOND && error * BigInt(count - 1) < 10n * (last - first);
  if (!slightlyOut) return stamped ?? regularTimeAxis("time", { first, last, count });
  return (
    axisAtRate(times, rate, stored(0), storedLast) ??
    storedTimeAxis("time", Array.from(times.floats(), microsecondsToNs))
  );
}

/** If the rate fits the two ends, it restores what rounding them to microseconds lost. */
function axisAtRate(
  times: Dataset,
  rate: number | undefined,
  first: Nanoseconds,
  last: Nanoseconds,
): TemporalCoord | undefined {
  const { count } = times;
  if (!rate || Math.abs(((count - 1) / rate) * 1e9 - Number(last - first)) > 1000) return undefined;
  const exact = Number.isInteger(1e6 / rate) ? first : exactStart(times, rate, first);
  return regularTimeAxis("time", { first: exact, rate, count });
}

/** At 30 kHz a file may start between two microseconds; its place in the recording says where. */
function exactStart(times: Dataset, rate: number, rounded: Nanoseconds): Nanoseconds {
  const origin = stampOf(times, "StartTime");
  const index = times.number("StartIndex");
  if (origin === undefined || index === undefined) return rounded;
  const exact = origin + secondsToNs(index / rate);
  return difference(exact, rounded) < MICROSECOND ? exact : rounded;
}

function stampOf(times: Dataset, name: string): Nanoseconds | undefined {
  const text = times.text(name);
  return text === undefined ? undefined : requiredTime(text, `${name} of ${times.path}`);
}

function difference(a: Nanoseconds, b: Nanoseconds): Nanoseconds {
  return a > b ? a - b : b - a;
}

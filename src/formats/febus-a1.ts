import { type Dataset, type Group, required } from "../hdf5/node.js";
import { numberOf } from "../hdf5/values.js";
import type { ScannedPatch } from "../model/scanner.js";
import { attrsOf } from "./common/attrs.js";
import { regularNumericAxis, regularTimeAxis, roundHalfEven, secondsToNs } from "./common/axis.js";
import { type Hdf5Format, lengthsOf, patchOf } from "./common/hdf5-patch.js";

const SIGNATURE = ["AmpliPower", "Hostname", "WholeExtent", "SamplingRate"];

/** Only the dataset's name says what it holds. Strain rate is the instrument's usual product. */
const PRODUCTS = [
  { name: /^PSD/i, data_type: "power_spectral_density" },
  { name: /^FBE/i, data_type: "frequency_band_energy" },
  { name: /^Strain(?![ _]?Rate)/i, data_type: "strain", data_units: "nanostrain" },
  { name: /^/, data_type: "strain_rate", data_units: "nanostrain/s" },
];

/** The tree is instrument, source, zone, and a dataset of blocks of rows of channels. */
export const febusA1: Hdf5Format = (root) => {
  const sources = root.groups().flatMap((instrument) => instrument.groups(/^Source/));
  if (sources.length === 0 || !sources.every((source) => source.hasAttributes(...SIGNATURE))) {
    return undefined;
  }
  return {
    format: "febus",
    version: sources[0]!.text("Version")?.split(".")[0] ?? "1",
    patches: sources.flatMap((source) => source.groups().flatMap((zone) => patchIn(source, zone))),
  };
};

function patchIn(source: Group, zone: Group): ScannedPatch[] {
  const data = required(zone.datasets()[0], `the dataset of ${zone.path}`);
  const { block: blocks, row: rows, channel: count } = lengthsOf(data, "block", "row", "channel");
  if (blocks === 0) return [];
  const step = component(zone, "Spacing", 0);
  const first = component(zone, "Origin", 0) + component(zone, "Extent", 0) * step;
  const coords = {
    time: timeAxis(zone, source.requiredDataset("time"), blocks, rows),
    distance: regularNumericAxis("distance", { first, step, count, units: "m" }),
  };
  const names = zone.path.split("/").slice(1);
  const version = zone.text("Version");
  const product = PRODUCTS.find(({ name }) => name.test(data.name))!;
  const attrs = attrsOf({
    gauge_length: zone.number("GaugeLength"),
    gauge_length_units: "m",
    pulse_width: zone.number("PulseWidth"),
    pulse_width_units: "m",
    folog_a1_software_version: version,
    schema_version: version?.split(".")[0],
    group: names[0],
    source: source.name,
    zone: zone.name,
    data_type: product.data_type,
    data_units: unitsIn(data.name) ?? product.data_units,
  });
  return [{ source_patch_id: names.join(":"), ...patchOf(["time", "distance"], coords, attrs) }];
}

/** As in `Strain Rate [nStrain|s]` and `PSD [dB re 1 nStrain|sqrt(Hz)]`. */
function unitsIn(name: string): string | undefined {
  const label = /\[(.+)\]/.exec(name)?.[1];
  if (label?.startsWith("dB")) return "dB";
  return label?.replaceAll("|", "/").replaceAll("nStrain", "nanostrain");
}

function component(zone: Group, name: string, index: number): number {
  const vector = zone.attribute(name);
  const value = Array.isArray(vector) ? numberOf(vector[index]) : undefined;
  return required(value, `attribute ${name} of ${zone.path}`);
}

/** Blocks may overlap, and then only the middle of each counts. */
function timeAxis(zone: Group, times: Dataset, blocks: number, rows: number) {
  const versioned = zone.hasAttributes("Version");
  const rate = versioned ? undefined : zone.number("SamplingRate");
  // From 100 MHz up, it is the digitiser's rate and not that of the rows.
  const step = rate && rate < 1e8 ? 1 / rate : component(zone, "Spacing", 1) / 1000;
  const padded = versioned ? component(zone, "Extent", 3) - component(zone, "Extent", 2) + 1 : rows;
  const kept = roundHalfEven(keptRows(zone, times, padded, step));
  const start = times.numberAt(0) + component(zone, "Origin", 1) / 1000;
  const first = secondsToNs(start + Math.floor((padded - kept) / 2) * step);
  return regularTimeAxis("time", { first, rate: 1 / step, count: kept * blocks });
}

function keptRows(zone: Group, times: Dataset, padded: number, step: number): number {
  const cropped = component(zone, "Extent", 2) !== 0;
  const overlap = zone.number("Overlap") ?? zone.number("BlockOverlap");
  if (!cropped && overlap !== undefined) return padded / (1 + overlap / 100);
  const millihertz = zone.number("BlockRate");
  if (millihertz) return Math.min(1000 / millihertz / step, cropped ? Infinity : padded);
  const gap = typicalGap(times.floats());
  if (cropped) return required(gap, `the block rate of ${zone.path}`) / step;
  // Old files overlap by all or by nothing. The clock jitters, but it tells which.
  return gap !== undefined && gap / step > 0.75 * padded ? padded : padded / 2;
}

/** The mean gap, without those more than 1.5 interquartile ranges beyond the quartiles. */
function typicalGap(times: Float64Array): number | undefined {
  if (times.length < 2) return undefined;
  const gaps = times
    .slice(1)
    .map((time, index) => time - times[index]!)
    .sort();
  const quantile = (fraction: number) => {
    const position = fraction * (gaps.length - 1);
    const below = gaps[Math.floor(position)]!;
    return below + (position % 1) * (gaps[Math.ceil(position)]! - below);
  };
  const [low, high] = [quantile(0.25), quantile(0.75)];
  const margin = 1.5 * (high - low);
  const usual = gaps.filter((gap) => gap >= low - margin && gap <= high + margin);
  return usual.reduce((sum, gap) => sum + gap, 0) / usual.length;
}

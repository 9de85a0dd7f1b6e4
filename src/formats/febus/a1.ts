import { type Group, required } from "../../hdf5/node.js";
import type { ArrayAddress } from "../../model/array-address.js";
import type { ScannedPatch } from "../../model/scanner.js";
import { addressed, lengthsOf, patchesOf } from "../common/array-patches.js";
import { attrsOf } from "../common/attrs.js";
import { regularNumericAxis } from "../common/axis.js";
import { headerConflicts } from "../common/conflicts.js";
import type { Hdf5Format } from "../common/hdf5-patch.js";
import { blockTimes, component } from "./blocks.js";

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
    patches: sources.flatMap((source) =>
      source.groups().flatMap((zone) => patchesIn(source, zone)),
    ),
  };
};

function patchesIn(source: Group, zone: Group): ScannedPatch[] {
  const data = required(zone.datasets()[0], `the dataset of ${zone.path}`);
  const { block: blocks, row: rows, channel: count } = lengthsOf(data, "block", "row", "channel");
  if (blocks === 0) return [];
  const step = component(zone, "Spacing", 0);
  const first = component(zone, "Origin", 0) + component(zone, "Extent", 0) * step;
  const distance = regularNumericAxis("distance", { first, step, count, units: "m" });
  const product = PRODUCTS.find(({ name }) => name.test(data.name))!;
  const stack = { blocks, rows, isSpectrum: !product.data_units };
  const { time, kept, interval, conflicts } = blockTimes(
    zone,
    source.requiredDataset("time"),
    stack,
  );
  const names = zone.path.split("/").slice(1);
  const version = zone.text("Version");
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
    stamp_interval: { kind: "duration", value: interval },
    ...headerConflicts(...conflicts),
  });
  const [dims, shape] = [
    ["time", "distance"],
    [time.count, count],
  ];
  const joined = addressed(data, data.arrayAddress && inBlocks(data.arrayAddress, kept));
  return patchesOf(joined, { id: names.join(":"), dims, shape, time, coords: { distance }, attrs });
}

/** The dataset's first axis counts the blocks, and is no dim of the patch. */
function inBlocks(stored: ArrayAddress, kept: { length: number; skip: number }): ArrayAddress {
  if (!stored.strides) return { ...stored, blocks: kept };
  const [stride, ...strides] = stored.strides;
  return { ...stored, strides, blocks: { ...kept, stride } };
}

/** As in `Strain Rate [nStrain|s]` and `PSD [dB re 1 nStrain|sqrt(Hz)]`. */
function unitsIn(name: string): string | undefined {
  const label = /\[(.+)\]/.exec(name)?.[1];
  if (label?.startsWith("dB")) return "dB";
  return label?.replaceAll("|", "/").replaceAll("nStrain", "nanostrain");
}

import type { Dataset, Group } from "../../hdf5/node.js";
import type { Coord } from "../../model/record.js";
import { lengthsOf, patchesOf } from "../common/array-patches.js";
import { attrsOf } from "../common/attrs.js";
import { regularNumericAxis, secondsToNs } from "../common/axis.js";
import { type Hdf5Format, storedCoord } from "../common/hdf5-patch.js";
import { secondsIn } from "../common/hdf5-times.js";
import { runsOfStoredTimes } from "../common/time-runs.js";

const SETTINGS = `acq_res average channel mode freq_fiber freq_offset freq_offset_abs freq_ref
  freq_step sampling_resolution spatial_resolution signal_size zones ampliPower fiberBreak fiberFrom
  fiberLength fiberTo formatVersion zoneCount`.split(/\s+/);

const STRAIN_MODE = 1;

/** What tells the two kinds of file apart. */
interface Product {
  format: string;
  data: Dataset;
  /** Axes after time and distance. */
  axes: Record<string, Coord>;
  attrs: Record<string, unknown>;
}

export const febusG1H5: Hdf5Format = (root) => {
  if (!root.has("distances", "start_times", "end_times", "temperatures")) return undefined;
  const product = shifts(root) ?? spectra(root);
  if (!product) return undefined;
  const version = root.requiredNumber("formatVersion");
  if (version !== 1) throw new Error(`Febus G1 format version ${version} is not supported`);
  const time = runsOfStoredTimes(secondsIn(root.requiredDataset("start_times")));
  const coords = {
    distance: storedCoord(["distance"], root.requiredDataset("distances"), "m"),
    temperature: storedCoord(["time"], root.requiredDataset("temperatures"), "degC"),
    ...product.axes,
  };
  const attrs = attrsOf({
    ...Object.fromEntries(SETTINGS.map((name) => [snakeCase(name), root.attribute(name)])),
    start_time: timeAttr(root.number("start_time")),
    end_time: timeAttr(root.number("end_time")),
    data_category: "DSS",
    ...product.attrs,
  });
  const dims = ["time", "distance", ...Object.keys(product.axes)];
  const patches = patchesOf(product.data, { dims, time, coords, attrs });
  return { format: product.format, version: String(version), patches };
};

function shifts(root: Group): Product | undefined {
  if (!root.has("bsl_data") || !root.hasAttributes("channel", "fiberFrom", "fiberTo", "mode")) {
    return undefined;
  }
  const attrs = {
    febus_data_kind: root.attribute("febusDataKind"),
    ...(root.number("mode") === STRAIN_MODE && { data_type: "strain", data_units: "microstrain" }),
  };
  return { format: "febus_bsl_h5", data: root.requiredDataset("bsl_data"), axes: {}, attrs };
}

function spectra(root: Group): Product | undefined {
  const data = root.dataset("mtx");
  if (!data || !root.hasAttributes("freq_offset_abs", "freq_step")) return undefined;
  const frequency = regularNumericAxis("frequency", {
    first: root.requiredNumber("freq_offset_abs"),
    step: root.requiredNumber("freq_step"),
    count: lengthsOf(data, "time", "distance", "frequency").frequency,
    units: "MHz",
  });
  const attrs = { data_type: root.text("febusDataKind") ?? "brillouin_spectrum" };
  return { format: "febus_mtx_h5", data, axes: { frequency }, attrs };
}

function snakeCase(name: string): string {
  return name.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`);
}

function timeAttr(seconds: number | undefined) {
  return seconds === undefined ? undefined : { kind: "time", value: secondsToNs(seconds) };
}

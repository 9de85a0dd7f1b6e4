import type { Group } from "../hdf5/node.js";
import type { Coord } from "../model/record.js";
import { attrsOf } from "./common/attrs.js";
import { regularNumericAxis, secondsToNs, storedNumericAxis } from "./common/axis.js";
import { type Hdf5Format, lengthsOf, patchOf, storedSecondsAxis } from "./common/hdf5-patch.js";

const SETTINGS = `acq_res average channel mode freq_fiber freq_offset freq_offset_abs freq_ref
  freq_step sampling_resolution spatial_resolution signal_size zones ampliPower fiberBreak fiberFrom
  fiberLength fiberTo formatVersion zoneCount`.split(/\s+/);

const STRAIN_MODE = 1;

/** What tells the two kinds of file apart. */
interface Product {
  format: string;
  /** Axes after time and distance. */
  axes: Record<string, Coord>;
  attrs: Record<string, unknown>;
}

export const febusG1H5: Hdf5Format = (root) => {
  if (!root.has("distances", "start_times", "end_times", "temperatures")) return undefined;
  const version = root.number("formatVersion");
  const product = version === 1 ? (shifts(root) ?? spectra(root)) : undefined;
  if (!product) return undefined;
  const numbers = (name: string) => root.requiredDataset(name).numbers();
  const coords = {
    time: storedSecondsAxis(root.requiredDataset("start_times")),
    distance: storedNumericAxis("distance", numbers("distances"), { units: "m" }),
    temperature: storedNumericAxis("time", numbers("temperatures"), { units: "degC" }),
    ...product.axes,
  };
  const attrs = attrsOf({
    ...Object.fromEntries(SETTINGS.map((name) => [snakeCase(name), root.attribute(name)])),
    start_time: timeAttr(root.number("start_time")),
    end_time: timeAttr(root.number("end_time")),
    data_category: "DSS",
    ...product.attrs,
  });
  const patch = patchOf(["time", "distance", ...Object.keys(product.axes)], coords, attrs);
  return { format: product.format, version: String(version), patches: [patch] };
};

function shifts(root: Group): Product | undefined {
  if (!root.has("bsl_data") || !root.hasAttributes("channel", "fiberFrom", "fiberTo", "mode")) {
    return undefined;
  }
  const attrs = {
    febus_data_kind: root.attribute("febusDataKind"),
    ...(root.number("mode") === STRAIN_MODE && { data_type: "strain", data_units: "microstrain" }),
  };
  return { format: "febus_bsl_h5", axes: {}, attrs };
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
  return { format: "febus_mtx_h5", axes: { frequency }, attrs };
}

function snakeCase(name: string): string {
  return name.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`);
}

function timeAttr(seconds: number | undefined) {
  return seconds === undefined ? undefined : { kind: "time", value: secondsToNs(seconds) };
}

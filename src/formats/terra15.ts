import { type Dataset, required } from "../hdf5/node.js";
import { attrsOf } from "./common/attrs.js";
import { regularNumericAxis, regularTimeAxis, secondsToNs, storedTimeAxis } from "./common/axis.js";
import { type Hdf5Format, patchOf } from "./common/hdf5-patch.js";

const SIGNATURE = [
  "acoustic_bandwidth_end",
  "amplifier_incoming_current",
  "file_start_computer_time",
  "file_version",
];

export const terra15: Hdf5Format = (root) => {
  if (!root.hasAttributes(...SIGNATURE)) return undefined;
  const product = root.text("data_product");
  // Version 4 names the group after the product.
  const group = required(
    root.group("data_product") ?? root.group(product ?? ""),
    "the group of the data product",
  );
  const time = timeAxis(group.dataset("gps_time") ?? group.requiredDataset("posix_time"));
  const distance = regularNumericAxis("distance", {
    first: root.requiredNumber("sensing_range_start"),
    step: root.requiredNumber("dx"),
    count: root.requiredNumber("nx"),
    units: "m",
  });
  const attrs = attrsOf({
    data_type: product,
    data_units: root.text("data_product_units"),
    instrument_id: root.text("serial_number"),
    pulse_rate: root.number("pulse_rate"),
    pulse_length: root.number("pulse_length"),
    gauge_length: root.number("gauge_length"),
  });
  return {
    format: "TERRA15",
    version: String(root.requiredNumber("file_version")),
    patches: time.count ? [patchOf(["time", "distance"], { time, distance }, attrs)] : [],
  };
};

function timeAxis(seconds: Dataset) {
  const count = writtenCount(seconds);
  if (count === 0) return storedTimeAxis("time", []);
  const first = secondsToNs(seconds.numberAt(0));
  return regularTimeAxis("time", { first, last: secondsToNs(seconds.numberAt(count - 1)), count });
}

/** The recorder allots a whole file at once, so an unfinished one ends in zeros. */
function writtenCount(seconds: Dataset): number {
  let [written, blank] = [0, seconds.count];
  for (let probe = blank - 1; written < blank; probe = Math.floor((written + blank) / 2)) {
    if (seconds.numberAt(probe) > 0) written = probe + 1;
    else blank = probe;
  }
  return written;
}

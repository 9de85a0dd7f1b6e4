import { type Dataset, type Group, required } from "../hdf5/node.js";
import { lengthsOf, patchesOf } from "./common/array-patches.js";
import { attrsOf } from "./common/attrs.js";
import { regularNumericAxis } from "./common/axis.js";
import { type Stamp, trustedStart } from "./common/clocks.js";
import { headerConflicts } from "./common/conflicts.js";
import { type Hdf5Format, staleCount } from "./common/hdf5-patch.js";
import { secondsIn, withoutZeros } from "./common/hdf5-times.js";
import { gaugeLength } from "./common/strain.js";
import { JITTER, timeAt } from "./common/time-gaps.js";
import {
  contradictsStep,
  runsAtStep,
  runsOfStoredTimes,
  type StoredTimes,
} from "./common/time-runs.js";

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
  const data = group.requiredDataset("data");
  const lengths = lengthsOf(data, "time", "distance");
  const { clock, conflict } = trustedClock(group);
  if (clock.stored !== lengths.time) {
    throw new Error(
      `${data.path} has ${lengths.time} samples, but ${clock.field} has ${clock.stored}`,
    );
  }
  const stepField = data.hasAttributes("dT") ? "dT" : "dt_computer";
  const step = 1e9 * (data.number(stepField) ?? root.number(stepField) ?? 0) || undefined;
  const time = step ? runsAtStep(clock.times, step, true) : runsOfStoredTimes(clock.times, JITTER);
  const distance = regularNumericAxis("distance", {
    first: root.requiredNumber("sensing_range_start"),
    step: root.requiredNumber("dx"),
    count: lengths.distance,
    units: "m",
  });
  const attrs = attrsOf({
    data_type: product,
    data_units: root.text("data_product_units"),
    instrument_id: root.text("serial_number"),
    pulse_rate: root.number("pulse_rate"),
    pulse_length: root.number("pulse_length"),
    ...gaugeLength(root.number("gauge_length")),
    ...headerConflicts(
      conflict,
      staleCount(root, "nx", lengths.distance),
      contradictsStep(time, step) && stepField,
    ),
  });
  const [dims, shape] = [
    ["time", "distance"],
    [time.count, lengths.distance],
  ];
  return {
    format: "TERRA15",
    version: String(root.requiredNumber("file_version")),
    patches: patchesOf(data, { dims, shape, time, coords: { distance }, attrs }),
  };
};

/** One of the two datasets of times. */
interface Clock extends Stamp {
  /** Those that were written. */
  times: StoredTimes;
  /** How many the dataset has room for. */
  stored: number;
  advances: boolean;
}

/** GPS time, unless it is stale, stuck, or ends before the computer's does. */
function trustedClock(group: Group): { clock: Clock; conflict?: string } {
  const [gps, computer] = ["gps_time", "posix_time"].map((name) => {
    const seconds = group.dataset(name);
    return seconds && clockIn(seconds);
  });
  const clock = required(gps ?? computer, `dataset ${group.path}/posix_time`);
  if (gps && computer?.advances) {
    const isComplete = gps.advances && gps.times.count >= computer.times.count;
    const conflict = isComplete ? trustedStart(gps, computer).conflict : gps.field;
    return { clock: conflict === gps.field ? computer : gps, conflict };
  }
  if (!clock.advances) throw new Error(`${group.path} has no usable times: they are zero or stuck`);
  return { clock };
}

function clockIn(seconds: Dataset): Clock {
  const times = { ...withoutZeros(secondsIn(seconds)), count: writtenCount(seconds) };
  const time = times.count > 0 ? timeAt(times, 0) : undefined;
  const advances = !!time && (times.count === 1 || timeAt(times, times.count - 1) !== time);
  return { field: seconds.name, time, times, stored: seconds.count, advances };
}

/** The recorder allocates a whole file at once, so an unfinished file ends in zeros. */
function writtenCount(seconds: Dataset): number {
  let [written, blank] = [0, seconds.count];
  for (let probe = blank - 1; written < blank; probe = Math.floor((written + blank) / 2)) {
    if (seconds.numbers(probe, probe + 1)[0]! > 0) written = probe + 1;
    else blank = probe;
  }
  return written;
}

import { type Dataset, type Group, required } from "../hdf5/node.js";
import { lengthsOf, patchesOf } from "./common/array-patches.js";
import { attrsOf } from "./common/attrs.js";
import { regularNumericAxis } from "./common/axis.js";
import { headerConflicts } from "./common/conflicts.js";
import { type Hdf5Format, staleCount } from "./common/hdf5-patch.js";
import { timesIn, withoutZeros } from "./common/hdf5-times.js";
import { measuredIn } from "./common/strain.js";
import { JITTER } from "./common/time-gaps.js";
import {
  contradictsStep,
  runsAtStep,
  runsOfStoredTimes,
  type StoredTimes,
} from "./common/time-runs.js";

/** The Geothermal Data Repository's layout: PRODML data with DAS-RCN metadata. */
export const gdr: Hdf5Format = (root) => {
  const metadata = root.group("DasMetadata");
  if (!metadata?.text("MetadataStandard")?.startsWith("DAS-RCN v1.")) return undefined;
  const acquisition = required(metadata.group("Interrogator/Acquisition"), "the group Acquisition");
  const data = root.requiredDataset("DasRawData/RawData");
  const dims = dimsOf(data);
  const channels = required(lengthsOf(data, ...dims).distance, "the locus in DasDimensions");
  const distance = regularNumericAxis("distance", {
    first: 0,
    step: acquisition.requiredNumber("SpatialSamplingInterval"),
    count: channels,
    units: knownText(acquisition, "SpatialSamplingIntervalUnit"),
  });
  const times = nanosecondsIn(root.requiredDataset("DasRawData/DasTimeArray"));
  const rate = acquisition.number("AcquisitionSampleRate");
  const step = rate ? 1e9 / rate : undefined;
  const time = step ? runsAtStep(times, step, true) : runsOfStoredTimes(times, JITTER);
  const attrs = attrsOf({
    gauge_length: acquisition.number("GaugeLength"),
    gauge_length_units: knownText(acquisition, "GaugeLengthUnit"),
    ...measuredIn(knownText(acquisition, "UnitOfMeasure")),
    instrument_id: knownText(metadata.group("Interrogator")!, "SerialNumber"),
    ...headerConflicts(
      staleCount(acquisition, "NumberOfChannels", channels),
      contradictsStep(time, step) && "AcquisitionSampleRate",
    ),
  });
  const patches = patchesOf(data, { dims, time, coords: { distance }, attrs });
  return { format: "GDR_DAS", version: "1", patches };
};

function knownText(group: Group, name: string): string | undefined {
  const text = group.text(name);
  return text?.toLowerCase() === "nan" ? undefined : text;
}

function dimsOf(data: Dataset): string[] {
  const names = String(data.attribute("DasDimensions") ?? "time,locus").split(",");
  return names.map((name) =>
    /^\s*time/i.test(name) ? "time" : name.trim().replace("locus", "distance"),
  );
}

function nanosecondsIn(times: Dataset): StoredTimes {
  if (!times.dtype?.includes("int"))
    throw new Error(`${times.path} does not hold whole nanoseconds`);
  return withoutZeros(timesIn(times, BigInt));
}

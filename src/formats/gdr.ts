import { type Dataset, type Group, required } from "../hdf5/node.js";
import { attrsOf } from "./common/attrs.js";
import { regularNumericAxis, regularTimeAxis } from "./common/axis.js";
import { type Hdf5Format, lengthsOf, patchOf } from "./common/hdf5-patch.js";

/** The Geothermal Data Repository's layout: PRODML data with DAS-RCN metadata. */
export const gdr: Hdf5Format = (root) => {
  const metadata = root.group("DasMetadata");
  if (!metadata?.text("MetadataStandard")?.startsWith("DAS-RCN v1.")) return undefined;
  const acquisition = metadata.group("Interrogator/Acquisition");
  const data = root.dataset("DasRawData/RawData");
  const times = root.dataset("DasRawData/DasTimeArray");
  if (!acquisition || !data || !times) return undefined;
  const dims = dimsOf(data);
  const distance = regularNumericAxis("distance", {
    first: 0,
    step: acquisition.requiredNumber("SpatialSamplingInterval"),
    count: required(lengthsOf(data, ...dims).distance, "the locus in DasDimensions"),
    units: knownText(acquisition, "SpatialSamplingIntervalUnit"),
  });
  const attrs = attrsOf({
    gauge_length: acquisition.number("GaugeLength"),
    gauge_length_units: knownText(acquisition, "GaugeLengthUnit"),
    data_units: knownText(acquisition, "UnitOfMeasure"),
    instrument_id: knownText(metadata.group("Interrogator")!, "SerialNumber"),
  });
  const patch = patchOf(dims, { time: timeAxis(times), distance }, attrs);
  return { format: "GDR_DAS", version: "1", patches: [patch] };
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

function timeAxis(times: Dataset) {
  const [first, last] = [times.at(0), times.at(-1)];
  if (typeof first !== "bigint" || typeof last !== "bigint") {
    throw new Error(`${times.path} does not hold whole nanoseconds`);
  }
  return regularTimeAxis("time", { first, last, count: times.count });
}

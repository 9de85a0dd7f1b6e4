import type { ScannedSource, SourceFile } from "../../model/scanner.js";
import { attrsOf } from "../common/attrs.js";
import { regularNumericAxis, regularTimeAxis } from "../common/axis.js";
import { readTdms, type TdmsContents } from "./segments.js";

const RATE = "SamplingFrequency[Hz]";

/** Silixa iDAS recordings. TDMS files from other instruments are of no known format. */
export function scanTdms(file: SourceFile): ScannedSource | undefined {
  const contents = readTdms(file, RATE);
  if (!contents?.properties.has(RATE)) return undefined;
  const { version, properties, sampleCounts } = contents;
  const channels = sampleCounts.length;
  const count = channels && sampleCounts.reduce((least, samples) => Math.min(least, samples));
  if (count === 0) throw new Error("the TDMS file holds no whole row of samples");

  const start = properties.get("GPSTimeStamp") ?? properties.get("CPUTimeStamp");
  if (typeof start !== "object" || start.kind !== "time") {
    throw new Error("the TDMS file has neither a GPSTimeStamp nor a CPUTimeStamp");
  }
  const rate = numberProperty(contents, RATE);
  const time = regularTimeAxis("time", { first: start.value, rate, count });
  const distance = regularNumericAxis("distance", {
    // StartPosition[m] is measured from inside the instrument, not along the fibre.
    first: numberProperty(contents, "Start Distance (m)", "StartPosition[m]"),
    step:
      numberProperty(contents, "SpatialResolution[m]") *
      numberProperty(contents, "Fibre Length Multiplier"),
    count: channels,
    units: "m",
  });
  const attrs = attrsOf([
    ...properties,
    ["n_channels", BigInt(channels)],
    ["data_type", "strain_rate"],
    ["instrument_id", properties.get("SystemInfomation.Devices0.SerialNum")],
  ]);
  return {
    format: "TDMS",
    version: String(version),
    patches: [
      { dims: ["time", "distance"], shape: [count, channels], attrs, coords: { time, distance } },
    ],
  };
}

/** The first of these properties that is a number. */
function numberProperty({ properties }: TdmsContents, ...names: string[]): number {
  for (const name of names) {
    const value = properties.get(name);
    if (typeof value === "number" || typeof value === "bigint") return Number(value);
  }
  throw new Error(`the TDMS file lacks the number "${names[0]}"`);
}

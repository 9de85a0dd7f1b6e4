import { UNKNOWN_ZONE } from "../../model/local-time.js";
import type { ScannedSource, SourceFile } from "../../model/scanner.js";
import { quoted } from "../../wording.js";
import { patchesOf } from "../common/array-patches.js";
import { attrsOf } from "../common/attrs.js";
import { regularNumericAxis } from "../common/axis.js";
import { headerConflicts } from "../common/conflicts.js";
import { type Packet, runsOfPackets } from "../common/packet-runs.js";
import { gaugeLength, silixaSignal } from "../common/strain.js";
import { readTdms, type TdmsContents, type TdmsProperties } from "./segments.js";
import { type StartTime, startTimeIn } from "./start-time.js";

const RATE = "SamplingFrequency[Hz]";
const RESOLUTION = "SpatialResolution[m]";
const MULTIPLIER = "Fibre Length Multiplier";
const START = "Start Distance (m)";
const STOP = "Stop Distance (m)";

/** Silixa iDAS recordings. TDMS files from other instruments are of no known format. */
export function scanTdms(file: SourceFile): ScannedSource | undefined {
  const contents = readTdms(file, RATE);
  if (!contents?.properties.has(RATE)) return undefined;
  const { version, properties, sampleCounts } = contents;
  const channels = sampleCounts.length;
  const rows = channels && sampleCounts.reduce((least, samples) => Math.min(least, samples));
  if (rows === 0) throw new Error("the TDMS file holds no whole row of samples");
  const start = startTimeIn(properties);
  if (!start) {
    throw new Error("the TDMS file has no GPSTimeStamp, CPUTimeStamp or ISO8601 Timestamp");
  }

  const stamps = segmentStamps(contents, start, rows);
  const rate = requiredNumber(properties, RATE);
  const time = runsOfPackets({ count: stamps.length, rows, rate, at: (index) => stamps[index]! });
  // StartPosition[m] is measured from inside the instrument, not along the fibre.
  const first = numberIn(properties, "StartPosition[m]");
  const axis = {
    first: requiredNumber(properties, START, first),
    step: requiredNumber(properties, RESOLUTION) * requiredNumber(properties, MULTIPLIER, 1),
  };
  const last = axis.first + (channels - 1) * axis.step;
  const isStopStale = Math.abs(requiredNumber(properties, STOP, last) - last) > 1.5 * axis.step;
  const output = properties.get("Acoustic Output");
  const patches = patchesOf(
    { path: "the TDMS file", shape: [rows, channels], arrayAddress: contents.address },
    {
      dims: ["time", "distance"],
      time,
      coords: {
        distance: regularNumericAxis("distance", { ...axis, count: channels, units: "m" }),
      },
      attrs: attrsOf([
        ...properties,
        ...Object.entries({
          n_channels: BigInt(channels),
          ...gaugeLength(numberIn(properties, "GaugeLength")),
          ...silixaSignal({
            isCounts: contents.isCounts,
            rate,
            nmPerRadian: numberIn(properties, "Unit Calibration (nm)"),
            output: typeof output === "string" ? output : undefined,
          }),
          instrument_id: properties.get("SystemInfomation.Devices0.SerialNum"),
          ...(start.isLocal && UNKNOWN_ZONE),
          ...headerConflicts(start.conflict, isStopStale && STOP),
        }),
      ]),
    },
  );
  return { format: "TDMS", version: String(version), patches };
}

/** The start, and each segment that states a new time. One that repeats the last says nothing. */
function segmentStamps({ properties, changes }: TdmsContents, start: StartTime, rows: number) {
  const stamps: Packet[] = [{ row: 0, time: start.time }];
  for (const { row, properties: written } of changes) {
    if (row >= rows) break;
    for (const name of [RATE, RESOLUTION, MULTIPLIER, START]) {
      if (written.has(name) && numberIn(written, name) !== numberIn(properties, name)) {
        throw new Error(`the TDMS file's ${quoted(name)} changes at row ${row}`);
      }
    }
    // The clocks differ by seconds, so a stamp counts only if it is from the same one.
    const stamp = startTimeIn(written);
    if (stamp?.clock !== start.clock || stamp.time === stamps.at(-1)!.time) continue;
    if (stamps.at(-1)!.row === row) stamps.pop();
    stamps.push({ row, time: stamp.time });
  }
  return stamps;
}

function numberIn(properties: TdmsProperties, name: string): number | undefined {
  const value = properties.get(name);
  return typeof value === "number" || typeof value === "bigint" ? Number(value) : undefined;
}

function requiredNumber(properties: TdmsProperties, name: string, fallback?: number): number {
  const value = numberIn(properties, name) ?? fallback;
  if (value === undefined) throw new Error(`the TDMS file lacks the number ${quoted(name)}`);
  return value;
}

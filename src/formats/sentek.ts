import { bytesAt } from "../model/bytes.js";
import type { Nanoseconds } from "../model/record.js";
import type { ScannedSource, SourceFile } from "../model/scanner.js";
import { parseTime } from "../model/time.js";
import {
  regularTimeAxis,
  secondsToNs,
  storedNumericAxis,
  storedTimeAxis,
  type TemporalCoord,
} from "./common/axis.js";

const HEADER_VALUES = 6;
const NAME_TIME = /_(\d{4})(\d\d)(\d\d)(\d\d)(\d\d)(\d\d)(\d{0,9})(?!\d)/;

/** All float32: a header, the distances, the times in seconds, and then the samples. */
export function scanSentek(file: SourceFile): ScannedSource | undefined {
  if (file.size < 4 * HEADER_VALUES) return undefined;
  const [sensors = 0, readings = 0, , isRate] = floatsAt(file, 0, HEADER_VALUES);
  const isCount = (value: number) => Number.isSafeInteger(value) && value > 1;
  if (!isCount(sensors) || !isCount(readings) || (isRate !== 0 && isRate !== 1)) return undefined;
  const size = 4 * (HEADER_VALUES + sensors + readings + sensors * readings);
  if (size !== file.size && !/\.das$/i.test(file.name)) return undefined;
  if (size > file.size) {
    throw new Error(`the Sentek file is cut short: it has ${file.size} of ${size} bytes`);
  }
  const distance = storedNumericAxis("distance", floatsAt(file, HEADER_VALUES, sensors));
  const time = timeAxis(baseTime(file.name), floatsAt(file, HEADER_VALUES + sensors, readings));
  const patch = {
    dims: ["distance", "time"],
    shape: [sensors, readings],
    attrs: { data_type: isRate ? "strain_rate" : "strain" },
    coords: { distance, time },
  };
  return { format: "sentek", version: "5", patches: [patch] };
}

function floatsAt(file: SourceFile, index: number, count: number): Float32Array {
  const bytes = bytesAt(file, 4 * index, 4 * count);
  return Float32Array.from({ length: count }, (_, i) => bytes.readFloatLE(4 * i));
}

function baseTime(name: string): Nanoseconds {
  const [, year, month, day, hour, minute, second, fraction] = NAME_TIME.exec(name) ?? [];
  const time = parseTime(`${year}-${month}-${day}T${hour}:${minute}:${second}.${fraction || 0}`);
  if (time === undefined) {
    throw new Error("a Sentek file needs its time in its name, as in Shot_20230328155653619.das");
  }
  return time;
}

/** After two days, a float32 is good only to 16 ms; allow for that and for a little jitter. */
function timeAxis(base: Nanoseconds, offsets: Float32Array): TemporalCoord {
  const [first, last, count] = [offsets[0]!, offsets.at(-1)!, offsets.length];
  const step = (last - first) / (count - 1);
  const slack = Math.max(Math.abs(first), Math.abs(last)) * 2 ** -23 + step / 4;
  const timeOf = (offset: number) => base + secondsToNs(offset);
  return offsets.every((offset, i) => Math.abs(offset - first - i * step) <= slack)
    ? regularTimeAxis("time", { first: timeOf(first), last: timeOf(last), count })
    : storedTimeAxis("time", Array.from(offsets, timeOf));
}

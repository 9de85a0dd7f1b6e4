import { bytesAt } from "../model/bytes.js";
import type { Nanoseconds } from "../model/record.js";
import type { RunRows } from "../model/runs.js";
import type { ScannedSource, SourceFile } from "../model/scanner.js";
import { parseTime } from "../model/time.js";
import { patchesOf } from "./common/array-patches.js";
import {
  isStraight,
  regularTimeAxis,
  secondsToNs,
  storedNumericAxis,
  storedTimeAxis,
  type TemporalCoord,
} from "./common/axis.js";
import { withAddress } from "./common/coord-values.js";
import { findRuns, JITTER, usualStep } from "./common/time-gaps.js";
import { cappedRuns, singleRun, type TimeRuns } from "./common/time-runs.js";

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
  withAddress(distance, { dtype: "<f4", offset: 4 * HEADER_VALUES, strides: [4] });
  const time = timeRuns(baseTime(file.name), floatsAt(file, HEADER_VALUES + sensors, readings));
  const attrs = { data_type: isRate ? "strain_rate" : "strain" };
  // The samples follow the times, one reading after another.
  const offset = size - 4 * sensors * readings;
  const arrayAddress = { dtype: "<f4", offset, strides: [4, 4 * sensors] };
  const patches = patchesOf(
    { path: "the Sentek file", shape: [sensors, readings], arrayAddress },
    { dims: ["distance", "time"], time, attrs, coords: { distance } },
  );
  return { format: "sentek", version: "5", patches };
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
function timeRuns(base: Nanoseconds, offsets: Float32Array): TimeRuns {
  const times = BigInt64Array.from(offsets, (offset) => base + secondsToNs(offset));
  const rounding = Math.max(Math.abs(offsets[0]!), Math.abs(offsets.at(-1)!)) * 2 ** -23 * 1e9;
  function axisOf({ from, to }: RunRows): TemporalCoord {
    const own = times.subarray(from, to);
    const [first, last, count] = [own[0]!, own.at(-1)!, own.length];
    const slack = rounding + Math.abs(Number(last - first)) / (count - 1) / 4;
    return isStraight(own, slack)
      ? regularTimeAxis("time", { first, last, count })
      : storedTimeAxis("time", own);
  }
  const count = times.length;
  const whole = axisOf({ from: 0, to: count });
  if (whole.step) return singleRun(whole);
  // Rounding can make the usual difference between neighbours zero, so it is taken over several.
  const stride = Math.ceil(count / 256);
  const step = usualStep(times.filter((_, row) => row % stride === 0));
  if (step === undefined) return singleRun(whole);
  const pace = { step: step / stride, jitter: JITTER + (rounding * stride) / Math.abs(step) };
  const rows = findRuns({ count, read: (from, to) => times.subarray(from, to) }, pace);
  return cappedRuns(count, rows, axisOf);
}

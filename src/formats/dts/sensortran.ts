import { packedArray } from "../../model/array-address.js";
import { bytesAt } from "../../model/bytes.js";
import type { ScannedSource, SourceFile } from "../../model/scanner.js";
import { NS_PER_SECOND } from "../../model/time.js";
import { regularNumericAxis } from "../common/axis.js";
import { distanceAxis, profilePatch, temperatureAttrs } from "./profile.js";

const HEADER_BYTES = 176;
const VERSION = 3;
const SURVEY = { temperature: 0, raw: 2 };
const DISTANCE_UNITS = ["m", "ft", undefined];
const VALUE_UNITS = ["K", "degC", "degF", "count"];
const MAX_POINTS = 2 ** 23;
const ZERO_CELSIUS = 273.15;

/**
 * A header and two arrays of four-byte values. `BinaryTemp.dat` has distances and temperatures.
 * `BinaryRawDTS.dat` has Stokes and anti-Stokes counts, for more points and with no distances.
 */
export function scanSensortran(file: SourceFile): ScannedSource | undefined {
  if (file.size < HEADER_BYTES) return undefined;
  const header = bytesAt(file, 0, HEADER_BYTES);
  const [survey, version] = [header.readInt16LE(0), header.readInt16LE(2)];
  const [distanceUnit, valueUnit] = [header.readUInt32LE(4), header.readUInt32LE(8)];
  const isSensortran =
    Object.values(SURVEY).includes(survey) &&
    distanceUnit < DISTANCE_UNITS.length &&
    valueUnit < VALUE_UNITS.length &&
    header.readUInt32LE(168) === HEADER_BYTES;
  if (!isSensortran) return undefined;
  if (version !== VERSION) throw new Error(`Sensortran version ${version} is not supported`);
  const count = header.readUInt32LE(12);
  const size = HEADER_BYTES + 8 * count;
  if (size !== file.size) {
    throw new Error(`the Sensortran header calls for ${size} bytes, but the file has ${file.size}`);
  }
  if (count === 0 || count > MAX_POINTS) throw new Error(`the Sensortran file has ${count} points`);

  const isRaw = survey === SURVEY.raw;
  const patch = profilePatch({
    start: { time: BigInt(header.readUInt32LE(36)) * NS_PER_SECOND, isLocal: false },
    positions: isRaw
      ? regularNumericAxis("sample", { first: 0, step: 1, count, dtype: "int64" })
      : distanceAxis(distancesOf(file, count), DISTANCE_UNITS[distanceUnit]),
    samples: packedArray(isRaw ? "<i4" : "<f4", HEADER_BYTES + (isRaw ? 0 : 4 * count), [1, count]),
    curves: isRaw ? [{ name: "AST", values: antiStokesOf(file, count) }] : [],
    attrs: {
      ...(isRaw
        ? { data_units: VALUE_UNITS[valueUnit], curves: "ST,AST" }
        : temperatureAttrs(VALUE_UNITS[valueUnit])),
      instrument_make: "Sensortran",
      channel: String(header.readInt32LE(20)),
      probe_name: header.toString("utf16le", 40, 168).split("\0")[0]!.toWellFormed(),
      reference_temperature: header.readFloatLE(32) - ZERO_CELSIUS,
    },
  });
  return { format: "Sensortran", version: String(version), patches: [patch] };
}

function antiStokesOf(file: SourceFile, count: number): Int32Array {
  const bytes = bytesAt(file, HEADER_BYTES + 4 * count, 4 * count);
  return Int32Array.from({ length: count }, (_, at) => bytes.readInt32LE(4 * at));
}

function distancesOf(file: SourceFile, count: number): Float32Array {
  const bytes = bytesAt(file, HEADER_BYTES, 4 * count);
  return Float32Array.from({ length: count }, (_, at) => bytes.readFloatLE(4 * at));
}

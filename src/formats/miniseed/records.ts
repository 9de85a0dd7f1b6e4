import { bytesUpTo, viewOf } from "../../model/bytes.js";
import type { Nanoseconds } from "../../model/record.js";
import type { SourceFile } from "../../model/scanner.js";
import { isOrdinalDate, ordinalTime } from "../common/ordinal-time.js";
import { type Payload, STEIM1, STEIM2 } from "./encodings.js";

export interface SeedRecord {
  version: 2 | 3;
  /** Such as `FDSN:9N_00066__H_S_F`. */
  sourceId: string;
  start: Nanoseconds;
  /** How finely `start` is written. */
  resolution: Nanoseconds;
  rate: number;
  count: number;
  /** Unknown in a record without blockette 1000. */
  encoding?: number;
  publication: number;
  length: number;
}

const V2_HEADER_BYTES = 48;
const V3_HEADER_BYTES = 40;
/** `MS` and the version. */
const V3_MARK = 0x4d5303;
/** A sequence number and a quality letter. Some recorders put any bytes in the codes that follow. */
const V2_OPENING = /^[\d \0]{6}[RDQM][ \0]/;
const ANY_OPENING = /(?=[\d \0]{6}[RDQM][ \0]|MS[^ -~])/g;
/** A noise record, or space that was never written. */
const BLANK = /^[\d \0]{0,6}[ \0]*$/;
/** The first control header of a full SEED volume, whose data records come after all of those. */
const VOLUME_OPENING = /^\d{6}V /;
const SMALLEST_RECORD = 64;
const LARGEST_RECORD = 2 ** 20;
const MAX_LEADING_NOISE = 64 * 1024;
const SEARCH_BYTES = 512;
const TEN_THOUSANDTH = 100_000n;
const MICROSECOND = 1000n;
const CORRECTION_APPLIED = 2;

const headerAt = (file: SourceFile, offset: number) => bytesUpTo(file, offset, V2_HEADER_BYTES);
const isHeader = (bytes: Buffer) => v3Start(bytes) !== undefined || v2Start(bytes) !== undefined;
const isBlank = (header: Buffer) => BLANK.test(header.toString("latin1"));

/** Where the data records start. Undefined for a file of another format. */
export function firstRecordOffset(file: SourceFile): number | undefined {
  const opening = headerAt(file, 0);
  if (isHeader(opening)) return 0;
  if (VOLUME_OPENING.test(opening.toString("latin1"))) return findHeader(file, 0, file.size);
  return isBlank(opening) ? findHeader(file, 0, MAX_LEADING_NOISE + 1) : undefined;
}

/**
 * Visits every whole record, and searches past whatever else lies among them. Returns the number
 * of bytes so passed over, not counting noise records.
 */
export function visitRecords(
  file: SourceFile,
  start: number,
  visit: (record: SeedRecord, offset: number) => void,
): number {
  let skippedBytes = 0;
  for (let offset = start; offset < file.size; ) {
    const header = headerAt(file, offset);
    const record = recordAt(file, offset, header);
    if (record && offset + record.length <= file.size) {
      visit(record, offset);
      offset += record.length;
    } else {
      const next = findHeader(file, offset + 1, file.size) ?? file.size;
      if (!isBlank(header)) skippedBytes += next - offset;
      offset = next;
    }
  }
  return skippedBytes;
}

export const recordAt = (file: SourceFile, offset: number, header = headerAt(file, offset)) =>
  readV3(file, offset, header) ?? readV2(file, offset, header);

/**
 * Where the samples are in the record that starts at `at`. It runs for every record that is decoded,
 * so it reads no more of the header than it needs.
 */
export function payloadAt(view: DataView, at: number, longest: number): Payload {
  const limit = Math.min(at + longest, view.byteLength);
  if (view.getUint32(at) >>> 8 === V3_MARK) {
    const encoding = view.getUint8(at + 15);
    const start = at + V3_HEADER_BYTES + view.getUint8(at + 33) + view.getUint16(at + 34, true);
    const end = Math.min(start + view.getUint32(at + 36, true), limit);
    const littleEndian = encoding !== STEIM1 && encoding !== STEIM2;
    return { view, start, end, count: view.getUint32(at + 24, true), encoding, littleEndian };
  }
  const little = !isBigEndianDate(view, at);
  const start = at + view.getUint16(at + 44, little);
  if (start < at + V2_HEADER_BYTES) throw new Error("its samples start inside its header");
  const count = view.getUint16(at + 30, little);
  let least = V2_HEADER_BYTES;
  for (let next = view.getUint16(at + 46, little); next >= least && at + next + 8 <= limit; ) {
    if (view.getUint16(at + next, little) === 1000) {
      const end = Math.min(at + 2 ** view.getUint8(at + next + 6), limit);
      const encoding = view.getUint8(at + next + 4);
      return {
        view,
        start,
        end,
        count,
        encoding,
        littleEndian: view.getUint8(at + next + 5) === 0,
      };
    }
    least = next + 4;
    next = view.getUint16(at + next + 2, little);
  }
  return { view, start, end: limit, count, encoding: STEIM1, littleEndian: little };
}

const isBigEndianDate = (view: DataView, at: number): boolean =>
  isOrdinalDate(view.getUint16(at + 20), view.getUint16(at + 22));

/** The first offset from `from` up to `to` at which a record's header starts. */
function findHeader(file: SourceFile, from: number, to: number): number | undefined {
  for (let start = from; start < Math.min(to, file.size); start += SEARCH_BYTES) {
    const bytes = bytesUpTo(file, start, SEARCH_BYTES + V2_HEADER_BYTES);
    for (const { index } of bytes.toString("latin1").matchAll(ANY_OPENING)) {
      if (isHeader(bytes.subarray(index))) return start + index;
    }
  }
  return undefined;
}

function v3Start(header: Buffer): Nanoseconds | undefined {
  if (header.length < V3_HEADER_BYTES || header.toString("latin1", 0, 3) !== "MS\x03") {
    return undefined;
  }
  const [year, day] = [header.readUInt16LE(8), header.readUInt16LE(10)];
  const time = ordinalTime(year, day, header[12]!, header[13]!, header[14]!);
  return time === undefined ? undefined : time + BigInt(header.readUInt32LE(4));
}

function readV3(file: SourceFile, offset: number, header: Buffer): SeedRecord | undefined {
  const start = v3Start(header);
  if (start === undefined) return undefined;
  const [rateOrPeriod, idBytes] = [header.readDoubleLE(16), header[33]!];
  return {
    version: 3,
    sourceId: bytesUpTo(file, offset + V3_HEADER_BYTES, idBytes).toString(),
    start,
    // Many were converted from version 2, or written with microsecond clocks.
    resolution: MICROSECOND,
    rate: rateOrPeriod < 0 ? -1 / rateOrPeriod : rateOrPeriod,
    count: header.readUInt32LE(24),
    encoding: header[15]!,
    publication: header[32]!,
    length: V3_HEADER_BYTES + idBytes + header.readUInt16LE(34) + header.readUInt32LE(36),
  };
}

/** Nothing states the header's byte order: it is the one in which the date makes sense. */
function v2Start(header: Buffer): { time: Nanoseconds; littleEndian: boolean } | undefined {
  if (header.length < V2_HEADER_BYTES || !V2_OPENING.test(header.toString("latin1", 0, 8))) {
    return undefined;
  }
  const view = viewOf(header);
  for (const littleEndian of [false, true]) {
    const uint16 = (at: number) => view.getUint16(at, littleEndian);
    const time = ordinalTime(uint16(20), uint16(22), header[24]!, header[25]!, header[26]!);
    if (time !== undefined) {
      return { time: time + BigInt(uint16(28)) * TEN_THOUSANDTH, littleEndian };
    }
  }
  return undefined;
}

function readV2(file: SourceFile, offset: number, header: Buffer): SeedRecord | undefined {
  const stamp = v2Start(header);
  if (!stamp) return undefined;
  const { time, littleEndian } = stamp;
  const view = viewOf(header);
  const factor = (at: number) => view.getInt16(at, littleEndian);
  const code = (from: number, to: number) =>
    header.toString("latin1", from, to).replace(/[^!-~]/g, "");
  const correction = header[36]! & CORRECTION_APPLIED ? 0 : view.getInt32(40, littleEndian);
  const channel = [15, 16, 17].map((at) => code(at, at + 1));
  const record: SeedRecord = {
    version: 2,
    sourceId: `FDSN:${[code(18, 20), code(8, 13), code(13, 15), ...channel].join("_")}`,
    start: time + BigInt(correction) * TEN_THOUSANDTH,
    resolution: TEN_THOUSANDTH,
    rate: nominalRate(factor(32), factor(34)),
    count: view.getUint16(30, littleEndian),
    publication: "RDQM".indexOf(code(6, 7)) + 1,
    length: 0,
  };

  // Each blockette must lie after the last, so that a corrupt chain ends.
  let least = V2_HEADER_BYTES;
  for (let at = view.getUint16(46, littleEndian); at >= least; ) {
    if (offset + at + 8 > file.size) break;
    const blockette = viewOf(file.read(offset + at, 8));
    applyBlockette(record, blockette, littleEndian);
    least = at + 4;
    at = blockette.getUint16(2, littleEndian);
  }
  record.length ||= lengthToNextRecord(file, offset);
  const isPossible = record.length >= SMALLEST_RECORD && record.length <= LARGEST_RECORD;
  return isPossible ? record : undefined;
}

/** Without blockette 1000, a record ends at the next one or with the file. 0 if it does neither. */
function lengthToNextRecord(file: SourceFile, offset: number): number {
  const rest = Math.min(file.size - offset, LARGEST_RECORD);
  for (let length = SMALLEST_RECORD; length <= rest; length *= 2) {
    const next = headerAt(file, offset + length);
    const isNoise = /^\d{6} {42}/.test(next.toString("latin1"));
    if (next.length === 0 || isNoise || isHeader(next)) return length;
  }
  return 0;
}

/** A negative number divides. */
function nominalRate(factor: number, multiplier: number): number {
  const above = (factor < 0 ? 1 : factor) * Math.max(multiplier, 1);
  return above / (Math.max(-factor, 1) * Math.max(-multiplier, 1));
}

function applyBlockette(record: SeedRecord, blockette: DataView, littleEndian: boolean): void {
  const type = blockette.getUint16(0, littleEndian);
  if (type === 100) record.rate = blockette.getFloat32(4, littleEndian);
  if (type === 1000) {
    record.encoding = blockette.getUint8(4);
    record.length = 2 ** blockette.getUint8(6);
  }
  if (type === 1001) {
    record.start += BigInt(blockette.getInt8(5)) * MICROSECOND;
    record.resolution = MICROSECOND;
  }
}

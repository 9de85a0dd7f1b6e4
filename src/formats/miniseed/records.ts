import { bytesUpTo, viewOf } from "../../model/bytes.js";
import type { Nanoseconds } from "../../model/record.js";
import type { SourceFile } from "../../model/scanner.js";
import { ordinalTime } from "../common/ordinal-time.js";

export interface SeedRecord {
  version: 2 | 3;
  /** Such as `FDSN:9N_00066__H_S_F`. */
  sourceId: string;
  start: Nanoseconds;
  /** How finely `start` is written. */
  resolution: Nanoseconds;
  rate: number;
  count: number;
  encoding: number;
  publication: number;
  length: number;
}

const V2_HEADER_BYTES = 48;
const V3_HEADER_BYTES = 40;
/** A sequence number, a quality letter, and the station, location, channel and network codes. */
const V2_OPENING = /^[\d \0]{6}[RDQM][ \0][\w \0-]{12}$/;
const SMALLEST_RECORD = 128;
const TEN_THOUSANDTH = 100_000n;
const MICROSECOND = 1000n;
const CORRECTION_APPLIED = 2;

/** Whether the file opens with the header of a miniSEED record. */
export function isMiniseed(file: SourceFile): boolean {
  const header = bytesUpTo(file, 0, V2_HEADER_BYTES);
  return v3Start(header) !== undefined || v2Start(header) !== undefined;
}

/** Every whole record. An unfinished last one does not count. */
export function* readSeedRecords(file: SourceFile): Generator<SeedRecord> {
  for (let offset = 0; offset + V2_HEADER_BYTES <= file.size; ) {
    const header = bytesUpTo(file, offset, V2_HEADER_BYTES);
    const record = readV3(file, offset, header) ?? readV2(file, offset, header);
    if (!record && !isPadding(header)) {
      throw new Error(`the miniSEED file is corrupt: no record starts at byte ${offset}`);
    }
    if (record === "unfinished") return;
    offset += record?.length ?? SMALLEST_RECORD;
    if (record && offset <= file.size) yield record;
  }
}

/** A blank record, perhaps with a sequence number, or space that was never written. */
function isPadding(header: Buffer): boolean {
  return /^\d{0,6}[ \0]+$/.test(header.toString("latin1"));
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
  if (header.length < V2_HEADER_BYTES || !V2_OPENING.test(header.toString("latin1", 0, 20))) {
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

function readV2(
  file: SourceFile,
  offset: number,
  header: Buffer,
): SeedRecord | "unfinished" | undefined {
  const stamp = v2Start(header);
  if (!stamp) return undefined;
  const { time, littleEndian } = stamp;
  const view = viewOf(header);
  const factor = (at: number) => view.getInt16(at, littleEndian);
  const code = (from: number, to: number) =>
    header.toString("latin1", from, to).replace(/[ \0]/g, "");
  const correction = header[36]! & CORRECTION_APPLIED ? 0 : view.getInt32(40, littleEndian);
  const channel = [15, 16, 17].map((at) => code(at, at + 1));
  const record: SeedRecord = {
    version: 2,
    sourceId: `FDSN:${[code(18, 20), code(8, 13), code(13, 15), ...channel].join("_")}`,
    start: time + BigInt(correction) * TEN_THOUSANDTH,
    resolution: TEN_THOUSANDTH,
    rate: nominalRate(factor(32), factor(34)),
    count: view.getUint16(30, littleEndian),
    encoding: 0,
    publication: "RDQM".indexOf(code(6, 7)) + 1,
    length: 0,
  };

  // Each blockette must lie after the last, so that a corrupt chain ends.
  let least = V2_HEADER_BYTES;
  for (let at = view.getUint16(46, littleEndian); at >= least; ) {
    if (offset + at + 8 > file.size) return "unfinished";
    const blockette = viewOf(file.read(offset + at, 8));
    applyBlockette(record, blockette, littleEndian);
    least = at + 4;
    at = blockette.getUint16(2, littleEndian);
  }
  if (record.length < least) {
    throw new Error(`the miniSEED record at byte ${offset} gives no length (blockette 1000)`);
  }
  return record;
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

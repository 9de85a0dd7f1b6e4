import { type ByteCursor, bytesAt, bytesUpTo, cursorOver, viewOf } from "../../model/bytes.js";
import type { Attr } from "../../model/record.js";
import type { ScannedAddress, SourceFile } from "../../model/scanner.js";
import { NS_PER_SECOND } from "../../model/time.js";
import { addressOf, isSameLayout } from "./array-address.js";
import { type ChannelLayout, chunksOf, type SegmentData, segmentsReader } from "./decode.js";
import { isScaleProperty, scaleCount } from "./scales.js";

export type TdmsValue = Attr | number | bigint | undefined;

export type TdmsProperties = Map<string, TdmsValue>;

export interface TdmsContents {
  version: number;
  /** The root's properties, as they stand when the first samples are written. */
  properties: TdmsProperties;
  /** The root's properties that later segments write, with the rows that come before each. */
  changes: { row: number; properties: TdmsProperties }[];
  /** For each channel, the samples that are really in the file. */
  sampleCounts: number[];
  /** Whether the samples are integers that no `NI_Scale` turns into something else. */
  isCounts: boolean;
  address: ScannedAddress | undefined;
}

interface Channel {
  layout: ChannelLayout;
  samples: number;
}

/** The objects of the latest segment in their order, each with its channel if it has samples there. */
type Listed = Map<string, Channel | undefined>;

interface Segment {
  flags: number;
  littleEndian: boolean;
  version: number;
  metadataStart: number;
  dataStart: number;
  /** Past the end of the file if the writer did not finish. */
  end: number;
}

const LEAD_IN_BYTES = 28;
const MAX_METADATA_BYTES = 64 * 1024 * 1024;
const FLAG = { metadata: 2, newObjects: 4, data: 8, interleaved: 32, bigEndian: 64, daqmx: 128 };
const NO_DATA = 0xffffffff;
const SAME_AS_BEFORE = 0;
const TEXT = 0x20;
const SECONDS_FROM_1904_TO_1970 = 2_082_844_800n;

type ReadValue = (view: DataView, littleEndian: boolean) => TdmsValue;

/** NumPy's letter for the types whose samples are plain numbers. */
const SAMPLE_KINDS: Record<number, string> = {
  1: "i",
  2: "i",
  3: "i",
  4: "i",
  5: "u",
  6: "u",
  7: "u",
  8: "u",
  9: "f",
  10: "f",
  25: "f",
  26: "f",
};

const FIXED_TYPES: Record<number, [bytes: number, read: ReadValue]> = {
  1: [1, (view) => BigInt(view.getInt8(0))],
  2: [2, (view, little) => BigInt(view.getInt16(0, little))],
  3: [4, (view, little) => BigInt(view.getInt32(0, little))],
  4: [8, (view, little) => view.getBigInt64(0, little)],
  5: [1, (view) => BigInt(view.getUint8(0))],
  6: [2, (view, little) => BigInt(view.getUint16(0, little))],
  7: [4, (view, little) => BigInt(view.getUint32(0, little))],
  8: [8, (view, little) => view.getBigUint64(0, little)],
  9: [4, (view, little) => view.getFloat32(0, little)],
  10: [8, (view, little) => view.getFloat64(0, little)],
  25: [4, (view, little) => view.getFloat32(0, little)],
  26: [8, (view, little) => view.getFloat64(0, little)],
  33: [1, (view) => view.getUint8(0) !== 0],
  68: [16, timestamp],
  // Complex numbers, which no attr can hold.
  524300: [8, () => undefined],
  1048589: [16, () => undefined],
};

/**
 * Visits the header of every segment. Gives up, with undefined, as soon as it is plain that the
 * root lacks the `required` property, since other programs' files can hold types that we do not read.
 */
export function readTdms(file: SourceFile, required: string): TdmsContents | undefined {
  if (bytesUpTo(file, 0, 4).toString("latin1") !== "TDSm") return undefined;
  const first = readLeadIn(file, 0);
  if (!first || first.dataStart > file.size) throw new Error("the TDMS header is cut short");
  if (first.flags & FLAG.daqmx || !metadataOf(file, first).includes(required)) return undefined;

  const properties: TdmsProperties = new Map();
  const changes: TdmsContents["changes"] = [];
  const channels = new Map<string, Channel>();
  const listed: Listed = new Map();
  const scaleProperties = new Map<string, TdmsProperties>();
  const segments: SegmentData[] = [];
  let active: Channel[] = [];
  let layouts: ChannelLayout[] = [];
  let segment: Segment | undefined = first;
  while (segment && segment.dataStart <= file.size) {
    const { flags, littleEndian, dataStart } = segment;
    if (flags & FLAG.metadata) {
      if (flags & FLAG.newObjects) listed.clear();
      const row = channels.values().next().value?.samples ?? 0;
      const written: TdmsProperties = row === 0 ? properties : new Map();
      const cursor = cursorOver(metadataOf(file, segment), "the TDMS header", littleEndian);
      for (let objects = cursor.uint32(); objects > 0; objects--) {
        const path = takeText(cursor);
        listed.set(path, takeLayout(cursor, path, littleEndian, channels));
        for (let count = cursor.uint32(); count > 0; count--) {
          const [name, value] = [takeText(cursor), takeValue(cursor, littleEndian)];
          if (path === "/") written.set(name, value);
          if (!isScaleProperty(name)) continue;
          scaleProperties.set(path, (scaleProperties.get(path) ?? new Map()).set(name, value));
        }
      }
      if (row > 0 && written.size > 0) changes.push({ row, properties: written });
      active = [...listed.values()].filter((channel) => channel !== undefined);
      // Segments share one list for as long as it holds, since there may be many of both.
      const isSame =
        active.length === layouts.length &&
        active.every(({ layout }, at) => layout === layouts[at]);
      if (!isSame) layouts = active.map(({ layout }) => layout);
    }
    const bytes = Math.min(segment.end, file.size) - dataStart;
    if (flags & FLAG.data && bytes > 0) {
      const [isInterleaved, isCut] = [(flags & FLAG.interleaved) !== 0, segment.end > file.size];
      const data = {
        start: dataStart,
        bytes,
        isInterleaved,
        isCut,
        littleEndian,
        channels: layouts,
      };
      const { chunks, partial } = chunksOf(data);
      for (const [at, channel] of active.entries()) {
        channel.samples += chunks * channel.layout.samplesPerChunk + partial[at]!;
      }
      segments.push(data);
    }
    segment = readLeadIn(file, segment.end);
  }
  // A channel with no scale of its own has its group's, or else the file's.
  const scales = [...channels.keys()].map((path) =>
    [path, /^\/'(?:[^']|'')*'/.exec(path)?.[0] ?? "/", "/"]
      .map((owner) => scaleProperties.get(owner))
      .find((own) => own && scaleCount(own) > 0),
  );
  const isScaled = scales.some(Boolean);
  return {
    version: first.version,
    properties,
    changes,
    sampleCounts: [...channels.values()].map((channel) => channel.samples),
    isCounts:
      !isScaled && [...channels.values()].every(({ layout }) => /[iu]/.test(layout.kind ?? "")),
    address: (!isScaled && addressOf(segments)) || segmentsReader(file, segments, scales),
  };
}

function readLeadIn(file: SourceFile, start: number): Segment | undefined {
  const metadataStart = start + LEAD_IN_BYTES;
  if (metadataStart > file.size) return undefined;
  const bytes = bytesAt(file, start, LEAD_IN_BYTES);
  // Space that was reserved but never written.
  if (bytes.every((byte) => byte === 0)) return undefined;
  const view = viewOf(bytes);
  const flags = view.getUint32(4, true);
  const littleEndian = !(flags & FLAG.bigEndian);
  const end = metadataStart + Number(view.getBigUint64(12, littleEndian));
  const dataStart = metadataStart + Number(view.getBigUint64(20, littleEndian));
  if (bytes.toString("latin1", 0, 4) !== "TDSm" || dataStart > end) {
    throw new Error(`the TDMS segment at byte ${start} is corrupt`);
  }
  const version = view.getUint32(8, littleEndian);
  return { flags, littleEndian, version, metadataStart, dataStart, end };
}

function metadataOf(file: SourceFile, { metadataStart, dataStart }: Segment): Buffer {
  if (dataStart - metadataStart > MAX_METADATA_BYTES) {
    throw new Error("a TDMS header is over the limit of 64 MiB");
  }
  return bytesAt(file, metadataStart, dataStart - metadataStart);
}

/** The object as a channel, laid out as from this segment on. Undefined if it has no samples here. */
function takeLayout(
  cursor: ByteCursor,
  path: string,
  littleEndian: boolean,
  channels: Map<string, Channel>,
): Channel | undefined {
  const indexBytes = cursor.uint32();
  if (indexBytes === NO_DATA) return undefined;
  const known = channels.get(path);
  if (indexBytes === SAME_AS_BEFORE) {
    if (known) return known;
    throw new Error("a TDMS channel repeats a layout that it never had");
  }
  const type = cursor.uint32();
  const layout: ChannelLayout = {
    position: known?.layout.position ?? channels.size,
    kind: SAMPLE_KINDS[type],
    sampleBytes: fixedType(type)[0],
    samplesPerChunk: Number(viewOf(cursor.take(12)).getBigUint64(4, littleEndian)),
  };
  if (!known) channels.set(path, { layout, samples: 0 });
  else if (!isSameLayout(known.layout, layout)) known.layout = layout;
  return channels.get(path);
}

function takeText(cursor: ByteCursor): string {
  return cursor.take(cursor.uint32()).toString();
}

function takeValue(cursor: ByteCursor, littleEndian: boolean): TdmsValue {
  const type = cursor.uint32();
  if (type === TEXT) return takeText(cursor);
  const [bytes, read] = fixedType(type);
  return read(viewOf(cursor.take(bytes)), littleEndian);
}

function fixedType(type: number): [bytes: number, read: ReadValue] {
  const found = FIXED_TYPES[type];
  if (!found) throw new Error(`the TDMS data type 0x${type.toString(16)} is not supported here`);
  return found;
}

/** To the microsecond, as LabVIEW's stamps pass through float seconds. Zero means "not set". */
function timestamp(view: DataView, littleEndian: boolean): Attr | undefined {
  const fraction = view.getBigUint64(littleEndian ? 0 : 8, littleEndian);
  const seconds = view.getBigInt64(littleEndian ? 8 : 0, littleEndian);
  if (seconds === 0n && fraction === 0n) return undefined;
  const microseconds = (fraction * 1_000_000n + 2n ** 63n) >> 64n;
  const value = (seconds - SECONDS_FROM_1904_TO_1970) * NS_PER_SECOND + microseconds * 1000n;
  return { kind: "time", value };
}

import type { ArrayAddress } from "../../model/array-address.js";
import { bytesAt } from "../../model/bytes.js";
import { UNKNOWN_ZONE } from "../../model/local-time.js";
import type { Attr, Nanoseconds } from "../../model/record.js";
import type { ScannedPatch, ScannedSource, SourceFile } from "../../model/scanner.js";
import { attrsOf } from "../common/attrs.js";
import { type NumericCoord, regularNumericAxis, regularTimeAxis } from "../common/axis.js";
import { headerConflicts } from "../common/conflicts.js";
import { gpsToUtc } from "../common/gps-time.js";
import { refuseMovedFields } from "./custom-layout.js";
import { gatherDecoder } from "./decode.js";
import { statedStarts, withFraction } from "./fraction.js";
import { type Gather, readGathers } from "./gathers.js";
import { type BinaryHeader, readBinaryHeader, readTraceHeader } from "./headers.js";
import { fibreDistances, signalOf } from "./silixa.js";
import { cardsOf, FILE_HEADER_BYTES, readTextHeaders, TEXT_BYTES } from "./text-headers.js";

export function scanSegy(file: SourceFile): ScannedSource | undefined {
  if (file.size < FILE_HEADER_BYTES) return undefined;
  const header = bytesAt(file, 0, FILE_HEADER_BYTES);
  const binary = readBinaryHeader(header, false) ?? readBinaryHeader(header, true);
  if (!binary || !isSegy(file, header, binary)) return undefined;
  const text = readTextHeaders(file, textHeaderCount(binary));
  if (text.layout !== undefined) refuseMovedFields(text.layout);
  const start = Math.max(binary.firstTraceOffset, text.end);
  const area = { file, binary, start, end: file.size - binary.trailerBytes };
  const gathers = readGathers(area);
  const last = gathers.at(-1);
  if (!last) throw new Error("the SEG-Y file is cut short: it has no whole trace");
  const hasWrongCount = binary.traces > 0 && binary.traces !== last.firstTrace + last.traces;
  const cards = cardsOf(header);
  const facts = {
    hasWrongCount,
    starts: statedStarts(cards, file.name),
    signal: attrsOf(signalOf(cards)),
  };
  const patches = gathers.map((gather) => ({
    ...gatherPatch(gather, facts, fibreDistances(area, gather, cards)),
    array_address: addressOf(gather, binary),
    decoder: gatherDecoder(file, binary, gather),
  }));
  return { format: "segy", version: `${binary.major}.${binary.minor}`, patches };
}

/** The offset of the first trace, where it is stated, limits the count. */
function textHeaderCount({ textHeaders, firstTraceOffset }: BinaryHeader): number {
  if (firstTraceOffset < FILE_HEADER_BYTES) return textHeaders;
  const room = Math.floor((firstTraceOffset - FILE_HEADER_BYTES) / TEXT_BYTES);
  return textHeaders < 0 ? room : Math.min(textHeaders, room);
}

/**
 * SEG-Y has no magic number. So the binary header must be confirmed by the text header, or by what
 * follows it.
 */
function isSegy(file: SourceFile, header: Buffer, binary: BinaryHeader): boolean {
  const text = header.subarray(0, TEXT_BYTES);
  // The first two lines start with a C, in ASCII or EBCDIC.
  if ([0x43, 0xc3].some((letter) => text[0] === letter && text[80] === letter)) return true;
  if (binary.samples === 0 || text.some((byte) => byte > 0 && byte < 9)) return false;
  const count = textHeaderCount(binary);
  if (count < 0) return file.size > FILE_HEADER_BYTES + 1 && opensStanza(file);
  const start = Math.max(binary.firstTraceOffset, FILE_HEADER_BYTES + TEXT_BYTES * count);
  const trace = readTraceHeader(file, binary, start);
  if (!trace) return false;
  const fillsFile = (file.size - start) % (trace.bytes + binary.samples * binary.sampleBytes) === 0;
  return trace.samples % 0x10000 === binary.samples % 0x10000 || (fillsFile && isBlank(text));
}

const opensStanza = (file: SourceFile): boolean =>
  ["2828", "4d4d"].includes(bytesAt(file, FILE_HEADER_BYTES, 2).toString("hex"));

const isBlank = (text: Buffer): boolean => text.every((byte) => byte === text[0]);

function addressOf(gather: Gather, { dtype, sampleBytes }: BinaryHeader): ArrayAddress | undefined {
  const { offset, bytes, samples, starts } = gather;
  if (!dtype || starts) return undefined;
  return { dtype, offset: offset + bytes, strides: [sampleBytes, bytes + samples * sampleBytes] };
}

/** What holds for all the gathers of a file. */
interface FileFacts {
  hasWrongCount: boolean;
  starts: Nanoseconds[];
  signal: Record<string, Attr>;
}

function gatherPatch(
  gather: Gather,
  { hasWrongCount, starts, signal }: FileFacts,
  distance?: NumericCoord,
): ScannedPatch {
  const { kind, samples, microseconds, firstTrace, traces } = gather;
  const stated = withFraction(gather.first, starts);
  const first = gather.isGps ? gpsToUtc(stated) : stated;
  const along = distance ? "distance" : "channel";
  if (!(microseconds > 0)) throw new Error("the SEG-Y file gives no sample interval");
  return {
    dims: ["time", along],
    shape: [samples, traces],
    attrs: {
      ...signal,
      ...headerConflicts(...gather.conflicts, hasWrongCount && "binary_traces"),
      ...(gather.isLocal && UNKNOWN_ZONE),
    },
    coords: {
      time: regularTimeAxis("time", { first, kind, rate: 1e6 / microseconds, count: samples }),
      ...(distance && { distance }),
      channel: regularNumericAxis(along, {
        first: firstTrace,
        step: 1,
        count: traces,
        dtype: "int64",
      }),
    },
  };
}

import { createRequire } from "node:module";
import type * as Protobuf from "protobufjs";
import type { Nanoseconds } from "../../model/record.js";
import { NS_PER_SECOND } from "../../model/time.js";

/** Only the fields that we read. The names are ours; the numbers are Sintela's. */
const SCHEMA = `
  syntax = "proto2";
  message Stamp { optional int64 seconds = 1; optional int32 nanoseconds = 2; }
  message Instrument {
    optional string manufacturer = 1; optional string model = 3; optional string serial = 4;
  }
  message Statistics { optional int32 fibre = 8; }
  message Recording {
    optional string namespace = 1; optional Stamp stamp = 2;
    optional Instrument instrument = 3; optional Statistics statistics = 7;
  }
  message Common {
    optional Stamp stamp = 1; optional int32 channels = 2; optional float rate = 3;
    optional float spacing = 4; optional float gaugeLength = 5; optional int32 startChannel = 6;
    optional bool dropped = 10; optional int32 dataType = 11; optional int32 demodulation = 12;
  }
  message Series {
    optional Common common = 1; optional uint32 firstSample = 2; optional uint32 samples = 3;
    optional int32 channelStep = 4;
  }
  message Band {
    optional int32 type = 1; optional float start = 2; optional float end = 3;
    optional string description = 5; optional string source = 6;
  }
  message Bands { optional Common common = 1; repeated Band bands = 2; }
  message Spectra {
    optional Common common = 1; optional uint32 bins = 2; optional float binWidth = 3;
    optional int32 channelStep = 5; optional bool complex = 8;
  }
`;

interface Stamp {
  /** A Long. */
  seconds: { toString(): string };
  nanoseconds: number;
}

export interface Common {
  stamp: Stamp | null;
  channels: number;
  rate: number;
  spacing: number;
  gaugeLength: number;
  startChannel: number;
  dropped: boolean;
  dataType: number;
  demodulation: number;
}

export interface Messages {
  Recording: {
    namespace: string;
    stamp: Stamp | null;
    instrument: { manufacturer: string; model: string; serial: string } | null;
    statistics: { fibre: number } | null;
  };
  Series: { common: Common; firstSample: number; samples: number; channelStep: number };
  Bands: {
    common: Common;
    bands: { type: number; start: number; end: number; description: string; source: string }[];
  };
  Spectra: {
    common: Common;
    bins: number;
    binWidth: number;
    channelStep: number;
    complex: boolean;
  };
}

const require = createRequire(import.meta.url);

/** Loaded late, since every scanning thread imports this file. */
const protobuf = (): typeof Protobuf => require("protobufjs");

let root: Protobuf.Root | undefined;

/** Absent numbers are zero, and absent messages null. */
export function decodeMessage<Name extends keyof Messages>(
  name: Name,
  bytes: Uint8Array,
): Messages[Name] {
  root ??= protobuf().parse(SCHEMA).root;
  return root.lookupType(name).decode(bytes) as unknown as Messages[Name];
}

/** Where the header lies in a data message, given its opening: it is field 1, before the samples. */
export function headerExtent(opening: Uint8Array): { offset: number; length: number } {
  const reader = protobuf().Reader.create(opening);
  if (reader.uint32() !== 0x0a) throw new Error("it does not start with a header");
  const length = reader.uint32();
  return { offset: reader.pos, length };
}

export function stampTime({ seconds, nanoseconds }: Stamp): Nanoseconds {
  return BigInt(seconds.toString()) * NS_PER_SECOND + BigInt(nanoseconds);
}

const WIRE_TYPE = { bytes: 2, fixed32: 5 };

/** Copies the bytes of a repeated field of floats, packed or not. False unless they just fill `out`. */
export function copyFloats(message: Uint8Array, field: number, out: Uint8Array): boolean {
  const reader = protobuf().Reader.create(message);
  let filled = 0;
  while (reader.pos < reader.len) {
    const tag = reader.uint32();
    const type = tag & 7;
    if (tag >>> 3 !== field || !Object.values(WIRE_TYPE).includes(type)) reader.skipType(type);
    else {
      const length = type === WIRE_TYPE.bytes ? reader.uint32() : 4;
      if (filled + length > out.length) return false;
      out.set(message.subarray(reader.pos, reader.skip(length).pos), filled);
      filled += length;
    }
  }
  return filled === out.length;
}

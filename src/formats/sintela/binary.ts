import { packedArray } from "../../model/array-address.js";
import { bytesAt, bytesUpTo } from "../../model/bytes.js";
import type { ScannedSource, SourceFile } from "../../model/scanner.js";
import { patchesOf } from "../common/array-patches.js";
import { attrsOf } from "../common/attrs.js";
import { type Packet, runsOfPackets } from "../common/packet-runs.js";
import { sintelaDistance, sintelaSignal } from "./shared.js";

const HEADER_BYTES = 96;
/** The sync word 0x11223344, then the header's size. */
const SIGNATURE = Buffer.from([0x44, 0x33, 0x22, 0x11, HEADER_BYTES, 0, 0, 0]);

/** Equal packets, each a header and float32 samples. An unfinished last packet does not count. */
export function scanSintelaBinary(file: SourceFile): ScannedSource | undefined {
  if (!bytesUpTo(file, 0, SIGNATURE.length).equals(SIGNATURE)) return undefined;
  const header = bytesAt(file, 0, HEADER_BYTES);
  const version = header.readUInt32LE(8);
  if (version !== 3) throw new Error(`Sintela binary version ${version} is not supported`);
  const [channels, samples] = [header.readUInt32LE(28), header.readUInt32LE(32)];
  const packetBytes = HEADER_BYTES + 4 * channels * samples;
  const packets = Math.floor(file.size / packetBytes);
  if (packets === 0 || packetBytes === HEADER_BYTES) {
    throw new Error("the Sintela file is cut short: it has no whole packet of samples");
  }
  function packetAt(index: number): Packet {
    const own = bytesAt(file, index * packetBytes, HEADER_BYTES);
    const agrees = (from: number, to: number) => own.compare(header, from, to, from, to) === 0;
    if (agrees(0, 12) && agrees(28, 48)) {
      return { row: index * samples, time: own.readBigInt64LE(20) };
    }
    throw new Error(`Sintela packet ${index + 1} is corrupt, or is not laid out as the first is`);
  }

  const [rate, rows] = [header.readFloatLE(36), packets * samples];
  const fibre = {
    channels,
    spacing: header.readFloatLE(40),
    startChannel: header.readUInt32LE(52),
  };
  const array = {
    dims: ["time", "distance"],
    time: runsOfPackets({ count: packets, rows, rate, at: packetAt }),
    attrs: attrsOf({
      ...sintelaSignal(header[76]!),
      gauge_length: header.readFloatLE(44),
      gauge_length_units: "m",
      gps_status: BigInt(header.readUInt32LE(68)),
    }),
    coords: {
      distance: sintelaDistance(fibre, header.readUInt32LE(56) || 1),
    },
  };
  const shape = [rows, channels];
  const blocks = { length: samples, stride: packetBytes };
  const arrayAddress = { ...packedArray("<f4", HEADER_BYTES, shape), blocks };
  const patches = patchesOf({ path: "the Sintela file", shape, arrayAddress }, array);
  return { format: "Sintela_Binary", version: "3", patches };
}

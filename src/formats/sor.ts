import { type ByteCursor, bytesUpTo, cursorOver } from "../model/bytes.js";
import { readFlat } from "../model/samples/address-reads.js";
import { type Decoder, sliced } from "../model/samples/samples.js";
import type { ScannedSource, SourceFile } from "../model/scanner.js";
import { NS_PER_SECOND } from "../model/time.js";
import { attrsOf } from "./common/attrs.js";
import { regularNumericAxis, storedTimeAxis } from "./common/axis.js";
import { headerConflicts } from "./common/conflicts.js";

const LIGHT_METRES_PER_MICROSECOND = 299.792458;
/** Far more than the map, or the opening fields of any block, can need. */
const OPENING_BYTES = 16 * 1024;
const POINTS_HEADER_BYTES = 12;
const BYTES_PER_POINT = 2;

/** An OTDR trace in Telcordia's SR-4731 format, issue 2. */
export function scanSor(file: SourceFile): ScannedSource | undefined {
  const signature = bytesUpTo(file, 0, 6);
  if (signature.length < 6 || signature.toString("latin1", 0, 4) !== "Map\0") return undefined;
  const version = signature.readUInt16LE(4);
  if (version < 200 || version > 299) return undefined;
  const { openBlock, blockBytes, blockStart } = readMap(file);

  const fixed = openBlock("FxdParams").take(32);
  const data = openBlock("DataPts").take(POINTS_HEADER_BYTES);
  const traces = data.readUInt16LE(4);
  if (fixed.readUInt16LE(16) > 1 || traces !== 1) {
    throw new Error("only SOR files with one pulse width and one trace are supported");
  }
  const stated = [fixed.readUInt32LE(24), data.readUInt32LE(0), data.readUInt32LE(6)];
  const held = (blockBytes("DataPts") - POINTS_HEADER_BYTES) / BYTES_PER_POINT;
  // A block may be padded, so its size decides only if the counts disagree or do not fit in it.
  const isAgreed = stated.every((points) => points === stated[0] && points <= held);
  const count = isAgreed ? stated[0] : stated.find((points) => points === held);
  if (count === undefined) {
    throw new Error("the SOR file's FxdParams, DataPts and size disagree on the number of points");
  }
  const spacing = fixed.readUInt32LE(20) / 1e8;
  const refractiveIndex = fixed.readUInt32LE(28) / 1e5;
  const step = (spacing * LIGHT_METRES_PER_MICROSECOND) / refractiveIndex;
  const supplier = openBlock("SupParams");
  const [manufacturer, model, serial] = [1, 2, 3].map(() => supplier.text().trim());
  const patch = {
    dims: ["time", "distance"],
    shape: [1, count],
    decoder: traceDecoder(
      file,
      blockStart("DataPts") + POINTS_HEADER_BYTES,
      count,
      data.readUInt16LE(10),
    ),
    attrs: attrsOf({
      data_type: "otdr",
      data_units: "dB",
      manufacturer,
      model,
      serial_number: serial,
      instrument_id: [manufacturer, model, serial].filter(Boolean).join("-"),
      wavelength_nm: fixed.readUInt16LE(6) / 10,
      sample_spacing_usec: spacing,
      refractive_index: refractiveIndex,
      acquisition_range_m: step * count,
      trace_count: BigInt(traces),
      sample_scale: BigInt(data.readUInt16LE(10)),
      ...headerConflicts(
        ...stated.map((points, at) => points !== count && (at ? "DataPts" : "FxdParams")),
      ),
    }),
    coords: {
      time: storedTimeAxis("time", [BigInt(fixed.readUInt32LE(0)) * NS_PER_SECOND]),
      distance: regularNumericAxis("distance", { first: 0, step, count, units: "m" }),
    },
  };
  return { format: "SR4731", version: String(version), patches: [patch] };
}

/** A point is a loss, in thousandths of a decibel times `scale` / 1000. The weakest becomes 0 dB. */
function traceDecoder(file: SourceFile, offset: number, count: number, scale: number): Decoder {
  return (ranges) => {
    const points = { dtype: "<u2", offset, strides: [BYTES_PER_POINT] };
    const losses = readFlat(file, points, [], [{ from: 0, to: count }]).data as Uint16Array;
    const most = losses.reduce((a, b) => Math.max(a, b), 0);
    const data = Float64Array.from(losses, (loss) => ((most - loss) * scale) / 1e6);
    return sliced({ dtype: "float64", shape: [1, count], data }, ranges);
  };
}

/** Blocks are read and measured from just after their name. */
function readMap(file: SourceFile) {
  const map = cursorOver(bytesUpTo(file, 6, OPENING_BYTES), "the SOR map");
  const blocks = new Map<string, { offset: number; size: number }>();
  let offset = map.uint32();
  // The count includes the map itself.
  for (let others = map.uint16() - 1; others > 0; others--) {
    const [name, , size] = [map.text(), map.uint16(), map.uint32()];
    blocks.set(name, { offset, size });
    offset += size;
  }
  const blockBytes = (name: string) => blocks.get(name)!.size - name.length - 1;
  const blockStart = (name: string) => blocks.get(name)!.offset + name.length + 1;
  const openBlock = (name: string): ByteCursor => {
    const block = blocks.get(name);
    if (!block) throw new Error(`the SOR file has no ${name} block`);
    const what = `the SOR block ${name}`;
    if (block.offset + block.size > file.size) throw new Error(`${what} is cut short`);
    const bytes = bytesUpTo(file, block.offset, Math.min(block.size, OPENING_BYTES));
    const cursor = cursorOver(bytes, what);
    if (cursor.text() !== name) throw new Error(`${what} is not where the map says`);
    return cursor;
  };
  return { openBlock, blockBytes, blockStart };
}

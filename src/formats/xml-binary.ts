import { dtypeCode, isDtypeCode, packedArray } from "../model/array-address.js";
import { bytesUpTo } from "../model/bytes.js";
import type { FolderScanner, ScannedPatch, ScannedSource, SourceFolder } from "../model/scanner.js";
import { parseTime } from "../model/time.js";
import { quoted } from "../wording.js";
import { attrsOf } from "./common/attrs.js";
import { regularNumericAxis, regularTimeAxis } from "./common/axis.js";
import { headerConflicts } from "./common/conflicts.js";
import { gaugeLength } from "./common/strain.js";
import { parseXml } from "./xml.js";

type Element = Record<string, unknown>;

const MARKER = "metadata.xml";
const MAX_METADATA_BYTES = 1024 * 1024;
const SIGNATURE = ["<DasInterrogatorSerial", "<OutputTemporalSamplingRate"];
const NAME_TIME = /_(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d)(?:_(\d{1,9}))?Z?\.raw$/i;

/** A folder of `.raw` files, each a patch that starts at the time in its name. */
export const xmlBinaryScanner: FolderScanner = { marker: MARKER, scan: scanXmlBinary };

function scanXmlBinary(folder: SourceFolder): ScannedSource | undefined {
  const file = folder.open(MARKER);
  const xml = new TextDecoder().decode(bytesUpTo(file, 0, MAX_METADATA_BYTES));
  if (!SIGNATURE.every((tag) => xml.includes(tag))) return undefined;
  if (file.size > MAX_METADATA_BYTES) throw new Error(`${MARKER} is over the limit of 1 MiB`);
  const patchOf = describeFiles(parseXml(xml, MARKER, { attributes: false }));
  const names = folder.files.filter((name) => /^[^.].*\.raw$/i.test(name));
  const patches = names.flatMap((name) => patchOf(name, folder.open(name).size) ?? []);
  if (patches.length === 0) throw new Error("the folder has no .raw file with a whole frame");
  return { format: "XMLBinary", version: "1", patches };
}

/** Gives the patch of a file, from its name and size; none until it holds a whole frame. */
function describeFiles(root: Element): (name: string, size: number) => ScannedPatch | undefined {
  const [zoneName, zone] = onlyChild(root, "Zones") as [string, Element];
  const spacing = numberIn(root, "OriginalSpatialSamplingInterval");
  const channels = numberIn(zone, "NumberOfChannels");
  const distance = regularNumericAxis("distance", {
    first: (numberIn(zone, "StartChannel") - 1) * spacing,
    step: numberIn(zone, "Stride") * spacing,
    count: channels,
    units: textIn(root, "Units"),
  });
  const attrs = attrsOf({
    ...gaugeLength(numberIn(root, "GaugeLengthM")),
    pulse_width_ns: numberIn(root, "PulseWidthNs"),
    instrument_id: onlyChild(root, "DasInterrogatorSerial")[1],
    zone_name: zoneName,
  });
  const rate = numberIn(root, "OutputTemporalSamplingRate");
  const frames = numberIn(root, "NumberOfFrames");
  const isTransposed = /^(true|1)$/i.test(textIn(root, "TransposedData"));
  const sampleBytes = Number(/\d+$/.exec(textIn(root, "DataType"))?.[0] ?? NaN) / 8;
  if (!(sampleBytes > 0)) throw new Error(`<DataType> in ${MARKER} must be a type such as int16`);
  const kind = /^(u?int|float)\d+$/.exec(textIn(root, "DataType"))?.[1] ?? "?";
  const dtype = dtypeCode(kind[0]!, sampleBytes);
  const hasAddress = isDtypeCode(dtype) && Number.isInteger(channels);

  return (name, size) => {
    const held = size / (channels * sampleBytes);
    // Extra bytes are more frames only if they make whole ones.
    const count = Number.isInteger(held) ? held : Math.min(frames, Math.floor(held));
    // A transposed file is written channel by channel, so it has no whole frame until the end.
    if (count === 0 || (isTransposed && count < frames)) return undefined;
    const time = regularTimeAxis("time", { first: startOf(name), rate, count });
    const shape = isTransposed ? [channels, count] : [count, channels];
    return {
      source_patch_id: name,
      dims: isTransposed ? ["distance", "time"] : ["time", "distance"],
      shape,
      array_address:
        hasAddress && !name.includes("\\")
          ? { file: name, ...packedArray(dtype, 0, shape) }
          : undefined,
      attrs: { ...attrs, ...headerConflicts(held !== frames && "NumberOfFrames") },
      coords: { time, distance },
    };
  };
}

function startOf(name: string): bigint {
  const [, year, month, day, hour, minute, second, fraction = "0"] = NAME_TIME.exec(name) ?? [];
  const time = parseTime(`${year}-${month}-${day}T${hour}:${minute}:${second}.${fraction}`);
  if (time === undefined) {
    throw new Error(`${quoted(name)} lacks a time such as DAS_20240530T011500_000000Z.raw has`);
  }
  return time;
}

function onlyChild(parent: Element, name: string): [name: string, content: unknown] {
  const element = parent[name];
  const [child, ...others] = typeof element === "object" ? Object.entries(element!) : [];
  if (!child || others.length > 0 || Array.isArray(child[1])) {
    throw new Error(`<${name}> in ${MARKER} must hold exactly one element`);
  }
  return child;
}

function textIn(parent: Element, name: string): string {
  const text = parent[name];
  if (typeof text !== "string" || !text) throw new Error(`${MARKER} lacks a value for <${name}>`);
  return text;
}

function numberIn(parent: Element, name: string): number {
  const text = textIn(parent, name);
  if (!Number.isFinite(Number(text))) {
    throw new Error(`<${name}> in ${MARKER} is ${quoted(text)}, which is not a number`);
  }
  return Number(text);
}

import { messageOf } from "../../errors.js";
import { bytesAt, bytesUpTo } from "../../model/bytes.js";
import type { Coord, Nanoseconds } from "../../model/record.js";
import type { ScannedSource, SourceFile } from "../../model/scanner.js";
import { patchesOf } from "../common/array-patches.js";
import { attrsOf } from "../common/attrs.js";
import { regularNumericAxis, storedNumericAxis, stringAxis } from "../common/axis.js";
import { type Packet, runsOfPackets } from "../common/packet-runs.js";
import { runsOfStoredTimes, type TimeRuns } from "../common/time-runs.js";
import { recordsDecoder } from "./decode.js";
import { type Common, decodeMessage, headerExtent, type Messages, stampTime } from "./messages.js";
import { sintelaDistance, sintelaSignal } from "./shared.js";

type Family = "Series" | "Bands" | "Spectra";

/** A record's tag, and where its message lies. */
interface Envelope {
  tag: string;
  offset: number;
  length: number;
}

/** What one family's records add to the parts that all share. */
interface Content {
  common: Common;
  channelStep: number;
  time: TimeRuns;
  /** A third dimension, and the coordinates along it. */
  extra?: { dim: string; coords: Record<string, Coord> };
  attrs: Record<string, unknown>;
  /** Of each record, if that is not one. */
  rows?: number[];
  isComplex?: boolean;
}

const MAGIC = "PBUF";
const ENVELOPE_BYTES = 12;
const MAX_HEADER_BYTES = 16 * 1024 * 1024;
const PHASE_BAND = 13;
/** The field of a data message that holds its samples. */
const SAMPLES_FIELD = { Series: 3, Bands: 2, Spectra: 2 };
const FAMILIES = new Map<string, Family>([
  ["TS05", "Series"],
  ["BAND", "Bands"],
  ["FFT", "Spectra"],
  ["FFT-", "Spectra"],
]);

/** A chain of records that makes one array. An unfinished last record does not count. */
export function scanSintelaProtobuf(file: SourceFile): ScannedSource | undefined {
  if (bytesUpTo(file, 0, 4).toString("latin1") !== MAGIC) return undefined;
  const envelopes = [...readEnvelopes(file)];
  const records = envelopes.filter(({ tag }) => FAMILIES.has(tag));
  if (!records[0]) throw new Error("the Sintela file has no whole TS05, BAND or FFT record");
  const family = FAMILIES.get(records[0].tag)!;
  if (records.some(({ tag }) => FAMILIES.get(tag) !== family)) {
    throw new Error("the Sintela file mixes time series, bands or spectra");
  }
  const { common, channelStep, time, extra, attrs, rows, isComplex } = readContent(
    file,
    family,
    records,
  );
  const dims = ["time", "distance", ...(extra ? [extra.dim] : [])];
  const distance = sintelaDistance(common, channelStep);
  const coords: Record<string, Coord> = { distance, ...extra?.coords };
  const meta = envelopes.findLast(({ tag }) => tag === "META");
  const shape = dims.map((dim) => (dim === "time" ? time : coords[dim]!).count!);
  const array = {
    dims,
    time,
    attrs: attrsOf({
      ...attrs,
      ...(meta && recordingAttrs(readMessage(file, meta, "Recording"))),
      data_category: "DAS",
      packet_type: records[0].tag,
      gauge_length: common.gaugeLength,
      gauge_length_units: "m",
      start_channel: BigInt(common.startChannel),
      channel_step: family === "Bands" ? undefined : BigInt(channelStep),
    }),
    coords,
  };
  const decoder = recordsDecoder(
    file,
    records.map((record, at) => ({ ...record, rows: rows?.[at] ?? 1 })),
    { field: SAMPLES_FIELD[family], dtype: isComplex ? "complex64" : "float32", shape },
  );
  const patches = patchesOf({ path: "the Sintela file", shape, decoder }, array);
  return { format: "Sintela_Protobuf", version: "1", patches };
}

function* readEnvelopes(file: SourceFile): Generator<Envelope> {
  for (let start = 0; start + ENVELOPE_BYTES <= file.size; ) {
    const bytes = bytesAt(file, start, ENVELOPE_BYTES);
    if (bytes.toString("latin1", 0, 4) !== MAGIC) {
      throw new Error(`the Sintela file is corrupt: no record starts at byte ${start}`);
    }
    const [offset, length] = [start + ENVELOPE_BYTES, bytes.readUInt32LE(8)];
    start = offset + length;
    if (start > file.size) return;
    yield { tag: bytes.toString("latin1", 4, 8).replaceAll("\0", ""), offset, length };
  }
}

/** All of a META message, or the header of a data message. */
function readMessage<Name extends keyof Messages>(
  file: SourceFile,
  record: Envelope,
  name: Name,
): Messages[Name] {
  try {
    const { offset, length } =
      name === "Recording"
        ? { offset: 0, length: record.length }
        : headerExtent(file.read(record.offset, Math.min(record.length, 6)));
    if (offset + length > record.length || length > MAX_HEADER_BYTES) {
      throw new Error("its header is too long");
    }
    const message = decodeMessage(name, file.read(record.offset + offset, length));
    if ("common" in message && !message.common?.stamp) throw new Error("it has no time");
    return message;
  } catch (error) {
    const start = record.offset - ENVELOPE_BYTES;
    throw new Error(`cannot read the Sintela record at byte ${start}: ${messageOf(error)}`);
  }
}

function readContent(file: SourceFile, family: Family, records: Envelope[]): Content {
  const headers = <Name extends Family>(name: Name) =>
    records.map((record) => readMessage(file, record, name));
  if (family === "Series") return seriesContent(headers(family));
  return family === "Bands" ? bandsContent(headers(family)) : spectraContent(headers(family));
}

/** Throws unless all the headers have the same channels and the same `settings`. */
function firstIfAllAgree<Header extends { common: Common }>(
  headers: Header[],
  settings: (header: Header) => unknown,
): Header {
  const layouts = headers.map((header) => {
    const { channels, spacing, gaugeLength, startChannel } = header.common;
    return JSON.stringify([channels, spacing, gaugeLength, startChannel, settings(header)]);
  });
  const changed = layouts.findIndex((layout) => layout !== layouts[0]);
  if (changed > 0) throw new Error(`the Sintela settings change at data record ${changed + 1}`);
  return headers[0]!;
}

const timeOf = ({ common }: { common: Common }): Nanoseconds => stampTime(common.stamp!);

/** For bands and spectra, of which each record is one row. */
function recordTimes(headers: { common: Common }[]): TimeRuns {
  const times = BigInt64Array.from(headers, timeOf);
  return runsOfStoredTimes({ count: times.length, read: (from, to) => times.subarray(from, to) });
}

function seriesContent(headers: Messages["Series"][]): Content {
  const first = firstIfAllAgree(headers, ({ common, channelStep }) => [
    common.rate,
    common.dataType,
    channelStep,
  ]);
  const filled = headers.filter(({ samples }) => samples > 0);
  if (filled.length === 0) throw new Error("the Sintela file's records hold no samples");
  const packets: Packet[] = [];
  const losses: number[] = [];
  let rows = 0;
  for (const [index, header] of filled.entries()) {
    const before = filled[index - 1];
    const isNext =
      !before || header.firstSample === (before.firstSample + before.samples) % 2 ** 32;
    if (!isNext) losses.push(index);
    packets.push({ row: rows, time: timeOf(header) });
    rows += header.samples;
  }
  const at = (index: number) => packets[index]!;
  const { common } = first;
  return {
    common,
    channelStep: first.channelStep || 1,
    time: runsOfPackets({ count: packets.length, rows, rate: common.rate, at, losses }),
    rows: headers.map((header) => header.samples),
    attrs: {
      // Data types are numbered one higher than in the binary format.
      ...sintelaSignal(common.dataType - 1),
      demod_data_type: String(common.demodulation),
      has_dropped_samples: headers.some((header) => header.common.dropped) || undefined,
    },
  };
}

function bandsContent(headers: Messages["Bands"][]): Content {
  const { common, bands } = firstIfAllAgree(headers, (header) => header.bands);
  const edges = (edge: "start" | "end") =>
    storedNumericAxis(
      "band",
      bands.map((band) => band[edge]),
      { units: "Hz" },
    );
  const labels = (label: "description" | "source") =>
    stringAxis(
      "band",
      bands.map((band) => band[label]),
    );
  const coords = {
    band: regularNumericAxis("band", { first: 0, step: 1, count: bands.length, dtype: "int64" }),
    band_start_frequency: edges("start"),
    band_end_frequency: edges("end"),
    band_description: labels("description"),
    band_source: labels("source"),
  };
  return {
    common,
    channelStep: 1,
    time: recordTimes(headers),
    extra: { dim: "band", coords },
    attrs: {
      data_type: "frequency_band_energy",
      data_units: bands.every((band) => band.type === PHASE_BAND) ? "rad" : undefined,
    },
  };
}

function spectraContent(headers: Messages["Spectra"][]): Content {
  const first = firstIfAllAgree(headers, (h) => [h.bins, h.binWidth, h.channelStep, h.complex]);
  const axis = { first: 0, step: first.binWidth, count: first.bins, units: "Hz" };
  return {
    common: first.common,
    channelStep: first.channelStep || 1,
    time: recordTimes(headers),
    extra: { dim: "frequency", coords: { frequency: regularNumericAxis("frequency", axis) } },
    isComplex: first.complex,
    attrs: { data_type: first.complex ? "fourier_transform" : "power_spectral_density" },
  };
}

function recordingAttrs({ namespace, stamp, instrument, statistics }: Messages["Recording"]) {
  return {
    recorder_namespace: namespace,
    metadata_recording_time: stamp && { kind: "time", value: stampTime(stamp) },
    instrument_manufacturer: instrument?.manufacturer,
    instrument_model: instrument?.model,
    serial_number: instrument?.serial,
    instrument_id: instrument?.serial,
    fiber_id: statistics && Object.hasOwn(statistics, "fibre") ? BigInt(statistics.fibre) : null,
  };
}

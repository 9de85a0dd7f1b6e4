import type { ArrayAddress } from "../../model/array-address.js";
import { evenValues } from "../../model/samples/even-values.js";
import type { Decoder } from "../../model/samples/samples.js";
import type { ScannedPatch, ScannedSource, SourceFile } from "../../model/scanner.js";
import { attrsOf } from "../common/attrs.js";
import {
  regularTimeAxis,
  storedNumericAxis,
  stringAxis,
  type TemporalCoord,
} from "../common/axis.js";
import { withValues } from "../common/coord-values.js";
import { MAX_RUNS } from "../common/time-runs.js";
import { decodeRun } from "./decode.js";
import { sampleTypeOfEncoding } from "./encodings.js";
import { firstRecordOffset, visitRecords } from "./records.js";
import { append, joinInTimeOrder, type Run, runOf } from "./runs.js";

/** One source id, with its parts. */
interface Channel {
  source_id: string;
  network: string;
  station: string;
  location: string;
  seed_channel: string;
}

const LABELS = ["source_id", "network", "station", "location", "seed_channel"] as const;

/** Each run of each channel is a patch, so that a gap in one channel does not divide the others. */
export function scanMiniseed(file: SourceFile): ScannedSource | undefined {
  const start = firstRecordOffset(file);
  if (start === undefined) return undefined;
  const runsBySource = new Map<string, Run[]>();
  let version: number | undefined;
  const skippedBytes = visitRecords(file, start, (record, offset) => {
    version ??= record.version;
    // Log messages and other records that are not time series have no rate.
    if (record.count === 0 || !(record.rate > 0 && record.rate < Infinity)) return;
    if (!runsBySource.has(record.sourceId)) runsBySource.set(record.sourceId, []);
    append(runsBySource.get(record.sourceId)!, runOf(record, offset));
  });
  if (!version) throw new Error("the miniSEED file is cut short: it has no whole record");
  if (runsBySource.size === 0) {
    throw new Error("the miniSEED file has no samples at a rate, only logs or empty records");
  }

  const byChannel = channelsOf([...runsBySource.keys()]).map((channel) =>
    channelPatches(file, channel, joinInTimeOrder(runsBySource.get(channel.source_id)!)),
  );
  const patches = withDistinctIds(byChannel);
  if (skippedBytes > 0) {
    const value = BigInt(skippedBytes);
    for (const { attrs } of patches) attrs.mseed_skipped_bytes = { kind: "int", value };
  }
  return { format: "MSEED", version: String(version), patches };
}

function channelPatches(file: SourceFile, channel: Channel, stored: Run[]): ScannedPatch[] {
  // A run that is stored twice, at one quality, counts once.
  const keyOf = (run: Run) => `${patchId(run, channel)}/${run.publication}`;
  const runs = [...new Map(stored.map((run) => [keyOf(run), run])).values()];
  if (runs.length > MAX_RUNS) return [unevenPatch(file, channel, runs)];
  const isRepeated = repeatedAmong(runs.map((run) => patchId(run, channel)));
  return runs.map((run) => {
    const patch = patchOf(channel, run);
    if (isRepeated(patch.source_patch_id)) patch.source_patch_id = keyOf(run);
    patch.array_address = addressOf(run);
    patch.decoder = decoderOf(file, [run]);
    return patch;
  });
}

/** One uneven patch, for a channel with more runs than are worth indexing. */
function unevenPatch(file: SourceFile, channel: Channel, runs: Run[]): ScannedPatch {
  const whole = { ...runs[0]!, count: 0 };
  for (const { count, last } of runs) {
    whole.count += count;
    if (last > whole.last) whole.last = last;
  }
  const patch = patchOf(channel, whole);
  patch.coords.time = withValues({ ...timeAxis(whole), step: null }, () => {
    const times = new BigInt64Array(whole.count);
    let row = 0;
    for (const run of runs) {
      times.set(evenValues(timeAxis(run)) as BigInt64Array, row);
      row += run.count;
    }
    return times;
  });
  patch.attrs.hidden_gaps = { kind: "int", value: BigInt(runs.length - 1) };
  return { ...patch, decoder: decoderOf(file, runs) };
}

const DTYPES: Record<string, string> = {
  uint8: "|u1",
  int32: "<i4",
  float32: "<f4",
  float64: "<f8",
};

/** A window's records can be found by bisection, with no scan, if they lie evenly and keep time. */
function addressOf({ offsets, length, encoding, isOnTime }: Run): ArrayAddress | undefined {
  const [offset = 0, second = offset + length] = offsets;
  const stride = second - offset;
  const isEven = stride > 0 && offsets.every((at, record) => at === offset + record * stride);
  const dtype = DTYPES[sampleTypeOfEncoding(encoding) ?? ""];
  if (!dtype || !isEven || !isOnTime) return undefined;
  return { dtype, miniseed: { offset, length, stride, count: offsets.length } };
}

function decoderOf(file: SourceFile, runs: Run[]): Decoder {
  return ([, range]) => {
    const [dtype = "int32", other] = new Set(runs.map((run) => sampleTypeOfEncoding(run.encoding)));
    if (other) throw new Error(`its miniSEED records mix ${dtype} and ${other} samples`);
    const offsets = runs.flatMap((run) => run.offsets);
    const rows = [0];
    for (const { counts } of runs) for (const count of counts) rows.push(rows.at(-1)! + count);
    const records = {
      count: offsets.length,
      recordBytes: runs.reduce((longest, { length }) => Math.max(longest, length), 0),
      offsetOf: (record: number) => offsets[record]!,
      rowOf: (record: number) => rows[record]!,
    };
    return decodeRun(file, records, { dtype, rows: rows.at(-1)! }, range!);
  };
}

function repeatedAmong<T>(items: T[]): (item: T | undefined) => boolean {
  const uses = new Map<T | undefined, number>();
  for (const item of items) uses.set(item, (uses.get(item) ?? 0) + 1);
  return (item) => uses.get(item)! > 1;
}

/** Channels with the same times would have one id, so each adds its position in the file. */
function withDistinctIds(byChannel: ScannedPatch[][]): ScannedPatch[] {
  const isRepeated = repeatedAmong(byChannel.flat().map((patch) => patch.source_patch_id));
  return byChannel.flatMap((patches, position) =>
    patches.map((patch) => {
      const id = patch.source_patch_id;
      return isRepeated(id) ? { ...patch, source_patch_id: `${id}@${position}` } : patch;
    }),
  );
}

/** In order of station, then of source id. An id that is not FDSN's stands for the station. */
function channelsOf(sourceIds: string[]): Channel[] {
  const order = (a: string, b: string) => Number(a > b) - Number(a < b);
  return sourceIds
    .map((source_id) => {
      const codes = source_id.startsWith("FDSN:") ? source_id.slice(5).split("_") : ["", source_id];
      const [network = "", station = "", location = "", ...letters] = codes;
      const seed_channel = letters.join(letters.every((code) => code.length <= 1) ? "" : "_");
      return { source_id, network, station, location, seed_channel };
    })
    .sort((a, b) => order(a.station, b.station) || order(a.source_id, b.source_id));
}

/**
 * DAS channels are archived as stations with their numbers for codes, as in `00066` or `A0066`. Taking
 * it from there keeps a channel's number the same in every file, whichever others that file has.
 */
const numberOf = ({ station }: Channel) => Number(/\d{1,15}$/.exec(station)?.[0] ?? 0);

const tagOf = (channel: Channel) =>
  `${channel.network}.${channel.location}.${channel.seed_channel}`;

/** As DASCore spells it. */
function patchId({ version, start, rate, count }: Run, channel: Channel): string {
  const rateText = rate.toPrecision(17).replace(/\.0+$|(\.\d*[1-9])0+$/, "$1");
  return `v${version}:${tagOf(channel)}:${start}:${rateText}:${count}`;
}

/** The step is the stated one, while the end follows the recorder's clock. */
function timeAxis({ start, last, rate, count }: Run): TemporalCoord {
  const { step } = regularTimeAxis("time", { first: start, rate, count });
  return { ...regularTimeAxis("time", { first: start, last, count }), step };
}

function patchOf(channel: Channel, run: Run): ScannedPatch {
  const labels = LABELS.map((label) => [label, stringAxis("channel", [channel[label]])]);
  return {
    source_patch_id: patchId(run, channel),
    dims: ["channel", "time"],
    shape: [1, run.count],
    attrs: attrsOf({
      network: channel.network,
      station: channel.station,
      tag: tagOf(channel),
      sample_rate: run.rate,
      mseed_encoding: run.encoding?.toString(),
      mseed_publication_version: BigInt(run.publication),
      mseed_record_length: BigInt(run.length),
    }),
    coords: {
      channel: storedNumericAxis("channel", [numberOf(channel)], { dtype: "int64" }),
      time: timeAxis(run),
      ...Object.fromEntries(labels),
    },
  };
}

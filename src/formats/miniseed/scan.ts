import type { ScannedPatch, ScannedSource, SourceFile } from "../../model/scanner.js";
import { attrsOf } from "../common/attrs.js";
import {
  regularTimeAxis,
  storedNumericAxis,
  stringAxis,
  type TemporalCoord,
} from "../common/axis.js";
import { MAX_RUNS } from "../common/time-runs.js";
import { firstRecordOffset, visitRecords } from "./records.js";
import { append, joinInTimeOrder, type Run, runOf } from "./runs.js";

/** One source id, with its parts and its number in the file. */
interface Channel {
  number: number;
  source_id: string;
  network: string;
  station: string;
  location: string;
  seed_channel: string;
}

const LABELS = ["source_id", "network", "station", "location", "seed_channel"] as const;

/** Each run of each channel is a patch, so that one channel's gap is no other's. */
export function scanMiniseed(file: SourceFile): ScannedSource | undefined {
  const start = firstRecordOffset(file);
  if (start === undefined) return undefined;
  const runsBySource = new Map<string, Run[]>();
  let version: number | undefined;
  const skippedBytes = visitRecords(file, start, (record) => {
    version ??= record.version;
    // Log messages and other records that are not time series have no rate.
    if (record.count === 0 || !(record.rate > 0 && record.rate < Infinity)) return;
    if (!runsBySource.has(record.sourceId)) runsBySource.set(record.sourceId, []);
    append(runsBySource.get(record.sourceId)!, runOf(record));
  });
  if (!version) throw new Error("the miniSEED file is cut short: it has no whole record");
  if (runsBySource.size === 0) {
    throw new Error("the miniSEED file has no samples at a rate, only logs or empty records");
  }

  const patches = numberedChannels([...runsBySource.keys()]).flatMap((channel) =>
    channelPatches(channel, joinInTimeOrder(runsBySource.get(channel.source_id)!)),
  );
  if (skippedBytes > 0) {
    const value = BigInt(skippedBytes);
    for (const { attrs } of patches) attrs.mseed_skipped_bytes = { kind: "int", value };
  }
  return { format: "MSEED", version: String(version), patches: withDistinctIds(patches) };
}

function channelPatches(channel: Channel, stored: Run[]): ScannedPatch[] {
  // A run that is stored twice counts once.
  const runs = [...new Map(stored.map((run) => [patchId(run, channel), run])).values()];
  if (runs.length <= MAX_RUNS) return runs.map((run) => patchOf(channel, run));
  const whole = { ...runs[0]!, count: 0 };
  for (const { count, last } of runs) {
    whole.count += count;
    if (last > whole.last) whole.last = last;
  }
  const patch = patchOf(channel, whole);
  patch.coords.time!.step = null;
  patch.attrs.hidden_gaps = { kind: "int", value: BigInt(runs.length - 1) };
  return [patch];
}

/** DASCore gives channels with the same times one id. Ours add the number that selects each. */
function withDistinctIds(patches: ScannedPatch[]): ScannedPatch[] {
  const uses = new Map<string | undefined, number>();
  for (const { source_patch_id: id } of patches) uses.set(id, (uses.get(id) ?? 0) + 1);
  return patches.map((patch) => {
    const { source_patch_id: id, coords } = patch;
    return uses.get(id) === 1
      ? patch
      : { ...patch, source_patch_id: `${id}@${coords.channel!.min}` };
  });
}

/** In order of station, then of source id. An id that is not FDSN's stands for the station. */
function numberedChannels(sourceIds: string[]): Channel[] {
  const order = (a: string, b: string) => Number(a > b) - Number(a < b);
  return sourceIds
    .map((source_id) => {
      const codes = source_id.startsWith("FDSN:") ? source_id.slice(5).split("_") : ["", source_id];
      const [network = "", station = "", location = "", ...letters] = codes;
      const seed_channel = letters.join(letters.every((code) => code.length <= 1) ? "" : "_");
      return { source_id, network, station, location, seed_channel };
    })
    .sort((a, b) => order(a.station, b.station) || order(a.source_id, b.source_id))
    .map((channel, number) => ({ ...channel, number }));
}

const tagOf = (channel: Channel) =>
  `${channel.network}.${channel.location}.${channel.seed_channel}`;

/** As DASCore spells it, so that it can load the patch. */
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
      channel: storedNumericAxis("channel", [channel.number], { dtype: "int64" }),
      time: timeAxis(run),
      ...Object.fromEntries(labels),
    },
  };
}

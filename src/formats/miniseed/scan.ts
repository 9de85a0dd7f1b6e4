import type { ScannedPatch, ScannedSource, SourceFile } from "../../model/scanner.js";
import { attrsOf } from "../common/attrs.js";
import { regularTimeAxis, secondsToNs, storedNumericAxis, stringAxis } from "../common/axis.js";
import { isMiniseed, readSeedRecords, type SeedRecord } from "./records.js";

/** Records of one source with no gap between them. Its `length` is that of the longest. */
type Run = SeedRecord;

/** One source id, with its parts and its number in the file. */
interface Stream {
  number: number;
  source_id: string;
  network: string;
  station: string;
  location: string;
  seed_channel: string;
}

const LABELS = ["source_id", "network", "station", "location", "seed_channel"] as const;

/** Stations whose runs share a channel code, a start, a rate and a length make one patch. */
export function scanMiniseed(file: SourceFile): ScannedSource | undefined {
  if (!isMiniseed(file)) return undefined;
  const runsBySource = new Map<string, Run[]>();
  let version: number | undefined;
  for (const record of readSeedRecords(file)) {
    version ??= record.version;
    // Log messages and other records that are not time series have no rate.
    if (record.count === 0 || record.rate === 0) continue;
    if (!runsBySource.has(record.sourceId)) runsBySource.set(record.sourceId, []);
    append(runsBySource.get(record.sourceId)!, record);
  }
  if (!version) throw new Error("the miniSEED file is cut short: it has no whole record");

  const groups = new Map<string, { run: Run; streams: Set<Stream> }>();
  for (const stream of numberedStreams([...runsBySource.keys()])) {
    for (const run of joinInTimeOrder(runsBySource.get(stream.source_id)!)) {
      const id = patchId(run, stream);
      if (!groups.has(id)) groups.set(id, { run, streams: new Set() });
      groups.get(id)!.streams.add(stream);
    }
  }
  const patches = [...groups].map(([id, { run, streams }]) => patchOf(id, run, [...streams]));
  return { format: "MSEED", version: String(version), patches };
}

function append(runs: Run[], next: Run): void {
  const last = runs.at(-1);
  if (last && continues(last, next)) {
    last.count += next.count;
    last.length = Math.max(last.length, next.length);
  } else runs.push(next);
}

/** Clocks jitter and headers round, so a miss of under half a sample or one digit is no gap. */
function continues(run: Run, next: Run): boolean {
  if (run.rate !== next.rate || run.version !== next.version || run.encoding !== next.encoding) {
    return false;
  }
  const miss = next.start - run.start - secondsToNs(run.count / run.rate);
  return Math.abs(Number(miss)) < Math.max(0.5e9 / run.rate, Number(next.resolution));
}

function joinInTimeOrder(runs: Run[]): Run[] {
  const joined: Run[] = [];
  for (const run of runs.sort((a, b) => Number(a.start - b.start))) append(joined, run);
  return joined;
}

/** In order of station, then of source id. An id that is not FDSN's stands for the station. */
function numberedStreams(sourceIds: string[]): Stream[] {
  const order = (a: string, b: string) => Number(a > b) - Number(a < b);
  return sourceIds
    .map((source_id) => {
      const codes = source_id.startsWith("FDSN:") ? source_id.slice(5).split("_") : ["", source_id];
      const [network = "", station = "", location = "", ...channel] = codes;
      const seed_channel = channel.join(channel.every((code) => code.length <= 1) ? "" : "_");
      return { source_id, network, station, location, seed_channel };
    })
    .sort((a, b) => order(a.station, b.station) || order(a.source_id, b.source_id))
    .map((stream, number) => ({ ...stream, number }));
}

const tagOf = (stream: Stream) => `${stream.network}.${stream.location}.${stream.seed_channel}`;

/** As DASCore spells it, so that it can load the patch. */
function patchId({ version, start, rate, count }: Run, stream: Stream): string {
  const rateText = rate.toPrecision(17).replace(/\.0+$|(\.\d*[1-9])0+$/, "$1");
  return `v${version}:${tagOf(stream)}:${start}:${rateText}:${count}`;
}

function patchOf(id: string, run: Run, streams: Stream[]): ScannedPatch {
  const first = streams[0]!;
  const numbers = streams.map((stream) => stream.number);
  const labels = LABELS.map((label) => {
    const values = streams.map((stream) => stream[label]);
    return [label, stringAxis("channel", values)];
  });
  return {
    source_patch_id: id,
    dims: ["channel", "time"],
    shape: [streams.length, run.count],
    attrs: attrsOf({
      network: first.network,
      station: streams.length === 1 ? first.station : undefined,
      tag: tagOf(first),
      sample_rate: run.rate,
      mseed_encoding: String(run.encoding),
      mseed_publication_version: BigInt(run.publication),
      mseed_record_length: BigInt(run.length),
    }),
    coords: {
      channel: storedNumericAxis("channel", numbers, { dtype: "int64" }),
      time: regularTimeAxis("time", { first: run.start, rate: run.rate, count: run.count }),
      ...Object.fromEntries(labels),
    },
  };
}

/** Reads what takes a format's own code. That code is synchronous and parses untrusted files. */
import { LRUCache } from "lru-cache";
import { Tinypool } from "tinypool";
import { messageOf } from "../errors.js";
import { FOLDER_SCANNERS, loadFileScanners } from "../formats/index.js";
import { readMiniseed } from "../formats/miniseed/decode.js";
import { LateLibrary } from "../hdf5/late-library.js";
import { datasetIn } from "../hdf5/node.js";
import type { ArrayAddress } from "../model/array-address.js";
import { digestOfTimes } from "../model/fingerprint.js";
import type { PatchRecord } from "../model/record.js";
import { arrayOf } from "../model/runs.js";
import { readFlat, readThrough } from "../model/samples/address-reads.js";
import { type IndexRange, type Samples, transposed } from "../model/samples/samples.js";
import type { FileScanner, SourceFile } from "../model/scanner.js";
import { FOLDER_FORMATS } from "../scan/format-lists.js";
import type { RangeLine } from "../scan/remote-file.js";
import type { Answer, Job, ReadOutcome, ReadTask, SourceJobs } from "./jobs.js";
import { OpenSource } from "./open-source.js";
import { findPatch, patchesById, type ScannedPatches, scannedCoord } from "./rescan.js";
import { addressOf, isStamped } from "./stored-patch.js";

const hdf5 = new LateLibrary();
let scanners: Promise<FileScanner[]> | undefined;

const KEPT_BYTES = 256 * 2 ** 20;
const PATCH_BYTES = 3000;
/** What a scan keeps of its file, at most: the place of each record. */
const KEPT_SHARE = 1 / 32;

/** The same files are often read for one window or channel after another, and a scan may visit every record. */
const recent = new LRUCache<string, { source: OpenSource; patches: ScannedPatches }>({
  max: 256,
  maxSize: KEPT_BYTES,
  sizeCalculation: ({ source, patches }) =>
    Math.min(
      KEPT_BYTES / 2,
      Math.ceil(1 + patches.size * PATCH_BYTES + (source.size ?? 0) * KEPT_SHARE),
    ),
});

function byAddress(
  file: SourceFile,
  address: ArrayAddress,
  {
    dims = [],
    shape,
    source_patch_id: id,
  }: Partial<Pick<PatchRecord, "dims" | "shape" | "source_patch_id">>,
  ranges: IndexRange[],
) {
  if (address.miniseed) return readMiniseed(file, address, { id, rows: shape![1]! }, ranges[1]!);
  if (address.dataset === undefined) return readFlat(file, address, dims, ranges);
  const dataset = datasetIn(file, address.dataset, hdf5);
  if (!dataset) throw new Error(`it has no dataset ${address.dataset}`);
  return readThrough((block) => dataset.samples(block), address, dims, ranges);
}

function scan(source: OpenSource, record: PatchRecord, formats: FileScanner[]): ScannedPatches {
  if (FOLDER_FORMATS.includes(record.source_format ?? "")) {
    const { arrayId } = arrayOf(record.source_patch_id);
    for (const { marker, scan } of FOLDER_SCANNERS) {
      const found = scan({ files: [marker, arrayId].sort(), open: (name) => source.file(name) });
      if (found) return patchesById(found);
    }
  } else {
    for (const scanner of formats) {
      const found = scanner(source.file());
      if (found) return patchesById(found);
    }
  }
  throw new Error("it is of no known format, and the index has no address for it");
}

function answer(job: Job, source: OpenSource, scanned: () => ScannedPatches): Answer {
  const { record } = job;
  const stored = job.wants === "samples" && addressOf(record);
  if (stored) return byAddress(source.file(stored.file), stored, record, job.ranges);
  if (job.wants === "digest of times") return digestOfTimes([...scanned().values()]);
  const { patch, axes } = findPatch(scanned(), record);
  if (job.wants === "coord") return scannedCoord(patch, job.name);
  if (job.wants === "private attrs") return patch.privateAttrs?.() ?? {};
  const { array_address: address, decoder, dims } = patch;
  const ranges = dims.map((_, axis) => job.ranges[axes.indexOf(axis)]!);
  const samples = address
    ? byAddress(source.file(address.file), address, patch, ranges)
    : decoder?.(ranges);
  if (!samples) throw new Error("its scanner gives neither an address nor a decoder for it");
  return transposed(samples, axes);
}

async function answersTo(wanted: SourceJobs, line: RangeLine): Promise<Answer[]> {
  const { path, jobs, scanKey } = wanted;
  const needsScan = (job: Job) => job.wants !== "samples" || !addressOf(job.record);
  if (jobs.some(needsScan)) scanners ??= loadFileScanners(hdf5);
  const formats = (await scanners) ?? [];
  const kept = recent.get(scanKey);
  const source = kept?.source ?? new OpenSource(path, jobs[0]!.record.size_bytes);
  let patches = kept?.patches;
  const scanned = () => (patches ??= scan(source, jobs[0]!.record, formats));
  try {
    const work = () => jobs.map((job) => answer(job, source, scanned));
    const answers = await hdf5.serve(() => source.whileOpen(line, work));
    if (patches && !kept && isStamped(jobs[0]!.record)) recent.set(scanKey, { source, patches });
    return answers;
  } catch (error) {
    // A kept scan may have used up its file's limits, which are meant for one pass.
    if (recent.delete(scanKey)) return answersTo(wanted, line);
    throw error;
  }
}

export default async function readSources({ sources, line }: ReadTask): Promise<unknown> {
  const outcomes: ReadOutcome[] = [];
  const buffers = new Set<ArrayBufferLike>();
  for (const source of sources) {
    try {
      const answers = await answersTo(source, line);
      for (const { data } of answers as Samples[])
        if (ArrayBuffer.isView(data)) buffers.add(data.buffer);
      outcomes.push({ answers });
    } catch (error) {
      outcomes.push({ problem: messageOf(error) });
    }
  }
  return Tinypool.move({
    [Tinypool.transferableSymbol]: [...buffers],
    [Tinypool.valueSymbol]: outcomes,
  } as never);
}

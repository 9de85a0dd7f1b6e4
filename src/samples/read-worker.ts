/** Reads what takes a format's own code. That code is synchronous and parses untrusted files. */
import { LRUCache } from "lru-cache";
import { Tinypool } from "tinypool";
import { messageOf } from "../errors.js";
import { FOLDER_SCANNERS, loadFileScanners } from "../formats/index.js";
import { readMiniseed } from "../formats/miniseed/decode.js";
import { LateLibrary } from "../hdf5/late-library.js";
import { datasetIn } from "../hdf5/node.js";
import type { ArrayAddress } from "../model/array-address.js";
import type { PatchRecord } from "../model/record.js";
import { arrayOf } from "../model/runs.js";
import { readFlat, readThrough } from "../model/samples/address-reads.js";
import { type IndexRange, type Samples, transposed } from "../model/samples/samples.js";
import type { FileScanner, SourceFile } from "../model/scanner.js";
import { FOLDER_FORMATS } from "../scan/format-lists.js";
import type { Answer, Job, ReadOutcome, ReadTask } from "./jobs.js";
import { OpenSource } from "./open-source.js";
import { findPatch, patchesById, type ScannedPatches, scannedCoord } from "./rescan.js";
import { addressOf } from "./stored-patch.js";

const hdf5 = new LateLibrary();
let scanners: Promise<FileScanner[]> | undefined;

/** Windows of one file are often read in turn, and some formats' scans visit every record. */
const recent = new LRUCache<string, { source: OpenSource; patches: ScannedPatches }>({ max: 4 });

function byAddress(
  file: SourceFile,
  address: ArrayAddress,
  { dims = [], shape }: Pick<PatchRecord, "dims" | "shape">,
  ranges: IndexRange[],
) {
  if (address.miniseed) return readMiniseed(file, address, shape![1]!, ranges[1]!);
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

async function answersTo(task: ReadTask): Promise<Answer[]> {
  const { path, jobs, scanKey, line } = task;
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
    if (patches) recent.set(scanKey, { source, patches });
    return answers;
  } catch (error) {
    // A kept scan may have used up its file's limits, which are meant for one pass.
    if (recent.delete(scanKey)) return answersTo(task);
    throw error;
  }
}

export default async function readJobs(task: ReadTask): Promise<unknown> {
  let outcome: ReadOutcome;
  try {
    outcome = { answers: await answersTo(task) };
  } catch (error) {
    return { problem: messageOf(error) } satisfies ReadOutcome;
  }
  const buffers = outcome.answers.flatMap((one) =>
    ArrayBuffer.isView((one as Samples).data) ? [(one as Samples).data.buffer] : [],
  );
  return Tinypool.move({
    [Tinypool.transferableSymbol]: [...new Set(buffers)],
    [Tinypool.valueSymbol]: outcome,
  } as never);
}

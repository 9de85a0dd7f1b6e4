/** Scans the sources that a comparison has chosen, and works out the rows that each is to have. */
import { savedPattern } from "../catalog/saved-patterns.js";
import { ALL_SCANNERS_VERSION, SCANNER_VERSIONS } from "../formats/versions.js";
import { hasUnknownZone, inTimeZone } from "../model/local-time.js";
import type { StoredRecord } from "../model/record.js";
import { type Outcome, targetOf } from "../scan/target.js";
import { UnknownFiles } from "../scan/unknown-files.js";
import { oncePerTopic, type ScanWarning, warner } from "../scan/warnings.js";
import { quoted } from "../wording.js";
import type { Comparison, ComparisonCounts } from "./comparison.js";
import type { Job } from "./job.js";
import { isLayoutMark } from "./layouts.js";
import { passOn } from "./moves/kept-corrections.js";
import { MovedSources } from "./moves/moved-sources.js";
import type { SourceToScan } from "./scan-list.js";
import { WAITS_FOR_ZONE } from "./time-zones.js";

/** `records` replace the source's rows, so there is at least one. */
export interface Scanned {
  source: SourceToScan;
  records: StoredRecord[];
}

export type ScanCounts = Record<"scanned" | "copied" | "failed" | "unknown" | "unreadable", number>;

type Pages = Iterable<SourceToScan[]> | AsyncIterable<SourceToScan[]>;

/** Without fingerprints to compare, the size and mtime stand for the content. */
function isRewritten({ held, isChanged }: SourceToScan, outcome: Outcome): boolean {
  if (!held) return false;
  const now = "records" in outcome ? outcome.records.map(({ fingerprint }) => fingerprint) : [];
  if (held.fingerprints.size === 0 || now[0] === undefined) return isChanged;
  return now.some((fingerprint) => !held.fingerprints.has(fingerprint!));
}

export class Scanning {
  readonly #job: Job;
  readonly #comparison: Comparison;
  readonly #compared: ComparisonCounts;
  readonly #counts: ScanCounts;
  readonly #unknown = new UnknownFiles();
  readonly #warn: (warning: ScanWarning) => void;
  readonly #moved: MovedSources;
  #inputBatches: Set<bigint> | undefined;
  #warnOf: ((record: StoredRecord) => void) | undefined;

  /** It adds to `counts` as it goes. */
  constructor(job: Job, comparison: Comparison, compared: ComparisonCounts, counts: ScanCounts) {
    this.#job = job;
    this.#comparison = comparison;
    this.#compared = compared;
    this.#counts = counts;
    this.#warn = oncePerTopic(job.options);
    this.#moved = new MovedSources(job, comparison, this.#warn);
  }

  async *scan(pages: Pages): AsyncIterable<Scanned[]> {
    const { onProblem, onProgress } = this.#job.options;
    const counts = this.#counts;
    this.#warnOf ??= warner(this.#job.options, await this.#rememberedPattern());
    for await (const chunk of this.#outcomes(pages)) {
      if (chunk.some(([{ held }]) => held?.formerBatch))
        this.#inputBatches ??= await this.#batchesOfInputs();
      const copies = chunk.flatMap(([source, { status }]) =>
        status === "unchanged" ? [source] : [],
      );
      await this.#comparison.list.addCopies(copies);
      counts.copied += copies.length;
      counts.scanned += chunk.length - copies.length;
      const scanned: Scanned[] = [];
      for (const [source, outcome] of chunk) {
        const { path } = source;
        if ("reason" in outcome) {
          const { status: kind, reason } = outcome;
          counts[kind]++;
          if (kind === "unknown") this.#unknown.add(path, outcome.appearance);
          else onProblem?.({ path, kind, reason });
        }
        const records = this.#recordsOf(source, outcome);
        for (const record of records) if (!hasUnknownZone(record)) this.#warnOf(record);
        if (records.length > 0) scanned.push({ source, records });
      }
      yield scanned;
      const { listed, toScan } = this.#compared;
      onProgress?.({ listed, toScan, scanned: counts.scanned + counts.copied });
    }
  }

  /** The records of a few sources, which are neither counted nor reported. */
  async preview(sources: SourceToScan[]): Promise<StoredRecord[][]> {
    const all: StoredRecord[][] = [];
    for await (const chunk of this.#outcomes([sources])) {
      for (const [source, outcome] of chunk) all.push(this.#recordsOf(source, outcome));
    }
    return all;
  }

  /** Gives the sources that were moved their sets and corrections, and leaves out those that stay hidden. */
  async withMovesFollowed(scanned: readonly Scanned[]): Promise<StoredRecord[]> {
    const arrivals = scanned.flatMap(({ source, records }) =>
      source.isNew && records[0]!.fingerprint ? [records] : [],
    );
    const hidden = await this.#moved.follow(arrivals);
    return scanned.flatMap(({ records }) => (hidden.has(records) ? [] : records));
  }

  end(): void {
    const warning = this.#unknown.warning(this.#compared.listed);
    if (warning) this.#warn(warning);
  }

  async *#outcomes(pages: Pages): AsyncIterable<[SourceToScan, Outcome][]> {
    const { archive, pool, options } = this.#job;
    const locate = async (source: SourceToScan) => {
      const [fingerprint] = source.isFolder ? [] : (source.held?.fingerprints ?? []);
      const layout = this.#comparison.layouts.of(source.path)?.layout;
      const target = await targetOf(archive, { ...source, fingerprint }, layout);
      return options.copied && source.mayBeCopy ? { ...target, mayBeCopy: true } : target;
    };
    for await (const chunk of pool.scan(pages, locate)) {
      yield chunk.map(([source, outcome]) => [source, this.#judged(source, outcome)]);
    }
  }

  /** What the scan found may not be fit for the index. */
  #judged({ path, held }: SourceToScan, outcome: Outcome): Outcome {
    if (outcome.status === "unchanged" || outcome.status === "unreadable") return outcome;
    const scanner = held?.scanner && !isLayoutMark(held.scanner) ? held.scanner : undefined;
    const { scannerNames } = this.#job.pool;
    const isTaken = ("scanner" in outcome && outcome.scanner) || this.#comparison.layouts.of(path);
    const isMissed = scanner
      ? !scannerNames.includes(scanner)
      : held?.foreignFormat && scannerNames.length === 0;
    if (isMissed && !isTaken) {
      const which = scanner
        ? `the scanner ${scanner}`
        : `a scanner for ${quoted(held!.foreignFormat!)}`;
      const reason = `its rows came from ${which}, so they stay until it is given with --scanner`;
      return { status: "unreadable", reason };
    }
    const lacksZone =
      "records" in outcome &&
      outcome.records.some(hasUnknownZone) &&
      !this.#comparison.zones.of(path);
    return lacksZone && !held?.hasUnknownZone
      ? { status: "failed", reason: WAITS_FOR_ZONE }
      : outcome;
  }

  /** The size and mtime are from before the scan, so a file that changed since is scanned again. */
  #recordsOf(source: SourceToScan, outcome: Outcome): StoredRecord[] {
    const { path, held } = source;
    const { zones, layouts, snapshot } = this.#comparison;
    if (outcome.status === "unchanged" || outcome.status === "unreadable") return [];
    // Whoever appended its records, or scanned this very file, knew the format better than we do.
    const isKnownBetter =
      source.wasAppended || (source.isOlder && !source.isNew && !source.isChanged);
    if (outcome.status === "unknown" && isKnownBetter) return [];

    // A file that has been written again is new data, which goes into the set that the job names.
    const isNewData = isRewritten(source, outcome);
    const named = this.#job.options.set;
    const set = isNewData ? (named ?? source.set) : (source.set ?? named);
    if (set !== undefined && snapshot.invalidSets.has(set)) {
      const message =
        `${path} has the same content as before, so it and any like it stay in the invalid set ` +
        `${quoted(set)}. To index them anew, run \`spoolhouse remove\` for them first.`;
      this.#warn({ topic: "same-content", path, message });
      return [];
    }
    const stamp = {
      base_uri: this.#job.baseUri,
      source_path: path,
      mtime_ns: source.mtimeNs,
      size_bytes: source.size,
      set,
    };
    const layoutMark = layouts.of(path)?.mark;
    let records: StoredRecord[];
    if ("records" in outcome) {
      records = outcome.records.map((record) => {
        const scanner_version = outcome.scanner
          ? undefined
          : (SCANNER_VERSIONS[record.source_format!] ?? 1);
        const scanner = layoutMark ?? outcome.scanner;
        return inTimeZone({ ...stamp, scanner, scanner_version, ...record }, zones.of(path));
      });
    } else {
      const source_error = outcome.status === "failed" ? outcome.reason : undefined;
      const versioned = { scanner: layoutMark, scanner_version: ALL_SCANNERS_VERSION };
      records = [{ ...stamp, ...versioned, source_status: outcome.status, source_error }];
    }
    if (held) passOn(held.kept, records);
    if (!isNewData && this.#inputBatches?.has(held?.formerBatch as bigint)) {
      for (const record of records) record.former_batch = held!.formerBatch;
    }
    return records;
  }

  /** The batches by which sets from before fingerprints name their input sources. */
  async #batchesOfInputs(): Promise<Set<bigint>> {
    const { sets } = await this.#job.catalog.ledger(this.#comparison.snapshot);
    const inputs = [...sets.values()].flatMap(({ sources }) => sources);
    return new Set(inputs.flatMap(({ batch, content }) => (content === undefined ? [batch] : [])));
  }

  /** Empty if the user has just given the pattern, and so knows of it, or if nobody will be warned. */
  async #rememberedPattern(): Promise<string> {
    const { catalog, baseUri, options } = this.#job;
    if (options.pathPattern !== undefined || !options.onWarning) return "";
    return savedPattern(catalog.store, this.#comparison.snapshot, baseUri);
  }
}

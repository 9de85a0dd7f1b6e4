/** Commits what a pass scans, in steps, so that a job which is stopped loses little. */
import type { StoredRecord } from "../model/record.js";
import { commitScan, type ScanBatch } from "./commit-scan.js";
import type { Comparison, ComparisonCounts } from "./comparison.js";
import type { Job } from "./job.js";
import { acceptCopies } from "./moves/copied.js";
import { renamedRecords } from "./moves/renames.js";
import { finishRescans, RescanChanges } from "./rescan-changes.js";
import type { Round } from "./scan-list.js";
import { type ScanCounts, type Scanned, Scanning } from "./scanning.js";

type Commit = (batch: ScanBatch) => Promise<void>;

/**
 * Early commits come often, so that a crash loses little. Later ones come less often, so that there
 * are few parts.
 */
const FIRST_COMMIT_MS = 2000;
const LONGEST_COMMIT_MS = 30_000;
const COMMIT_RECORDS = 50_000;

/** Does what the comparison has decided, adding to `counts` as it goes. */
export async function carryOut(
  job: Job,
  comparison: Comparison,
  compared: ComparisonCounts,
  counts: ScanCounts & { patches: number },
): Promise<void> {
  const scanning = new Scanning(job, comparison, compared, counts);
  const commit: Commit = async (batch) => {
    const { patches } = await commitScan(job, comparison, batch);
    counts.patches += patches;
  };
  if (job.operation === "rebuild") {
    await commit({ records: recordsIn(scanning, comparison, comparison.rounds), dropGone: true });
  } else {
    await commitInSteps(job, comparison, scanning, commit);
  }
  // This comes last, so that a job which is stopped keeps the rows from which moved files take their sets.
  if (job.operation === "reconcile" && compared.gone > 0) {
    job.onDropping?.();
    await commitScan(job, comparison, { records: renamedRecords(job, comparison), dropGone: true });
  }
  if (counts.copied > 0) await acceptCopies(job, comparison);
  await finishRescans(job);
  scanning.end();
}

/** Gathers chunks into steps. What was scanned before a stop or an outage is given out too. */
async function* inSteps(chunks: AsyncIterable<Scanned[]>): AsyncIterable<Scanned[]> {
  const pending: Scanned[] = [];
  let records = 0;
  let interval = FIRST_COMMIT_MS;
  let due = performance.now() + interval;
  try {
    for await (const chunk of chunks) {
      pending.push(...chunk);
      for (const scanned of chunk) records += scanned.records.length;
      if (records < COMMIT_RECORDS && performance.now() < due) continue;
      if (pending.length > 0) yield pending.splice(0);
      records = 0;
      interval = Math.min(2 * interval, LONGEST_COMMIT_MS);
      due = performance.now() + interval;
    }
  } catch (error) {
    if (pending.length > 0) yield pending;
    throw error;
  }
  if (pending.length > 0) yield pending;
}

/** The records of all these rounds, for one commit. */
async function* recordsIn(scanning: Scanning, { list }: Comparison, rounds: readonly Round[]) {
  for (const round of rounds) {
    for await (const step of inSteps(scanning.scan(list.pages(round)))) {
      yield await scanning.withMovesFollowed(step);
    }
  }
}

/**
 * New and changed sources come first, and then those that an older scanner wrote. Where a format's
 * newer rows cannot make one stream with its older ones, all of them go into one commit.
 */
async function commitInSteps(
  job: Job,
  comparison: Comparison,
  scanning: Scanning,
  commit: Commit,
): Promise<void> {
  const { list, rounds, snapshot } = comparison;
  const changes = new RescanChanges(job, snapshot);
  if (rounds.some(({ isRescan }) => isRescan)) {
    await changes.note(await scanning.preview(await list.sampleOfRescans()));
  }
  const atOnce = new Map<string | undefined, StoredRecord[]>(
    rounds.flatMap(({ format }) => (format && changes.unmixable.has(format) ? [[format, []]] : [])),
  );
  function waits(record: StoredRecord): boolean {
    const waiting = atOnce.get(record.source_format);
    // A source's records stay together.
    const hasRoom =
      waiting &&
      (waiting.length < COMMIT_RECORDS || waiting.at(-1)!.source_path === record.source_path);
    return Boolean(hasRoom && waiting.push(record));
  }
  let rescansUntil: number | undefined;

  for (const round of rounds) {
    if (round.isRescan)
      rescansUntil ??= performance.now() + (job.rescanMs ?? Number.POSITIVE_INFINITY);
    const waiting = atOnce.get(round.format);
    if (waiting) {
      const records = async function* () {
        yield waiting;
        yield* recordsIn(scanning, comparison, [round]);
      };
      await commit({ records: records() });
      continue;
    }
    if (round.isRescan && performance.now() > rescansUntil!) continue;
    for await (const step of inSteps(scanning.scan(list.pages(round)))) {
      if (round.isRescan) await changes.noteNew(step.map(({ records }) => records));
      const records = await scanning.withMovesFollowed(step);
      const ready = round.isRescan ? records : records.filter((record) => !waits(record));
      if (ready.length > 0) await commit({ records: [ready] });
      if (round.isRescan && performance.now() > rescansUntil!) break;
    }
  }
}

import { invalidInput, type SpoolhouseError } from "../errors.js";
import { LONGEST_TIMER_MS, poll } from "../model/polling.js";
import type { Problem } from "../scan/target.js";
import { oncePerTopic } from "../scan/warnings.js";
import { type UpdateOptions, withJob } from "./job.js";
import { runPass, type UpdateResult } from "./update.js";

/** After this long on what older scanners wrote, a pass ends, so that the next can take new files. */
const RESCAN_MS = 30_000;

export interface WatchOptions extends UpdateOptions {
  /** Ends the watch, once what has been scanned is committed. */
  signal: AbortSignal;
  /** Milliseconds between the end of one pass and the start of the next. 5,000 by default. */
  interval?: number;
  /** Called after each pass. */
  onUpdate?: (result: UpdateResult) => void;
  /** Called when a pass after the first fails. The watch goes on. */
  onError?: (error: SpoolhouseError) => void;
}

/** Totals over the passes that finished. */
export interface WatchResult {
  passes: number;
  scanned: number;
  patches: number;
}

/** Updates again and again. It polls, since network file systems and S3 announce no changes. */
export async function watchArchive(archive: string, options: WatchOptions): Promise<WatchResult> {
  const { signal, interval = 5000, onUpdate, onError } = options;
  if (!(interval > 0 && interval <= LONGEST_TIMER_MS)) {
    throw invalidInput("The interval must be above zero, and at most 24 days.");
  }
  if (options.files)
    throw invalidInput("A list of files needs no watch: it is followed as it comes.");
  // A problem that lasts is reported once, and not at every pass.
  let before = new Set<string>();
  let now = new Set<string>();
  function onProblem(problem: Problem): void {
    const key = JSON.stringify(problem);
    now.add(key);
    if (!before.has(key)) options.onProblem?.(problem);
  }

  const onWarning = oncePerTopic(options);

  return withJob("update", archive, { ...options, onProblem, onWarning }, async (job) => {
    const totals = { passes: 0, scanned: 0, patches: 0 };
    async function pass(): Promise<void> {
      [before, now] = [now, new Set()];
      const result = await runPass({ ...job, rescanMs: RESCAN_MS });
      totals.passes++;
      totals.scanned += result.scanned;
      totals.patches += result.patches;
      job.options.retry = false;
      onUpdate?.(result);
    }
    const mayPass = ({ code }: SpoolhouseError) =>
      totals.passes > 0 && code !== "invalid-input" && code !== "unsupported";
    await poll(pass, { pauseMs: interval, signal, mayPass, onError });
    return totals;
  });
}

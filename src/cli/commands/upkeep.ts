/** Commands that keep an index small, quick and sound. */

import { type Command, Option } from "commander";
import type { CompactOptions, CompactResult } from "../../api/types.js";
import type { Encodings } from "../../model/types.js";
import { counted, formatBytes } from "../../wording.js";
import { duration, encodings, example } from "../arguments.js";
import { withProgress } from "../progress.js";
import { INDEX_HELP, withIndex } from "../reading.js";
import { stopSignal } from "../stopping.js";
import { addRemoveCommand } from "./remove.js";
import { addVerifyCommand } from "./verify.js";

interface CompactFlags extends Pick<CompactOptions, "full" | "upgrade" | "dryRun"> {
  encoding?: Encodings;
  every?: bigint;
}

function compactSummary(result: CompactResult, dryRun = false): string {
  const { version, partsRemoved, partsAdded, retractionsRemoved, rowsCancelled } = result;
  if (partsRemoved + retractionsRemoved === 0) return "Nothing to compact.";
  const parts = counted(partsRemoved, "part");
  const cancelled = rowsCancelled > 0 ? `, less ${counted(rowsCancelled, "retracted row")}` : "";
  const rows = counted(result.rowsWritten + rowsCancelled, "row") + cancelled;
  return dryRun
    ? `Would compact ${parts} (${rows}).`
    : `Compacted ${parts} (${rows}) into ${partsAdded} as version ${version}.`;
}

async function runCompact(location: string, { every, encoding, ...flags }: CompactFlags) {
  const options = { ...flags, encodings: encoding };
  if (every !== undefined) return keepCompacting(location, every, options);
  const result = await withIndex(location, (index) =>
    withProgress((report) =>
      index.compact({
        ...options,
        onProgress: (rows, all) =>
          report(`Wrote ${rows.toLocaleString("en-US")} of ${counted(all, "row")}`),
      }),
    ),
  );
  console.log(compactSummary(result, flags.dryRun));
}

async function keepCompacting(location: string, everyNs: bigint, options: CompactOptions) {
  let isFirst = true;
  await withIndex(location, (index) =>
    index.compactEvery(everyNs, {
      ...options,
      signal: stopSignal(),
      onError: (error) => console.error(`spoolhouse: ${error.message}`),
      onResult(result) {
        if (isFirst || result.partsRemoved > 0) console.log(compactSummary(result));
        isFirst = false;
      },
    }),
  );
}

async function runVacuum(location: string, { keep, dryRun }: { keep?: bigint; dryRun?: boolean }) {
  const { files, bytes, oldestVersion } = await withIndex(location, (index) =>
    index.vacuum({ keep, dryRun }),
  );
  const amount = `${counted(files.length, "file")} (${formatBytes(bytes)})`;
  if (dryRun) for (const file of files) console.log(file);
  console.log(
    dryRun
      ? `Would delete ${amount}. The oldest version available would be ${oldestVersion}.`
      : `Deleted ${amount}. The oldest version available is ${oldestVersion}.`,
  );
}

async function runUpgrade(location: string): Promise<void> {
  const { version, previousFormat, format } = await withIndex(location, (index) => index.upgrade());
  console.log(
    previousFormat === format
      ? `The index is in format ${format} already.`
      : `Upgraded from format ${previousFormat} to format ${format} as version ${version}.`,
  );
}

export function addUpkeepCommands(program: Command): void {
  const every = new Option("--every <duration>", "keep compacting, with this pause, until stopped");
  program
    .command("compact")
    .description("Merge small parts, and drop the rows that were replaced or removed")
    .argument("<index>", INDEX_HELP)
    .option("--full", "also leave the parts in time order, with no overlap")
    .option("--upgrade", "rewrite the parts that hold an outdated type, and no others")
    .option("--encoding <type=version>", "pin a type's version, as in time=0", encodings)
    .option("--dry-run", "say what would be done")
    .addOption(every.argParser(duration).conflicts("dryRun"))
    .addHelpText(
      "after",
      example("spoolhouse compact archive", "spoolhouse compact s3://das/index --every 10m"),
    )
    .action(runCompact);

  program
    .command("vacuum")
    .description("Delete the index's files that no retained or tagged snapshot needs")
    .argument("<index>", INDEX_HELP)
    .option("--keep <duration>", "how much history to keep (default: 7d)", duration)
    .option("--dry-run", "list what would be deleted")
    .addHelpText("after", example("spoolhouse vacuum archive --keep 30d"))
    .action(runVacuum);

  addVerifyCommand(program);

  program
    .command("upgrade")
    .description("Move an index to the newest format, which older releases will refuse")
    .argument("<index>", INDEX_HELP)
    .addHelpText("after", example("spoolhouse upgrade archive"))
    .action(runUpgrade);

  addRemoveCommand(program);
}
